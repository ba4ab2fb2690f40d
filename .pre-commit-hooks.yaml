- id: amdgcn-ls
  name: amdgcn-ls check
  description: Checks AMD GPU assembly. pre-commit builds and installs amdgcn-ls for it.
  entry: amdgcn-ls check --force-exclude
  language: python
  files: (?i)\.(s|asm|amdgcn|gcn|rdna|isa)$
  # One process checks all files, so that an include's findings are reported once.
  require_serial: true
