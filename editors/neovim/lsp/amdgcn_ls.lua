---@brief
---
--- Language server for AMD GPU assembly (GCN, RDNA and CDNA) in LLVM's syntax.
---
--- It attaches to `.amdgcn-ls.toml`, so that unsaved edits to that count, and to no other TOML file.
--- It attaches to C, C++, HIP and OpenCL files that seem to have AMDGPU asm statements, beside their own server.
---
--- Add `llvm` and `text` to `filetypes` to use it in LLVM's lit tests. It then attaches to those
--- with a `RUN:` line for AMDGPU, and to no other file of these types.

local C_FILETYPES = { 'c', 'cpp', 'cuda', 'hip', 'opencl' }

---@param bufnr integer
---@return boolean
local function is_amdgpu_lit_test(bufnr)
  return vim.iter(vim.api.nvim_buf_get_lines(bufnr, 0, 100, false)):any(function(line)
    return line:find('RUN:.*amdgcn') ~= nil
  end)
end

---@param bufnr integer
---@return boolean
local function is_served(bufnr)
  local filetype = vim.bo[bufnr].filetype
  if filetype == 'toml' then
    return vim.fs.basename(vim.api.nvim_buf_get_name(bufnr)) == '.amdgcn-ls.toml'
  elseif vim.list_contains(C_FILETYPES, filetype) then
    return require('amdgcn.detect').may_have_inline_asm(bufnr)
  end
  return (filetype ~= 'llvm' and filetype ~= 'text') or is_amdgpu_lit_test(bufnr)
end

---@type vim.lsp.Config
return {
  cmd = { 'amdgcn-ls' },
  filetypes = vim.list_extend({ 'amdgcn', 'toml' }, C_FILETYPES),
  root_dir = function(bufnr, on_dir)
    -- Each root has a server of its own, and an include belongs with the file that includes it.
    local includer = require('amdgcn.includes').includer(bufnr)
    if includer then
      on_dir(includer.root_dir)
    elseif is_served(bufnr) then
      on_dir(vim.fs.root(bufnr, { '.amdgcn-ls.toml', '.git' }))
    end
  end,
  capabilities = { experimental = { amdgcnTarget = true, amdgcnCommands = { 'amdgcn.run', 'amdgcn.debug' } } },
  -- The arguments of a lens are its file's URI and its kernel's name.
  commands = {
    ['amdgcn.run'] = function(command, context)
      require('amdgcn.run').run(context.bufnr, command.arguments[2])
    end,
    ['amdgcn.debug'] = function(command, context)
      require('amdgcn.dap').debug(context.bufnr, command.arguments[2])
    end,
  },
  handlers = {
    ---@param status { uri: string, target: string?, source: string, reason: string, includes: string[]? }
    ['amdgcn/target'] = function(_, status, context)
      local bufnr = vim.uri_to_bufnr(status.uri)
      local client = vim.lsp.get_client_by_id(context.client_id)
      vim.b[bufnr].amdgcn_target = status.target
      require('amdgcn.includes').update(bufnr, status.includes or {}, client and client.root_dir)
    end,
    ['textDocument/rename'] = function(failure, edit, context)
      local unseen = edit and require('amdgcn.includes').unseen_buffer(edit, context.client_id)
      if unseen then
        local name = vim.fs.basename(vim.api.nvim_buf_get_name(unseen))
        vim.notify(name .. ' has unsaved changes that amdgcn-ls cannot see. Save it first.', vim.log.levels.ERROR)
      else
        vim.lsp.handlers['textDocument/rename'](failure, edit, context)
      end
    end,
  },
}
