//! The expression functions that compilers emit for resource counts, whose results depend on the processor.

use amdgcn_isa::{Feature, Target};
use amdgcn_syntax::Value;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Functions {
    generation: u8,
    /// AGPRs follow the VGPRs in one register file.
    unified_vgprs: bool,
    architected_flat_scratch: bool,
}

impl Functions {
    pub(crate) fn of(target: &Target) -> Functions {
        Functions {
            generation: target.generation(),
            unified_vgprs: target.has(Feature::Gfx90aInsts),
            architected_flat_scratch: target.has(Feature::ArchitectedFlatScratch),
        }
    }

    pub(crate) fn call(self, function: &str, arguments: &[i64]) -> Value {
        let result = match (function, arguments) {
            ("extrasgprs", &[vcc, flat_scratch, xnack]) => {
                Some(self.extra_sgprs(vcc != 0, flat_scratch != 0, xnack != 0) as i64)
            }
            // Lines of 128 bytes, or of 64 before gfx11, up to what `.amdhsa_inst_pref_size` can hold.
            ("instprefsize", &[bytes]) => {
                let lines = (bytes as u64).div_ceil(if self.generation >= 11 { 128 } else { 64 });
                Some(lines.min(if self.generation >= 12 { 255 } else { 63 }) as i64)
            }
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
        if self.unified_vgprs && agprs != 0 {
            (vgprs.wrapping_add(3) & !3).wrapping_add(agprs)
        } else {
            vgprs.max(agprs)
        }
    }

    /// The SGPRs that are allocated above the numbered ones, for `vcc`, `xnack_mask` and `flat_scratch` in that order.
    pub(crate) fn extra_sgprs(self, vcc: bool, flat_scratch: bool, xnack: bool) -> u64 {
        match self.generation {
            ..=7 if flat_scratch => 4,
            8 | 9 if flat_scratch || self.architected_flat_scratch => 6,
            8 | 9 if xnack => 4,
            _ => 2 * u64::from(vcc),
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
