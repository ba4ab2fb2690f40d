//! Which code belongs to a kernel, and which registers it uses.
//!
//! Code is cut into regions at kernel labels and at labels typed `@function`. A kernel is its own region and those
//! that it calls or branches to.

use std::ops::Range;

use amdgcn_isa::{Instruction, OperandValue, Property, RegisterFile, Role, Target};
use amdgcn_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hardware;
use crate::finding::Site;
use crate::{Definition, Item, ItemKind, Place, Program, Resolved};

/// How many registers of one file are in use, and the item that names the last of them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Highest {
    pub(super) count: u32,
    item: u32,
}

impl Highest {
    fn raise(&mut self, other: Highest) {
        if other.count > self.count {
            *self = other;
        }
    }

    pub(super) fn site(self, program: &Program, file: RegisterFile) -> Site {
        let item = &program.items()[self.item as usize];
        let ItemKind::Instruction(id) = item.kind else { return item.origin.whole() };
        let accesses = program.instruction(id).accesses().filter(|access| access.register.file == file);
        let last = accesses.max_by_key(|access| access.register.first + u16::from(access.register.count));
        Site { origin: item.origin, span: last.map(|access| access.span).filter(|span: &Span| !span.is_empty()) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    pub(super) vgprs: Highest,
    pub(super) agprs: Highest,
    pub(super) sgprs: Highest,
    /// 1 if the code uses `vcc`.
    pub(super) vcc: Highest,
    /// The first item with a lane mask of 32 bits, and of 64.
    pub(super) lane_masks: [Option<u32>; 2],
    /// Every instruction and register is known. Otherwise the counts are lower bounds.
    pub(super) is_complete: bool,
}

impl Usage {
    /// The lowest `.amdhsa_accum_offset` that holds the VGPRs.
    pub(super) fn accum_offset(&self) -> u64 {
        self.vgprs.count.max(1).next_multiple_of(4).into()
    }

    /// The lowest `.amdhsa_next_free_vgpr` that holds the VGPRs and AGPRs.
    pub(super) fn vector_allocation(&self, accum_offset: u64, target: &Target) -> u64 {
        if hardware::has_unified_vgprs(target) && self.agprs.count > 0 {
            accum_offset.max(self.accum_offset()) + u64::from(self.agprs.count)
        } else {
            self.vgprs.count.max(self.agprs.count).into()
        }
    }

    fn include(&mut self, other: &Usage) {
        self.vgprs.raise(other.vgprs);
        self.agprs.raise(other.agprs);
        self.sgprs.raise(other.sgprs);
        self.vcc.raise(other.vcc);
        self.lane_masks = [0, 1].map(|size| self.lane_masks[size].or(other.lane_masks[size]));
        self.is_complete &= other.is_complete;
    }
}

/// A kernel's code.
#[derive(Clone, Debug, Default)]
pub(super) struct Code {
    /// With the functions that it calls.
    pub(super) usage: Usage,
    /// The rest is of its own region only.
    pub(super) items: Range<u32>,
    pub(super) bytes: u32,
}

impl Code {
    pub(super) fn empty() -> Code {
        Code { usage: Usage { is_complete: true, ..Usage::default() }, ..Code::default() }
    }
}

/// What one instruction adds, wherever it stands.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    vgprs: u16,
    agprs: u16,
    sgprs: u16,
    written_vgprs: u16,
    /// The registers that its lane mask takes, or 0.
    lane_mask: u8,
    size: u8,
    /// After `s_set_vgpr_msb`, the bank of 256 VGPRs that destinations are in.
    destination_bank: Option<u8>,
    uses_vcc: bool,
    is_unknown: bool,
    ends_flow: bool,
    jumps_indirectly: bool,
}

/// By [`crate::InstructionId`].
pub(super) type InstructionCache = Vec<Option<Summary>>;

impl Summary {
    fn of(instruction: &Instruction) -> Summary {
        let is_call = instruction.is(Property::Call);
        let mut summary = Summary {
            size: instruction.bytes().len() as u8,
            lane_mask: lane_mask(instruction).unwrap_or(0),
            is_unknown: instruction.has_unknown(),
            ends_flow: instruction.is(Property::NoFallThrough),
            jumps_indirectly: is_call
                || instruction.is(Property::IndirectBranch)
                || instruction.mnemonic().contains("pc_"),
            ..Summary::default()
        };
        if instruction.mnemonic() == "s_set_vgpr_msb" {
            summary.destination_bank = Some(instruction.number(Role::Simm16).map_or(0, |bits| (bits >> 6) as u8 & 3));
        }
        for access in instruction.accesses().filter(|access| access.register.known) {
            let end = access.register.first + u16::from(access.register.count);
            match access.register.file {
                RegisterFile::Vgpr => {
                    summary.vgprs = summary.vgprs.max(end);
                    summary.written_vgprs = summary.written_vgprs.max(if access.writes { end } else { 0 });
                }
                RegisterFile::Agpr => summary.agprs = summary.agprs.max(end),
                RegisterFile::Sgpr => summary.sgprs = summary.sgprs.max(end),
                RegisterFile::Vcc => summary.uses_vcc = true,
                _ => {}
            }
        }
        summary
    }
}

/// The size of the mask that an instruction computes or applies, one bit a lane, where its text shows one.
/// A 64-bit `saveexec` says nothing, since it works in a 32-lane wave too.
fn lane_mask(instruction: &Instruction) -> Option<u8> {
    let mnemonic = instruction.mnemonic();
    let is_mask = ["v_cmp_", "v_cndmask_"].iter().any(|prefix| mnemonic.starts_with(prefix))
        || mnemonic.contains("_co_") && instruction.is(Property::Valu)
        || mnemonic.ends_with("_saveexec_b32");
    let mut scalars = instruction.operands().iter().filter(|_| is_mask).filter_map(|operand| match operand.value {
        OperandValue::Register(register) if matches!(register.file, RegisterFile::Vcc | RegisterFile::Sgpr) => {
            Some((operand.role, register.count))
        }
        _ => None,
    });
    scalars.find(|(role, _)| !matches!(role, Role::Src0 | Role::Src1)).map(|(_, count)| count)
}

#[derive(Debug, Default)]
struct Region {
    code: Code,
    is_kernel: bool,
    jumps_indirectly: bool,
    /// The regions that it leads to.
    successors: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct Regions {
    /// Sorted.
    starts: Vec<Place>,
    regions: Vec<Region>,
}

impl Regions {
    pub(super) fn new<'a>(
        program: &'a Program,
        kernels: impl Iterator<Item = &'a Definition>,
        cache: &mut InstructionCache,
    ) -> Regions {
        let functions = program.functions().iter().filter_map(|&name| program.label_of(name));
        let mut is_kernel: FxHashMap<Place, bool> = functions.map(|label| (label.place, false)).collect();
        is_kernel.extend(kernels.map(|label| (label.place, true)));
        let mut starts: Vec<Place> = is_kernel.keys().copied().collect();
        starts.sort_unstable();
        let new_region =
            |start: &Place| Region { code: Code::empty(), is_kernel: is_kernel[start], ..Region::default() };
        let mut regions = Regions { regions: starts.iter().map(new_region).collect(), starts };
        cache.resize(program.instruction_count(), None);
        let mut index = 0;
        while let Some(item) = program.items().get(index) {
            index = regions.at(item.place).map_or(index + 1, |region| regions.scan(program, region, index, cache));
        }
        regions.link(program);
        regions
    }

