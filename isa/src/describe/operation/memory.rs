//! Loads, stores and atomics: a prefix names the memory, and the other words say what is moved and how.

use super::types::Type;
use super::{OPERATIONS, Parts, Text};
use crate::form::Form;
use crate::{Encoding, Target};

/// A prefix precedes any shorter one that it starts with.
const PLACES: [(&str, &str); 11] = [
    ("s_buffer_", "a buffer"),
    ("s_scratch_", "private memory"),
    ("s_", "memory"),
    ("ds_", "LDS"),
    ("buffer_", "a buffer"),
    ("tbuffer_", "a buffer"),
    ("flat_", "flat memory (global, private or LDS)"),
    ("global_", "global memory"),
    ("cluster_", "global memory"),
    ("scratch_", "private memory"),
    ("image_", "an image"),
];

struct Access<'a> {
    mnemonic: &'a str,
    place: &'static str,
    /// The mnemonic after its prefix.
    words: Vec<&'a str>,
}

pub(super) fn describe(mnemonic: &str, form: Form, target: &Target) -> Option<Text> {
    let (rest, place) = PLACES.into_iter().find_map(|(prefix, place)| Some((mnemonic.strip_prefix(prefix)?, place)))?;
    let access = Access { mnemonic, place, words: rest.split('_').collect() };
    match access.words[0] {
        "load" | "read" | "read2" | "read2st64" => access.load(),
        "store" | "write" | "write2" | "write2st64" if !access.has("src2") => access.store(),
        first if first == "atomic" || form.encoding() == Encoding::Ds => access.atomic(target),
        _ => None,
    }
}

