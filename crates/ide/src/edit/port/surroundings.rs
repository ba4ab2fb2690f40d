//! What the code around an instruction is sure to give it: its float modes, and the provisos of a comparison.

use std::cell::OnceCell;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::Program;
use amdgcn_assembler::kernel::{Descriptor, Kernel};
use amdgcn_flow::{Function, FunctionId, M0, Registers};
use amdgcn_isa::descriptor::{DescriptorField, Key};
use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::port::{FieldChange, field_change};
use amdgcn_isa::semantics::Part;
use amdgcn_isa::{Half, Instruction, Property, RegisterFile, Target, hardware};
use amdgcn_semantics::{Expression, Formula, Location, Modes};
use rustc_hash::FxHashSet;

use super::comparison::{Bits, Proviso, half_of};
use super::quiet::{FloatRead, is_quiet_if};

/// A float is followed back through this many copies and choices.
const MOST_COPIES: usize = 16;

pub(super) struct Surroundings<'a> {
    analysis: &'a Analysis,
    to: Target,
    /// Each mode that the code may run in, on the old target and on the new one.
    pub(super) modes: Vec<[Modes; 2]>,
    /// The scalar registers that some instruction writes.
    written: FxHashSet<Location>,
    function: Option<Function<'a>>,
    /// The items that may read an `m0` that limits the LDS.
    limited: OnceCell<FxHashSet<u32>>,
}

impl<'a> Surroundings<'a> {
    /// `code` has each of the program's instructions.
    pub(super) fn new(analysis: &'a Analysis, code: &[&Instruction], to: &Target) -> Surroundings<'a> {
        let (mut written, mut sets_mode) = (FxHashSet::default(), false);
        for instruction in code.iter().filter(|instruction| !instruction.is(Property::Valu)) {
            let writes = Formula::of(instruction, Modes::COMPILED).map(|formula| formula.writes).unwrap_or_default();
            sets_mode |= writes.iter().any(|write| write.location.file == RegisterFile::Mode);
        }
        for access in code.iter().flat_map(|instruction| instruction.accesses()) {
            if access.writes && !access.register.file.is_vector() {
                let numbers = access.register.first..access.register.end();
                written.extend(numbers.map(|number| Location::new(access.register.file, number)));
            }
        }
        let modes = possible_modes(analysis.program(), to, sets_mode);
        Surroundings { analysis, to: *to, modes, written, function: None, limited: OnceCell::new() }
    }

    pub(super) fn holds(&mut self, proviso: Proviso, item: u32) -> bool {
        match proviso {
            Proviso::Quiet(read) => self.is_quiet(read, item),
            Proviso::WholeLds => {
                hardware::bounds_lds_by_m0(self.analysis.target())
                    && !self.limited.get_or_init(|| readers_of_limits(self.analysis)).contains(&item)
            }
            Proviso::ResourceFromLaunch(word) => {
                let program = self.analysis.program();
                let is_given = |kernel: &Kernel| {
                    let Some(request) = &kernel.declared.request else { return false };
                    let given = request.initial_registers(program.target(), kernel.declared.wave_size);
                    given
                        .iter()
                        .any(|&(place, it)| it == LaunchValue::ScratchResource && place.overlaps(word.register()))
                };
                launches_with_resource(&self.to)
                    && !self.written.contains(&word)
                    && !program.kernels().is_empty()
                    && program.kernels().iter().all(is_given)
            }
        }
    }

    /// Whether arithmetic has made the value on every path, since that never gives a signalling NaN.
    fn is_quiet(&mut self, read: FloatRead, item: u32) -> bool {
        let Some(position) = self.analysis.graph().position_of(self.analysis.program(), item) else { return false };
        let modes = self.modes[0][0];
        let function = self.function(position.function);
        let (mut pending, mut seen) = (vec![(position.step, read)], FxHashSet::default());
        while let Some((step, read)) = pending.pop() {
            if !seen.insert((step, read)) {
                continue;
            }
            let Some(registers) = Registers::of(read.location.register()) else { return false };
            let part = match read.half {
                _ if read.format.bits() > 16 => Part::Whole,
                Half::Low => Part::Low,
                Half::High => Part::High,
            };
            let writes = function.writes_reaching(step, registers, part);
            if writes.from_entry || writes.passes_unknown || seen.len() > MOST_COPIES {
                return false;
            }
            for link in writes.links {
                let formula = function.instruction(link.step).and_then(|writer| Formula::of(writer, modes));
                let Some(sources) = formula.and_then(|formula| quiet_write(&formula, read)) else { return false };
                pending.extend(sources.into_iter().map(|source| (link.step, source)));
            }
        }
        true
    }

    /// The latest function is kept, since the items come in order.
    fn function(&mut self, id: FunctionId) -> &Function<'a> {
        self.function.take_if(|function| function.id != id);
        self.function.get_or_insert_with(|| self.analysis.graph().function(self.analysis.program(), id))
    }
}

