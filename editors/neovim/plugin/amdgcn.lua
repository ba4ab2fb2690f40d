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