impl Access<'_> {
    fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    /// Not so for several 16-bit components, which gfx8 may put in a register each.
    fn fills_half(&self) -> bool {
        self.has("d16") && (!self.has("format") || self.has("x"))
    }

    fn is_scalar(&self) -> bool {
        self.mnemonic.starts_with("s_")
    }

    /// The first word that gives a size, in the older or the newer spelling.
    fn datum(&self) -> Option<Type> {
        self.words.iter().find_map(|&word| match word {
            "byte" => Type::named("b8"),
            "ubyte" => Type::named("u8"),
            "sbyte" => Type::named("i8"),
            "short" => Type::named("b16"),
            "ushort" => Type::named("u16"),
            "sshort" => Type::named("i16"),
            "dword" => Type::named("b32"),
            _ => match word.strip_prefix("dwordx") {
                Some(count) => Type::named(&format!("b{}", 32 * count.parse::<u16>().ok()?)),
                None => Type::named(word),
            },
        })
    }

    fn what(&self) -> Option<String> {
        if self.has("format") {
            return Some(match self.words.last()?.len() {
                1 => "the first component of an element".to_owned(),
                count => format!("the first {count} components of an element"),
            });
        }
        if self.has("block") {
            return Some("up to 32 consecutive dwords, chosen by the mask in `m0`,".to_owned());
        }
        let datum = self.datum()?;
        Some(match datum.kind {
            _ if self.pair_stride().is_some() => format!("two {}", datum.plural()),
            'b' => format!("{} bits", datum.bits),
            _ => datum.with_article(),
        })
    }

    /// For an LDS instruction with two addresses, the elements that one step of an offset passes.
    fn pair_stride(&self) -> Option<u16> {
        let is_pair = self.has("2addr") || self.words[0].trim_end_matches("st64").ends_with('2');
        is_pair.then(|| if self.has("stride64") || self.words[0].ends_with("st64") { 64 } else { 1 })
    }

    fn addressing(&self) -> Option<String> {
        if let Some(stride) = self.pair_stride() {
            return Some(format!("at two offsets that count in steps of {} bytes", stride * self.datum()?.bits / 8));
        }
        let base = if self.mnemonic.starts_with("ds_") { "`m0`" } else { "a scalar base" };
        self.has("addtid").then(|| format!("at {base} plus the offset plus 4 times the lane's number"))
    }

    fn format_source(&self) -> &'static str {
        if self.mnemonic.starts_with('t') { "the format in the instruction" } else { "the descriptor's format" }
    }

    fn load(&self) -> Option<Text> {
        let half = if self.has("hi") { "high" } else { "low" };
        let destination = match () {
            () if self.has("async") => {
                " into LDS, without passing through registers and counted by `asynccnt`".to_owned()
            }
            () if self.has("lds") => " into LDS, at the address in `m0` plus a step for each lane".to_owned(),
            () if self.is_scalar() => " into SGPRs, once for the wave and through the scalar cache".to_owned(),
            () if self.fills_half() => {
                format!(" into the {half} half of a VGPR")
            }
            () => " for each lane".to_owned(),
        };
        let width = if self.has("d16") { 16 } else { 32 };
        let transposed = self.words.iter().find_map(|word| word.strip_prefix("tr"));
        let detail = match self.datum().map(|datum| datum.kind) {
            _ if self.has("format") => {
                Some(format!("converted from {} to {width}-bit components", self.format_source()))
            }
            _ if transposed.is_some() => Some(format!(
                "transposing a matrix of {}-bit elements across the lanes",
                self.element_bits(transposed?)?
            )),
            _ if self.has("monitor") => {
                Some("and watches the cache line so that a write to it ends `s_monitor_sleep`".to_owned())
            }
            _ if self.mnemonic.starts_with("cluster_") => {
                Some("sharing one fetch among the work-groups that `m0` names".to_owned())
            }
            _ if self.datum().is_some_and(|datum| datum.bits == width) => self.addressing(),
            Some('i') => Some(format!("sign-extended to {width} bits")),
            Some('u') => Some(format!("zero-extended to {width} bits")),
            _ => self.addressing(),
        };
        Some(sentence(format!("Loads {} from {}{destination}", self.what()?, self.place), detail))
    }

    /// `tr8_b64` and `b64_tr_b8` name the element; `tr_b64` has 8-bit elements and `tr_b128` 16-bit ones.
    fn element_bits(&self, after_tr: &str) -> Option<u16> {
        let last = Type::named(self.words.last()?)?.bits;
        Some(after_tr.parse().unwrap_or(if last < 64 { last } else { last / 8 }))
    }

    fn store(&self) -> Option<Text> {
        let source = match () {
            () if self.has("async") => " from LDS, without passing through registers and counted by `asynccnt`",
            () if self.has("lds") => " from LDS, at the address in `m0`, without passing through registers",
            () if self.is_scalar() => " from SGPRs, once for the wave and through the scalar cache",
            () if self.has("hi") => " from the high half of a VGPR",
            () if self.fills_half() || self.datum().is_some_and(|datum| datum.bits < 32) => {
                " from the low end of a VGPR"
            }
            () => " for each lane",
        };
        let width = if self.has("d16") { 16 } else { 32 };
        let conversion =
            self.has("format").then(|| format!("converted from {width}-bit components to {}", self.format_source()));
        Some(sentence(
            format!("Stores {} to {}{source}", self.what()?, self.place),
            conversion.or_else(|| self.addressing()),
        ))
    }

    fn atomic(&self, target: &Target) -> Option<Text> {
        let is_operation = |word: &&&str| {
            Type::named(word).is_none()
                && !matches!(**word, "atomic" | "rtn" | "src2" | "x2" | "2addr" | "stride64" | "flt" | "int" | "uint")
        };
        let operation = Vec::from_iter(self.words.iter().filter(is_operation).copied()).join("_");
        let pair = if self.has("2addr") { "_pair" } else { "" };
        let entry = OPERATIONS.get(&format!("atomic:{operation}{pair}"), target.generation())?;
        let datum = self.datum().or_else(|| self.implied_type(&operation))?;
        let parts =
            Parts { name: self.mnemonic, stem: &operation, types: vec![datum], generation: target.generation() };
        let Text { sentence: action, formula } = parts.fill(entry);
        let is_lds = self.mnemonic.starts_with("ds_");
        let returns = match target.generation() {
            _ if is_lds && self.has("rtn") => ", and returns what was there".to_owned(),
            _ if self.has("src2") => ", with the operand read from a second place in LDS".to_owned(),
            _ if is_lds => ", and returns nothing".to_owned(),
            12.. => "; `th:TH_ATOMIC_RETURN` returns what was there".to_owned(),
            _ if target.has(crate::Feature::Gfx940Insts) && !self.is_scalar() => {
                "; `sc0` returns what was there".to_owned()
            }
            _ => "; `glc` returns what was there".to_owned(),
        };
        let manner = match (self.addressing(), self.is_scalar()) {
            (Some(addressing), _) => format!(", {addressing}"),
            (_, true) => ", once for the wave".to_owned(),
            _ => String::new(),
        };
        let action = action.replace("{place}", self.place);
        Some(Text { sentence: format!("Atomically {action}{manner}{returns}."), formula })
    }

    /// The older names, and those of images, leave the type out.
    fn implied_type(&self, operation: &str) -> Option<Type> {
        let kind = match operation {
            "fmin" | "fmax" | "fcmpswap" => 'f',
            _ if self.has("flt") => 'f',
            "smin" | "smax" => 'i',
            _ if self.has("int") => 'i',
            "and" | "or" | "xor" | "swap" | "cmpswap" => 'b',
            _ => 'u',
        };
        let datum = Type::named(&format!("{kind}{}", if self.has("x2") { 64 } else { 32 }))?;
        let has_two_sizes = self.mnemonic.starts_with("image_") && !self.has("flt");
        Some(if has_two_sizes { Type { noun: datum.noun.replace("32-bit", "32- or 64-bit"), ..datum } } else { datum })
    }
}

fn sentence(main: String, detail: Option<String>) -> Text {
    Text::plain(detail.map_or(format!("{main}."), |detail| format!("{main}, {detail}.")))
}
