// Keep in step with editors/neovim/lua/amdgcn/detect.lua: both are tested on editors/tests/detection.json.

const LINES_READ = 5000;

const SHARED_EXTENSION = /\.(s|S|asm|inc|isa)$/;

const EVIDENCE = [
  /^\s*\.(amdgcn_|amdhsa_|amdgpu_|amd_kernel_code_t|amd_amdgpu_isa|hsa_code_object_)/i,
  /amdgcn-ls:|file format elf64-amdgpu|(RUN:|__CLANG_OFFLOAD_BUNDLE__).*amdgcn/i,
  /^\s*(\S+:\s*)?(s_endpgm|s_waitcnt|s_barrier)(\s*($|[;/])|\s+\w)/i,
  /^\s*(\S+:\s*|(=>\s*)?0x\w+ <.*>:\s*)?(v|s|ds|image|t?buffer|flat|global|scratch)_\w+\s+([vsa](\d+\b|\[)|vcc|exec)/i,
];

const INLINE_ASM_EVIDENCE = [/\b(__)?asm(__)?\b/, /(^|["(]|\\[nt])[ \t]*(v|s|ds|image|t?buffer|flat|global|scratch)_/m];

/** Whether files with this name can be AMDGPU assembly as well as another language. */
export function hasSharedExtension(path: string): boolean {
  return SHARED_EXTENSION.test(path);
}

export function isAmdgpu(text: string): boolean {
  return text.split(/\r?\n/, LINES_READ).some((line) => EVIDENCE.some((pattern) => pattern.test(line)));
}

/** Whether C or C++ is worth starting the server for. */
export function mayHaveInlineAsm(text: string): boolean {
  return INLINE_ASM_EVIDENCE.every((pattern) => pattern.test(text));
}
