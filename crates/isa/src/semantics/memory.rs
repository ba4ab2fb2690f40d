//! Loads, stores and atomics: a prefix names the memory, and the other words say what is moved and how.

use super::{DataKind, DataType};
use crate::form::Form;
use crate::{Encoding, Half, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    pub space: Space,
    /// Once for the wave, through the scalar cache.
    pub scalar: bool,
    pub direction: Direction,
    /// What lies at one address, where the form says.
    pub datum: Option<DataType>,
    pub layout: Layout,
    /// The half of a register that a `d16` form fills or stores.
    pub half: Option<Half>,
    /// The data goes to or comes from LDS, and not registers.
    pub through_lds: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Lds,
    Gds,
    Global,
    Scratch,
    /// Global, scratch or LDS, as each address says.
    Flat,
    Buffer,
    Image,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Load,
    Store,
    Atomic,
    Prefetch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// One datum at each lane's address.
    Plain,
    /// Two data, each at an offset that counts in steps of `stride` data.
    Pair { stride: u16 },
    /// One datum at a common base plus 4 times the lane's number.
    ByLane,
    /// Two 16-bit values that an atomic works on together.
    Packed,
    /// Converted by the buffer's format.
    Formatted { components: u8 },
    /// One datum at each lane's address, whose elements then change lanes.
    Transposed { element_bits: u16 },
    /// Up to 32 dwords, which the mask in `m0` chooses.
    Block,
    /// Images, tensors, stacks, counters and whatever else has addresses of its own kind.
    Other,
}

/// A prefix precedes any shorter one that it starts with.
const PREFIXES: [(&str, Space); 13] = [
    ("s_buffer_", Space::Buffer),
    ("s_scratch_", Space::Scratch),
    ("s_", Space::Global),
    ("ds_", Space::Lds),
    ("lds_", Space::Lds),
    ("buffer_", Space::Buffer),
    ("tbuffer_", Space::Buffer),
    ("flat_", Space::Flat),
    ("global_", Space::Global),
    ("cluster_", Space::Global),
    ("tensor_", Space::Global),
    ("scratch_", Space::Scratch),
    ("image_", Space::Image),
];

/// The operations of LDS and GDS that read, change and write one datum.
#[rustfmt::skip]
const DS_ATOMICS: [&str; 22] = [
    "add", "and", "atomic", "cmpst", "cmpstore", "cond", "condxchg32", "dec", "inc", "max", "min", "mskor", "or", "pk",
    "rsub", "storexchg", "sub", "wrap", "wrxchg", "wrxchg2", "wrxchg2st64", "xor",
];

impl MemoryAccess {
    /// `None` unless the mnemonic is made of words that are known.
    pub(super) fn of(form: Form) -> Option<MemoryAccess> {
        let mnemonic = form.mnemonic().name;
        let (rest, space) =
            PREFIXES.into_iter().find_map(|(prefix, space)| Some((mnemonic.strip_prefix(prefix)?, space)))?;
        let words = Words(rest.split('_').collect());
        let (direction, is_regular) = words.direction(space)?;
        let is_regular = is_regular && space != Space::Image && !mnemonic.starts_with("tensor_");
        let is_gds = words.has("gws") || words.has("gs") || space == Space::Lds && words.has("ordered");
        let layout = if is_regular && !is_gds { words.layout()? } else { Layout::Other };
        let datum = words.datum().or_else(|| words.has("atomic").then(|| words.implied_datum()));
        let needs_datum = !matches!(layout, Layout::Formatted { .. } | Layout::Block | Layout::Other);
        // Not so for several 16-bit components, which gfx8 may put in a register each.
        let fills_half = words.has("d16") && (!words.has("format") || words.has("x"));
        (datum.is_some() || !needs_datum).then(|| MemoryAccess {
            space: if is_gds { Space::Gds } else { space },
            scalar: matches!(form.encoding(), Encoding::Smrd | Encoding::Smem),
            direction,
            datum,
            layout,
            half: fills_half.then_some(if words.has("hi") { Half::High } else { Half::Low }),
            through_lds: words.has("lds") || form.slot(Role::Lds).is_some(),
        })
    }

