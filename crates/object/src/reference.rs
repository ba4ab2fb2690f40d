//! An operand or a data word that stands for an address, and the expression that gives its bits.

use crate::image::{Base, Image, Place, Relocation, RelocationKind};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub(crate) base: Base,
    pub(crate) addend: i64,
    pub(crate) form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// The assembler or the linker works the bits out, as for a relocation of this kind.
    Relocated(RelocationKind),
    /// A part of the distance from a place in the same section, as compilers write a long jump.
    Distance(Place, Part),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Low,
    High,
    Whole,
}

impl Reference {
    /// `bias` is the part of the addend that only makes up for the way from the program counter's value to the literal.
    pub(crate) fn of(relocation: Relocation, bias: i64, image: &Image) -> Reference {
        let Relocation { kind, mut base, mut addend, is_against_section } = relocation;
        if let (Base::Place(start), true) = (base, is_against_section)
            && let Some(target) = image.place_in(start.section, addend.wrapping_sub(bias) as u64)
        {
            (base, addend) = (Base::Place(target), bias);
        }
        Reference { base, addend, form: Form::Relocated(kind) }
    }

    /// Whether the reference must name a local label. For any other label, the assembler leaves a relocation where the
    /// original has none.
    pub(crate) fn is_local(&self) -> bool {
        matches!(self.form, Form::Distance(..) | Form::Relocated(RelocationKind::Branch | RelocationKind::Relative32))
    }

    /// `name` gives a symbol or a label for a base, and how far past it the base lies.
    pub(crate) fn expression(&self, is_operand: bool, name: impl Fn(Base) -> (String, i64)) -> String {
        let (symbol, past) = name(self.base);
        let sum = |specifier: &str| with_addend(format!("{symbol}{specifier}"), past.wrapping_add(self.addend));
        match self.form {
            Form::Distance(from, part) => {
                let (label, past) = name(Base::Place(from));
                let distance = with_addend(format!("{}-{label}", sum("")), -past);
                match part {
                    Part::Low => format!("({distance})&0xffffffff"),
                    Part::High => format!("({distance})>>32"),
                    Part::Whole => distance,
                }
            }
            Form::Relocated(kind) => match (kind, is_operand) {
                (RelocationKind::Absolute32Low, _) | (RelocationKind::Absolute32, true) => sum("@abs32@lo"),
                (RelocationKind::Absolute32High, _) => sum("@abs32@hi"),
                (RelocationKind::Absolute64, true) => sum("@abs64"),
                (RelocationKind::Relative32Low, _) => sum("@rel32@lo"),
                (RelocationKind::Relative32High, _) => sum("@rel32@hi"),
                (RelocationKind::Relative64, _) => sum("@rel64"),
                (RelocationKind::TableEntry32Low, _) => sum("@gotpcrel32@lo"),
                (RelocationKind::TableEntry32High, _) => sum("@gotpcrel32@hi"),
                (RelocationKind::TableEntry32, _) => sum("@gotpcrel"),
                (RelocationKind::Relative32, false) => sum("") + "-.",
                (RelocationKind::Branch, false) => format!("({}-.-4)/4", sum("")),
                _ => sum(""),
            },
        }
    }
}

fn with_addend(expression: String, addend: i64) -> String {
    if addend == 0 { expression } else { format!("{expression}{addend:+}") }
}
