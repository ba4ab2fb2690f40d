//! What a load's cache policy says about the cache nearest to the wave, as in the memory model of LLVM's AMDGPUUsage.

use crate::modifier::declarations::SCOPE_SHIFT;
use crate::{Feature, Instruction, Role};

const GLC: i64 = 1;
const NT: i64 = 2;
const DLC: i64 = 4;
const SC1: i64 = 16;
const SCALE_OFFSET: i64 = 1 << 11;
/// The bits of `th:`, and their value for a load that bypasses the caches or is the last use of its data.
const TEMPORAL_HINT: i64 = 7;
const BYPASS: i64 = 3;

impl Instruction {
    /// The modifiers that a load lacks to see what other workgroups store. `None` if it has them, or that is not known.
    pub fn lacking_for_coherence(&self) -> Option<&'static str> {
        let is_scalar = self.memory()?.scalar;
        let policy = if self.operand(Role::Cpol).is_some() { self.number(Role::Cpol)? } else { 0 };
        let (has_them, modifiers) = match self.target.generation() {
            ..8 if is_scalar => (false, "a vector load with `glc`"),
            12.. => (policy >> SCOPE_SHIFT & 3 != 0 || policy & TEMPORAL_HINT == BYPASS, "`scope:SCOPE_DEV`"),
            10 => (policy & (GLC | DLC) == GLC | DLC, "`glc dlc`"),
            _ if self.target.has(Feature::Gfx940Insts) && !is_scalar => (policy & (SC1 | NT) != 0, "`sc1`"),
            _ => (policy & GLC != 0, "`glc`"),
        };
        (!has_them).then_some(modifiers)
    }

    /// Whether it has the modifier `nt` of CDNA 3 and later, which says that its data are not used again soon.
    pub fn has_nt(&self) -> bool {
        self.target.has(Feature::Gfx940Insts) && self.number(Role::Cpol).is_some_and(|policy| policy & NT != 0)
    }

    /// Whether its offset register counts in steps of the access's size, and not in bytes.
    pub fn scales_offset(&self) -> bool {
        self.number(Role::Cpol).is_some_and(|policy| policy & SCALE_OFFSET != 0)
    }
}
