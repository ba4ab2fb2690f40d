//! The arguments that a kernel takes, by its metadata, and the names that users call them by.

use std::ops::Range;

use amdgcn_assembler::kernel::Kernel;
use amdgcn_assembler::launch_setting::{ElementType, parse_count};
use rustc_hash::FxHashMap;

use crate::numbers::Numbers;

#[derive(Clone, Debug)]
pub struct Parameter {
    /// No two of a kernel's have the same. Where the metadata gives none that is unique, it is `arg0`, `arg1`, ...
    pub name: String,
    pub offset: u32,
    pub size: u32,
    /// The runtime fills it in.
    pub is_hidden: bool,
    /// The metadata's `.value_kind`.
    pub(crate) kind: String,
    /// The type of the value, or of what it points to, where the metadata names one.
    pub(crate) element: Option<ElementType>,
    /// It only keeps the next argument aligned, and needs no value.
    pub(crate) is_padding: bool,
}

/// What a name stands for.
#[derive(Clone, Copy)]
pub(crate) enum Named<'a> {
    Parameter(&'a Parameter),
    /// The byte offset of a member of a structure, or of an argument that the metadata does not list.
    Offset(u32),
}

impl Named<'_> {
    pub(crate) fn offset(self) -> u32 {
        match self {
            Named::Parameter(parameter) => parameter.offset,
            Named::Offset(offset) => offset,
        }
    }

    pub(crate) fn name(self) -> String {
        match self {
            Named::Parameter(parameter) => parameter.name.clone(),
            Named::Offset(offset) => format!("arg@{offset}"),
        }
    }
}

impl Parameter {
    pub(crate) fn bytes(&self) -> Range<u32> {
        self.offset..self.offset.saturating_add(self.size)
    }

    pub(crate) fn is_pointer(&self) -> bool {
        self.kind == "global_buffer"
    }

    /// Its value is the address of a part of the LDS that the launch adds.
    pub(crate) fn is_lds_pointer(&self) -> bool {
        self.kind == "dynamic_shared_pointer"
    }

    /// Hand-written metadata seldom has the right types, since runtimes ignore them, so the name counts too.
    pub(crate) fn seems_float(&self) -> bool {
        let has_float_type = self.element.is_some_and(|element| element.element().format().is_some());
        let is_usual = |name: &&str| self.name.eq_ignore_ascii_case(name);
        let has_float_name = ["a", "alpha", "beta", "scale", "eps", "epsilon"].iter().any(is_usual);
        self.kind == "by_value" && matches!(self.size, 2 | 4 | 8) && (has_float_type || has_float_name)
    }

    pub(crate) fn needs_value(&self) -> bool {
        !self.is_hidden && !self.is_padding && self.size > 0
    }
}

/// In the order of the metadata.
pub(crate) fn parameters_of(kernel: &Kernel) -> Vec<Parameter> {
    let stated = kernel.metadata.as_ref().map_or(&[][..], |entry| &entry.kernel().arguments);
    let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
    for name in stated.iter().filter_map(|argument| argument.name.as_deref()) {
        *uses.entry(name).or_default() += 1;
    }
    let (mut parameters, mut position) = (Vec::new(), 0);
    for argument in stated {
        let hidden_name = argument.value_kind.strip_prefix("hidden_");
        let name = argument.name.as_deref();
        let is_repeated = name.is_some_and(|name| uses[name] > 1);
        let is_sayable = |name: &&str| !is_repeated && !name.contains(|c: char| c.is_whitespace() || c == '=');
        parameters.push(Parameter {
            name: name.filter(is_sayable).or(hidden_name).map_or_else(|| format!("arg{position}"), str::to_owned),
            offset: argument.offset,
            size: argument.size,
            is_hidden: hidden_name.is_some(),
            kind: argument.value_kind.clone(),
            element: argument.type_name.as_deref().and_then(element_named),
            // A single `pad` may be a convolution's, which has a meaning.
            is_padding: is_repeated && name.is_some_and(|name| name.to_ascii_lowercase().starts_with("pad")),
        });
        position += usize::from(hidden_name.is_none());
    }
    parameters
}

/// Takes the names of OpenCL C, such as `float4*`, and the metadata's own, such as `f32`.
fn element_named(type_name: &str) -> Option<ElementType> {
    let name = type_name.trim_end_matches(['*', ' ']);
    match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "half" => Some(ElementType::F16),
        "float" => Some(ElementType::F32),
        "double" => Some(ElementType::F64),
        "char" => Some(ElementType::I8),
        "short" => Some(ElementType::I16),
        "int" => Some(ElementType::I32),
        "long" => Some(ElementType::I64),
        "uchar" => Some(ElementType::U8),
        "ushort" => Some(ElementType::U16),
        "uint" => Some(ElementType::U32),
        "ulong" => Some(ElementType::U64),
        _ => name.parse().ok(),
    }
}

/// Takes a name from the metadata, `argN` for the argument at that position, or a byte offset.
pub(crate) fn look_up<'a>(parameters: &'a [Parameter], name: &str) -> Option<Named<'a>> {
    let by_position = || {
        let position = name.strip_prefix("arg")?.parse().ok()?;
        parameters.iter().filter(|parameter| !parameter.is_hidden).nth(position)
    };
    if let Some(parameter) = parameters.iter().find(|parameter| parameter.name == name).or_else(by_position) {
        return Some(Named::Parameter(parameter));
    }
    let offset = parse_count(name.strip_prefix("arg@").unwrap_or(name)).ok()?;
    // The offset of a structure stands for its first member.
    let whole = parameters.iter().find(|parameter| parameter.offset == offset && parameter.size <= 8);
    Some(whole.map_or(Named::Offset(offset), Named::Parameter))
}
