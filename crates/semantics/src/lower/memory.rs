//! Loads, stores, atomics and copies between memory and the LDS.

use amdgcn_isa::semantics::{self as declared, DataKind, Direction, Layout, LdsBase, MemoryAccess};
use amdgcn_isa::{Encoding, Feature, Half, Property, RegisterFile, Role, hardware};

use super::registers::Registers;
use crate::builder::{Value, packed};
use crate::memory::{Access, Action, Address, AtomicOp, Components, Scope, Space, TensorCopy, Transpose};
use crate::{Element, IntOp};

/// Bits of the cache policy.
const GLC: u64 = 1;
const SC1: u64 = 16;
const SCOPE_SHIFT: u64 = 3;
const SCOPE_DEVICE: u64 = 2;
const SCALE_OFFSET: u64 = 1 << 11;

pub(super) fn has_device_scope(registers: Registers) -> bool {
    let policy = registers.modifier(Role::Cpol);
    match registers.target().generation() {
        12.. => policy >> SCOPE_SHIFT & 3 >= SCOPE_DEVICE,
        _ if registers.target().has(Feature::Gfx940Insts) && registers.instruction.encoding() != Encoding::Smem => {
            policy & SC1 != 0
        }
        _ => policy & GLC != 0,
    }
}

fn scope(registers: Registers, action: Action) -> Scope {
    let stores_have_scopes = registers.target().generation() >= 12 || registers.target().has(Feature::Gfx940Insts);
    match action {
        Action::Atomic(..) => Scope::Device,
        _ if has_device_scope(registers) => Scope::Device,
        Action::Store if !stores_have_scopes => Scope::Unmarked,
        _ => Scope::Workgroup,
    }
}

fn lds_address(registers: Registers, base: LdsBase, constant: i32) -> Option<Address> {
    let m0 = registers.special(RegisterFile::M0);
    let offset = match base {
        LdsBase::Register(role) => registers.read(role, 0)?,
        LdsBase::M0 { mask, lane_stride } => (m0 & u64::from(mask)) + registers.lane() * u64::from(lane_stride),
        LdsBase::Unknown => return None,
    };
    let is_bounded = hardware::bounds_lds_by_m0(registers.target()) && matches!(base, LdsBase::Register(_));
    Some(Address {
        space: Space::Lds { limit: is_bounded.then_some(m0.id) },
        base: registers.builder.word(0).id,
        offset: offset.id,
        constant: constant.into(),
    })
}

/// The address in global memory, in scratch memory or in a buffer.
fn address<'a>(registers: Registers<'a>, memory: &MemoryAccess) -> Option<Address> {
    let (instruction, zero) = (registers.instruction, registers.builder.word(0));
    let is_gfx1250 = registers.target().has(Feature::Gfx1250Insts);
    let factor = if registers.modifier(Role::Cpol) & SCALE_OFFSET != 0 { u64::from(memory.bytes()?) } else { 1 };
    let word_of = |role: Role| registers.read(role, 0).unwrap_or(zero);
    let scaled = |word: Value<'a>, is_signed: bool| match (factor, is_signed) {
        (1, false) => word,
        _ => (word * factor).join(word.int(IntOp::MultiplyHigh, is_signed, factor)),
    };
    let buffer = |role: Role, index: Option<Value>, address: Option<Value>| {
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|word| registers.read(role, word).map(|value| value.id));
        Some(Space::Buffer {
            resource: [first?, second?, third?, fourth?],
            index: index.map(|it| it.id),
            address: address.map(|it| it.id),
        })
    };
    let is_set = |role: Role| registers.modifier(role) != 0;
    let (space, base, offset) = match memory.space {
        declared::Space::Global if memory.scalar => {
            (Space::Global, registers.read_wide(Role::Sbase)?, scaled(word_of(Role::Soffset), false))
        }
        // A wave's scratch memory has a word of each of 64 lanes in turn, so a register's offset counts 64 times.
        declared::Space::Scratch if memory.scalar => {
            (Space::Global, registers.read_wide(Role::Sbase)?, (word_of(Role::Soffset) & !3).widened(false) << 6)
        }
        declared::Space::Buffer if memory.scalar => (buffer(Role::Sbase, None, None)?, zero, word_of(Role::Soffset)),
        declared::Space::Buffer if is_set(Role::Addr64) => {
            (buffer(Role::Srsrc, None, registers.read_wide(Role::Vaddr))?, word_of(Role::Soffset), zero)
        }
        declared::Space::Buffer => {
            let index = is_set(Role::Idxen).then(|| word_of(Role::Vaddr));
            let offset = if is_set(Role::Offen) { registers.read(Role::Vaddr, index.is_some().into())? } else { zero };
            (buffer(Role::Srsrc, index, None)?, word_of(Role::Soffset), offset)
        }
        declared::Space::Scratch => (Space::Scratch, word_of(Role::Saddr), word_of(Role::Vaddr) * factor),
        declared::Space::Global | declared::Space::Flat => {
            let space = if memory.space == declared::Space::Flat { Space::Flat } else { Space::Global };
            match instruction.register(Role::Saddr) {
                _ if memory.layout == Layout::ByLane => {
                    (space, registers.read_wide(Role::Saddr).unwrap_or(zero), registers.lane() << 2)
                }
                // Beside a scalar base, a lane's offset has a sign on gfx1250 and none before.
                Some(_) => (space, registers.read_wide(Role::Saddr)?, scaled(word_of(Role::Vaddr), is_gfx1250)),
                None => (space, zero, registers.read_wide(Role::Vaddr)?),
            }
        }
        _ => return None,
    };
    Some(Address { space, base: base.id, offset: offset.id, constant: instruction.memory_offset()? })
}

