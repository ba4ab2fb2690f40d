//! The result of assembling one file: an immutable snapshot that is `Send` and `Sync`.

use std::ops::{Deref, DerefMut};

use crate::Expansion;
use crate::kernel::Kernel;

/// An [`Expansion`], whose methods it has, and the kernels that are read from it.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) expansion: Expansion,
    pub(crate) kernels: Vec<Kernel>,
}

impl Deref for Program {
    type Target = Expansion;

    #[inline]
    fn deref(&self) -> &Expansion {
        &self.expansion
    }
}

impl DerefMut for Program {
    fn deref_mut(&mut self) -> &mut Expansion {
        &mut self.expansion
    }
}

impl Program {
    /// The kernels with `.amdhsa_kernel` in the order of their descriptors, then those with `.amd_kernel_code_t`.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BuildOptions, FileId, MemoryFiles, Place, Resolved, TargetSetting};
    use amdgcn_syntax::Value;

    fn assemble(text: &str) -> Program {
        let command_line = TargetSetting { target: Some("gfx900".into()), ..TargetSetting::default() };
        crate::assemble(text, &BuildOptions { command_line, ..BuildOptions::default() }, &MemoryFiles::default())
    }

    #[test]
    fn a_symbol_has_a_value_at_each_line() {
        let program = assemble("x = 1\n.macro bump\nx = x + 1\n.endm\nbump\ns_nop 0\nbump\ns_nop 0");
        let value_at = |line: u32| {
            program.binding("x", program.origin_at(FileId::MAIN, line)).map(|index| program.value_of(index))
        };
        assert_eq!([4, 5, 7].map(value_at), [1, 2, 3].map(|number| Some(Value::Number(number))));
    }

    #[test]
    fn inactive_branches_are_listed() {
        let program = assemble(".if 0\na\n.if 1\n.endif\n.elseif 1\ns_nop 0\n.else\nb\n.endif");
        assert_eq!(program.inactive_lines(FileId::MAIN).collect::<Vec<_>>(), [1..4, 7..8]);
    }

    #[test]
    fn a_reference_keeps_its_label_under_a_specifier() {
        let program = assemble("s_add_u32 s0, s0, far@rel32@lo+4\nfar:");
        let reference = program.reference(0).unwrap();
        assert_eq!(
            (reference.value, reference.label),
            (Resolved::Place(Place { section: 0, offset: 12 }), Some(Place { section: 0, offset: 8 }))
        );
    }
}
