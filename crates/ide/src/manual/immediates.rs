//! Takes apart the numbers behind `hwreg(...)`, counters and their kin.

use super::{Fact, describe_word};
use amdgcn_isa::Target;
use amdgcn_isa::form::Immediate;
use amdgcn_isa::modifier::swizzle::{FFT, QUAD_PERM, ROTATE};
use amdgcn_isa::operand::counters::{COUNTERS, DELAY_FIELDS, counter_masks, dependency_counters, extract};
use amdgcn_isa::operand::graphics::CHANNELS;
use amdgcn_isa::operand::system::takes_stream;
use amdgcn_isa::semantics::HardwareRegister;
use amdgcn_isa::vocabulary::Vocabulary;
use amdgcn_isa::{counted, joined};

/// The fields of an immediate such as `hwreg(...)`, or `None` if it is a plain number.
pub(super) fn facts(immediate: Immediate, value: i64, target: &Target) -> Option<Vec<Fact>> {
    let named = |vocabulary: Vocabulary, value: i64| {
        let (name, _) = vocabulary.entries(target).into_iter().rfind(|entry| entry.1 == value)?;
        Some(Fact::new(name, describe_word(name, target)?))
    };
    Some(match immediate {
        Immediate::Counters => waits(COUNTERS.into_iter().zip(counter_masks(target)), value, target),
        Immediate::DependencyCounters => waits(
            dependency_counters(target).map(|counter| (counter.name, counter.max << counter.shift)),
            value,
            target,
        ),
        Immediate::AluDelay => {
            let field = |(name, shift): (&'static str, i64)| {
                let (vocabulary, mask) =
                    if name == "instskip" { (Vocabulary::DelaySkip, 7) } else { (Vocabulary::DelayDependency, 15) };
                let setting = Some(value >> shift & mask).filter(|&setting| setting != 0 || shift == 0)?;
                Some(Fact::new(name, named(vocabulary, setting)?.text))
            };
            DELAY_FIELDS.into_iter().filter_map(field).collect()
        }
        Immediate::HardwareRegister => {
            let HardwareRegister { id: number, offset: first, size: count } = HardwareRegister::from_bits(value as u16);
            let bits = if count == 1 { first.to_string() } else { format!("{first} to {}", first + count - 1) };
            let unnamed = || Fact::new("Register", format!("number {number}"));
            vec![named(Vocabulary::HardwareRegister, number.into()).unwrap_or_else(unnamed), Fact::new("Bits", bits)]
        }
        Immediate::Message => {
            let has_operation = target.generation() < 11 || value & 0x8f == 15;
            let (message, operation) = if has_operation { (value & 15, value >> 4 & 7) } else { (value & 255, 0) };
            let mut facts = vec![named(Vocabulary::Message, message)?];
            facts.extend(named(Vocabulary::MessageOperation(message as u8), operation));
            let has_stream = takes_stream(message as u8, operation, target);
            facts.extend(has_stream.then(|| Fact::new("Stream", (value >> 8 & 3).to_string())));
            facts
        }
        Immediate::IndexMode => {
            (0..4).filter(|bit| value >> bit & 1 != 0).filter_map(|bit| named(Vocabulary::IndexMode, bit)).collect()
        }
        Immediate::ExportTarget => vec![named(Vocabulary::ExportTarget, value)?],
        Immediate::InterpolationSlot => vec![named(Vocabulary::InterpolationSlot, value)?],
        Immediate::Attribute => vec![Fact::new("Value", describe_attribute(value))],
        _ => return None,
    })
}

/// A counter whose bits are all set is not waited on.
fn waits(counters: impl Iterator<Item = (&'static str, u16)>, value: i64, target: &Target) -> Vec<Fact> {
    let wait = |(name, mask): (&'static str, u16)| {
        let count = extract(value as u16, mask);
        let until = if count == 0 { "0".to_owned() } else { format!("at most {count}") };
        let text = format!("Waits until it is {until}. {}", describe_word(name, target)?);
        (value as u16 & mask != mask).then(|| Fact::new(name, text))
    };
    let facts = Vec::from_iter(counters.filter_map(wait));
    if facts.is_empty() { vec![Fact::new("Value", "Waits for nothing.")] } else { facts }
}

pub(crate) fn describe_attribute(value: i64) -> String {
    format!("Channel {} of the primitive's attribute {}.", CHANNELS[(value & 3) as usize], value >> 2)
}

pub(super) fn describe_swizzle(pattern: i64, target: &Target) -> String {
    let has_rotation = target.generation() >= 9;
    let (and, or, xor) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
    if has_rotation && pattern >= FFT {
        format!("The butterfly exchange of an FFT, with the mask {and:#x}.")
    } else if has_rotation && pattern >= ROTATE {
        let direction = if xor & 1 == 0 { "left" } else { "right" };
        format!("In each group of 32 lanes, the values rotate {direction} by {}.", counted(or, "lane"))
    } else if pattern >= QUAD_PERM {
        lanes_read(pattern, 4)
    } else {
        format!("In each group of 32 lanes, lane `i` reads lane `(i & {and} | {or}) ^ {xor}`.")
    }
}

/// Describes a list such as that of `quad_perm:`, which has an entry for each lane of a group.
pub(super) fn lanes_read(list: i64, group: i64) -> String {
    let bits = i64::from(group.ilog2());
    let lanes = Vec::from_iter((0..group).map(|lane| (list >> (lane * bits) & (group - 1)).to_string()));
    format!("In each group of {group}, lanes 0 to {} read lanes {}.", group - 1, joined(&lanes, "and"))
}
