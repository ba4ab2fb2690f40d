-- Shows a code object as source, in a buffer that cannot be written to its file.

local M = {}

---@class amdgcn.CodeObject
---@field object integer
---@field target string
---@field kernels string[]

--- Runs `amdgcn-ls disassemble` on the buffer's file. Says why if that fails.
---@param bufnr integer
---@param flags string[]
---@return string[]? lines
local function disassemble(bufnr, flags)
  local program = require('amdgcn.program')()
  local command = vim.list_extend({ program, 'disassemble', vim.api.nvim_buf_get_name(bufnr) }, flags)
  local result = vim.fn.executable(program) == 1 and vim.system(command, { text = true }):wait()
    or { code = 1, stderr = program .. ' is not installed' }
  if result.code ~= 0 then
    vim.schedule(function()
      vim.notify(vim.trim(result.stderr), vim.log.levels.ERROR)
    end)
    return nil
  end
  return vim.split(result.stdout, '\n', { trimempty = true })
end

---@param bufnr integer
---@return amdgcn.CodeObject[]
local function list(bufnr)
  return vim.tbl_map(function(line)
    return vim.json.decode(line)
  end, disassemble(bufnr, { '--list', '--format=json' }) or {})
end

---@param bufnr integer
---@param name string
---@param overwrite boolean
local function save(bufnr, name, overwrite)
  local binary = vim.api.nvim_buf_get_name(bufnr)
  local path = name ~= '' and name or vim.fn.fnamemodify(binary, ':r') .. '.s'
  local existing, own = vim.uv.fs_stat(path), vim.uv.fs_stat(binary)
  if existing and own and existing.dev == own.dev and existing.ino == own.ino then
    vim.notify(path .. ' is the binary itself.', vim.log.levels.ERROR)
  elseif existing and not overwrite then
    vim.notify(path .. ' exists. Add ! to overwrite it.', vim.log.levels.ERROR)
  else
    vim.fn.writefile(vim.api.nvim_buf_get_lines(bufnr, 0, -1, true), path)
    vim.cmd.edit(vim.fn.fnameescape(path))
  end
end

---@param bufnr integer
---@param object amdgcn.CodeObject
---@param count integer of the objects in the file
local function show(bufnr, object, count)
  local lines = disassemble(bufnr, { '--object=' .. object.object })
  if not lines then
    return
  end
  local options = vim.bo[bufnr]
  options.modifiable, options.readonly, options.swapfile, options.undofile = true, false, false, false
  options.fileencoding, options.fileformat, options.endofline, options.undolevels = 'utf-8', 'unix', true, -1
  vim.api.nvim_buf_set_lines(bufnr, 0, -1, true, lines)
  options.modified, options.modifiable = false, false
  -- A language client attaches only to a buffer that has no special type when it gets its file type.
  options.buftype = ''
  local has_filetype, failure = pcall(vim.api.nvim_set_option_value, 'filetype', 'amdgcn', { buf = bufnr })
  options.buftype, options.readonly = 'nowrite', true
  assert(has_filetype, failure)

  vim.b[bufnr].amdgcn_object = object.object
  vim.api.nvim_buf_create_user_command(bufnr, 'AmdgcnSave', function(call)
    save(bufnr, call.args, call.bang)
  end, { desc = 'Save this disassembly as source, and edit that', nargs = '?', bang = true, complete = 'file' })
  local choice = count > 1 and (' :AmdgcnDisassemble has %d more.'):format(count - 1) or ''
  vim.schedule(function()
    vim.notify(('Read-only. :AmdgcnSave makes a .s file.%s'):format(choice))
  end)
end

--- Other languages use `.co` too, and their files are left alone.
---@param bufnr integer
function M.on_read(bufnr)
  local start = vim.api.nvim_buf_get_lines(bufnr, 0, 1, false)[1]
  if vim.startswith(start, '\127ELF') or vim.startswith(start, '__CLANG_OFFLOAD_BUNDLE__') or start:find('^CCOB%c') then
    local objects = list(bufnr)
    local object = objects[vim.b[bufnr].amdgcn_object or 1] or objects[1]
    if object then
      show(bufnr, object, #objects)
    end
  end
end

--- Asks which one, if the file has several.
---@param bufnr integer
function M.choose(bufnr)
  if vim.bo[bufnr].modified then
    return vim.notify('The buffer has unsaved changes.', vim.log.levels.ERROR)
  end
  local objects = list(bufnr)
  local function take(object)
    if object then
      show(bufnr, object, #objects)
    end
  end
  if #objects < 2 then
    return take(objects[1])
  end
  vim.ui.select(objects, {
    prompt = 'Code object',
    format_item = function(object)
      return object.target .. '  ' .. vim.fn.strtrans(table.concat(object.kernels, ', '):sub(1, 100))
    end,
  }, take)
end

return M
