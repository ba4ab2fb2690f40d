//! Processors that came after the LLVM from which the tables are generated.

use crate::Processor;

/// The newer processors that run the instructions of one in the tables. Each has its name, its version, and that one's
/// name.
const TWINS: [(&str, (u8, u8, u8), &str); 3] = [
    ("gfx1154", (11, 5, 4), "gfx1153"),
    ("gfx1250-strict", (12, 5, 0), "gfx1250"),
    ("gfx12-5-generic", (12, 5, 0), "gfx1250"),
];

/// A processor that the tables lack, and the one that is used in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewerProcessor {
    pub name: String,
    pub version: (u8, u8, u8),
    pub stand_in: Processor,
    /// Whether the processor has no instruction that the stand-in lacks. Otherwise the stand-in is only the nearest older
    /// processor.
    pub is_twin: bool,
}

impl NewerProcessor {
    /// Takes any name that a later LLVM could give a processor, from gfx940 on. Older families get no new members,
    /// so an unknown name among them is a slip.
    pub fn from_name(name: &str) -> Option<NewerProcessor> {
        let name = name.to_ascii_lowercase();
        if Processor::from_name(&name).is_some() {
            return None;
        }
        if let Some(&(_, version, twin)) = TWINS.iter().find(|twin| twin.0 == name) {
            return Some(NewerProcessor { name, version, stand_in: Processor::from_name(twin)?, is_twin: true });
        }
        let version =
            version_in(&name).filter(|&version| version > (9, 5, 0) && version.0 == 9 || version >= (11, 5, 0))?;
        let older = Processor::all().filter(|known| !known.is_generic() && known.version() <= version);
        let stand_in = older.max_by_key(|known| known.version())?;
        Some(NewerProcessor { name, version, stand_in, is_twin: false })
    }
}

/// The version in a name such as `gfx1310`, `gfx1250-strict`, `gfx11-7-generic` or `gfx13-generic`.
fn version_in(name: &str) -> Option<(u8, u8, u8)> {
    let mut parts = name.strip_prefix("gfx")?.split('-');
    let digits = parts.next().filter(|digits| digits.is_ascii())?;
    if name.ends_with("-generic") {
        return Some((digits.parse().ok()?, parts.next()?.parse().unwrap_or(0), 0));
    }
    let (major, rest) = digits.split_at(digits.len().checked_sub(2)?);
    let major = major.parse().ok().filter(|major| *major < 20)?;
    let is_variant = parts.all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    is_variant.then_some((major, rest[..1].parse().ok()?, u8::from_str_radix(&rest[1..], 16).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_name_gets_the_nearest_older_processor() {
        let read =
            |name| NewerProcessor::from_name(name).map(|newer| (newer.version, newer.stand_in.name(), newer.is_twin));
        assert_eq!(read("gfx1154"), Some(((11, 5, 4), "gfx1153", true)));
        assert_eq!(read("GFX1250-strict"), Some(((12, 5, 0), "gfx1250", true)));
        assert_eq!(read("gfx1170"), Some(((11, 7, 0), "gfx1153", false)));
        assert_eq!(read("gfx11-7-generic"), Some(((11, 7, 0), "gfx1153", false)));
        assert_eq!(read("gfx13-generic"), Some(((13, 0, 0), "gfx1251", false)));
        assert_eq!(read("gfx960"), Some(((9, 6, 0), "gfx950", false)));
    }

    #[test]
    fn a_slip_is_no_newer_processor() {
        for name in
            ["gfx942", "gfx924", "gfx943", "gfx1003", "gfx1110", "gfx9420", "gfx12000", "gfx", "gfx13é", "gfx1310-"]
        {
            assert_eq!(NewerProcessor::from_name(name), None, "{name}");
        }
    }
}
