-- Makes `amdgcn-ls debug` known to nvim-dap.

local M = {}

local DEFAULT_CONFIGURATION = { type = 'amdgcn', request = 'launch', name = 'Debug kernel', program = '${file}' }

--- The texts that differ from their files: unsaved buffers, and the source views of code objects.
---@return table<string, string>
local function unsaved_sources()
  local sources = vim.empty_dict()
  for _, bufnr in ipairs(vim.api.nvim_list_bufs()) do
    local name = vim.api.nvim_buf_get_name(bufnr)
    local is_unsaved = vim.bo[bufnr].modified and vim.bo[bufnr].buftype == ''
    if name ~= '' and vim.api.nvim_buf_is_loaded(bufnr) and (is_unsaved or vim.b[bufnr].amdgcn_object) then
      sources[name] = table.concat(vim.api.nvim_buf_get_lines(bufnr, 0, -1, true), '\n') .. '\n'
    end
  end
  return sources
end

--- A configuration that has `args` of its own gets no launch comments.
---@param given { program: string, kernel: string?, args: string[]? }
---@param on_config fun(config: table)
local function enrich_config(given, on_config)
  local function finish(args)
    local settings = vim.tbl_get(vim.lsp.config.amdgcn_ls or {}, 'settings', 'amdgcn')
    on_config(vim.tbl_extend('force', given, { args = args, sources = unsaved_sources(), settings = settings }))
  end
  if given.args or vim.fn.bufloaded(given.program) == 0 then
    return finish(given.args)
  end
  require('amdgcn.run').prepare(vim.fn.bufadd(given.program), given.kernel, function(launch)
    finish(vim.list_extend({ '--kernel=' .. launch.kernel }, launch.args))
  end)
end

--- After this, `:DapContinue` debugs the kernel at the cursor. What the user has configured stays.
function M.setup()
  local dap = require('dap')
  dap.adapters.amdgcn = dap.adapters.amdgcn
    or { type = 'executable', command = require('amdgcn.program')(), args = { 'debug' }, enrich_config = enrich_config }
  dap.configurations.amdgcn = dap.configurations.amdgcn or { DEFAULT_CONFIGURATION }
end

---@param bufnr integer
---@param kernel string? by default the kernel at the cursor
function M.debug(bufnr, kernel)
  if not pcall(require, 'dap') then
    return vim.notify('Debugging needs the plugin nvim-dap.', vim.log.levels.ERROR)
  end
  M.setup()
  local program = vim.api.nvim_buf_get_name(bufnr)
  require('dap').run(vim.tbl_extend('force', DEFAULT_CONFIGURATION, { program = program, kernel = kernel }))
end

return M