pub(super) fn lower<'a>(registers: Registers<'a>, atomic: Option<AtomicOp>) -> Option<()> {
    let (instruction, memory) = (registers.instruction, registers.instruction.memory()?);
    if memory.direction == Direction::Prefetch {
        return Some(());
    }
    if memory.space == declared::Space::Lds && memory.layout == Layout::Other {
        let lower = if instruction.takes(Role::Addr) { super::lds::atomic_from_lds } else { super::lds::count_lanes };
        return lower(registers, atomic?);
    }
    if instruction.is(Property::TensorCnt) && memory.through_lds {
        return tensor_copy(registers, memory.direction == Direction::Load);
    }
    if memory.layout == Layout::Other || registers.modifier(Role::Tfe) != 0 {
        return None;
    }
    let element = memory.datum.and_then(Element::of);
    let action = match memory.direction {
        Direction::Atomic => Action::Atomic(atomic?, element?),
        Direction::Store => Action::Store,
        _ => Action::Load,
    };
    let in_lds = instruction.lds_access();
    let lds_addresses = || {
        in_lds
            .as_ref()?
            .offsets
            .iter()
            .map(|&offset| lds_address(registers, in_lds.as_ref()?.base, offset))
            .collect::<Option<Vec<_>>>()
    };
    let addresses: Vec<Address> =
        if memory.space == declared::Space::Lds { lds_addresses()? } else { vec![address(registers, &memory)?] };
    let components = match memory.layout {
        Layout::Formatted { components } => Some(Components {
            count: components,
            is_16_bit: instruction.has_16_bit_components(),
            format: instruction.takes(Role::Format).then(|| registers.modifier(Role::Format) as u8),
        }),
        _ => None,
    };
    let (active, is_in_lds) = (registers.is_active(), memory.space == declared::Space::Lds);
    let transpose = match memory.layout {
        Layout::Transposed { element_bits } => {
            Some(Transpose::of(element_bits.into(), memory.bytes()?, is_in_lds, registers.target()))
        }
        _ => None,
    };
    // In a wave64 of RDNA 4, the lower 32 lanes load as a wave32 does, and the upper ones get half of their registers.
    let is_spread = transpose.is_some() && !is_in_lds && registers.wave_size() == 64;
    let is_lower_lane = registers.lane().below(32);
    let taking_part = if is_spread { active & is_lower_lane } else { active };
    let access = Access {
        action,
        address: addresses[0],
        bytes: components.map_or(memory.bytes().unwrap_or(4), |components| 4 * u32::from(components.count)),
        data: Vec::new(),
        lanes: (!memory.scalar).then_some(taking_part.id),
        scope: scope(registers, action),
        components,
        transpose,
    };
    if memory.layout == Layout::Block {
        return block(registers, access);
    }
    if memory.through_lds {
        let lds = Access {
            address: lds_addresses()?[0],
            bytes: access.bytes.max(in_lds.as_ref()?.bytes.min(4)),
            components: None,
            ..access.clone()
        };
        let (mut from, to) = if action == Action::Load { (access, lds) } else { (lds, access) };
        if let (Action::Load, LdsBase::Register(role)) = (action, in_lds?.base) {
            // Triton switches a lane off with an address beyond any LDS, and leaves its address in memory as it is.
            let most = hardware::lds_bytes_per_workgroup(registers.target());
            let address = registers.read(role, 0)? + u64::from(to.address.constant as u32);
            from.lanes = Some((active & address.below(u64::from(most))).id);
        }
        let words = load(registers, Access { action: Action::Load, ..from }, element);
        registers.builder.access(Access {
            action: Action::Store,
            data: words.iter().map(|word| word.id).collect(),
            ..to
        });
        return Some(());
    }
    let mut results = Vec::new();
    for (position, address) in addresses.into_iter().enumerate() {
        let data = data(registers, &memory, &access, position)?.iter().map(|word| word.id).collect();
        results.extend(load(registers, Access { address, data, ..access.clone() }, element));
    }
    let is_typed = memory.datum.is_some_and(|datum| datum.kind != DataKind::Bits);
    registers.builder.formula.borrow_mut().result_type = element.filter(|_| is_typed);
    let Some(role) = instruction.accesses().find(|access| access.writes).and_then(|access| access.role) else {
        return Some(());
    };
    if let Some(half) = memory.half {
        results = vec![registers.read(role, 0)?.with_field(16 * u32::from(half == Half::High), 16, results[0])];
        if registers.target().has(Feature::SrameccSupport) {
            // With error correction on the register file, a load of half a register clears the other half.
            results[0] = results[0] & if half == Half::High { 0xffff_0000 } else { 0xffff };
        }
    } else if components.is_some_and(|components| is_packed(registers, components)) {
        results = packed(&results, 16);
    } else if is_spread {
        let (kept, given) = results.split_at(results.len() / 2);
        let spread =
            |(&own, other): (&Value<'a>, &Value<'a>)| is_lower_lane.select(own, other.gather(registers.lane() & 31));
        results = kept.iter().zip(given).map(spread).collect();
    }
    registers.write(role, results, active)
}

