//! The expression functions that compilers emit for resource counts, whose results depend on the processor.

use amdgcn_isa::{Target, descriptor, hardware};
use amdgcn_syntax::Value;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Functions(Option<Target>);

impl Functions {
    pub(crate) fn of(target: &Target) -> Functions {
        Functions(Some(*target))
    }

    pub(crate) fn call(self, function: &str, arguments: &[i64]) -> Value {
        let Some(target) = &self.0 else { return Value::Unknown };
        let result = match (function, arguments) {
            ("extrasgprs", &[vcc, flat_scratch, xnack]) => {
                Some(hardware::extra_sgprs(target, vcc != 0, flat_scratch != 0, xnack != 0) as i64)
            }
            ("instprefsize", &[bytes]) => Some(descriptor::prefetch_lines(bytes as u64, target) as i64),
            ("totalnumvgprs", &[agprs, vgprs]) => Some(self.total_vgprs(agprs, vgprs)),
            ("occupancy", &[most, granule, file_size, generation, initial, sgprs, vgprs]) => {
                let by_sgprs = if sgprs == 0 { initial } else { waves_for_sgprs(sgprs, generation).unwrap_or(most) };
                let by_vgprs =
                    if vgprs == 0 { Some(initial) } else { waves_for_vgprs(vgprs, granule, file_size, most) };
                by_vgprs.map(|by_vgprs| initial.min(by_sgprs).min(by_vgprs))
            }
            _ => None,
        };
        result.map_or(Value::Unknown, Value::Number)
    }

    pub(crate) fn total_vgprs(self, agprs: i64, vgprs: i64) -> i64 {
        if self.0.as_ref().is_some_and(hardware::has_unified_vgprs) && agprs != 0 {
            (vgprs.wrapping_add(3) & !3).wrapping_add(agprs)
        } else {
            vgprs.max(agprs)
        }
    }
}

/// `generation` is LLVM's own numbering, in which gfx8 is 7 and gfx10, where SGPRs stop to matter, is 9.
fn waves_for_sgprs(sgprs: i64, generation: i64) -> Option<i64> {
    let steps: &[i64] = match generation {
        ..=6 => &[48, 56, 64, 72, 80],
        7 | 8 => &[80, 88, 100],
        _ => return None,
    };
    Some(10 - steps.iter().filter(|&&step| sgprs > step).count() as i64)
}

fn waves_for_vgprs(vgprs: i64, granule: i64, file_size: i64, most: i64) -> Option<i64> {
    if vgprs < granule {
        return Some(most);
    }
    let allocated = (vgprs as u64).checked_next_multiple_of(granule as u64)?;
    Some(((file_size as u64).checked_div(allocated)?.max(1) as i64).min(most))
}
