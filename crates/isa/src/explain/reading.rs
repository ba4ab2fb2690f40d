//! Problems found while an operand is read, and values that lose bits.

use super::words::{counted, joined, nearest, quoted};
use super::{Explainer, Finding, codes};
use crate::modifier::ValueSyntax;
use crate::problem::{ProblemKind, RegisterFault};
use crate::vocabulary::Vocabulary;
use crate::{Processor, ProcessorSet, Register, RegisterFile, Role, Target};

/// A longer list of names is not spelt out.
const MOST_NAMES: usize = 8;

fn subject(vocabulary: Vocabulary) -> String {
    let noun = match vocabulary {
        Vocabulary::ValuesOf(modifier) => return format!("a value of `{}:`", modifier.name),
        Vocabulary::Counter => "a counter of `s_waitcnt`",
        Vocabulary::DependencyCounter => "a dependency counter",
        Vocabulary::DelayField => "a field of `s_delay_alu`",
        Vocabulary::DelayDependency => "a dependency of `s_delay_alu`",
        Vocabulary::DelaySkip => "a value of `instskip`",
        Vocabulary::HardwareRegister => "a hardware register",
        Vocabulary::HardwareRegisterField => "a field of a hardware register operand",
        Vocabulary::Message => "a message",
        Vocabulary::MessageOperation(_) => "an operation of this message",
        Vocabulary::IndexMode => "an index mode",
        Vocabulary::ExportTarget => "an export target",
        Vocabulary::InterpolationSlot => "an interpolation parameter",
        Vocabulary::Format => "a buffer format",
        Vocabulary::SwizzleMode => "a swizzle mode",
    };
    noun.to_owned()
}

