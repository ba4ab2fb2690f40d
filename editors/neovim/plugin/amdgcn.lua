vim.api.nvim_create_autocmd('BufReadPost', {
  desc = 'Show an AMD GPU code object as source',
  group = vim.api.nvim_create_augroup('amdgcn.object', {}),
  pattern = { '*.co', '*.hsaco', '*.hipfb' },
  -- Setting the file type must reach the language client.
  nested = true,
  callback = function(event)
    require('amdgcn.object').on_read(event.buf)
  end,
})

vim.api.nvim_create_user_command('AmdgcnDisassemble', function()
  require('amdgcn.object').choose(vim.api.nvim_get_current_buf())
end, { desc = "Show one of the code objects in this buffer's file as source" })

vim.api.nvim_create_user_command('AmdgcnRun', function(call)
  require('amdgcn.run').run(vim.api.nvim_get_current_buf(), call.fargs[1])
end, { desc = 'Run the named kernel, or the one at the cursor, on the CPU', nargs = '?' })

vim.api.nvim_create_user_command('AmdgcnStop', function()
  require('amdgcn.run').stop()
end, { desc = 'Stop the run that :AmdgcnRun started' })

vim.api.nvim_create_user_command('AmdgcnDebug', function(call)
  require('amdgcn.dap').debug(vim.api.nvim_get_current_buf(), call.fargs[1])
end, { desc = 'Debug the named kernel, or the one at the cursor, with nvim-dap', nargs = '?' })
