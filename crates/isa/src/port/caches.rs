//! Cache policy and cache control. Each old form is read as the widest scope that it serves in LLVM's memory model, and
//! that scope is written in the new target's terms. Keeping the bits would not do: `glc` makes a load coherent with the
//! whole device, and `sc0`, the same bit on gfx942, only with the workgroup.

use super::Porter;
use crate::modifier::declarations::{RETURN_BIT, SCOPE_SHIFT};
use crate::semantics::Direction;
use crate::{Feature, Role, Target};

/// `slc` and `nt`; also the non-temporal bit in an atomic's `th:`.
const STREAMING_BIT: i64 = 2;
/// `scc` and `sc1`.
const SYSTEM_BIT: i64 = 16;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Hierarchy {
    Gcn,
    Cdna2,
    Cdna3,
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Hierarchy {
    fn of(target: &Target) -> Hierarchy {
        match target.generation() {
            _ if target.has(Feature::Gfx940Insts) => Hierarchy::Cdna3,
            ..10 if target.has(Feature::Gfx90aInsts) => Hierarchy::Cdna2,
            ..10 => Hierarchy::Gcn,
            10 => Hierarchy::Gfx10,
            11 => Hierarchy::Gfx11,
            _ => Hierarchy::Gfx12,
        }
    }
}

/// Who sees an access. The order is that of gfx12's `scope:`, and of `sc1` and `sc0` as a number.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Scope {
    Wave,
    Workgroup,
    Device,
    System,
}

impl Scope {
    fn of(bits: i64, hierarchy: Hierarchy) -> Scope {
        let number = match hierarchy {
            Hierarchy::Gfx12 => bits >> SCOPE_SHIFT & 3,
            Hierarchy::Cdna3 => bits & RETURN_BIT | i64::from(bits & SYSTEM_BIT != 0) << 1,
            _ => 3 * i64::from(bits & (RETURN_BIT | SYSTEM_BIT) != 0),
        };
        [Scope::Wave, Scope::Workgroup, Scope::Device, Scope::System][number as usize]
    }

    /// With a space before each word.
    fn words(self, hierarchy: Hierarchy) -> &'static str {
        let by_scope = match hierarchy {
            Hierarchy::Gfx12 => ["", " scope:SCOPE_SE", " scope:SCOPE_DEV", " scope:SCOPE_SYS"],
            Hierarchy::Cdna3 => ["", " sc0", " sc1", " sc0 sc1"],
            _ => ["", " glc", " glc", " glc"],
        };
        by_scope[self as usize]
    }
}