impl Explainer<'_> {
    fn found_or_end(&self) -> String {
        if self.span.is_empty() { "the end of the line".to_owned() } else { self.found() }
    }

    pub(super) fn unreadable(&mut self, kind: &ProblemKind) -> Finding {
        let found = self.found();
        match *kind {
            ProblemKind::Expected(what) => {
                (&codes::OPERAND_SYNTAX, format!("expected {what}, found {}", self.found_or_end()))
            }
            ProblemKind::Expression(what) if what.starts_with("expected") => {
                (&codes::OPERAND_SYNTAX, format!("{what}, found {}", self.found_or_end()))
            }
            ProblemKind::Expression(what) => (&codes::OPERAND_SYNTAX, format!("{found}: {what}")),
            ProblemKind::NotAbsolute => self.unresolved("here"),
            ProblemKind::OutOfRange { what, value, min, max } => {
                let what = if what.contains(' ') { what.to_owned() } else { quoted(what) };
                self.with_other_targets((
                    &codes::VALUE_OUT_OF_RANGE,
                    format!("{what} must be {min} to {max}, found {value}"),
                ))
            }
            ProblemKind::InvalidValue(rule) => {
                (&codes::INVALID_VALUE, format!("{rule}, found {}", self.found_or_end()))
            }
            ProblemKind::UnknownName(vocabulary) => self.unknown_name(vocabulary),
            ProblemKind::Register(fault) => self.register_fault(fault),
            ProblemKind::UnknownModifier => self.unknown_modifier(),
            _ => (&codes::MODIFIER_CONFLICT, format!("{found} is given twice")),
        }
    }

    pub(super) fn unresolved(&mut self, place: &str) -> Finding {
        let message =
            format!("a number must be known {place}, but {} is undefined so far, or is an address", self.found());
        (&codes::UNRESOLVED_OPERAND, message)
    }

    fn unknown_name(&mut self, vocabulary: Vocabulary) -> Finding {
        let (written, subject) = (self.marked(), subject(vocabulary));
        let names = Vec::from_iter(vocabulary.entries(self.target).into_iter().map(|(name, _)| name));
        let has_it = |processor: &Processor| {
            vocabulary.entries(&Target::new(*processor)).iter().any(|(name, _)| *name == written)
        };
        let processors: ProcessorSet = Processor::all().filter(has_it).collect();
        // Names such as `SQ_RSRC_IMG_2D` and `HW_REG_WAVE_MODE` share a long prefix, so their ends tell them apart.
        let short = written.strip_prefix(crate::modifier::DIMENSION_PREFIX).unwrap_or(written);
        let ending =
            format!("_{}", short.trim_start_matches("HW_REG_").trim_start_matches("WAVE_").to_ascii_uppercase());
        let mut near = Vec::from_iter(names.iter().copied().filter(|name| name.ends_with(&ending)));
        if !written.starts_with(|first: char| first.is_ascii_alphabetic()) {
            near.clear();
        }
        if near.is_empty() && processors.is_empty() {
            near = nearest(short, names.iter().copied());
        }
        let prefix = &written[..written.len() - short.len()];
        let near = Vec::from_iter(near.into_iter().take(3).map(|name| format!("{prefix}{name}")));
        // A hardware register that has another name on this target may have other fields too, so that fix is not preferred.
        near.iter().for_each(|name| _ = self.offer_instead(name, name.eq_ignore_ascii_case(written)));
        let mut message = match processors.is_empty() {
            true => format!("expected {subject}, found {}", self.found_or_end()),
            false => format!("{} is {subject} on {processors}, but not on {}", self.found(), self.target.processor()),
        };
        if let Vocabulary::ValuesOf(modifier) = vocabulary
            && let ValueSyntax::Choice(choices) = modifier.syntax
        {
            message += &format!("; it takes {}", joined(choices.iter().map(|(choice, _)| choice.to_string()), "or"));
        } else if !near.is_empty() {
            message += &format!("; did you mean {}?", joined(near.iter().map(|name| quoted(name)), "or"));
        } else if (1..=MOST_NAMES).contains(&names.len()) {
            message += &format!("; there are {}", joined(names.into_iter().map(quoted), "and"));
        } else if let Some(example) = names.get(1).filter(|_| processors.is_empty()) {
            message += &format!("; one is `{example}`");
        }
        (&codes::INVALID_VALUE, message)
    }

    fn register_fault(&mut self, fault: RegisterFault) -> Finding {
        let found = self.found();
        match fault {
            RegisterFault::NegativeIndex => (&codes::INVALID_REGISTER, format!("{found} has a negative index")),
            RegisterFault::Reversed => {
                (&codes::INVALID_REGISTER, format!("{found} ends before it starts; a range is `[first:last]`"))
            }
            RegisterFault::Size { register, count } => {
                let sizes = match register.file {
                    RegisterFile::Ttmp => "1, 2, 4, 8 or 16",
                    RegisterFile::Sgpr => "1 to 12, or 16",
                    _ => "1 to 12, 16 or 32",
                };
                (&codes::REGISTER_COUNT, format!("{found} has {count} registers, but such a range has {sizes}"))
            }
            RegisterFault::Misaligned { register, alignment } => {
                let size = counted(register.count, "scalar register");
                self.misaligned(register, alignment, &format!("a range of {size} starts at a multiple of {alignment}"))
            }
            RegisterFault::Missing(register) => {
                let (processor, size) = (self.target.processor(), register.file.size(self.target));
                let message = match register.file.prefix() {
                    Some(prefix) => format!(
                        "{} goes past `{prefix}{}`, the last such register on {processor}",
                        self.resolved(register),
                        size - 1
                    ),
                    None => {
                        let having: ProcessorSet =
                            Processor::all().filter(|&other| register.file.size(&Target::new(other)) > 0).collect();
                        format!("{processor} has no {found}, which is a register of {having}")
                    }
                };
                (&codes::INVALID_REGISTER, message)
            }
            RegisterFault::BreaksList { expected } => {
                let message =
                    format!("this list names one register after another: expected `{expected}`, found {found}");
                self.with_other_targets((&codes::INVALID_REGISTER, message))
            }
        }
    }

    /// The marked operand, with the register that it stands for if that is not plain to see.
    pub(super) fn resolved(&self, register: Register) -> String {
        let plain = register.to_string();
        let is_plain = !register.known
            || register.file.prefix().is_none()
            || self.marked().contains(&plain)
            || register.first > 1024;
        if is_plain { self.found() } else { format!("{} (`{plain}`)", self.found()) }
    }

    pub(super) fn misaligned(&mut self, register: Register, alignment: u16, rule: &str) -> Finding {
        if self.marked() == register.to_string() {
            for first in [register.first / alignment * alignment, register.first.next_multiple_of(alignment)] {
                self.offer_instead(&Register { first, ..register }.to_string(), false);
            }
        }
        (&codes::REGISTER_ALIGNMENT, format!("{} starts at {}, but {rule}", self.resolved(register), register.first))
    }

    pub(super) fn truncated(&mut self, role: Role, value: i64, held: u64) -> Finding {
        let (found, processor) = (self.found(), self.target.processor());
        let is_mask = matches!(role, Role::Dmask | Role::RowMask | Role::BankMask);
        let number = |value: i64| if is_mask { format!("{value:#x}") } else { value.to_string() };
        let (value, kept, held) = (number(value), number(value & held as i64), number(held as i64));
        (
            &codes::VALUE_TRUNCATED,
            format!("{found} is encoded as {kept}, not {value}: the field holds 0 to {held} on {processor}"),
        )
    }

    pub(super) fn rounded(&mut self, kept: u32) -> Finding {
        let value = f64::from_bits(u64::from(kept) << 32);
        (
            &codes::VALUE_TRUNCATED,
            format!("{} is encoded as {value:?}: a literal holds the high 32 bits of a double", self.found()),
        )
    }
}
