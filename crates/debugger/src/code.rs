//! What stays the same throughout a run: the program, its launch, and facts about its instructions.

use std::sync::{Arc, Mutex, PoisonError};

use amdgcn_analysis::Analysis;
use amdgcn_assembler::launch_setting::ElementType;
use amdgcn_assembler::{FileId, Item, ItemKind, Origin, Program};
use amdgcn_emulator::{ARGUMENTS_ADDRESS, Region, buffer_address};
use amdgcn_isa::semantics::Purpose;
use amdgcn_isa::{Instruction, Register, RegisterFile, Role, Target};
use amdgcn_runner::{Prepared, element_type};
use amdgcn_semantics::{Formula, Modes};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions after a load or a move are searched for one that says what type the value has.
const READER_DISTANCE: usize = 512;

/// Instructions are known by their offsets in the loaded image, as in the emulator.
pub(crate) struct Code {
    pub(crate) analysis: Arc<Analysis>,
    pub(crate) prepared: Arc<Prepared>,
    /// For each file of registers, one past the highest number that the program names.
    register_counts: FxHashMap<RegisterFile, u16>,
    /// The operands through which some instruction reaches a buffer.
    resources: FxHashSet<Register>,
    /// The results of [`Code::written_type`], which a breakpoint's condition asks for at each hit.
    written_types: Mutex<FxHashMap<(u32, Register), Option<ElementType>>>,
}

impl Code {
    pub(crate) fn new(analysis: Arc<Analysis>, prepared: Arc<Prepared>) -> Code {
        let (mut register_counts, mut resources) = (FxHashMap::<RegisterFile, u16>::default(), FxHashSet::default());
        for id in analysis.items().iter().filter_map(Item::instruction) {
            for operand in analysis.instruction(id).operands() {
                let Some(register) = operand.register() else { continue };
                let count = register_counts.entry(register.file).or_default();
                *count = register.end().max(*count);
                if register.count == 4 && matches!(operand.role, Role::Srsrc | Role::Sbase) {
                    resources.insert(register);
                }
            }
        }
        Code { analysis, prepared, register_counts, resources, written_types: Mutex::default() }
    }

    pub(crate) fn program(&self) -> &Program {
        self.analysis.program()
    }

    pub(crate) fn target(&self) -> &Target {
        &self.prepared.launch.target
    }

    pub(crate) fn lane_count(&self) -> usize {
        self.target().wave_size().into()
    }

    /// `exec` or `vcc`, as wide as the wave.
    pub(crate) fn mask_register(&self, file: RegisterFile) -> Register {
        Register::new(file, 0, self.target().wave_size() / 32)
    }

    pub(crate) fn item(&self, offset: u32) -> Option<&Item> {
        let item = &self.program().items()[self.prepared.layout.item_at(offset)? as usize];
        // Padding is many instructions in one item. Any other offset inside an item is no place of the source.
        (self.prepared.layout.offset_of(item.place) == Some(offset) || matches!(item.kind, ItemKind::Padding(_)))
            .then_some(item)
    }

    pub(crate) fn origin(&self, offset: u32) -> Option<Origin> {
        self.item(offset).map(|item| item.origin)
    }

    pub(crate) fn instruction(&self, offset: u32) -> Option<&Instruction> {
        Some(self.program().instruction(self.item(offset)?.instruction()?))
    }

    /// The loaded instructions in the order of assembly, each with its offset.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = (u32, &Item)> {
        self.loaded(self.program().items())
    }

    /// Those from the one at this offset on.
    pub(crate) fn instructions_from(&self, offset: u32) -> impl Iterator<Item = (u32, &Item)> {
        self.loaded(self.prepared.layout.item_at(offset).map_or(&[], |first| &self.program().items()[first as usize..]))
    }

    fn loaded<'a>(&'a self, items: &'a [Item]) -> impl Iterator<Item = (u32, &'a Item)> {
        let items = items.iter().filter(|item| item.instruction().is_some());
        items.filter_map(|item| Some((self.prepared.layout.offset_of(item.place)?, item)))
    }

    /// How many registers of a file are worth listing.
    pub(crate) fn register_count(&self, file: RegisterFile) -> u16 {
        let named = self.register_counts.get(&file).copied().unwrap_or(0);
        let declared = self.program().kernels()[self.prepared.kernel].declared.vgprs.unwrap_or(0) as u16;
        // With `s_set_vgpr_msb`, code uses VGPRs that it does not name. Where there are AGPRs, the declared count has those too.
        let has_banks = self.target().has(amdgcn_isa::Feature::Has1024AddressableVgprs);
        if file == RegisterFile::Vgpr && has_banks { named.max(declared) } else { named }
    }

    pub(crate) fn is_resource(&self, register: Register) -> bool {
        self.resources.contains(&register)
    }

    pub(crate) fn region_bytes(&self, region: Region) -> u64 {
        let launch = &self.prepared.launch;
        match region {
            Region::Buffer(buffer) => launch.buffers[buffer].size,
            Region::Lds => launch.lds_bytes(),
            Region::Arguments => launch.arguments.len() as u64,
            _ => 0,
        }
    }

    /// The type that the instruction at `writer` gives to one register. A load or a move gives it none, and the type is
    /// then the one that the next instruction to read the register takes it for.
    pub(crate) fn written_type(&self, writer: u32, register: Register, modes: Modes) -> Option<ElementType> {
        let find = || {
            let own = Formula::of(self.instruction(writer)?, modes).and_then(|formula| formula.result_type);
            let read = || Formula::of(self.next_reader(writer, register)?, modes)?.source_type;
            element_type(own.or_else(read)?)
        };
        let mut known = self.written_types.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry((writer, register)).or_insert_with(find)
    }

    fn next_reader(&self, writer: u32, register: Register) -> Option<&Instruction> {
        let following = self.instructions_from(writer).skip(1).filter_map(|(_, item)| item.instruction());
        for id in following.take(READER_DISTANCE) {
            let instruction = self.program().instruction(id);
            let uses = || instruction.register_uses().filter(|used| used.register.overlaps(register));
            let is_source = |purpose: Purpose| matches!(purpose, Purpose::Source0 | Purpose::Source1);
            if uses().any(|used| used.reads && is_source(used.purpose)) {
                return Some(instruction);
            } else if uses().any(|used| used.writes) {
                break;
            }
        }
        None
    }

    /// Such as "line 3", or "line 3 of wave.inc" outside the main file.
    pub(crate) fn line_name(&self, offset: u32) -> String {
        let Some(origin) = self.origin(offset) else { return format!("offset {offset:#x}") };
        match self.program().frame(origin.frame).file {
            FileId::MAIN => format!("line {}", origin.line + 1),
            file => format!("line {} of {}", origin.line + 1, self.file_name(file)),
        }
    }

    pub(crate) fn file_name(&self, file: FileId) -> String {
        let path = self.program().file(file).path.as_deref();
        path.and_then(|path| path.file_name()).unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// `region` is a buffer or the kernel's arguments.
pub(crate) fn region_address(region: Region) -> u64 {
    if let Region::Buffer(buffer) = region { buffer_address(buffer) } else { ARGUMENTS_ADDRESS }
}

pub(crate) fn is_vector(register: Register) -> bool {
    matches!(register.file, RegisterFile::Vgpr | RegisterFile::Agpr)
}

/// The registers of a range, one by one.
pub(crate) fn singles(register: Register) -> impl Iterator<Item = Register> {
    (register.first..register.end()).map(move |first| Register { first, count: 1, ..register })
}
