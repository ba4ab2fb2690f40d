//! Modifiers, from the values of their roles.

use super::Reader;
use crate::form::{Form, Presence};
use crate::modifier::declarations::{HINTS, MODIFIERS, RETURN_BIT, SCOPE_SHIFT};
use crate::modifier::{HintKind, Modifier, Setting, ValueSyntax, default_value, list_length};
use crate::{Encoding, Feature, Operand, Property, Role};
use amdgcn_syntax::Span;
use std::sync::LazyLock;

/// The modifiers that may fill a role.
pub(super) fn spellings(role: Role) -> &'static [&'static Modifier] {
    static BY_ROLE: LazyLock<Vec<Vec<&'static Modifier>>> = LazyLock::new(|| {
        let mut by_role = vec![Vec::new(); Role::COUNT];
        MODIFIERS.iter().for_each(|modifier| by_role[modifier.role as usize].push(modifier));
        // On gfx9, `a16` has the bit of `r128`.
        let shared = by_role[Role::A16 as usize].clone();
        by_role[Role::R128 as usize].extend(shared);
        by_role
    });
    &BY_ROLE[role as usize]
}

impl Reader<'_> {
    /// Adds the modifiers that llvm-mc prints for the role. `None` if the target has no way to write its value.
    pub(super) fn modifiers(&mut self, role: Role, presence: Presence) -> Option<()> {
        let (form, target) = (self.form, self.target);
        let mut value = self.number(role);
        let mut default = default_value(role, form);
        match role {
            Role::Gds if presence != Presence::Required && !target.has(Feature::Gds) => value = 0,
            // With IMM clear, only the register offset counts.
            Role::Offset if form.encoding() == Encoding::Smem && target.generation() == 9 && self.bytes[2] & 2 == 0 => {
                return Some(());
            }
            Role::Offen | Role::Idxen | Role::Addr64 | Role::Lds | Role::Gds | Role::Tfe | Role::Done | Role::RowEn => {
                value |= i64::from(presence == Presence::Required)
            }
            Role::A16 => value |= i64::from(form.is(Property::HalfRay)),
            Role::Cpol if form.is(Property::AtomicReturn) && !form.encoding().is_image() => value |= RETURN_BIT,
            // The scales have two entries, and llvm-mc always prints three.
            Role::OpSelHi if form.is(Property::MixedFormats) => default = 0b111,
            Role::OpSelHi => {
                let entries = (1 << list_length(role, form)) - 1;
                value = (value | !form.encoded_bits(role) as i64) & entries;
                default = if form.is(Property::Packed) { entries } else { 0 };
            }
            Role::OpSel | Role::NegLo | Role::NegHi if value != 0 => value &= (1 << list_length(role, form)) - 1,
            _ => {}
        }
        let is_always_printed = presence == Presence::Required
            || matches!(role, Role::RowMask | Role::BankMask | Role::Dim | Role::WaitVdst | Role::WaitExp)
            || matches!(role, Role::WaitVaVdst | Role::WaitVmVsrc)
            || matches!(role, Role::DstSel | Role::DstUnused | Role::Src0Sel | Role::Src1Sel)
            || role == Role::Offset && form.encoding().is_scalar_memory();
        if value == default && !is_always_printed {
            return Some(());
        }
        for &modifier in spellings(role) {
            if !(modifier.is_on)(target) || modifier.role_on(target) != role || !modifier.suits(form, target) {
                continue;
            }
            let Some(setting) = part(modifier, value, form).filter(|part| role != Role::Cpol || part.value != 0) else {
                continue;
            };
            self.instruction.operands.push(Operand::of_modifier(modifier, role, Some(setting), Span::default()));
            if role != Role::Cpol {
                return Some(());
            }
        }
        // A bit of the cache policy that the target lacks does nothing.
        (role == Role::Cpol).then_some(())
    }
}

/// The share of a role's value that this modifier can write.
fn part(modifier: &Modifier, value: i64, form: Form) -> Option<Setting> {
    let (value, is_written) = match modifier.syntax {
        ValueSyntax::Flag(bits) => (bits, value & bits != 0),
        ValueSyntax::Keyword(keyword) => (value, value == keyword),
        ValueSyntax::Integer { min, max, base } => (value, (min..=max).contains(&(value - base))),
        ValueSyntax::Choice(choices) => (value, choices.iter().any(|&(_, choice)| choice == value)),
        ValueSyntax::Names { shift: SCOPE_SHIFT, .. } => (value & 3 << SCOPE_SHIFT, true),
        ValueSyntax::Names { names, .. } => (value, value < names.len() as i64),
        ValueSyntax::List { longest, bits, .. } => (value, value >> (longest * bits) == 0),
        ValueSyntax::AnyInteger | ValueSyntax::Dimension | ValueSyntax::Format => (value, true),
        ValueSyntax::TemporalHint => {
            let (hint, is_system_wide) = (value & 7, value >> SCOPE_SHIFT & 3 == 3);
            // An atomic that cascades has no name that also returns.
            let unreturned =
                if HintKind::of(form) == HintKind::Atomic && hint >= 4 { hint & !RETURN_BIT } else { hint };
            let named = |bypasses: bool| {
                HINTS.iter().position(|known| {
                    known.value == unreturned && known.kind == Some(HintKind::of(form)) && known.bypasses() == bypasses
                })
            };
            // A load has no name for 7.
            let index = named(is_system_wide).or_else(|| named(false)).unwrap_or(0);
            return Some(Setting { value: hint, spelling: index as u8 });
        }
    };
    is_written.then_some(Setting { value, spelling: 0 })
}