    fn at(&self, place: Place) -> Option<usize> {
        let index = self.starts.partition_point(|&start| start <= place).checked_sub(1)?;
        (self.starts[index].section == place.section).then_some(index)
    }

    /// Takes in the items from `first` for as long as they are in the region, and returns the next.
    fn scan(&mut self, program: &Program, index: usize, first: usize, cache: &mut InstructionCache) -> usize {
        let (start, next) = (self.starts[index], self.starts.get(index + 1).copied());
        let is_inside = |item: &&Item| {
            item.place.section == start.section && item.place >= start && next.is_none_or(|next| item.place < next)
        };
        let region = &mut self.regions[index];
        let Code { usage, items, bytes } = &mut region.code;
        let (mut at, mut bank, mut is_reached) = (first as u32, 0, true);
        for item in program.items()[first..].iter().take_while(is_inside) {
            let highest = |count: u16| Highest { count: count.into(), item: at };
            match item.kind {
                // Words after the end of the code may be a table that happens to decode.
                ItemKind::Decoded(_) if !is_reached => {}
                ItemKind::Instruction(id) | ItemKind::Decoded(id) => {
                    let summary = cache[id.index()].get_or_insert_with(|| Summary::of(program.instruction(id)));
                    usage.vgprs.raise(highest(summary.vgprs));
                    usage.agprs.raise(highest(summary.agprs));
                    usage.sgprs.raise(highest(summary.sgprs));
                    usage.vcc.raise(highest(summary.uses_vcc.into()));
                    // Every register in use is written somewhere, so the banks of sources need no tracking.
                    bank = summary.destination_bank.map_or(bank, u16::from);
                    if bank > 0 && summary.written_vgprs > 0 {
                        usage.vgprs.raise(highest(256 * bank + summary.written_vgprs));
                    }
                    if let 1 | 2 = summary.lane_mask {
                        usage.lane_masks[usize::from(summary.lane_mask) - 1].get_or_insert(at);
                    }
                    usage.is_complete &= !summary.is_unknown;
                    region.jumps_indirectly |= summary.jumps_indirectly;
                    is_reached = !summary.ends_flow;
                    *bytes = item.place.offset - start.offset + u32::from(summary.size);
                }
                ItemKind::Gap => usage.is_complete = false,
                ItemKind::Padding(_) | ItemKind::Data => {}
            }
            at += 1;
        }
        *items = if items.end == 0 { first as u32..at } else { items.start..at };
        at as usize
    }

    fn link(&mut self, program: &Program) {
        for reference in program.references() {
            let item = &program.items()[reference.item as usize];
            let destination = if let Resolved::Place(place) = reference.value { Some(place) } else { None };
            let label = reference.label.or(destination);
            let (Some(from), Some(to)) = (self.at(item.place), label.and_then(|label| self.at(label))) else {
                continue;
            };
            let is_branch = item.instruction().is_some_and(|id| program.instruction(id).is(Property::Branch));
            // The address of another kernel is taken to launch it, not to call it.
            if from != to && (is_branch || self.regions[from].jumps_indirectly && !self.regions[to].is_kernel) {
                self.regions[from].successors.push(to);
            }
        }
    }

    pub(super) fn code_of(&self, label: Option<&Definition>) -> Code {
        /// Keeps thousands of kernels that call one chain of functions from taking quadratic time.
        const MAX_REGIONS: usize = 256;
        let Some(first) = label.and_then(|label| self.at(label.place)) else { return Code::default() };
        let own = &self.regions[first];
        let mut code = own.code.clone();
        let mut seen = FxHashSet::from_iter([first]);
        let mut pending = own.successors.clone();
        while let Some(index) = pending.pop().filter(|_| seen.len() < MAX_REGIONS) {
            if seen.insert(index) {
                code.usage.include(&self.regions[index].code.usage);
                pending.extend(&self.regions[index].successors);
            }
        }
        code.usage.is_complete &= seen.len() < MAX_REGIONS;
        code
    }
}
