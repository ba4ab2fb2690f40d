//! Export targets and interpolation operands.

use crate::Target;

pub(crate) const INTERPOLATION_SLOTS: [&str; 3] = ["p10", "p20", "p0"];
pub const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];
pub(crate) const LAST_ATTRIBUTE: i64 = 32;

/// The names of the export targets, indexed by their number. An unused number has an empty name.
#[rustfmt::skip]
const EXPORT_TARGETS: [&str; 64] = [
    "mrt0", "mrt1", "mrt2", "mrt3", "mrt4", "mrt5", "mrt6", "mrt7", "mrtz", "null", "", "", "pos0", "pos1", "pos2", "pos3",
    "pos4", "", "", "", "prim", "dual_src_blend0", "dual_src_blend1", "", "", "", "", "", "", "", "", "",
    "param0", "param1", "param2", "param3", "param4", "param5", "param6", "param7",
    "param8", "param9", "param10", "param11", "param12", "param13", "param14", "param15",
    "param16", "param17", "param18", "param19", "param20", "param21", "param22", "param23",
    "param24", "param25", "param26", "param27", "param28", "param29", "param30", "param31",
];

pub(crate) fn export_targets(target: &Target) -> impl Iterator<Item = (&'static str, i64)> + use<> {
    let generation = target.generation();
    EXPORT_TARGETS.into_iter().zip(0..).filter(move |&(name, number)| match number {
        9 | 32.. => generation < 11,
        16 | 20 => generation >= 10,
        21 | 22 => generation >= 11,
        _ => !name.is_empty(),
    })
}
