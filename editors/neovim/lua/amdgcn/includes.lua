-- The files that open kernels include. They get the language, so that the server sees their unsaved text.

--- What Neovim makes of a file of assembly that it has no better name for.
local GUESSES = { '', 'asm', 'bitbake', 'conf', 'make', 'masm', 'pov', 'text', 'tiasm', 'vmasm' }

local M = {}

--- By the buffer that includes them.
---@type table<integer, { names: string[], root_dir: string? }>
local includes = {}

--- What is known of an open file that includes this one.
---@param bufnr integer
---@return { root_dir: string? }?
function M.includer(bufnr)
  local name = vim.api.nvim_buf_get_name(bufnr)
  for includer, known in pairs(includes) do
    if includer ~= bufnr and vim.api.nvim_buf_is_loaded(includer) and vim.list_contains(known.names, name) then
      return known
    end
  end
end

--- A modeline, `:set filetype` and `g:filetype_inc` are the user's choice, and so is changing it back.
---@param bufnr integer
local function adopt(bufnr)
  if not vim.api.nvim_buf_is_loaded(bufnr) or vim.b[bufnr].amdgcn_adopted or not M.includer(bufnr) then
    return
  end
  local filetype = vim.bo[bufnr].filetype
  local detected = vim.filetype.match({ buf = bufnr }) or ''
  if filetype == detected and filetype ~= vim.g.filetype_inc and vim.list_contains(GUESSES, filetype) then
    vim.b[bufnr].amdgcn_adopted = true
    vim.bo[bufnr].filetype = 'amdgcn'
  end
end

---@param bufnr integer
---@param uris string[]
---@param root_dir string?
function M.update(bufnr, uris, root_dir)
  local known = { names = vim.tbl_map(vim.uri_to_fname, uris), root_dir = root_dir }
  if not vim.deep_equal(known, includes[bufnr]) then
    includes[bufnr] = known
    vim.iter(vim.api.nvim_list_bufs()):each(adopt)
  end
end

--- Whether it includes an edited file, or is assembly that includes anything and so may reach one through a header.
---@param bufnr integer
---@param uris string[]
---@return boolean
local function may_include(bufnr, uris)
  local extension = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(bufnr), ':e')
  local is_assembly = vim.list_contains({ 's', 'S', 'asm', 'inc', 'isa' }, extension)
  for _, line in ipairs(vim.api.nvim_buf_get_lines(bufnr, 0, -1, true)) do
    for _, uri in ipairs(line:lower():find('[.#]%s*include%f[%W]') and uris or {}) do
      if is_assembly or line:find(vim.fs.basename(vim.uri_to_fname(uri)), 1, true) then
        return true
      end
    end
  end
  return false
end

--- A modified buffer that the edit bears on and the client is not attached to. The server has read its file instead.
---@param edit lsp.WorkspaceEdit
---@param client_id integer
---@return integer?
function M.unseen_buffer(edit, client_id)
  local uris = vim.tbl_keys(edit.changes or {})
  for _, change in ipairs(edit.documentChanges or {}) do
    table.insert(uris, change.textDocument.uri)
  end
  local edited = vim.tbl_map(vim.uri_to_bufnr, uris)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(bufnr)
    local is_unseen = vim.bo[bufnr].modified and not vim.lsp.buf_is_attached(bufnr, client_id)
    return is_unseen and (vim.list_contains(edited, bufnr) or M.includer(bufnr) ~= nil or may_include(bufnr, uris))
  end)
end

vim.api.nvim_create_autocmd('BufReadPost', {
  group = vim.api.nvim_create_augroup('amdgcn_includes', {}),
  callback = function(event)
    vim.b[event.buf].amdgcn_adopted = nil
    -- Modelines are read after this event.
    vim.schedule(function()
      adopt(event.buf)
    end)
  end,
})

return M
