//! The keys of `.amdgpu_metadata` that llvm-mc checks. It lets any other key through.

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Integer,
    Boolean,
    Text,
    OneOf(&'static [&'static str]),
    /// A list of exactly this many integers.
    Integers(usize),
    List(&'static Shape),
    /// What it describes, and its keys.
    Map(&'static str, &'static [Key]),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Key {
    pub(super) name: &'static str,
    pub(super) shape: Shape,
    pub(super) required: bool,
    description: &'static str,
}

const fn required(name: &'static str, shape: Shape, description: &'static str) -> Key {
    Key { name, shape, required: true, description }
}

const fn optional(name: &'static str, shape: Shape, description: &'static str) -> Key {
    Key { name, shape, required: false, description }
}

/// Each key of `.amdgpu_metadata` with a description in Markdown. `.name` comes twice: for kernels, then arguments.
pub fn metadata_keys() -> impl Iterator<Item = (&'static str, &'static str)> {
    [TOP, KERNEL, ARGUMENT].into_iter().flatten().map(|key| (key.name, key.description))
}

use Shape::{Boolean, Integer, Integers, List, Map, OneOf, Text};

pub(super) const ROOT: Shape = Map("the metadata", TOP);

#[rustfmt::skip]
const TOP: &[Key] = &[
    required("amdhsa.version", Integers(2),
        "The metadata's format: `[1, 1]` for code object version 4, `[1, 2]` from 5."),
    optional("amdhsa.target", Text, "The target id, as in `.amdgcn_target`."),
    optional("amdhsa.printf", List(&Text),
        "The format strings of the kernels' `printf` calls, with ids and argument sizes."),
    required("amdhsa.kernels", List(&Map("this kernel", KERNEL)),
        "One entry for each kernel that the runtime can launch."),
];

#[rustfmt::skip]
const KERNEL: &[Key] = &[
    required(".name", Text, "The name by which a program asks for the kernel."),
    required(".symbol", Text, "The symbol of the kernel's descriptor: its label with `.kd` added."),
    required(".kernarg_segment_size", Integer, "Bytes that all arguments take, hidden ones included."),
    required(".kernarg_segment_align", Integer, "The alignment that the arguments need, in bytes."),
    required(".group_segment_fixed_size", Integer, "Bytes of LDS for each workgroup, as in the descriptor."),
    required(".private_segment_fixed_size", Integer, "Bytes of scratch memory for each lane, as in the descriptor."),
    required(".wavefront_size", Integer, "Lanes in a wave: 32 or 64, as in the descriptor."),
    required(".sgpr_count", Integer, "SGPRs that a wave needs, with `vcc` and the other reserved ones."),
    required(".vgpr_count", Integer, "VGPRs that a wave needs; from CDNA 2, with the AGPRs."),
    required(".max_flat_workgroup_size", Integer, "The most lanes that a workgroup may be launched with."),
    optional(".args", List(&Map("this argument", ARGUMENT)), "The kernel's arguments, in order."),
    optional(".language", OneOf(LANGUAGES), "The language that the kernel was written in."),
    optional(".language_version", Integers(2), "The major and minor version of that language."),
    optional(".reqd_workgroup_size", Integers(3), "The only workgroup size that the kernel works with, as x, y and z."),
    optional(".workgroup_size_hint", Integers(3), "The workgroup size that the kernel expects, as x, y and z."),
    optional(".cluster_dims", Integers(3), "How many workgroups form a cluster, as x, y and z."),
    optional(".vec_type_hint", Text, "The OpenCL type that the kernel mostly computes with."),
    optional(".device_enqueue_symbol", Text, "The symbol through which other kernels launch this one."),
    optional(".uses_dynamic_stack", Boolean, "Whether the stack may outgrow the fixed scratch size."),
    optional(".workgroup_processor_mode", Integer, "1 if a workgroup may spread over a whole workgroup processor."),
    optional(".sgpr_spill_count", Integer, "How many SGPR spills the compiler made."),
    optional(".vgpr_spill_count", Integer, "How many VGPR spills the compiler made."),
    optional(".uniform_work_group_size", Integer,
        "1 if the grid must be a whole number of workgroups in each direction."),
];

#[rustfmt::skip]
const ARGUMENT: &[Key] = &[
    required(".size", Integer, "Bytes that the argument takes."),
    required(".offset", Integer, "Where the argument starts, in bytes from the kernel argument pointer."),
    required(".value_kind", OneOf(VALUE_KINDS),
        "How the argument is passed. The runtime fills in the `hidden_` kinds."),
    optional(".name", Text, "The argument's name in the source."),
    optional(".type_name", Text, "The argument's type in the source."),
    optional(".pointee_align", Integer, "For a `dynamic_shared_pointer`, the alignment of the LDS that it points to."),
    optional(".address_space", OneOf(ADDRESS_SPACES), "The kind of memory that a pointer argument points into."),
    optional(".access", OneOf(ACCESSES), "The access that the source declares for an image or pipe."),
    optional(".actual_access", OneOf(ACCESSES), "The access that the code really makes through the argument."),
    optional(".is_const", Boolean, "Whether the source declares the memory pointed to `const`."),
    optional(".is_restrict", Boolean, "Whether the source declares the pointer `restrict`."),
    optional(".is_volatile", Boolean, "Whether the source declares the memory pointed to `volatile`."),
    optional(".is_pipe", Boolean, "Whether the argument is an OpenCL pipe."),
];

const LANGUAGES: &[&str] = &["Assembler", "HCC", "HIP", "OpenCL C", "OpenCL C++", "OpenMP"];
const ADDRESS_SPACES: &[&str] = &["global", "constant", "local", "private", "generic", "region"];
const ACCESSES: &[&str] = &["read_only", "write_only", "read_write"];

#[rustfmt::skip]
const VALUE_KINDS: &[&str] = &[
    "by_value", "global_buffer", "dynamic_shared_pointer", "image", "sampler", "pipe", "queue", "hidden_none",
    "hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z",
    "hidden_global_offset_x", "hidden_global_offset_y", "hidden_global_offset_z",
    "hidden_group_size_x", "hidden_group_size_y", "hidden_group_size_z",
    "hidden_remainder_x", "hidden_remainder_y", "hidden_remainder_z",
    "hidden_completion_action", "hidden_default_queue", "hidden_dynamic_lds_size", "hidden_grid_dims", "hidden_heap_v1",
    "hidden_hostcall_buffer", "hidden_multigrid_sync_arg", "hidden_printf_buffer", "hidden_private_base",
    "hidden_queue_ptr", "hidden_shared_base",
];
