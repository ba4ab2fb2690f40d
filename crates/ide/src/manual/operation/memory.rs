//! Puts loads, stores and atomics into words.

use super::types::Type;
use super::{OPERATIONS, Parts};
use amdgcn_isa::form::Form;
use amdgcn_isa::semantics::{DataKind, Direction, Layout, MemoryAccess, Space};
use amdgcn_isa::{Half, Property, Target};

struct Access<'a> {
    mnemonic: &'a str,
    form: Form,
    memory: MemoryAccess,
    place: &'static str,
}

pub(super) fn describe(mnemonic: &str, form: Form, target: &Target) -> Option<String> {
    let memory = form.memory()?;
    let place = match memory.space {
        Space::Lds | Space::Gds => "LDS",
        Space::Global if memory.scalar => "memory",
        Space::Global => "global memory",
        Space::Scratch => "private memory",
        Space::Flat => "flat memory (global, private or LDS)",
        Space::Buffer => "a buffer",
        Space::Image => "an image",
    };
    let access = Access { mnemonic, form, memory, place };
    match memory.direction {
        Direction::Load => access.load(),
        Direction::Store => access.store(),
        Direction::Atomic => access.atomic(target),
        Direction::Prefetch => None,
    }
}

impl Access<'_> {
    fn has(&self, word: &str) -> bool {
        self.mnemonic.split('_').any(|other| other == word)
    }

    fn what(&self) -> Option<String> {
        let datum = || self.memory.datum.map(Type::of);
        Some(match self.memory.layout {
            Layout::Formatted { components: 1 } => "the first component of an element".to_owned(),
            Layout::Formatted { components } => format!("the first {components} components of an element"),
            Layout::Block => "up to 32 consecutive dwords, chosen by the mask in `m0`,".to_owned(),
            Layout::Pair { .. } => format!("two {}", datum()?.plural()),
            _ if datum()?.kind == 'b' => format!("{} bits", datum()?.bits),
            _ => datum()?.with_article(),
        })
    }

    fn addressing(&self) -> Option<String> {
        let base = if self.memory.space == Space::Lds { "`m0`" } else { "a scalar base" };
        match self.memory.layout {
            Layout::Pair { stride } => Some(format!(
                "at two offsets that count in steps of {} bytes",
                u32::from(stride) * self.memory.bytes()?
            )),
            Layout::ByLane => Some(format!("at {base} plus the offset plus 4 times the lane's number")),
            _ => None,
        }
    }

    fn format_source(&self) -> &'static str {
        if self.form.is(Property::Typed) { "the format in the instruction" } else { "the descriptor's format" }
    }

    /// The bits that a value takes in a register.
    fn width(&self) -> u16 {
        if self.has("d16") { 16 } else { 32 }
    }

    fn load(&self) -> Option<String> {
        let destination = match self.memory.half {
            _ if self.form.is(Property::AsyncCnt) => {
                " into LDS, without passing through registers and counted by `asynccnt`"
            }
            _ if self.memory.through_lds => " into LDS, at the address in `m0` plus a step for each lane",
            _ if self.memory.scalar => " into SGPRs, once for the wave and through the scalar cache",
            Some(Half::Low) => " into the low half of a VGPR",
            Some(Half::High) => " into the high half of a VGPR",
            None => " for each lane",
        };
        let width = self.width();
        let narrow = self.memory.datum.filter(|datum| datum.bits != width);
        let detail = match (self.memory.layout, narrow.map(|datum| datum.kind)) {
            (Layout::Formatted { .. }, _) => {
                Some(format!("converted from {} to {width}-bit components", self.format_source()))
            }
            (Layout::Transposed { element_bits }, _) => {
                Some(format!("transposing a matrix of {element_bits}-bit elements across the lanes"))
            }
            _ if self.has("monitor") => {
                Some("and watches the cache line so that a write to it ends `s_monitor_sleep`".to_owned())
            }
            _ if self.has("cluster") => Some("sharing one fetch among the work-groups that `m0` names".to_owned()),
            (_, Some(DataKind::Signed)) => Some(format!("sign-extended to {width} bits")),
            (_, Some(DataKind::Unsigned)) => Some(format!("zero-extended to {width} bits")),
            _ => self.addressing(),
        };
        Some(sentence(format!("Loads {} from {}{destination}", self.what()?, self.place), detail))
    }

    fn store(&self) -> Option<String> {
        let is_narrow = self.memory.bytes().is_some_and(|bytes| bytes < 4);
        let source = match self.memory.half {
            _ if self.form.is(Property::AsyncCnt) => {
                " from LDS, without passing through registers and counted by `asynccnt`"
            }
            _ if self.memory.through_lds => " from LDS, at the address in `m0`, without passing through registers",
            _ if self.memory.scalar => " from SGPRs, once for the wave and through the scalar cache",
            Some(Half::High) => " from the high half of a VGPR",
            half if half.is_some() || is_narrow => " from the low end of a VGPR",
            _ => " for each lane",
        };
        let conversion = matches!(self.memory.layout, Layout::Formatted { .. })
            .then(|| format!("converted from {}-bit components to {}", self.width(), self.format_source()));
        Some(sentence(
            format!("Stores {} to {}{source}", self.what()?, self.place),
            conversion.or_else(|| self.addressing()),
        ))
    }

    fn atomic(&self, target: &Target) -> Option<String> {
        let is_operation = |word: &&str| {
            Type::named(word).is_none()
                && !matches!(
                    *word,
                    "buffer" | "atomic" | "rtn" | "src2" | "x2" | "2addr" | "stride64" | "flt" | "int" | "uint"
                )
        };
        let operation = Vec::from_iter(self.mnemonic.split('_').skip(1).filter(is_operation)).join("_");
        let pair = if self.has("2addr") { "_pair" } else { "" };
        let entry = OPERATIONS.get(&format!("atomic:{operation}{pair}"), target.generation())?;
        let mut datum = Type::of(self.memory.datum?);
        if self.memory.space == Space::Image && !self.has("flt") && !self.has("pk") {
            datum.noun = datum.noun.replace("32-bit", "32- or 64-bit");
        }
        let parts =
            Parts { name: self.mnemonic, stem: &operation, types: vec![datum], generation: target.generation() };
        let action = parts.fill(entry);
        let is_lds = self.memory.space == Space::Lds;
        let returns = match target.generation() {
            _ if is_lds && self.has("rtn") => ", and returns what was there".to_owned(),
            _ if self.has("src2") => ", with the operand read from a second place in LDS".to_owned(),
            _ if is_lds => ", and returns nothing".to_owned(),
            12.. => "; `th:TH_ATOMIC_RETURN` returns what was there".to_owned(),
            _ if target.has(amdgcn_isa::Feature::Gfx940Insts) && !self.memory.scalar => {
                "; `sc0` returns what was there".to_owned()
            }
            _ => "; `glc` returns what was there".to_owned(),
        };
        let manner = match (self.addressing(), self.memory.scalar) {
            (Some(addressing), _) => format!(", {addressing}"),
            (_, true) => ", once for the wave".to_owned(),
            _ => String::new(),
        };
        let action = action.replace("{place}", self.place);
        Some(format!("Atomically {action}{manner}{returns}."))
    }
}

fn sentence(main: String, detail: Option<String>) -> String {
    detail.map_or(format!("{main}."), |detail| format!("{main}, {detail}."))
}
