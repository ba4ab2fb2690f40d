//! The macros that clang defines for an AMD GPU, and those of the build.

use amdgcn_isa::{Processor, Target, hardware};
use amdgcn_syntax::c::Preprocessor;

use crate::BuildOptions;

const FOR_EVERY_PROCESSOR: [&str; 12] = [
    "__AMD__ 1",
    "__AMDGPU__ 1",
    "__AMDGCN__ 1",
    "__HAS_FMAF__ 1",
    "__HAS_FP64__ 1",
    "__HAS_LDEXPF__ 1",
    "__ELF__ 1",
    "__LP64__ 1",
    "__LITTLE_ENDIAN__ 1",
    "__SIZEOF_POINTER__ 8",
    "__clang__ 1",
    "__llvm__ 1",
];

/// The predefined macros that differ between processors, with their values.
pub fn target_macros(processor: Processor) -> Vec<(String, String)> {
    let name = processor.name().replace('-', "_");
    vec![
        (format!("__{name}__"), "1".into()),
        (format!("__GFX{}__", processor.generation()), "1".into()),
        ("__amdgcn_processor__".into(), format!("\"{name}\"")),
        ("__amdgcn_target_id__".into(), format!("\"{}\"", processor.name())),
        // Where it can, a workgroup spreads over two compute units unless the build says otherwise.
        ("__AMDGCN_CUMODE__".into(), u8::from(!hardware::has_wgp_mode(&Target::new(processor))).to_string()),
    ]
}

pub fn define_target(preprocessor: &mut Preprocessor, processor: Processor) {
    Processor::all().flat_map(target_macros).for_each(|(name, _)| preprocessor.undefine(&name));
    target_macros(processor).iter().for_each(|(name, value)| preprocessor.predefine(&format!("{name} {value}")));
    FOR_EVERY_PROCESSOR.iter().for_each(|definition| preprocessor.predefine(definition));
}

/// Defines what `-D` and the configuration give.
pub fn define_build_macros(preprocessor: &mut Preprocessor, options: &BuildOptions) {
    options.defines.iter().for_each(|(name, value)| preprocessor.predefine(&format!("{name} {value}")));
    options.macros.iter().for_each(|(name, body)| preprocessor.predefine(&format!("{name} {body}")));
}
