-- Runs a kernel in the server's emulator. The server publishes what the run finds as diagnostics.

local M = {}

---@class amdgcn.Launch
---@field kernel string
---@field args string[] flags of `amdgcn-ls run` that the kernel needs besides its launch comments

--- The run that has not answered yet.
---@type { client: vim.lsp.Client, id: integer }?
local pending

---@param message string
local function fail(message)
  vim.notify(message, vim.log.levels.ERROR)
end

--- Settles which kernel is meant, and writes the launch comments that it lacks. `on_ready` is called only on success.
---@param bufnr integer
---@param name string? by default the kernel at the cursor
---@param on_ready fun(launch: amdgcn.Launch, client: vim.lsp.Client)
function M.prepare(bufnr, name, on_ready)
  local client = vim.lsp.get_clients({ bufnr = bufnr, name = 'amdgcn_ls' })[1]
  if not client then
    return fail('amdgcn-ls is not attached to this buffer.')
  end
  local window = bufnr == vim.api.nvim_get_current_buf() and 0 or vim.fn.bufwinid(bufnr)
  local params = {
    textDocument = vim.lsp.util.make_text_document_params(bufnr),
    kernel = name,
    position = window >= 0 and vim.lsp.util.make_position_params(window, client.offset_encoding).position or nil,
  }
  local tick = vim.b[bufnr].changedtick
  client:request('amdgcn/launch', params, function(failure, answer)
    if failure then
      return fail(failure.message)
    elseif tick ~= vim.b[bufnr].changedtick then
      -- The edit's position is of a text that has changed since.
      return M.prepare(bufnr, name, on_ready)
    end
    local kernel = answer.kernel ~= vim.NIL and answer.kernel or nil
    local edit = answer.edit ~= vim.NIL and answer.edit or nil
    if #answer.kernels == 0 then
      fail('This file has no kernel with a descriptor, so there is nothing to run.')
    elseif not kernel and name then
      fail(('This file has no kernel %s.'):format(name))
    elseif not kernel then
      vim.ui.select(answer.kernels, { prompt = 'Kernel' }, function(picked)
        if picked then
          M.prepare(bufnr, picked, on_ready)
        end
      end)
    elseif edit and vim.bo[bufnr].modifiable then
      vim.lsp.util.apply_text_edits({ edit }, bufnr, client.offset_encoding)
      on_ready({ kernel = kernel, args = {} }, client)
    else
      on_ready({ kernel = kernel, args = answer.args }, client)
    end
  end, bufnr)
end

function M.stop()
  if pending then
    pending.client:cancel_request(pending.id)
    pending = nil
    vim.notify('The run was stopped.')
  end
end

--- The server's progress shows wherever `vim.lsp.status()` does.
---@param bufnr integer
---@param name string?
function M.run(bufnr, name)
  M.stop()
  M.prepare(bufnr, name, function(launch, client)
    local params = {
      textDocument = vim.lsp.util.make_text_document_params(bufnr),
      kernel = launch.kernel,
      args = launch.args,
      workDoneToken = 'amdgcn-run-' .. vim.uv.hrtime(),
    }
    vim.api.nvim_echo({ { ('Running %s. :AmdgcnStop stops it.'):format(launch.kernel) } }, false, {})
    local _, id
    _, id = client:request('amdgcn/run', params, function(failure, result)
      if not pending or pending.id ~= id then
        return
      end
      pending = nil
      if failure then
        local was_edited = failure.code == vim.lsp.protocol.ErrorCodes.ContentModified
        return fail(was_edited and 'The run was stopped, because the code changed.' or failure.message)
      end
      -- A long run ends while the user does something else, and then the cursor must stay.
      if result.findings[1] and vim.api.nvim_get_current_buf() == bufnr and vim.fn.mode() == 'n' then
        vim.lsp.util.show_document(result.findings[1], client.offset_encoding, { focus = true })
      end
      vim.notify(vim.trim(result.summary), result.findings[1] and vim.log.levels.WARN or vim.log.levels.INFO)
    end, bufnr)
    pending = id and { client = client, id = id }
  end)
end

return M