impl Porter<'_> {
    pub(super) fn cache_policy(&mut self) {
        let (mut from, mut to) = (Hierarchy::of(self.from), Hierarchy::of(self.to));
        let (Some(bits), Some(access)) = (self.old.number(Role::Cpol), self.old.memory()) else { return };
        if access.scalar {
            // gfx942's scalar loads keep `glc`.
            [from, to] =
                [from, to].map(|hierarchy| if hierarchy == Hierarchy::Cdna3 { Hierarchy::Cdna2 } else { hierarchy });
        }
        if from == to || from <= Hierarchy::Cdna2 && to <= Hierarchy::Cdna2 && bits & SYSTEM_BIT == 0 {
            return;
        }
        let is_atomic = access.direction == Direction::Atomic;
        let streams = if from == Hierarchy::Gfx12 && !is_atomic { bits & 7 == 1 } else { bits & STREAMING_BIT != 0 };
        let returns = is_atomic && bits & RETURN_BIT != 0;
        // An atomic runs in L2 at the least, except on gfx12.
        let scope = match Scope::of(if is_atomic { bits & !RETURN_BIT } else { bits }, from) {
            scope if !is_atomic || from == Hierarchy::Gfx12 => scope,
            Scope::Wave => Scope::Device,
            _ => Scope::System,
        };
        if access.direction == Direction::Load && !access.scalar && scope >= Scope::Device {
            self.note_synchronisation(from, to);
        }
        let only_if = |holds: bool, words: &'static str| if holds { words } else { "" };
        let words = match (to, access.direction) {
            (Hierarchy::Gfx12, Direction::Atomic) => {
                let hints = ["", " th:TH_ATOMIC_RETURN", " th:TH_ATOMIC_NT", " th:TH_ATOMIC_NT_RETURN"];
                [hints[usize::from(returns) + 2 * usize::from(streams)], scope.words(to), ""]
            }
            (Hierarchy::Gfx12, Direction::Store) => [only_if(streams, " th:TH_STORE_NT"), scope.words(to), ""],
            (Hierarchy::Gfx12, _) => [only_if(streams, " th:TH_LOAD_NT"), scope.words(to), ""],
            (Hierarchy::Cdna3, Direction::Atomic) => {
                [only_if(returns, " sc0"), only_if(streams, " nt"), only_if(scope == Scope::System, " sc1")]
            }
            (Hierarchy::Cdna3, _) => [scope.words(to), only_if(streams, " nt"), ""],
            (_, Direction::Atomic) => [only_if(returns, " glc"), only_if(streams, " slc"), ""],
            (_, direction) => {
                let passes_l1 = to == Hierarchy::Gfx10 && direction == Direction::Load && scope >= Scope::Device;
                [scope.words(to), only_if(streams && !access.scalar, " slc"), only_if(passes_l1, " dlc")]
            }
        };
        let written = Vec::from_iter(self.old.operands().iter().filter(|operand| operand.role == Role::Cpol));
        written.iter().skip(1).for_each(|operand| self.remove(operand.span));
        match (written.first(), words.concat()) {
            (Some(first), words) if words.is_empty() => self.remove(first.span),
            (Some(first), words) => self.edit(first.span, words.trim_start()),
            (None, words) => self.append(&words),
        }
    }

    /// The old code gives no sign of which stores publish something, where the new target has to be told.
    fn note_synchronisation(&mut self, from: Hierarchy, to: Hierarchy) {
        let stores_have_scopes = |hierarchy: Hierarchy| matches!(hierarchy, Hierarchy::Cdna3 | Hierarchy::Gfx12);
        if stores_have_scopes(to) && !stores_have_scopes(from) {
            let (processor, device) = (self.to.processor(), Scope::Device.words(to).trim_start());
            self.result.general_caveat = Some(format!(
                "this code synchronises through memory: on {processor}, a store that another workgroup waits for needs \
                 `{device}`, and what it publishes needs a write-back before it"
            ));
        }
    }

    /// Invalidations and write-backs.
    pub(super) fn cache_control(&mut self) -> bool {
        let (from, to) = (Hierarchy::of(self.from), Hierarchy::of(self.to));
        let written = Scope::of(self.old.number(Role::Cpol).unwrap_or(0), from);
        let (invalidates, scope) = match self.old.mnemonic() {
            _ if from == to => return false,
            "buffer_gl0_inv" => (true, Scope::Workgroup),
            "buffer_wbinvl1" | "buffer_wbinvl1_vol" if from == Hierarchy::Cdna2 => (true, Scope::Device),
            "buffer_wbinvl1" | "buffer_wbinvl1_vol" | "buffer_gl1_inv" | "buffer_invl2" => (true, Scope::System),
            "buffer_inv" | "global_inv" => (true, written),
            "buffer_wbl2" if from == Hierarchy::Cdna2 => (false, Scope::System),
            "buffer_wbl2" | "global_wb" => (false, written),
            _ => return false,
        };
        self.note_synchronisation(from, to);
        let first_level = if self.has("buffer_wbinvl1_vol") { "buffer_wbinvl1_vol" } else { "buffer_wbinvl1" };
        match (to, invalidates, scope) {
            (Hierarchy::Gfx12, true, _) => self.replace(&[format!("global_inv{}", scope.words(to))]),
            (Hierarchy::Gfx12, false, _) => self.replace(&[format!("global_wb{}", scope.words(to))]),
            (Hierarchy::Cdna3, true, _) => self.replace(&[format!("buffer_inv{}", scope.words(to))]),
            (Hierarchy::Cdna3, false, _) => self.replace(&[format!("buffer_wbl2{}", scope.words(to))]),
            (Hierarchy::Cdna2, false, Scope::System) => self.replace(&["buffer_wbl2"]),
            // The other caches are written through.
            (_, false, _) => self.replace(&[""]),
            (Hierarchy::Cdna2, true, Scope::System) => self.replace(&["buffer_invl2", first_level]),
            (Hierarchy::Gcn | Hierarchy::Cdna2, true, _) => self.replace(&[first_level]),
            _ if from == Hierarchy::Gfx10 || from == Hierarchy::Gfx11 => false,
            (_, true, Scope::Wave | Scope::Workgroup) => self.replace(&["buffer_gl0_inv"]),
            (_, true, _) => self.replace(&["buffer_gl1_inv", "buffer_gl0_inv"]),
        }
    }
}
