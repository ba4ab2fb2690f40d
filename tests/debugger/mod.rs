//! `amdgcn-ls debug` over the real protocol, and the run from an editor.
