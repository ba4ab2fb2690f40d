//! The macros that can be called.

use crate::NameId;
use crate::template::Template;

#[derive(Default)]
pub(crate) struct Macros {
    by_name: Vec<Option<Box<Template>>>,
    pub(crate) calls: u32,
    /// `.altmacro` is on.
    pub(crate) is_alternate: bool,
    /// After `.macros_off`, no name is taken for a macro.
    pub(crate) is_off: bool,
}

impl Macros {
    #[inline]
    pub(crate) fn is_defined(&self, name: NameId) -> bool {
        self.by_name.get(name.0 as usize).is_some_and(Option::is_some) && !self.is_off
    }

    pub(crate) fn slot(&mut self, name: NameId) -> &mut Option<Box<Template>> {
        let index = name.0 as usize;
        if self.by_name.len() <= index {
            self.by_name.resize_with(index + 1, || None);
        }
        &mut self.by_name[index]
    }
}
