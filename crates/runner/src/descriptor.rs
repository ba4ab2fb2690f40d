//! Loads a kernel: what its descriptor says, and the image that its code lies in.

use amdgcn_analysis::Analysis;
use amdgcn_assembler::kernel::Kernel;
use amdgcn_assembler::{Item, ItemKind};
use amdgcn_isa::descriptor::{ACCUM_BLOCKS, Key, RSRC1};
use amdgcn_isa::{Feature, Target, hardware};

use crate::error::{Error, refusal};
use crate::layout::Layout;
use crate::link::{LinkError, link};
use crate::numbers::bits_at;

/// What each lane gets for a stack whose depth the compiler could not bound. HIP's default is 1 KiB.
const DYNAMIC_STACK_BYTES: u32 = 8 << 10;
/// The word, the shift and the width of `is_dynamic_callstack` in an `.amd_kernel_code_t`.
const LEGACY_DYNAMIC_STACK: (usize, u32, u32) = (14, 20, 1);

pub(crate) struct Loaded {
    pub(crate) target: Target,
    pub(crate) kernel: amdgcn_emulator::Kernel,
    pub(crate) image: Vec<u8>,
    pub(crate) layout: Layout,
}

pub(crate) fn load(analysis: &Analysis, kernel: &Kernel) -> Result<Loaded, Error> {
    let (program, declared) = (analysis.program(), &kernel.declared);
    let at_header = |message: String| Error::at(analysis, kernel.header.whole(), message);
    let (Some(start), Some(entry)) = (kernel.start, kernel.entry) else {
        return Err(at_header(format!("the code of `{}` is not in this file", kernel.name)));
    };
    let (Some(request), Some(lds_bytes), Some(scratch_bytes), true) =
        (declared.request.clone(), declared.lds_bytes, declared.scratch_bytes, kernel.is_valid)
    else {
        return Err(at_header("a field of this descriptor has no value that a run can use".into()));
    };
    let linked = link(program, entry, lds_bytes).map_err(|error| match error {
        LinkError::TooLarge(limit) => refusal(limit),
        LinkError::Unresolved(site, message) => Error::at(analysis, site, message),
    })?;
    let is_unknown = |item: &&Item| {
        item.kind == ItemKind::Gap || item.instruction().is_some_and(|id| program.instruction(id).has_unknown())
    };
    if let Some(item) = linked.layout.items().map(|item| &program.items()[item as usize]).find(is_unknown) {
        let message = "the bytes of this statement are not known; `amdgcn-ls check` says why";
        return Err(Error::at(analysis, item.origin.whole(), message.into()));
    }

    // Both kinds of descriptor have `COMPUTE_PGM_RSRC1` in the same word.
    let place = kernel.descriptor.as_ref().map_or(start, |descriptor| descriptor.place);
    let section = program.section_bytes(program.whole_section(place.section));
    let field = |(word, shift, width): (usize, u32, u32)| {
        bits_at(&section, 8 * u64::from(place.offset) + 32 * word as u64 + u64::from(shift), width) as u32
    };
    let is_legacy = kernel.descriptor.is_none();
    let dynamic_stack = if is_legacy { Some(LEGACY_DYNAMIC_STACK) } else { Key::DynamicStack.field().bits };
    let mut target = program.target().with_wave_size(declared.wave_size);
    // Code for `sramecc-` relies on a 16-bit load keeping the other half of its register, which ECC would clear.
    if program.target_choice().sramecc == Some(false) {
        target = target.with(Feature::SrameccSupport, false);
    }
    let kernel = amdgcn_emulator::Kernel {
        entry: linked.layout.offset_of(entry).unwrap_or(u32::MAX),
        request,
        rsrc1: field((RSRC1, 0, 32)),
        lds_bytes: linked.lds_bytes,
        scratch_bytes: scratch_bytes.saturating_add(dynamic_stack.map_or(0, field) * DYNAMIC_STACK_BYTES),
        accum_offset: (hardware::has_unified_vgprs(&target) && !is_legacy)
            .then(|| 4 * (field(ACCUM_BLOCKS) as u16 + 1)),
    };
    Ok(Loaded { target, kernel, image: linked.image, layout: linked.layout })
}
