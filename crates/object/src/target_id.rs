//! The processor and the features that a code object is for.

use std::fmt;

use amdgcn_isa::{NewerProcessor, Processor};

use crate::error::{Error, Result};
use crate::image::Image;
use crate::metadata::Metadata;

/// The low byte of an ELF header's flags.
#[rustfmt::skip]
const MACHINES: &[(u8, &str)] = &[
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

const OS_HSA: u8 = 64;
const OS_PAL: u8 = 65;
const OS_MESA: u8 = 66;

/// It prints as in `gfx942:sramecc+:xnack-`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetId {
    pub name: String,
    /// Whose tables are used.
    pub(crate) processor: Processor,
    /// The tables hold the instructions of the processor that `name` names.
    pub(crate) is_known: bool,
    pub(crate) os: &'static str,
    /// Only HSA has one.
    pub(crate) version: Option<u8>,
    /// `None` where the code runs with the feature on or off.
    pub(crate) sramecc: Option<bool>,
    pub(crate) xnack: Option<bool>,
}

impl TargetId {
    pub(crate) fn of(image: &Image) -> Result<TargetId> {
        let machine = image.flags as u8;
        let unknown = || Error::new(format!("it is for an unknown processor, number {machine:#x} in its ELF flags"));
        let listed = MACHINES.iter().find(|known| known.0 == machine).map(|known| known.1.to_owned());
        let stated = || image.metadata.iter().find_map(|note| Metadata::read(note).ok()?.processor());
        let name = listed.or_else(stated).ok_or_else(unknown)?;
        let (processor, is_known) = match Processor::from_name(&name) {
            Some(processor) => (processor, true),
            None => {
                NewerProcessor::from_name(&name).map(|newer| (newer.stand_in, newer.is_twin)).ok_or_else(unknown)?
            }
        };
        let version = (image.os_abi == OS_HSA).then_some(image.abi_version.saturating_add(2));
        // Before version 4, one bit says that a feature is on, and nothing says that it is off.
        let setting = |bit: u32, field: u32| match version {
            Some(4..) => [None, None, Some(false), Some(true)][(image.flags >> field & 3) as usize],
            Some(_) => (image.flags >> bit & 1 != 0).then_some(true),
            None => None,
        };
        let os = match image.os_abi {
            OS_HSA => "amdhsa",
            OS_PAL => "amdpal",
            OS_MESA => "mesa3d",
            _ => "unknown",
        };
        Ok(TargetId { name, processor, is_known, os, version, xnack: setting(8, 8), sramecc: setting(9, 10) })
    }

    pub(crate) fn features(&self) -> impl Iterator<Item = (&'static str, char)> {
        let settings = [("sramecc", self.sramecc), ("xnack", self.xnack)];
        settings.into_iter().filter_map(|(name, is_on)| Some((name, if is_on? { '+' } else { '-' })))
    }

    /// Whether it is what a user means by `gfx942`, `gfx942:xnack-` or a whole id with its triple. A feature that the
    /// code leaves open suits both settings.
    pub fn suits(&self, wanted: &str) -> bool {
        let wanted = wanted.to_ascii_lowercase();
        let mut parts = wanted[wanted.find("gfx").unwrap_or(0)..].split(':');
        let name = parts.next().map(|name| Processor::from_name(name).map_or(name, |known| known.name()));
        let is_contradicted = |part: &str| {
            self.features()
                .any(|(feature, sign)| part.strip_prefix(feature).is_some_and(|rest| !rest.starts_with(sign)))
        };
        name == Some(&self.name) && !parts.any(is_contradicted)
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)?;
        self.features().try_for_each(|(feature, sign)| write!(formatter, ":{feature}{sign}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_processor_has_a_number() {
        let lacking = Processor::all().filter(|processor| MACHINES.iter().all(|known| known.1 != processor.name()));
        assert_eq!(lacking.collect::<Vec<_>>(), []);
    }
}
