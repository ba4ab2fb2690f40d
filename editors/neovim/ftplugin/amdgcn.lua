if vim.b.did_ftplugin then
  return
end
vim.b.did_ftplugin = 1

vim.bo.commentstring = '; %s'
vim.bo.comments = 's1:/*,mb:*,ex:*/,://,:;'
vim.bo.include = [[^\s*[.#]include]]
vim.opt_local.iskeyword:append({ '.', '$' })
vim.b.match_words = [[\.macro\>:\.endm\>,\.\%(rept\|irpc\=\)\>:\.endr\>,\.if\w*\>:\.else\%(if\)\=\>:\.endif\>]]
vim.b.undo_ftplugin = 'setlocal commentstring< comments< include< iskeyword< | unlet! b:match_words'

if vim.treesitter.language.add('amdgcn') then
  vim.treesitter.start(0, 'amdgcn')
  vim.b.undo_ftplugin = vim.b.undo_ftplugin .. ' | call v:lua.vim.treesitter.stop()'
end
