//! The least time that an instruction keeps its unit busy, and the bytes that it moves. Every figure errs on the
//! low side, so that their sums are lower bounds.

use super::{Space, Unit};
use crate::{Feature, Instruction, Target};

/// GCN and CDNA run 64 lanes on a SIMD of 16, and the scalar unit serves four such SIMDs in turn.
const GCN_ISSUE_CYCLES: u32 = 4;

/// How many SIMDs take turns at one array of LDS banks.
pub fn simds_per_lds(target: &Target) -> u32 {
    if target.generation() < 10 { 4 } else { 2 }
}

impl Instruction {
    /// The unit that it holds up on its SIMD, and for how many cycles at least. For LDS that is without conflicts.
    /// `None` for units that have no known rate.
    pub fn least_cycles(&self) -> Option<(Unit, u32)> {
        let target = self.target();
        let (generation, is_newest) = (target.generation(), target.has(Feature::Gfx1250Insts));
        let passes = u32::from(target.wave_size()) / 32;
        let issue = if generation < 10 { GCN_ISSUE_CYCLES } else { 1 };
        Some(match self.unit() {
            Unit::Salu => (Unit::Salu, issue),
            // From RDNA 3 on, the second ALU may take the upper half of a 64-lane wave.
            Unit::Valu => (Unit::Valu, if generation == 10 { passes } else { issue }),
            Unit::Trans if generation >= 10 => (Unit::Trans, passes * if is_newest { 2 } else { 4 }),
            // Transcendentals run at a quarter of the rate, and at half on gfx950. No other VALU work overlaps them.
            Unit::Trans => (Unit::Valu, if target.has(Feature::Gfx950Insts) { 2 * issue } else { 4 * issue }),
            // RDNA 3 and 4 multiply matrices on the VALU.
            Unit::Matrix if generation >= 10 && !is_newest => (Unit::Valu, self.matrix_cycles()?.into()),
            Unit::Matrix => (Unit::Matrix, self.matrix_cycles()?.into()),
            Unit::Lds => {
                let access = self.lds_access()?;
                let bytes_per_cycle = if is_newest || target.has(Feature::Gfx950Insts) { 256 } else { 128 };
                let cycles = (access.bytes * u32::from(target.wave_size())).div_ceil(bytes_per_cycle);
                (Unit::Lds, cycles * access.offsets.len() as u32)
            }
            Unit::Smem | Unit::Vmem | Unit::Export | Unit::Sequencer => return None,
        })
    }

    /// What a whole wave loads from or stores to memory, with every lane on. LDS does not count.
    pub fn memory_traffic(&self) -> u64 {
        let Some(access) = self.memory().filter(|access| !matches!(access.space, Space::Lds | Space::Gds)) else {
            return 0;
        };
        u64::from(access.bytes().unwrap_or(0)) * if access.scalar { 1 } else { u64::from(self.target().wave_size()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assembled, target};

    #[test]
    fn a_transcendental_holds_up_the_valu_of_cdna() {
        let cycles = |processor| assembled("v_exp_f32 v0, v1", &target(processor)).unwrap().least_cycles().unwrap();
        assert_eq!(["gfx90a", "gfx942", "gfx950"].map(cycles), [(Unit::Valu, 16), (Unit::Valu, 16), (Unit::Valu, 8)]);
    }
}
