//! What the pass knows of names besides their definitions.

use crate::NameId;
use crate::finding::Site;
use crate::statements::Interner;

const HSA_VERSION: [&str; 3] =
    [".amdgcn.gfx_generation_number", ".amdgcn.gfx_generation_minor", ".amdgcn.gfx_generation_stepping"];
const OTHER_VERSION: [&str; 3] =
    [".option.machine_version_major", ".option.machine_version_minor", ".option.machine_version_stepping"];
const HSA_COUNTS: [&str; 2] = [".amdgcn.next_free_sgpr", ".amdgcn.next_free_vgpr"];
const OTHER_COUNTS: [&str; 3] = [".kernel.sgpr_count", ".kernel.vgpr_count", ".kernel.agpr_count"];
/// A register count that no instruction raises: it is unknown, or no symbol shows it.
pub(crate) const UNCOUNTED: u16 = u16::MAX;

#[derive(Default)]
pub(crate) struct Names {
    pub(crate) version: Vec<NameId>,
    /// The symbols that count SGPRs, VGPRs and, outside amdhsa, AGPRs.
    pub(crate) count_names: Vec<NameId>,
    pub(crate) counts: [u16; 3],
    /// The symbols that are predefined only for an OS other than the triple's.
    foreign: Vec<NameId>,
    /// Names that were defined through others that wait for them, each with the index of that definition.
    pub(crate) cycles: Vec<(NameId, u32)>,
    /// Where the value of an undefined name was first needed.
    pub(crate) needs: Vec<(NameId, Site)>,
}

impl Names {
    pub(crate) fn new(interner: &mut Interner, is_hsa: bool) -> Names {
        let (hsa, other) = ((HSA_VERSION, &HSA_COUNTS[..]), (OTHER_VERSION, &OTHER_COUNTS[..]));
        let ((version, counts), foreign) = if is_hsa { (hsa, other) } else { (other, hsa) };
        Names {
            version: version.map(|name| interner.name(name)).into(),
            count_names: counts.iter().map(|name| interner.name(name)).collect(),
            counts: [0, 0, if is_hsa { UNCOUNTED } else { 0 }],
            foreign: foreign.0.iter().chain(foreign.1).map(|name| interner.name(name)).collect(),
            cycles: Vec::new(),
            needs: Vec::new(),
        }
    }

    /// Whether the name would be predefined under the other OS, so that no build is expected to define it.
    pub(crate) fn is_of_other_os(&self, name: NameId) -> bool {
        self.foreign.contains(&name)
    }

    #[inline]
    pub(crate) fn would_raise_counts(&self, ends: [u16; 3]) -> bool {
        (ends[0] > self.counts[0]) | (ends[1] > self.counts[1]) | (ends[2] > self.counts[2])
    }
}