/// Whether a launch can give a kernel the buffer resource of its scratch memory.
pub(super) fn launches_with_resource(target: &Target) -> bool {
    Key::SegmentBuffer.field().is_on(target)
}

/// The registers that have to be quiet for the formula to write a quiet value to `read`.
fn quiet_write(formula: &Formula, read: FloatRead) -> Option<Vec<FloatRead>> {
    let write = formula.writes.iter().find(|write| write.location == read.location)?;
    let value = match half_of(formula, write.value, read.half) {
        _ if read.format.bits() > 16 => write.value,
        Bits::Constant(bits) => return (!read.format.decode(bits.into()).is_nan()).then(Vec::new),
        Bits::Of(value, Half::Low) => value,
        Bits::Of(value, half) => {
            let Expression::Read(location) = formula[value].expression else { return None };
            return Some(vec![FloatRead { location, half, ..read }]);
        }
    };
    let mut sources = Vec::new();
    is_quiet_if(formula, value, read.format, &mut sources).then_some(sources)
}

/// The items that may find in `m0` anything but a constant beyond the end of the LDS.
fn readers_of_limits(analysis: &Analysis) -> FxHashSet<u32> {
    let (program, graph, m0) = (analysis.program(), analysis.graph(), Registers { first: M0.start, count: 1 });
    let lds_bytes = u64::from(hardware::lds_bytes_per_workgroup(program.target()));
    let lifts_limit = |instruction: &Instruction| {
        let Some(formula) = Formula::of(instruction, Modes::COMPILED) else { return false };
        let mut values = formula.writes.iter().map(|write| formula[write.value].expression);
        values.all(|value| matches!(value, Expression::Constant(limit) if limit >= lds_bytes))
    };
    let mut readers = FxHashSet::default();
    for function in graph.function_ids().map(|id| graph.function(program, id)) {
        let mut starts = vec![0];
        for (step, summary) in function.code.iter().enumerate() {
            if summary.writes().any(|access| access.registers.overlap(m0))
                && !function.instruction(step).is_some_and(lifts_limit)
            {
                starts.extend(function.next(step));
            }
        }
        for start in starts {
            let reads = function.reads_from(start, m0, Part::Whole).links;
            readers.extend(reads.iter().map(|read| function.item_index(read.step)));
        }
    }
    readers
}

/// The modes that the file's kernels start in. Code that sets its mode may also flush denormals or keep them.
fn possible_modes(program: &Program, to: &Target, sets_mode: bool) -> Vec<[Modes; 2]> {
    let descriptors = program.kernels().iter().filter_map(|kernel| kernel.descriptor.as_ref());
    let mut modes = Vec::from_iter(descriptors.map(|descriptor| initial_modes(descriptor, program.target(), to)));
    if modes.is_empty() {
        modes.push([Modes::COMPILED; 2]);
    }
    // A function without a kernel runs in its caller's mode, and a legacy descriptor is not read here.
    let kernels = program.kernels();
    if sets_mode || kernels.is_empty() || kernels.iter().any(|kernel| kernel.descriptor.is_none()) {
        for pair in modes.clone() {
            let denormals = denormal_bits(program.target());
            modes.push(pair.map(|it| Modes { register: it.register | denormals, ..it }));
            modes.push(pair.map(|it| Modes { register: it.register & !denormals, ..it }));
        }
    }
    modes.sort_by_key(|pair| pair.map(|it| it.register));
    modes.dedup();
    modes
}

fn denormal_bits(target: &Target) -> u32 {
    mode_register(target, |field| matches!(field.key, Key::Denorm32 | Key::Denorm16And64).then_some(3))
}

fn initial_modes(descriptor: &Descriptor, from: &Target, to: &Target) -> [Modes; 2] {
    let old = |field: &DescriptorField| descriptor.value(field.key, from);
    let new = |field: &DescriptorField| match field_change(field, old(field), from, to) {
        FieldChange::Set(value) => Some(value),
        _ => descriptor.value(field.key, to),
    };
    [mode_register(from, old), mode_register(to, new)].map(|register| Modes::of(register, 0))
}

/// The `MODE` register that a descriptor with these values starts a wave with.
fn mode_register(target: &Target, value: impl Fn(&DescriptorField) -> Option<u64>) -> u32 {
    let mode_word = Key::Round32.field().bits.map(|(word, ..)| word);
    let mut bits = 0;
    for field in DescriptorField::all().iter().filter(|field| field.is_on(target)) {
        if let Some((_, shift, _)) = field.bits.filter(|(word, ..)| Some(*word) == mode_word) {
            bits |= (value(field).unwrap_or(0) as u32) << shift;
        }
    }
    Modes::initial_register(bits, target)
}
