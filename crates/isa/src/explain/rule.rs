//! Operands that fit one by one, but break a rule together.

use super::words::{counted, encoding_name, joined, modifiers_of, quoted};
use super::{Explainer, Finding, codes};
use crate::form::Form;
use crate::modifier::HintKind;
use crate::modifier::declarations::HINTS;
use crate::violation::LdsDirectFault;
use crate::violation::Violation;
use crate::{Property, Register, RegisterFile, Role};
use amdgcn_syntax::Span;

impl Explainer<'_> {
    pub(super) fn violation(&mut self, form: Form, violation: &Violation) -> Finding {
        use Violation::*;
        let (found, mnemonic, processor) = (self.found(), self.mnemonic(), self.target.processor());
        match *violation {
            ConstantBus { limit, ref users, implicit } => self.constant_bus(limit, users, implicit),
            NoLiteral => {
                let encoding = encoding_name(form);
                (
                    &codes::LITERAL,
                    format!(
                        "{found} is not an inline constant, and the {encoding} encoding has no room for this literal on {processor}"
                    ),
                )
            }
            SecondLiteral { first } => (
                &codes::LITERAL,
                format!("{found} is a second literal after {}; an instruction holds one", self.quote(first)),
            ),
            LdsDirect(fault) => {
                let rule = match fault {
                    LdsDirectFault::Target => format!("does not exist on {processor}"),
                    LdsDirectFault::Instruction => {
                        "cannot be used in SDWA or where the sources are reversed".to_owned()
                    }
                    LdsDirectFault::NotFirstSource => "can only be the first source".to_owned(),
                };
                (&codes::OPERAND_KIND, format!("{found} {rule}"))
            }
            NeedsVectorRegister => {
                let encoding = encoding_name(form);
                (
                    &codes::OPERAND_KIND,
                    format!(
                        "this source of {mnemonic} must be a VGPR in the {encoding} encoding on {processor}, found {found}"
                    ),
                )
            }
            IntegerClamp => self.dropped(format!("{processor} cannot `clamp` the integer result of {mnemonic}")),
            NoAbsoluteValue => (
                &codes::SOURCE_MODIFIER,
                format!("the encoding of {mnemonic} has no bit for an absolute value, found {found}"),
            ),
            FixedSelection { entry: Some(entry), .. } => {
                (&codes::INVALID_VALUE, format!("entry {} of {found} must be 0 in {mnemonic}", entry + 1))
            }
            FixedSelection { entry: None, .. } => {
                self.dropped(format!("{mnemonic} cannot select halves on {processor}, found {found}"))
            }
            ScalarHighHalf { entry } => (
                &codes::MODIFIER_CONFLICT,
                format!(
                    "on {processor}, {mnemonic} reads only the first register of the scalar pair {found}: entry {} of \
                     `op_sel:` and of `op_sel_hi:`, whose default is 1, must be 0",
                    entry + 1
                ),
            ),
            SelectionContradictsHalf { register } => {
                self.offer_removal(false);
                (
                    &codes::MODIFIER_CONFLICT,
                    format!("{found} selects the other half than {} names", self.quote(register)),
                )
            }
            PartialAccumulator => (
                &codes::INVALID_VALUE,
                format!("{mnemonic} adds to its whole destination: expected `dst_sel:DWORD`, found {found}"),
            ),
            WideDppControl => {
                let control = if self.target.generation() >= 10 { "row_share" } else { "row_newbcast" };
                (
                    &codes::UNSUPPORTED_MODIFIER,
                    format!("{mnemonic} runs on the 64-bit ALU, whose only DPP control is `{control}:`, found {found}"),
                )
            }
            DualBank { place, first, second, banks, first_span } => {
                self.dual_bank(place, (first, first_span), second, banks)
            }
            ImageData(size) => self.image_data(form, size),
            ImageAddress(size) => self.image_address(size),
            MissingDimension => {
                for name in ["1D", "2D", "3D"] {
                    self.offer_addition(&format!("dim:SQ_RSRC_IMG_{name}"), false);
                }
                (
                    &codes::MISSING_MODIFIER,
                    format!("{mnemonic} needs `dim:` on {processor}, such as `dim:SQ_RSRC_IMG_2D`"),
                )
            }
            NeedsMultisampledDimension => (
                &codes::INVALID_VALUE,
                format!("{mnemonic} reads samples: expected `2D_MSAA` or `2D_MSAA_ARRAY`, found {found}"),
            ),
            AtomicMask => (
                &codes::IMAGE_DATA_SIZE,
                format!("an atomic's `dmask` covers its data: expected 0x1, 0x3 or 0xf, found {}", self.mask()),
            ),
            GatherMask => (
                &codes::IMAGE_DATA_SIZE,
                format!("a gather reads one component: expected `dmask` 0x1, 0x2, 0x4 or 0x8, found {}", self.mask()),
            ),
            RayPrecision { needs_a16 } => {
                let (bits, rule) = if needs_a16 { (16, "needs") } else { (32, "rules out") };
                _ = if needs_a16 { self.offer_addition("a16", false) } else { self.offer_removal(false) };
                (
                    &codes::IMAGE_ADDRESS_SIZE,
                    format!("the address has the size of a ray with {bits}-bit directions, which {rule} `a16`"),
                )
            }
            OffsetRange { min: 0, max: 0, .. } => {
                self.dropped(format!("{mnemonic} has no offset on {processor}, found {found}"))
            }
            OffsetRange { value, min, max } => {
                let name = self.marked().split_once(':').map_or("the offset".to_owned(), |(name, _)| quoted(name));
                (
                    &codes::VALUE_OUT_OF_RANGE,
                    format!("{name} of {mnemonic} must be {min} to {max} on {processor}, found {value}"),
                )
            }
            UnsupportedModifier => self.dropped(format!("{mnemonic} does not take {found} on {processor}")),
            AtomicReturn { has_destination } => self.atomic_return(form, has_destination),
            WrongHint { expected } => self.wrong_hint(expected),
            ScalarHint => (
                &codes::CACHE_POLICY,
                format!(
                    "a scalar load has one policy for all caches: expected `RT`, `NT`, `HT` or `LU`, found {found}"
                ),
            ),
            BypassScope { bypasses: true } => {
                self.offer_addition("scope:SCOPE_SYS", true);
                (&codes::CACHE_POLICY, format!("{found} passes every cache, so it needs `scope:SCOPE_SYS`"))
            }
            BypassScope { bypasses: false } => (
                &codes::CACHE_POLICY,
                format!("{found} cannot go with `scope:SCOPE_SYS`, where its value means bypass"),
            ),
            MixedDataFiles { other } => {
                (&codes::OPERAND_KIND, format!("{} and {found} must be both VGPRs or both AGPRs", self.quote(other)))
            }
            OddRegister(register) => {
                self.misaligned(register, 2, &format!("{mnemonic} needs an even register on {processor}"))
            }
            StoreWithStatus => self.dropped(format!("`tfe` returns a load's status, and {mnemonic} is a store")),
            NeedsNull => {
                self.offer_instead("null", false);
                (
                    &codes::OPERAND_KIND,
                    format!("{mnemonic} reads no register on {processor}: expected `null`, found {found}"),
                )
            }
            MatrixSize { format, value, expected, found } => self.matrix_size(form, (format, value), expected, found),
            PartialOverlap { destination, source } => {
                let message = format!(
                    "the accumulator `{source}` overlaps the destination `{destination}`; they must be the same or apart"
                );
                (&codes::MATRIX_OPERAND, message)
            }
            ConstantAccumulator => {
                (&codes::MATRIX_OPERAND, format!("the accumulator must be in registers on {processor}, found {found}"))
            }
        }
    }

    fn dropped(&mut self, message: String) -> Finding {
        self.offer_removal(false);
        (&codes::UNSUPPORTED_MODIFIER, message)
    }

    fn mask(&self) -> String {
        if self.span == self.mnemonic_span() { "none".to_owned() } else { self.found() }
    }

    fn constant_bus(&mut self, limit: u8, users: &[Span], implicit: Option<RegisterFile>) -> Finding {
        let mut names = Vec::from_iter(users.iter().map(|span| self.quote(*span)));
        names.sort_by_key(|name| self.text.find(name.trim_matches('`')));
        names.dedup();
        names.extend(
            implicit.map(|file| format!("the implicit `{}`", if file == RegisterFile::M0 { "m0" } else { "vcc" })),
        );
        let carried = counted(limit, "scalar value");
        let (mnemonic, processor) = (self.mnemonic(), self.target.processor());
        let message = format!(
            "{} each use the constant bus, which carries {carried} for {mnemonic} on {processor}; copy one to a VGPR",
            joined(names, "and")
        );
        (&codes::CONSTANT_BUS, message)
    }

    fn dual_bank(&mut self, place: u8, (first, first_span): (Register, Span), second: Register, banks: u8) -> Finding {
        if first_span.end <= self.span.start && place > 0 && place < 3 {
            self.offer_swapped_sources();
        }
        let both = format!("`{first}` and `{second}`");
        let parity = if first.first % 2 == 0 { "even" } else { "odd" };
        let ordinal = ["first", "second", "third"].get(usize::from(place).wrapping_sub(1)).unwrap_or(&"last");
        let message = match (place, banks) {
            (0, 0) => format!("the destinations {both} overlap"),
            (0, _) => format!("the destinations {both} are both {parity}; one must be even and the other odd"),
            _ if first == second && self.target.generation() >= 12 => format!(
                "both halves read `{first}` as their {ordinal} source; the GPU allows that, but LLVM 22 does not, and \
                 only a later LLVM assembles it"
            ),
            (_, 2) => format!(
                "the {ordinal} sources {both} are both {parity}, so they share a bank; one must be even and the other odd"
            ),
            _ => format!(
                "the {ordinal} sources {both} share a bank (the index modulo 4); the two halves must read different banks"
            ),
        };
        (&codes::DUAL_ISSUE, message)
    }

    /// A commutative second half can take its two sources in the other order.
    fn offer_swapped_sources(&mut self) {
        let Some((_, second)) = self.text.get(..self.line_end().end as usize).and_then(|line| line.rsplit_once("::"))
        else {
            return;
        };
        let is_commutative =
            ["_add_", "_mul_", "_fmac_", "_and_", "_min_", "_max_"].iter().any(|operation| second.contains(operation));
        let Ok([_, left, right]) = <[&str; 3]>::try_from(Vec::from_iter(second.split(','))) else { return };
        let end = self.line_end().end as usize;
        let edit = (Span::new(end - left.len() - right.len() - 1, end), format!("{right},{left}"));
        if is_commutative {
            self.offer("Swap the second half's sources".to_owned(), vec![edit], true);
        }
    }

    fn wrong_hint(&mut self, expected: HintKind) -> Finding {
        let (noun, prefix) = match expected {
            HintKind::Load => ("a load", "TH_LOAD_"),
            HintKind::Store => ("a store", "TH_STORE_"),
            HintKind::Atomic => ("an atomic", "TH_ATOMIC_"),
        };
        let policy = self.marked().splitn(3, '_').last().unwrap_or("");
        let twin = HINTS.iter().find(|hint| hint.name.strip_prefix(prefix) == Some(policy));
        twin.map(|hint| self.offer_instead(&format!("th:{}", hint.name), true));
        let example = twin.map_or(format!("{prefix}NT"), |hint| hint.name.to_owned());
        (
            &codes::CACHE_POLICY,
            format!("{} is {noun}: expected a hint such as `{example}`, found {}", self.mnemonic(), self.found()),
        )
    }

    fn matrix_size(&mut self, form: Form, (format, value): (Role, i64), expected: u8, found: Register) -> Finding {
        self.offer_resize(found, expected);
        let name = modifiers_of(form, self.target)
            .into_iter()
            .find(|modifier| modifier.role == format)
            .map_or("", |modifier| modifier.name);
        let bits = expected >> u8::from(form.is(Property::Wmma));
        let has = format!("{} has {}", self.resolved(found), found.count);
        (
            &codes::MATRIX_OPERAND,
            format!("`{name}:{value}` makes this matrix's elements {bits} bits: expected {expected} registers, {has}"),
        )
    }
}
