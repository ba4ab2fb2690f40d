-- Keep in step with editors/vscode/src/detect.ts: both are tested on editors/tests/detection.json.

local LINES_READ = 5000

local EVIDENCE = vim.regex([[\v\c]] .. table.concat({
  [[^\s*\.(amdgcn_|amdhsa_|amdgpu_|amd_kernel_code_t|amd_amdgpu_isa|hsa_code_object_)]],
  [[amdgcn-ls:|file format elf64-amdgpu|RUN:.*amdgcn]],
  [[^\s*(\S+:\s*)?(s_endpgm|s_waitcnt|s_barrier)(\s*($|[;/])|\s+\w)]],
  [[^\s*(\S+:\s*)?(v|s|ds|image|t?buffer|flat|global|scratch)_\w+\s+([vsa](\d+>|\[)|vcc|exec)]],
}, '|'))

local M = {}

---@param bufnr integer
---@return boolean
function M.is_amdgpu(bufnr)
  return vim.iter(vim.api.nvim_buf_get_lines(bufnr, 0, LINES_READ, false)):any(function(line)
    return EVIDENCE:match_str(line) ~= nil
  end)
end

return M
