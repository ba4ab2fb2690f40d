//! The fields of `.amdhsa_kernel`, declared once for checking, encoding, completion and hover.

use crate::{Feature, Processor, ProcessorSet, Target, hardware};

pub const BYTES: usize = 64;
/// The byte at which the 64-bit distance from the descriptor to the kernel's code starts.
pub const ENTRY_OFFSET: usize = 16;

/// The descriptor's 32-bit words that fields lie in, by index.
pub const RSRC3: usize = 11;
pub const RSRC1: usize = 12;
pub const RSRC2: usize = 13;
const PROPERTIES: usize = 14;

/// Word, shift and width of the values that are worked out from the fields, and not stored as they are written.
pub const VGPR_BLOCKS: (usize, u32, u32) = (RSRC1, 0, 6);
pub const SGPR_BLOCKS: (usize, u32, u32) = (RSRC1, 6, 4);
pub const USER_SGPRS: (usize, u32, u32) = (RSRC2, 1, 5);
pub const ACCUM_BLOCKS: (usize, u32, u32) = (RSRC3, 0, 6);

type OnTarget<T> = fn(&Target) -> T;

/// One directive inside `.amdhsa_kernel`.
#[derive(Debug)]
pub struct DescriptorField {
    /// The directive's name, with its `.amdhsa_` prefix.
    pub name: &'static str,
    /// Markdown.
    pub description: &'static str,
    pub key: Key,
    /// Word, shift and width, for a value that is stored as it is written.
    pub bits: Option<(usize, u32, u32)>,
    /// How many user SGPRs each unit of the value takes.
    pub user_sgprs: u64,
    /// llvm-mc cannot wait for a symbol that is defined further down.
    pub needed_at_once: bool,
    on: OnTarget<bool>,
    max: Option<OnTarget<u64>>,
    unwritten: Unwritten,
}

/// What happens when a descriptor leaves the field out.
#[derive(Clone, Copy, Debug)]
enum Unwritten {
    Default(OnTarget<u64>),
    /// The default follows from other fields or from the target's features.
    Derived,
    Required,
}

impl DescriptorField {
    pub fn all() -> &'static [DescriptorField] {
        FIELDS
    }

    pub fn named(name: &str) -> Option<&'static DescriptorField> {
        FIELDS.iter().find(|field| field.name == name)
    }

    pub fn is_on(&self, target: &Target) -> bool {
        (self.on)(target)
    }

    pub fn is_required(&self, target: &Target) -> bool {
        matches!(self.unwritten, Unwritten::Required) && self.is_on(target)
    }

    /// Markdown: the description, then the range and default on this target.
    pub fn documentation(&self, target: &Target) -> String {
        let facts = if self.is_on(target) {
            let unwritten = match self.unwritten {
                Unwritten::Default(value) => format!(" Default: {}.", value(target)),
                Unwritten::Derived => String::new(),
                Unwritten::Required => " Required.".into(),
            };
            format!("Takes {}.{unwritten}", self.range(target))
        } else {
            format!("Not on {}; only on {}.", target.processor().name(), self.processors())
        };
        format!("{}\n\n{facts}", self.description)
    }

    pub fn processors(&self) -> ProcessorSet {
        Processor::all().filter(|&processor| self.is_on(&Target::new(processor))).collect()
    }

    pub fn default(&self, target: &Target) -> Option<u64> {
        match self.unwritten {
            _ if !self.is_on(target) => Some(0),
            Unwritten::Default(value) => Some(value(target)),
            _ => None,
        }
    }

    fn max(&self, target: &Target) -> u64 {
        self.max.map_or_else(|| (1 << self.bits.map_or(1, |(_, _, width)| width)) - 1, |max| max(target))
    }

    pub fn takes(&self, value: i64, target: &Target) -> bool {
        let in_steps = self.key != Key::AccumOffset || (value >= 4 && value % 4 == 0);
        in_steps && u64::try_from(value).is_ok_and(|value| value <= self.max(target))
    }

    pub fn range(&self, target: &Target) -> String {
        match self.max(target) {
            max if self.key == Key::AccumOffset => format!("a multiple of 4 from 4 to {max}"),
            0 => "only 0".into(),
            1 => "0 or 1".into(),
            u64::MAX => "0 or more".into(),
            max => format!("0 to {max}"),
        }
    }

    const fn new(key: Key, name: &'static str, description: &'static str) -> Self {
        let unwritten = Unwritten::Default(|_| 0);
        Self {
            name,
            description,
            key,
            bits: None,
            user_sgprs: 0,
            needed_at_once: false,
            on: |_| true,
            max: None,
            unwritten,
        }
    }

    const fn bits(self, word: usize, shift: u32, width: u32) -> Self {
        Self { bits: Some((word, shift, width)), ..self }
    }

    const fn bit(self, word: usize, shift: u32) -> Self {
        self.bits(word, shift, 1)
    }

    const fn on(self, on: OnTarget<bool>) -> Self {
        Self { on, ..self }
    }

    const fn up_to(self, max: OnTarget<u64>) -> Self {
        Self { max: Some(max), ..self }
    }

    const fn or(self, default: OnTarget<u64>) -> Self {
        Self { unwritten: Unwritten::Default(default), ..self }
    }

    const fn derived(self) -> Self {
        Self { unwritten: Unwritten::Derived, ..self }
    }

    const fn required(self) -> Self {
        Self { unwritten: Unwritten::Required, ..self }
    }

    const fn at_once(self) -> Self {
        Self { needed_at_once: true, ..self }
    }

    const fn takes_sgprs(self, user_sgprs: u64) -> Self {
        Self { user_sgprs, ..self.at_once() }
    }
}

