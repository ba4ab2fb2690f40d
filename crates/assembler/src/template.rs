//! A macro as the pass keeps it, ready to be called.

use std::sync::Arc;

use amdgcn_syntax::MacroParameter;

use crate::lines::Body;

#[derive(Clone, Debug)]
pub(crate) struct Template {
    /// An index into the output's macros.
    pub(crate) index: u32,
    pub(crate) parameters: Arc<[MacroParameter]>,
    pub(crate) body: Body,
    pub(crate) calls: u32,
    /// Another definition may be the one that counts, so the macro's calls are run with their findings held back.
    pub(crate) is_doubtful: bool,
    /// The macro's parameters have an error, so its calls are not run at all.
    pub(crate) is_broken: bool,
}
