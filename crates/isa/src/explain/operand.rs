//! An operand that does not fit the nearest form.

use super::mnemonic::is_second_half;
use super::words::{counted, encoding_name, expectation, joined, nearest, purpose, quoted};
use super::{Explainer, Finding, codes};
use crate::form::{Constants, Form, Immediate, Slot, SourceModifiers, Syntax, ValueSlot};
use crate::modifier::Modifier;
use crate::problem::Miss;
use crate::register::{ClassMiss, SPECIAL_REGISTERS};
use crate::{Property, Register, Role};

impl Explainer<'_> {
    pub(super) fn mismatch(&mut self, form: Form, slot: Option<&'static Slot>, miss: Miss) -> Finding {
        let slot = match (miss, slot) {
            (Miss::ForeignModifier(modifier), _) => return self.foreign_modifier(modifier, form),
            (Miss::RepeatedModifier { first, .. }, _) => return self.repeated_modifier(first),
            (Miss::MisplacedModifier { after, .. }, _) => return self.misplaced_modifier(after),
            (_, Some(slot)) if slot.is_modifier() => return self.missing_modifier(slot, form),
            (_, None) => return self.surplus(form),
            (_, Some(slot)) => slot,
        };
        if let Some(omitted) = self.omitted_slot(form, slot, miss) {
            let (purpose, expected) = (purpose(omitted, form), expectation(omitted, self.target));
            return (
                &codes::OPERAND_COUNT,
                format!("{} lacks {purpose} ({expected}){}", self.half_mnemonic(form, omitted), operand_list(form)),
            );
        }
        if let Some(finding) = self.range_for_list(form, slot) {
            return finding;
        }
        let place = format!("{} of {}", purpose(slot, form), self.half_mnemonic(form, slot));
        match (miss, &slot.syntax) {
            (_, Syntax::Second(_)) => self.second_half(),
            _ if self.is_about_address_list(form, slot) => self.address_list(),
            (Miss::Class { register, miss }, Syntax::Value(value)) if miss != ClassMiss::File => {
                self.wrong_shape(register, miss, (form, slot, value), &place)
            }
            (Miss::NotInline, _) => {
                let message = format!(
                    "{} is a literal, but {place} takes only inline constants, such as -16 to 64 and 1.0",
                    self.found()
                );
                (&codes::LITERAL, message)
            }
            (Miss::Range, _) => (
                &codes::VALUE_OUT_OF_RANGE,
                format!("{} does not fit {place}, which takes {}", self.found(), range(slot)),
            ),
            (Miss::SourceModifier, _) => self.source_modifier(form, slot, &place),
            (Miss::Deferred, _) if self.meant_register().is_none() => self.unresolved(&format!("for {place}")),
            _ => self.wrong_kind(form, slot, &place),
        }
    }

    fn is_about_address_list(&self, form: Form, slot: &Slot) -> bool {
        let is_bracket =
            matches!(slot.syntax, Syntax::ListStart | Syntax::ListEnd) || matches!(self.marked(), "[" | "]");
        let is_listed =
            slot.role.is_vector_address() && form.slot(Role::Punctuation).is_some() && self.marked().contains(':');
        form.encoding().is_image() && (is_bracket || is_listed) && !form.is(Property::RayTracing)
    }

    fn half_mnemonic(&self, form: Form, slot: &Slot) -> String {
        let second =
            form.slots().take_while(|earlier| !std::ptr::eq(*earlier, slot)).find_map(|earlier| match earlier.syntax {
                Syntax::Second(name) => Some(quoted(name)),
                _ => None,
            });
        second.unwrap_or_else(|| self.mnemonic())
    }

    /// Where an operand was left out, the next one takes its place and fails there.
    fn omitted_slot(&self, form: Form, slot: &'static Slot, miss: Miss) -> Option<&'static Slot> {
        let is_modifier_word = Modifier::look_up(self.marked()).is_some() && !crate::is_register_name(self.marked());
        if miss == Miss::Absent || is_modifier_word {
            return Some(slot);
        }
        let mut depth = 0;
        let mut is_separator = |kind| {
            use amdgcn_syntax::TokenKind::*;
            depth += i32::from(matches!(kind, LeftBracket | LeftParen))
                - i32::from(matches!(kind, RightBracket | RightParen));
            depth == 0 && kind == Comma
        };
        let commas = self.tokens.iter().filter(|token| is_separator(token.kind)).count();
        let is_plain =
            !form.encoding().is_dual() && !form.encoding().is_image() && form.encoding() != crate::Encoding::Exp;
        let is_wrong_kind = matches!(miss, Miss::Kind | Miss::Class { miss: ClassMiss::File, .. });
        let required = form.slots().filter(|slot| !slot.is_modifier() && !slot.is_optional()).count();
        (is_plain && is_wrong_kind && commas > 0 && commas + 2 == required).then_some(slot)
    }

    fn surplus(&mut self, form: Form) -> Finding {
        let is_word = self
            .tokens
            .iter()
            .any(|token| token.span == self.span && token.kind == amdgcn_syntax::TokenKind::Identifier);
        if is_word && !crate::is_register_name(self.marked()) && self.marked() != "off" {
            return match Modifier::look_up(self.marked()) {
                Some((modifier, _)) => self.foreign_modifier(modifier, form),
                None => self.unknown_modifier(),
            };
        }
        self.offer_removal(false);
        let follows_modifier = self.written_modifiers().any(|(_, span)| span.end <= self.span.start);
        let reason = if follows_modifier { "stands after the modifiers" } else { "is one operand too many" };
        (&codes::OPERAND_COUNT, format!("{} {reason} in {}{}", self.found(), self.mnemonic(), operand_list(form)))
    }

    fn second_half(&mut self) -> Finding {
        let Some(written) = self.marked().strip_prefix("::").map(str::trim) else {
            return (
                &codes::DUAL_ISSUE,
                format!("expected `::` and the second half of the pair, found {}", self.found()),
            );
        };
        self.span.start = self.span.end - written.len() as u32;
        let seconds = self
            .forms_here()
            .flat_map(Form::slots)
            .filter_map(|slot| if let Syntax::Second(name) = slot.syntax { Some(name) } else { None });
        let is_known = is_second_half(written) || !crate::processors_with(written).is_empty();
        let mut near = nearest(written, seconds);
        near.dedup();
        near.retain(|name| !is_known && self.offer_instead(name, false));
        self.offer_swapped_pair();
        let hint = near.first().map_or(String::new(), |name| format!("; did you mean `{name}`?"));
        (
            &codes::DUAL_ISSUE,
            format!(
                "{} cannot be the second half after {} on {}{hint}",
                self.found(),
                self.mnemonic(),
                self.target.processor()
            ),
        )
    }

    fn meant_register(&self) -> Option<String> {
        let lower = self.marked().to_ascii_lowercase();
        if crate::is_register_name(self.marked())
            || self.marked().len() < 2
            || !self.marked().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            return None;
        }
        let special =
            nearest(&lower, SPECIAL_REGISTERS.iter().map(|(name, _)| *name)).first().map(|name| name.to_string());
        if crate::is_register_name(&lower) { Some(lower) } else { special.filter(|_| lower.len() > 3) }
    }

    fn wrong_kind(&mut self, form: Form, slot: &Slot, place: &str) -> Finding {
        // Another form may take something else at this place, as scalar loads take a register or a number.
        let index = form.slots().position(|other| std::ptr::eq(other, slot)).unwrap_or(0);
        let is_sibling = |other: &Form| {
            encoding_name(*other) == encoding_name(form)
                && !form.encoding().is_vector_alu()
                && other.slots().take(index).eq(form.slots().take(index))
        };
        let rivals = self
            .forms_here()
            .filter(is_sibling)
            .filter_map(|other| other.slots().nth(index).filter(|slot| !slot.is_modifier()));
        let mut expected = vec![expectation(slot, self.target)];
        if form.encoding().is_scalar_memory() || form.encoding() == crate::Encoding::Scratch {
            expected.extend(rivals.map(|slot| expectation(slot, self.target)));
            expected.sort();
            expected.dedup();
        }
        let is_vector_only =
            form.is(Property::Sdwa) && self.target.generation() == 8 && slot.role.source_index().is_some();
        let expected = if is_vector_only { "a VGPR".to_owned() } else { joined(expected, "or") };
        let encoding = if form.encoding().is_vector_alu() {
            format!(" in the {} encoding", encoding_name(form))
        } else {
            String::new()
        };
        let mut message = format!("{place} must be {expected}{encoding}, found {}", self.found());
        if let Some(register) = self.meant_register() {
            self.offer_instead(&register, register.eq_ignore_ascii_case(self.marked()));
            message += &format!("; did you mean `{register}`?");
        } else if form.encoding().is_buffer() && slot.role == Role::Vaddr {
            message += "; `offen`, `idxen` and `addr64` read it";
        } else if slot.syntax == Syntax::Off {
            self.offer_instead("off", false);
        }
        (&codes::OPERAND_KIND, message)
    }

    fn wrong_shape(
        &mut self,
        register: Register,
        miss: ClassMiss,
        (form, slot, value): (Form, &Slot, &ValueSlot),
        place: &str,
    ) -> Finding {
        let found = self.resolved(register);
        match miss {
            ClassMiss::Odd => self.misaligned(
                register,
                2,
                &format!("{} needs a range of vector registers to start at an even index", self.target.processor()),
            ),
            ClassMiss::Above127 => {
                let message = format!(
                    "{found} is above v127, the last 16-bit operand that the {} encoding reaches",
                    encoding_name(form)
                );
                (&codes::INVALID_REGISTER, message)
            }
            ClassMiss::Half if register.half.is_none() => {
                self.offer_halves();
                (
                    &codes::OPERAND_KIND,
                    format!("{place} has 16 bits and names a half, such as `{register}.l`, found {found}"),
                )
            }
            ClassMiss::Half => (&codes::OPERAND_KIND, format!("{place} is a whole register, but {found} is a half")),
            _ => {
                let counts = Vec::from_iter(value.class.counts(self.target));
                let closest = counts.iter().copied().min_by_key(|count| count.abs_diff(register.count)).unwrap_or(1);
                self.offer_resize(register, closest);
                let expected = match counts[..] {
                    [count] if value.class.is_wave_sized() && register.file.prefix().is_none() => {
                        format!("`{}`", Register { first: 0, count, ..register })
                    }
                    [count] => counted(count, "register"),
                    _ => format!("{} registers", joined(counts.iter().map(u8::to_string), "or")),
                };
                let reason =
                    self.size_reason(form, slot, value).map_or(String::new(), |reason| format!(", since {reason}"));
                (
                    &codes::REGISTER_COUNT,
                    format!(
                        "{place} must be {expected}{reason}, but {found} has {}",
                        counted(register.count, "register")
                    ),
                )
            }
        }
    }

    fn offer_halves(&mut self) {
        let half = format!("{}.l", self.marked());
        self.offer_instead(&half, true);
    }

    fn size_reason(&self, form: Form, slot: &Slot, value: &ValueSlot) -> Option<String> {
        let needs = |role| form.slot(role).is_some_and(|slot| !slot.is_optional());
        let wave = self.target.wave_size();
        Some(match slot.role {
            _ if value.class.is_wave_sized() => format!("a lane mask has {wave} bits in wave{wave}"),
            _ if form.is(Property::Wmma) || form.is(Property::Swmmac) => {
                format!("the matrix is spread over {wave} lanes")
            }
            Role::Vdata if needs(Role::Tfe) => "`tfe` adds 1 to the data".to_owned(),
            Role::Vaddr if needs(Role::Idxen) && needs(Role::Offen) => "`idxen` and `offen` take one each".to_owned(),
            Role::Vaddr if needs(Role::Addr64) => "`addr64` takes a 64-bit address".to_owned(),
            Role::Vaddr if needs(Role::Offen) => "`offen` without `idxen` takes an offset alone".to_owned(),
            Role::Vaddr if needs(Role::Idxen) => "`idxen` without `offen` takes an index alone".to_owned(),
            Role::Vaddr if form.encoding() == crate::Encoding::Global && needs(Role::Saddr) => {
                "it is a 32-bit offset from the scalar base".to_owned()
            }
            Role::Vaddr if form.encoding() == crate::Encoding::Global => {
                "with `off` it is the whole 64-bit address".to_owned()
            }
            Role::Vdata if form.mnemonic().name.contains("format_d16") => {
                match self.target.has(crate::Feature::UnpackedD16Vmem) {
                    true => format!("{} does not pack 16-bit components", self.target.processor()),
                    false => "two 16-bit components share a register".to_owned(),
                }
            }
            Role::Vdata if form.mnemonic().name.contains("cmpswap") => {
                "it holds the new value and the value to compare".to_owned()
            }
            _ => return None,
        })
    }

    fn source_modifier(&mut self, form: Form, slot: &Slot, place: &str) -> Finding {
        let takes = match slot.value().map_or(SourceModifiers::None, |value| value.modifiers) {
            SourceModifiers::NegAbs => "takes `-x` and `|x|`, on a register or a float, but not `sext(x)`",
            SourceModifiers::Sext => "is an integer and takes only `sext(x)`",
            SourceModifiers::None if form.slot(Role::NegLo).is_some() => {
                "is negated with `neg_lo:` and `neg_hi:`, and takes no source modifier"
            }
            SourceModifiers::None => "takes no source modifier",
        };
        (
            &codes::SOURCE_MODIFIER,
            format!("in the {} encoding, {place} {takes}, found {}", encoding_name(form), self.found()),
        )
    }
}

