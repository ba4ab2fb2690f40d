---@brief
---
--- Language server for AMD GPU assembly (GCN, RDNA and CDNA) in LLVM's syntax.
---
--- Add `llvm` and `text` to `filetypes` to use it in LLVM's lit tests. It then attaches to those
--- with a `RUN:` line for AMDGPU, and to no other file of these types.

---@param bufnr integer
---@return boolean
local function is_amdgpu_lit_test(bufnr)
  return vim.iter(vim.api.nvim_buf_get_lines(bufnr, 0, 100, false)):any(function(line)
    return line:find('RUN:.*amdgcn') ~= nil
  end)
end

---@type vim.lsp.Config
return {
  cmd = { 'amdgcn-ls' },
  filetypes = { 'amdgcn' },
  root_dir = function(bufnr, on_dir)
    local filetype = vim.bo[bufnr].filetype
    if (filetype ~= 'llvm' and filetype ~= 'text') or is_amdgpu_lit_test(bufnr) then
      on_dir(vim.fs.root(bufnr, { '.amdgcn-ls.toml', '.git' }))
    end
  end,
  capabilities = { experimental = { amdgcnTarget = true } },
  handlers = {
    ---@param status { uri: string, target: string?, source: string, reason: string }
    ['amdgcn/target'] = function(_, status)
      vim.b[vim.uri_to_bufnr(status.uri)].amdgcn_target = status.target
    end,
  },
}
