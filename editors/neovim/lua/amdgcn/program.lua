--- The program that the language client is configured to start.
---@return string
return function()
  local configured = (vim.lsp.config.amdgcn_ls or {}).cmd
  return type(configured) == 'table' and configured[1] or 'amdgcn-ls'
end