impl Key {
    pub const COUNT: usize = FIELDS.len();

    pub fn field(self) -> &'static DescriptorField {
        &FIELDS[self as usize]
    }
}

/// The `.amdhsa_inst_pref_size` that fetches this much code, or as much of it as can be asked for.
pub fn prefetch_lines(code_bytes: u64, target: &Target) -> u64 {
    let line_bytes = if target.generation() >= 11 { 128 } else { 64 };
    code_bytes.div_ceil(line_bytes).min(Key::Prefetch.field().max(target))
}

fn architected_scratch(target: &Target) -> bool {
    target.has(Feature::ArchitectedFlatScratch)
}

fn kernarg_preload(target: &Target) -> bool {
    target.has(Feature::KernargPreload)
}

fn gfx1250(target: &Target) -> bool {
    target.has(Feature::Gfx1250Insts)
}

macro_rules! fields {
    ($($key:ident $name:literal $(.$property:ident($($argument:expr),*))*, $description:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Key { $($key),* }

        static FIELDS: &[DescriptorField] = &[
            $(DescriptorField::new(Key::$key, concat!(".amdhsa_", $name), $description)$(.$property($($argument),*))*),*
        ];
    };
}

fields! {
    GroupSegment "group_segment_fixed_size" .bits(0, 0, 32),
    "Bytes of LDS that each workgroup gets, before any that the launch adds.";
    PrivateSegment "private_segment_fixed_size" .bits(1, 0, 32),
    "Bytes of scratch memory that each lane gets for spills and its stack.";
    KernargSize "kernarg_size" .bits(2, 0, 32).at_once(),
    "Bytes of kernel arguments; 0 leaves the size unsaid.";

    UserSgprCount "user_sgpr_count" .up_to(|target| if gfx1250(target) { 63 } else { 31 }).derived().at_once(),
    "How many SGPRs, from `s0`, hold the values that the `.amdhsa_user_sgpr_*` fields ask for. The workgroup ids come \
     right after them. Left out, it is what those fields add up to.";
    SegmentBuffer "user_sgpr_private_segment_buffer" .bit(PROPERTIES, 0).takes_sgprs(4)
        .on(|target| !architected_scratch(target)),
    "Starts each wave with the buffer resource of scratch memory in 4 user SGPRs.";
    DispatchPointer "user_sgpr_dispatch_ptr" .bit(PROPERTIES, 1).takes_sgprs(2),
    "Starts each wave with the address of the dispatch packet, which holds the grid and workgroup sizes, in 2 user \
     SGPRs.";
    QueuePointer "user_sgpr_queue_ptr" .bit(PROPERTIES, 2).takes_sgprs(2),
    "Starts each wave with the address of the queue that launched it in 2 user SGPRs.";
    KernargPointer "user_sgpr_kernarg_segment_ptr" .bit(PROPERTIES, 3).takes_sgprs(2),
    "Starts each wave with the address of the kernel's arguments in 2 user SGPRs.";
    DispatchId "user_sgpr_dispatch_id" .bit(PROPERTIES, 4).takes_sgprs(2),
    "Starts each wave with the launch's 64-bit serial number in 2 user SGPRs.";
    FlatScratchInit "user_sgpr_flat_scratch_init" .bit(PROPERTIES, 5).takes_sgprs(2)
        .on(|target| !architected_scratch(target)),
    "Starts each wave with 2 user SGPRs from which the kernel must set up `flat_scratch`.";
    SegmentSize "user_sgpr_private_segment_size" .bit(PROPERTIES, 6).takes_sgprs(1),
    "Starts each wave with the bytes of scratch memory per lane in 1 user SGPR.";
    PreloadLength "user_sgpr_kernarg_preload_length" .bits(PROPERTIES, 16, 7).takes_sgprs(1).on(kernarg_preload)
        .up_to(|target| if gfx1250(target) { 32 } else { 16 }),
    "How many 32-bit words of the kernel's arguments are already in user SGPRs when a wave starts.";
    PreloadOffset "user_sgpr_kernarg_preload_offset" .bits(PROPERTIES, 23, 9).at_once().on(kernarg_preload),
    "The first 32-bit word of the kernel's arguments that is preloaded.";

    Wave32 "wavefront_size32" .bit(PROPERTIES, 10).at_once().on(|target| target.generation() >= 10)
        .or(|target| (target.wave_size() == 32).into()),
    "Runs the kernel in waves of 32 lanes (1) or 64 (0). Lane masks in the code must have that many bits.";
    DynamicStack "uses_dynamic_stack" .bit(PROPERTIES, 11),
    "Tells the runtime that the stack may outgrow the fixed scratch size, as with recursion or indirect calls.";
    EnableScratch "enable_private_segment" .bit(RSRC2, 0).on(architected_scratch),
    "Gives each wave scratch memory, and has the hardware point `flat_scratch` at it.";
    ScratchOffset "system_sgpr_private_segment_wavefront_offset" .bit(RSRC2, 0)
        .on(|target| !architected_scratch(target)),
    "Gives each wave scratch memory, and its byte offset into it in the last of the initial SGPRs.";
    WorkgroupIdX "system_sgpr_workgroup_id_x" .bit(RSRC2, 7).or(|_| 1),
    "Passes the workgroup's x index, in the SGPR after the user SGPRs; from gfx12, in `ttmp9`.";
    WorkgroupIdY "system_sgpr_workgroup_id_y" .bit(RSRC2, 8),
    "Passes the workgroup's y index, in the next initial SGPR; from gfx12, in the low half of `ttmp7`.";
    WorkgroupIdZ "system_sgpr_workgroup_id_z" .bit(RSRC2, 9),
    "Passes the workgroup's z index, in the next initial SGPR; from gfx12, in the high half of `ttmp7`.";
    WorkgroupInfo "system_sgpr_workgroup_info" .bit(RSRC2, 10),
    "Passes an SGPR that tells how many waves the workgroup has, and whether this one is the first.";
    WorkitemId "system_vgpr_workitem_id" .bits(RSRC2, 11, 2),
    "Which indices within the workgroup each lane starts with: x (0), x and y (1), or all three (2). They are in `v0` \
     to `v2`; on CDNA 2 and later and from gfx11, packed into `v0` at 10 bits each.";

    NextFreeVgpr "next_free_vgpr" .required()
        .up_to(|target| 64 * hardware::vgpr_encoding_granule(target, target.wave_size())),
    "How many VGPRs each wave is given: the highest that the code uses, plus 1. On gfx908 it must cover the AGPRs \
     too, and from CDNA 2 it is `.amdhsa_accum_offset` plus the AGPRs, if there are any.";
    NextFreeSgpr "next_free_sgpr" .required().up_to(|target| hardware::max_sgprs(target).unwrap_or(u64::MAX)),
    "How many SGPRs each wave is given: the highest that the code uses, plus 1, without `vcc` and the other reserved \
     ones. From gfx10, every wave gets all SGPRs whatever this says.";
    AccumOffset "accum_offset" .required().on(hardware::has_unified_vgprs).up_to(|_| 256),
    "Where the wave's vector registers are split: those below are the VGPRs, and `a0` is the first above.";
    NamedBarriers "named_barrier_count" .bits(RSRC3, 14, 3).on(gfx1250),
    "How many named barriers each workgroup gets, in blocks of 4.";
    ReserveVcc "reserve_vcc" .or(|_| 1),
    "Adds room for `vcc` above the numbered SGPRs. Before gfx10, a kernel that uses `vcc` needs it.";
    ReserveFlatScratch "reserve_flat_scratch" .or(|_| 1)
        .on(|target| target.generation() >= 7 && !architected_scratch(target)),
    "Adds room for `flat_scratch` above the numbered SGPRs, for flat instructions that reach scratch memory.";
    ReserveXnack "reserve_xnack_mask" .derived().on(|target| target.generation() >= 8)
        .up_to(|target| target.has(Feature::XnackSupport).into()),
    "Adds room for `xnack_mask`, with which a memory access is replayed after a page fault. It only restates the \
     target: 0 with `xnack-` or without XNACK support, else 1.";

    Round32 "float_round_mode_32" .bits(RSRC1, 12, 2),
    "How 32-bit floats round at the start: to nearest even (0), up (1), down (2) or toward zero (3).";
    Round16And64 "float_round_mode_16_64" .bits(RSRC1, 14, 2),
    "How 16-bit and 64-bit floats round at the start: to nearest even (0), up (1), down (2) or toward zero (3).";
    Denorm32 "float_denorm_mode_32" .bits(RSRC1, 16, 2),
    "Which 32-bit denormals become zero at the start: all (0), results (1), inputs (2) or none (3).";
    Denorm16And64 "float_denorm_mode_16_64" .bits(RSRC1, 18, 2).or(|_| 3),
    "Which 16-bit and 64-bit denormals become zero at the start: all (0), results (1), inputs (2) or none (3).";
    Dx10Clamp "dx10_clamp" .bit(RSRC1, 21).or(|_| 1).on(|target| target.generation() < 12),
    "Makes the `clamp` modifier turn NaN into 0 instead of passing it on.";
    IeeeMode "ieee_mode" .bit(RSRC1, 23).or(|_| 1).on(|target| target.generation() < 12),
    "Makes float instructions quiet signalling NaNs as IEEE 754 asks. While it is on, `mul:2` and the other output \
     modifiers have no effect.";
    Fp16Overflow "fp16_overflow" .bit(RSRC1, 26).on(|target| target.generation() >= 9),
    "Makes a 16-bit float that overflows stop at the largest finite value instead of infinity.";
    TgSplit "tg_split" .bit(RSRC3, 16).on(hardware::has_unified_vgprs).or(|target| target.has(Feature::Tgsplit).into()),
    "Lets the waves of one workgroup run on different compute units. They then cannot share LDS.";
    WgpMode "workgroup_processor_mode" .bit(RSRC1, 29).on(hardware::has_wgp_mode)
        .or(|target| (!target.has(Feature::Cumode)).into()),
    "Spreads a workgroup over both compute units of a workgroup processor (1), or keeps it on one (0).";
    MemoryOrdered "memory_ordered" .bit(RSRC1, 30).or(|_| 1).on(|target| target.generation() >= 10),
    "Makes loads, returning atomics and samples count down the wait counter in the order of their issue. With 0, \
     samples may overtake the others or fall behind.";
    ForwardProgress "forward_progress" .bit(RSRC1, 31).or(|_| 1).on(|target| target.generation() >= 10),
    "Schedules waves so that each keeps advancing (1), instead of always taking the oldest (0).";
    SharedVgprs "shared_vgpr_count" .bits(RSRC3, 0, 4).at_once().on(|target| matches!(target.generation(), 10 | 11)),
    "Further VGPRs that the two halves of a 64-lane wave share, in blocks of 8.";
    Prefetch "inst_pref_size" .bits(RSRC3, 4, 8).on(|target| target.generation() >= 11)
        .up_to(|target| if target.generation() < 12 { 63 } else { 255 }),
    "How much of the kernel's code is fetched before a wave starts, in units of 128 bytes.";
    RoundRobin "round_robin_scheduling" .bit(RSRC1, 21).on(|target| target.generation() >= 12),
    "Lets the workgroups on a SIMD take turns (1), instead of favouring the oldest wave (0).";

    TrapInvalid "exception_fp_ieee_invalid_op" .bit(RSRC2, 24),
    "Traps on a float operation that has no defined result, such as 0 times infinity.";
    TrapDenormal "exception_fp_denorm_src" .bit(RSRC2, 25),
    "Traps when a float input is denormal.";
    TrapDivision "exception_fp_ieee_div_zero" .bit(RSRC2, 26),
    "Traps when a float is divided by zero.";
    TrapOverflow "exception_fp_ieee_overflow" .bit(RSRC2, 27),
    "Traps when a float result is too large for its type.";
    TrapUnderflow "exception_fp_ieee_underflow" .bit(RSRC2, 28),
    "Traps when a float result is too close to zero to keep its precision.";
    TrapInexact "exception_fp_ieee_inexact" .bit(RSRC2, 29),
    "Traps when a float result had to be rounded.";
    TrapIntegerDivision "exception_int_div_zero" .bit(RSRC2, 30),
    "Traps when `v_rcp_iflag_f32`, the first step of an integer division, gets zero.";
}