/// The end of a message, or nothing where the list would not help.
fn operand_list(form: Form) -> String {
    let slots =
        form.slots().filter(|slot| !slot.is_modifier() && !matches!(slot.syntax, Syntax::ListStart | Syntax::ListEnd));
    let mut purposes =
        Vec::from_iter(slots.map(|slot| if slot.syntax == Syntax::Off { "`off`" } else { purpose(slot, form) }));
    purposes.dedup();
    match purposes[..] {
        [] => "; it takes no operands".to_owned(),
        _ if purposes.len() == 1 || form.encoding().is_dual() => String::new(),
        _ => format!("; it takes {}", joined(purposes, "and")),
    }
}

fn range(slot: &Slot) -> String {
    let bits = match &slot.syntax {
        Syntax::Value(value) if value.constants >= Constants::Inline && value.number.bits() == 64 => {
            let kinds =
                if value.number == crate::operand::constant::NumberType::F64 { "a float" } else { "an inline float" };
            return format!("{kinds} or a 32-bit integer, as a literal has 32 bits");
        }
        Syntax::Value(value) => value.number.bits(),
        Syntax::Immediate(Immediate::Unsigned16 | Immediate::EndCode) => return "0 to 65535".to_owned(),
        Syntax::Immediate(Immediate::Signed16 | Immediate::Branch) => return "-32768 to 65535".to_owned(),
        Syntax::Immediate(Immediate::Offset8) => return "0 to 255".to_owned(),
        Syntax::Immediate(Immediate::Offset32) => return "0 to 4294967295".to_owned(),
        Syntax::Immediate(Immediate::Constant16) => 16,
        _ => 32,
    };
    format!("an integer or a float of {bits} bits")
}