    /// What one lane moves at one address. `None` where the instruction alone does not say.
    pub fn bytes(&self) -> Option<u32> {
        let bytes = u32::from(self.datum?.bits / 8);
        match self.layout {
            Layout::Plain | Layout::Pair { .. } | Layout::ByLane | Layout::Transposed { .. } => Some(bytes),
            Layout::Packed => Some(2 * bytes),
            Layout::Formatted { .. } | Layout::Block | Layout::Other => None,
        }
    }
}

/// A mnemonic after its prefix.
struct Words<'a>(Vec<&'a str>);

impl Words<'_> {
    fn has(&self, word: &str) -> bool {
        self.0.contains(&word)
    }

    /// Also says whether each lane has an ordinary address.
    fn direction(&self, space: Space) -> Option<(Direction, bool)> {
        Some(match self.0[0] {
            _ if self.has("src2") => (Direction::Atomic, false),
            "load" | "read" | "read2" | "read2st64" => (Direction::Load, true),
            "store" | "write" | "write2" | "write2st64" => (Direction::Store, true),
            "atomic" => (Direction::Atomic, true),
            "prefetch" => (Direction::Prefetch, false),
            "param" | "direct" => (Direction::Load, false),
            "append" | "consume" | "gws" | "ordered" | "bvh" if space == Space::Lds => (Direction::Atomic, false),
            first if space == Space::Lds && DS_ATOMICS.contains(&first) => (Direction::Atomic, true),
            "sample" | "gather4" | "gather4h" | "get" | "msaa" | "bvh" | "bvh8" | "bvh64" => (Direction::Load, false),
            _ => return None,
        })
    }

    fn layout(&self) -> Option<Layout> {
        let (first, last) = (self.0[0], *self.0.last()?);
        let after_tr = self.0.iter().find_map(|word| word.strip_prefix("tr"));
        Some(if self.has("format") {
            Layout::Formatted { components: last.len() as u8 }
        } else if self.has("block") {
            Layout::Block
        } else if self.has("addtid") {
            Layout::ByLane
        } else if self.has("pk") {
            Layout::Packed
        } else if self.has("2addr") || matches!(first.trim_end_matches("st64"), "read2" | "write2" | "wrxchg2") {
            Layout::Pair { stride: if self.has("stride64") || first.ends_with("st64") { 64 } else { 1 } }
        } else if let Some(digits) = after_tr {
            // `tr8_b64` and `b64_tr_b8` name the element; `tr_b64` has 8-bit elements and `tr_b128` 16-bit ones.
            let bits = DataType::named(last)?.bits;
            Layout::Transposed { element_bits: digits.parse().unwrap_or(if bits < 64 { bits } else { bits / 8 }) }
        } else {
            Layout::Plain
        })
    }

    /// The first word that gives a size, in the older or the newer spelling.
    fn datum(&self) -> Option<DataType> {
        self.0.iter().find_map(|&word| match word {
            "byte" => DataType::named("b8"),
            "ubyte" => DataType::named("u8"),
            "sbyte" => DataType::named("i8"),
            "short" => DataType::named("b16"),
            "ushort" => DataType::named("u16"),
            "sshort" => DataType::named("i16"),
            "dword" => DataType::named("b32"),
            _ => match word.strip_prefix("dwordx") {
                Some(count) => Some(DataType::new(DataKind::Bits, 32 * count.parse::<u16>().ok()?)),
                None => DataType::named(word),
            },
        })
    }

    /// The older names of atomics, and those of images, leave the type out.
    fn implied_datum(&self) -> DataType {
        let has_any = |words: &[&str]| words.iter().any(|word| self.has(word));
        let kind = if has_any(&["fmin", "fmax", "fcmpswap", "flt"]) {
            DataKind::Float
        } else if has_any(&["smin", "smax", "int"]) {
            DataKind::Signed
        } else if has_any(&["and", "or", "xor", "swap", "cmpswap"]) {
            DataKind::Bits
        } else {
            DataKind::Unsigned
        };
        DataType::new(kind, if self.has("x2") { 64 } else { 32 })
    }
}
