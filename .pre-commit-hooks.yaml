- id: amdgcn-ls
  name: amdgcn-ls check
  description: Checks AMD GPU assembly. It runs the amdgcn-ls that is on the PATH.
  entry: amdgcn-ls check --force-exclude
  language: system
  files: (?i)\.(s|asm|amdgcn|gcn|rdna|isa)$
  # One process checks all files, so that an include's findings are reported once.
  require_serial: true