/// gfx8 before gfx810 gives each 16-bit component a register of its own.
fn is_packed(registers: Registers, components: Components) -> bool {
    components.is_16_bit && !registers.target().has(Feature::UnpackedD16Vmem)
}

/// Adds the access, and gives the words that it reads.
fn load(registers: Registers, access: Access, element: Option<Element>) -> Vec<Value> {
    let (bytes, is_signed) = (access.bytes, element.is_some_and(Element::is_signed));
    let moment = registers.builder.access(access);
    let extended = |word: u32| {
        if is_signed && bytes < 4 { moment.loaded(word).field(0, 8 * bytes, true) } else { moment.loaded(word) }
    };
    (0..bytes.div_ceil(4)).map(extended).collect()
}

/// The words that go to memory at the first or the second of the instruction's addresses.
fn data<'a>(
    registers: Registers<'a>,
    memory: &MemoryAccess,
    access: &Access,
    position: usize,
) -> Option<Vec<Value<'a>>> {
    let (instruction, count) = (registers.instruction, access.bytes.div_ceil(4));
    let roles = [[Role::Data0, Role::Data1][position], Role::Vdata, Role::Sdata, Role::Sdst];
    let role = roles.into_iter().find(|&role| instruction.operand(role).is_some());
    let words = |role: Role, first: u32| {
        (first..first + count).map(|word| registers.read(role, word)).collect::<Option<Vec<_>>>()
    };
    Some(match access.action {
        Action::Load => Vec::new(),
        Action::Store if memory.half == Some(Half::High) => vec![registers.read(role?, 0)? >> 16],
        Action::Store if access.components.is_some_and(|components| is_packed(registers, components)) => (0..count)
            .map(|index| Some(registers.read(role?, index / 2)? >> u64::from(index % 2 * 16)))
            .collect::<Option<_>>()?,
        Action::Atomic(op, _) if op.takes_second_operand() && memory.space != declared::Space::Lds => {
            [words(role?, 0)?, words(role?, count)?].concat()
        }
        // Until gfx11, the LDS takes the value to compare with first, and the new value second.
        Action::Atomic(AtomicOp::CompareSwap, _) if registers.target().generation() < 11 => {
            [words(Role::Data1, 0)?, words(Role::Data0, 0)?].concat()
        }
        Action::Atomic(op, _) if op.takes_second_operand() => [words(Role::Data0, 0)?, words(Role::Data1, 0)?].concat(),
        Action::Store | Action::Atomic(..) => words(role?, 0)?,
    })
}

/// `global_load_block` and its kin move each of 32 words whose bit in `m0` is set.
fn block(registers: Registers, first: Access) -> Option<()> {
    for word in 0..32 {
        let lanes = registers.is_active() & registers.special(RegisterFile::M0).bit(u64::from(word));
        let address = Address { constant: first.address.constant + 4 * i64::from(word), ..first.address };
        let data = Vec::from_iter(registers.read(Role::Vdata, word).map(|word| word.id));
        let moment = registers.builder.access(Access { address, data, lanes: Some(lanes.id), ..first.clone() });
        if first.action == Action::Load {
            registers.write_at(registers.first_location(Role::Vdst)?.plus(word), None, moment.loaded(0), lanes);
        }
    }
    Some(())
}

fn tensor_copy(registers: Registers, is_load: bool) -> Option<()> {
    let mut words = Vec::new();
    for (role, count) in [(Role::Vaddr, 4), (Role::Vaddr1, 8), (Role::Vaddr2, 4), (Role::Vaddr3, 4)] {
        let first = registers.first_location(role).filter(|first| first.file != RegisterFile::Null);
        words.extend((0..count).map(|word| first.map(|first| first.plus(word))));
    }
    let scope = scope(registers, if is_load { Action::Load } else { Action::Store });
    let copy = TensorCopy { is_load, descriptor: words.try_into().ok()?, scope };
    registers.builder.formula.borrow_mut().tensor_copy = Some(Box::new(copy));
    Some(())
}
