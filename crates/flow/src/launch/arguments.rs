//! A kernel's arguments, from its metadata, with the values that the user gives them.

use std::ops::Range;

use amdgcn_assembler::kernel::KernelMetadata;
use amdgcn_isa::launch::Axis;
use amdgcn_syntax::parse_integer;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    /// The metadata's. Without one, a hidden argument has that of its kind, and any other is `arg0`, `arg1`, ...
    pub name: String,
    pub offset: u32,
    pub size: u32,
    pub kind: ArgumentKind,
    pub value: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArgumentKind {
    Pointer,
    /// The address of LDS that the launch adds.
    LdsPointer,
    Value,
    GroupSize(Axis),
    /// How many bytes of LDS the launch adds.
    LdsSize,
    /// Anything else that the runtime fills in.
    Hidden,
}

impl ArgumentKind {
    fn of(value_kind: &str) -> ArgumentKind {
        match value_kind {
            "global_buffer" => ArgumentKind::Pointer,
            "dynamic_shared_pointer" => ArgumentKind::LdsPointer,
            "hidden_dynamic_lds_size" => ArgumentKind::LdsSize,
            "hidden_group_size_x" => ArgumentKind::GroupSize(Axis::X),
            "hidden_group_size_y" => ArgumentKind::GroupSize(Axis::Y),
            "hidden_group_size_z" => ArgumentKind::GroupSize(Axis::Z),
            _ if value_kind.starts_with("hidden_") => ArgumentKind::Hidden,
            _ => ArgumentKind::Value,
        }
    }

    pub(super) fn shows_dynamic_lds(self) -> bool {
        matches!(self, ArgumentKind::LdsPointer | ArgumentKind::LdsSize)
    }
}

impl Argument {
    pub fn bytes(&self) -> Range<u32> {
        self.offset..self.offset.saturating_add(self.size)
    }

    /// Whether the user means this one by a name or a byte offset.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || parse_integer(name) == Some(self.offset.into())
    }
}

/// Of the `given` values for one argument, the last counts. An offset that the metadata leaves out adds a word.
pub(super) fn of<'a>(
    metadata: Option<&KernelMetadata>,
    workgroup_size: Option<[u32; 3]>,
    given: impl Iterator<Item = &'a (String, i64)>,
) -> Vec<Argument> {
    let stated = metadata.into_iter().flat_map(|metadata| metadata.arguments.iter().enumerate());
    let mut arguments: Vec<Argument> = Vec::from_iter(stated.map(|(index, stated)| {
        let kind = ArgumentKind::of(&stated.value_kind);
        let unnamed = || stated.value_kind.strip_prefix("hidden_").map_or_else(|| format!("arg{index}"), str::to_owned);
        let value = match (kind, workgroup_size) {
            (ArgumentKind::GroupSize(axis), Some(size)) => Some(size[axis as usize].into()),
            _ => None,
        };
        Argument {
            name: stated.name.clone().unwrap_or_else(unnamed),
            offset: stated.offset,
            size: stated.size,
            kind,
            value,
        }
    }));
    for (name, value) in given {
        if let Some(argument) = arguments.iter_mut().find(|argument| argument.is_called(name)) {
            argument.value = Some(*value);
        } else if let Some(offset) = parse_integer(name).and_then(|offset| u32::try_from(offset).ok()) {
            // In front, so that it is found before a structure that it is a member of.
            let (name, kind) = (format!("arg@{offset}"), ArgumentKind::Value);
            arguments.insert(0, Argument { name, offset, size: 4, kind, value: Some(*value) });
        }
    }
    arguments
}
