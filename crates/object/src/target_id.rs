//! The processor and the features that a code object is for.

use std::fmt;

use amdgcn_isa::{NewerProcessor, Processor};

use crate::error::{Error, Result};
use crate::image::Image;
use crate::metadata::Metadata;

const OS_HSA: u8 = 64;
const OS_PAL: u8 = 65;
const OS_MESA: u8 = 66;

/// A processor with its features. It prints as in `gfx942:sramecc+:xnack-`.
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
        let listed = amdgcn_isa::processor_name_in_elf(machine).map(str::to_owned);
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
