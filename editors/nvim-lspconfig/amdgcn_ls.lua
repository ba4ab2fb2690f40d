---@brief
---
--- `amdgcn-ls`, a language server for AMD GPU assembly (GCN, RDNA and CDNA) in LLVM's syntax.
---
--- It reports nothing in assembly for other processors. A project can name its GPU in `.amdgcn-ls.toml`:
---
--- ```toml
--- target = "gfx942"
--- ```

---@type vim.lsp.Config
return {
  cmd = { 'amdgcn-ls' },
  filetypes = { 'amdgcn', 'asm' },
  root_markers = { '.amdgcn-ls.toml', '.git' },
}
