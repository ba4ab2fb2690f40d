-- Keep in step with editors/vscode/src/detect.ts: both are tested on editors/tests/detection.json.

local LINES_READ = 5000

-- Its groups capture nothing, since Vim takes at most nine that do.
local EVIDENCE = vim.regex([[\v\c]] .. table.concat({
  [[^\s*\.%(amdgcn_|amdhsa_|amdgpu_|amd_kernel_code_t|amd_amdgpu_isa|hsa_code_object_)]],
  [[amdgcn-ls:|file format elf64-amdgpu|%(RUN:|__CLANG_OFFLOAD_BUNDLE__).*amdgcn]],
  [[^\s*%(\S+:\s*)?%(s_endpgm|s_waitcnt|s_barrier)%(\s*%($|[;/])|\s+\w)]],
  [[^\s*%(\S+:\s*|%(\=\>\s*)?0x\w+ \<.*\>:\s*)?%(v|s|ds|image|t?buffer|flat|global|scratch)_\w+\s+%([vsa]%(\d+>|\[)|vcc|exec)]],
}, '|'))

local INLINE_ASM_EVIDENCE = {
  vim.regex([[\v<(__)?asm(__)?>]]),
  vim.regex([[\v(^|["(]|\\[nt])\s*(v|s|ds|image|t?buffer|flat|global|scratch)_]]),
}

local M = {}

---@param bufnr integer
---@return boolean
function M.is_amdgpu(bufnr)
  return vim.iter(vim.api.nvim_buf_get_lines(bufnr, 0, LINES_READ, false)):any(function(line)
    return EVIDENCE:match_str(line) ~= nil
  end)
end

--- Whether C or C++ is worth attaching to.
---@param bufnr integer
---@return boolean
function M.may_have_inline_asm(bufnr)
  local lines = vim.api.nvim_buf_get_lines(bufnr, 0, -1, false)
  return vim.iter(INLINE_ASM_EVIDENCE):all(function(evidence)
    return vim.iter(lines):any(function(line)
      return evidence:match_str(line) ~= nil
    end)
  end)
end

return M
