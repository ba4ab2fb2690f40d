//! The macros that can be called.

use std::sync::Arc;

use amdgcn_syntax::MacroParameter;

use crate::NameId;
use crate::lines::Body;

pub(crate) struct Template {
    /// An index into the output's macros.
    pub(crate) index: u32,
    pub(crate) parameters: Arc<[MacroParameter]>,
    pub(crate) body: Body,
    pub(crate) calls: u32,
    /// It may not be the definition that counts, so calls are run in doubt.
    pub(crate) is_doubtful: bool,
    /// Its parameters have an error, so calls are not run at all.
    pub(crate) is_broken: bool,
}

#[derive(Default)]
pub(crate) struct Macros {
    by_name: Vec<Option<Box<Template>>>,
    pub(crate) calls: u32,
    /// `.altmacro` is on.
    pub(crate) is_alternate: bool,
}

impl Macros {
    #[inline]
    pub(crate) fn is_defined(&self, name: NameId) -> bool {
        self.by_name.get(name.0 as usize).is_some_and(Option::is_some)
    }

    pub(crate) fn slot(&mut self, name: NameId) -> &mut Option<Box<Template>> {
        let index = name.0 as usize;
        if self.by_name.len() <= index {
            self.by_name.resize_with(index + 1, || None);
        }
        &mut self.by_name[index]
    }
}
