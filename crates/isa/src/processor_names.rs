//! Every list of processors by name that the generated tables do not hold.

use crate::Processor;

/// The processors that most assembly is written for, the commonest first, and whether new code still is.
#[rustfmt::skip]
const MOST_USED: [(&str, bool); 11] = [
    ("gfx942", true), ("gfx950", true), ("gfx90a", true), ("gfx908", false), ("gfx906", false), ("gfx900", false),
    ("gfx803", false), ("gfx1030", true), ("gfx1100", true), ("gfx1201", true), ("gfx1250", true),
];

/// Processors that LLVM has dropped, each with the one that has its instructions.
const DROPPED: [(&str, &str); 2] = [("gfx940", "gfx942"), ("gfx941", "gfx942")];

/// The values of `EF_AMDGPU_MACH` in an ELF header's flags, from LLVM's AMDGPUUsage.
#[rustfmt::skip]
const ELF_MACHINES: &[(u8, &str)] = &[
    (0x20, "gfx600"), (0x21, "gfx601"), (0x3a, "gfx602"), (0x22, "gfx700"), (0x23, "gfx701"), (0x24, "gfx702"),
    (0x25, "gfx703"), (0x26, "gfx704"), (0x3b, "gfx705"), (0x28, "gfx801"), (0x29, "gfx802"), (0x2a, "gfx803"),
    (0x3c, "gfx805"), (0x2b, "gfx810"), (0x2c, "gfx900"), (0x2d, "gfx902"), (0x2e, "gfx904"), (0x2f, "gfx906"),
    (0x30, "gfx908"), (0x31, "gfx909"), (0x3f, "gfx90a"), (0x32, "gfx90c"), (0x4c, "gfx942"), (0x4f, "gfx950"),
    (0x33, "gfx1010"), (0x34, "gfx1011"), (0x35, "gfx1012"), (0x42, "gfx1013"), (0x36, "gfx1030"), (0x37, "gfx1031"),
    (0x38, "gfx1032"), (0x39, "gfx1033"), (0x3e, "gfx1034"), (0x3d, "gfx1035"), (0x45, "gfx1036"), (0x41, "gfx1100"),
    (0x46, "gfx1101"), (0x47, "gfx1102"), (0x44, "gfx1103"), (0x43, "gfx1150"), (0x4a, "gfx1151"), (0x55, "gfx1152"),
    (0x58, "gfx1153"), (0x57, "gfx1154"), (0x5d, "gfx1170"), (0x5e, "gfx1171"), (0x5c, "gfx1172"), (0x48, "gfx1200"),
    (0x4e, "gfx1201"), (0x49, "gfx1250"), (0xeb, "gfx1250-strict"), (0x5a, "gfx1251"), (0x50, "gfx1310"),
    (0x51, "gfx9-generic"), (0x5f, "gfx9-4-generic"), (0x52, "gfx10-1-generic"), (0x53, "gfx10-3-generic"),
    (0x54, "gfx11-generic"), (0x62, "gfx11-7-generic"), (0x59, "gfx12-generic"), (0x5b, "gfx12-5-generic"),
    (0x63, "gfx13-generic"),
    // LLVM has dropped gfx940 and gfx941, which have the instructions of gfx942.
    (0x40, "gfx942"), (0x4b, "gfx942"),
];

impl Processor {
    /// The processor's place among those that most assembly is written for, where 0 is the commonest.
    pub fn usage_rank(self) -> Option<usize> {
        MOST_USED.iter().position(|(name, _)| *name == self.name())
    }

    /// Whether it is one of the few that new kernels are mostly written for.
    pub fn is_mainstream(self) -> bool {
        self.usage_rank().is_some_and(|rank| MOST_USED[rank].1)
    }

    /// The processor that stands in for one that LLVM has dropped.
    pub fn replacing(dropped: &str) -> Option<Processor> {
        Processor::from_name(DROPPED.iter().find(|(name, _)| *name == dropped)?.1)
    }
}

/// The name of the processor with this number in an ELF header's flags. It may be newer than the tables.
pub fn processor_name_in_elf(machine: u8) -> Option<&'static str> {
    ELF_MACHINES.iter().find(|(number, _)| *number == machine).map(|(_, name)| *name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NewerProcessor;

    #[test]
    fn every_name_is_a_processor_and_every_processor_has_a_number() {
        assert!(MOST_USED.iter().all(|(name, _)| Processor::from_name(name).is_some()));
        for (_, name) in ELF_MACHINES {
            assert!(Processor::from_name(name).is_some() || NewerProcessor::from_name(name).is_some(), "{name}");
        }
        for processor in Processor::all() {
            assert!(ELF_MACHINES.iter().any(|(_, name)| *name == processor.name()), "{processor}");
        }
    }
}
