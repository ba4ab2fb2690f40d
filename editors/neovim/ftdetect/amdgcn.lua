---@param bufnr integer
---@return string?
local function by_content(_, bufnr)
  if vim.g.amdgcn_detect_by_content ~= false and require('amdgcn.detect').is_amdgpu(bufnr) then
    return 'amdgcn'
  end
end

vim.filetype.add({
  extension = { amdgcn = 'amdgcn', gcn = 'amdgcn', rdna = 'amdgcn', hip = 'cpp' },
  -- Patterns, because an `extension` entry would replace Neovim's own detection for other files.
  pattern = {
    ['.*%.[sS]'] = by_content,
    ['.*%.asm'] = by_content,
    ['.*%.inc'] = by_content,
    ['.*%.isa'] = by_content,
  },
})
