//! The sets of names that can stand inside an operand or after a modifier.

use crate::Target;
use crate::modifier::{Modifier, format, swizzle};
use crate::operand::{counters, graphics, system};
use crate::tables::NameKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vocabulary {
    /// What follows the modifier's colon.
    ValuesOf(&'static Modifier),
    Counter,
    DependencyCounter,
    DelayField,
    DelayDependency,
    DelaySkip,
    HardwareRegister,
    HardwareRegisterField,
    Message,
    /// An operation of the message with this number.
    MessageOperation(u8),
    IndexMode,
    ExportTarget,
    InterpolationSlot,
    Format,
    SwizzleMode,
}

impl Vocabulary {
    /// Whether an expression may stand in the place of one of the names.
    pub(crate) fn admits_symbols(self) -> bool {
        matches!(self, Vocabulary::HardwareRegister | Vocabulary::Message | Vocabulary::MessageOperation(_))
    }

    /// Each name with its value.
    pub fn entries(self, target: &Target) -> Vec<(&'static str, i64)> {
        let numbered = |names: &[&'static str]| names.iter().copied().zip(0..).collect();
        let generated = |kind: NameKind| kind.on(target).map(|named| (named.name, i64::from(named.value))).collect();
        match self {
            Vocabulary::ValuesOf(modifier) => modifier.named_values(),
            Vocabulary::Counter => numbered(&counters::COUNTERS),
            Vocabulary::DependencyCounter => {
                counters::dependency_counters(target).map(|counter| (counter.name, i64::from(counter.shift))).collect()
            }
            Vocabulary::DelayField => counters::DELAY_FIELDS.to_vec(),
            Vocabulary::DelayDependency => numbered(&counters::DELAY_DEPENDENCIES),
            Vocabulary::DelaySkip => numbered(&counters::DELAY_SKIPS),
            Vocabulary::HardwareRegister => generated(NameKind::HardwareRegister),
            Vocabulary::HardwareRegisterField => numbered(&["id", "offset", "size"]),
            Vocabulary::Message => generated(NameKind::Message),
            Vocabulary::MessageOperation(message) => system::message_operations(message, target),
            Vocabulary::IndexMode => numbered(&system::INDEX_MODES),
            Vocabulary::ExportTarget => graphics::export_targets(target).collect(),
            Vocabulary::InterpolationSlot => numbered(&graphics::INTERPOLATION_SLOTS),
            Vocabulary::Format => format::names(target),
            Vocabulary::SwizzleMode => numbered(swizzle::modes(target)),
        }
    }
}
