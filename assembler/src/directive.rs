//! The names of the directives.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{BlockKind, NameId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    If(Test),
    ElseIf,
    Else,
    EndIf,
    Macro,
    EndMacro,
    ExitMacro,
    PurgeMacro,
    AltMacro(bool),
    Repeat,
    ForEach,
    ForEachCharacter,
    EndRepeat,
    Include,
    End,
    Error,
    Warning,
    Set,
    SetOnce,
    /// `.set NAME, 4`. This and the next two stand for whole statements that compilers emit by the thousand.
    SetTo {
        symbol: NameId,
        value: i32,
    },
    /// `.globl NAME`
    Export(NameId),
    /// `.type NAME,@function`
    Function(NameId),
    Common,
    LocalDataShare,
    /// With the size in bytes.
    Integers(u8),
    Reals(u8),
    Strings {
        terminated: bool,
    },
    Leb128 {
        signed: bool,
    },
    Fill,
    Space,
    /// A count and a value of this many bytes.
    Copies {
        size: u8,
    },
    Origin,
    Align {
        power_of_two: bool,
        fill_size: u8,
    },
    IncludeBytes,
    /// `.text` and the like, whose name is the section's.
    NamedSection,
    Section,
    PushSection,
    PopSection,
    PreviousSection,
    /// Takes a list of symbols; `exported` if the linker may replace them.
    Attribute {
        exported: bool,
    },
    Type,
    Size,
    Target,
    Block(BlockKind),
    EndBlock(BlockKind),
    /// Accepted, and without effect on anything that is checked.
    Ignored,
    /// Emits or moves bytes in a way that is not worked out.
    Opaque,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Holds where the value is below, equal to or above zero.
    Sign {
        below: bool,
        zero: bool,
        above: bool,
    },
    Defined(bool),
    Blank(bool),
    SameText(bool),
    SameString(bool),
}

const fn sign(below: bool, zero: bool, above: bool) -> Directive {
    Directive::If(Test::Sign { below, zero, above })
}

const fn align(power_of_two: bool, fill_size: u8) -> Directive {
    Directive::Align { power_of_two, fill_size }
}

/// Names, separated by spaces, and what they do.
const DIRECTIVES: &[(&str, Directive)] = {
    use BlockKind::{Descriptor, KernelCode, LegacyMetadata, Metadata, PalMetadata};
    use Directive::*;
    &[
        (".if .ifne", sign(true, false, true)),
        (".ifeq", sign(false, true, false)),
        (".ifge", sign(false, true, true)),
        (".ifgt", sign(false, false, true)),
        (".ifle", sign(true, true, false)),
        (".iflt", sign(true, false, false)),
        (".ifdef", If(Test::Defined(true))),
        (".ifndef .ifnotdef", If(Test::Defined(false))),
        (".ifb", If(Test::Blank(true))),
        (".ifnb", If(Test::Blank(false))),
        (".ifc", If(Test::SameText(true))),
        (".ifnc", If(Test::SameText(false))),
        (".ifeqs", If(Test::SameString(true))),
        (".ifnes", If(Test::SameString(false))),
        (".elseif", ElseIf),
        (".else", Else),
        (".endif", EndIf),
        (".macro", Macro),
        (".endm .endmacro", EndMacro),
        (".exitm", ExitMacro),
        (".purgem", PurgeMacro),
        (".altmacro", AltMacro(true)),
        (".noaltmacro", AltMacro(false)),
        (".rept .rep", Repeat),
        (".irp", ForEach),
        (".irpc", ForEachCharacter),
        (".endr", EndRepeat),
        (".include", Include),
        (".end", End),
        (".error .err .abort", Error),
        (".warning", Warning),
        (".set .equ", Set),
        (".equiv", SetOnce),
        (".comm .common .lcomm", Common),
        (".amdgpu_lds", LocalDataShare),
        (".byte .dc.b", Integers(1)),
        (".short .value .2byte .dc .dc.w", Integers(2)),
        (".long .int .4byte .dc.l", Integers(4)),
        (".quad .8byte .dc.a", Integers(8)),
        (".octa", Integers(16)),
        (".float .single .dc.s", Reals(4)),
        (".double .dc.d", Reals(8)),
        (".ascii", Strings { terminated: false }),
        (".asciz .string", Strings { terminated: true }),
        (".uleb128", Leb128 { signed: false }),
        (".sleb128", Leb128 { signed: true }),
        (".fill", Fill),
        (".space .skip .zero", Space),
        (".org", Origin),
        (".align .balign", align(false, 1)),
        (".balignw", align(false, 2)),
        (".balignl .align32", align(false, 4)),
        (".p2align", align(true, 1)),
        (".p2alignw", align(true, 2)),
        (".p2alignl", align(true, 4)),
        (".incbin", IncludeBytes),
        (".text .data .rodata .bss .tdata .tbss .eh_frame .data.rel .data.rel.ro", NamedSection),
        (".section", Section),
        (".pushsection", PushSection),
        (".popsection", PopSection),
        (".previous", PreviousSection),
        (".globl .global .weak", Attribute { exported: true }),
        (".local .hidden .protected .internal", Attribute { exported: false }),
        (".type", Type),
        (".size", Size),
        (".amdgcn_target", Target),
        (".amdhsa_kernel", Block(Descriptor)),
        (".end_amdhsa_kernel", EndBlock(Descriptor)),
        (".amdgpu_metadata", Block(Metadata)),
        (".end_amdgpu_metadata", EndBlock(Metadata)),
        (".amdgpu_pal_metadata", Block(PalMetadata)),
        (".end_amdgpu_pal_metadata", EndBlock(PalMetadata)),
        (".amd_kernel_code_t", Block(KernelCode)),
        (".end_amd_kernel_code_t", EndBlock(KernelCode)),
        (".amd_amdgpu_hsa_metadata .amdgpu_code_object_metadata .amdgpu_runtime_metadata", Block(LegacyMetadata)),
        (
            ".end_amd_amdgpu_hsa_metadata .end_amdgpu_code_object_metadata .end_amdgpu_runtime_metadata",
            EndBlock(LegacyMetadata),
        ),
        (
            ".amdhsa_code_object_version .hsa_code_object_version .hsa_code_object_isa .amdgpu_hsa_kernel \
             .amdgpu_hsa_module_global .amdgpu_hsa_program_global .amd_amdgpu_isa .amd_amdgpu_pal_metadata .hsatext \
             .hsadata_global_agent .hsadata_global_program .hsarodata_readonly_agent",
            Block(BlockKind::Directive),
        ),
        (
            ".file .line .loc .loc_label .ident .version .extern .print .reloc .addrsig .addrsig_sym .symver .weakref \
             .cg_profile .pseudoprobe .lto_discard .lto_set_conditional .memtag .macros_on .macros_off \
             .no_dead_strip",
            Ignored,
        ),
        (
            ".amdgpu_info .end_amdgpu_info .amdgpu_flags .amdgpu_num_sgpr .amdgpu_num_vgpr .amdgpu_num_agpr \
             .amdgpu_private_segment_size .amdgpu_use .amdgpu_call .amdgpu_indirect_call .amdgpu_typeid",
            Ignored,
        ),
        (".dcb.b .ds.b", Copies { size: 1 }),
        (".dcb .dcb.w .ds .ds.w", Copies { size: 2 }),
        (".dcb.l .ds.l .ds.s", Copies { size: 4 }),
        (".ds.d", Copies { size: 8 }),
        (".dcb.s .dcb.d .ds.p .ds.x .base64 .subsection .prefalign", Opaque),
    ]
};

impl Directive {
    pub fn named(name: &str) -> Directive {
        if name.starts_with(".cfi_") || name.starts_with(".cv_") {
            return Directive::Ignored;
        }
        static BY_NAME: LazyLock<FxHashMap<&str, Directive>> = LazyLock::new(|| {
            DIRECTIVES
                .iter()
                .flat_map(|&(names, directive)| names.split(' ').map(move |name| (name, directive)))
                .collect()
        });
        BY_NAME.get(name.to_ascii_lowercase().as_str()).copied().unwrap_or(Directive::Unknown)
    }
}

/// The directives that can start a statement, for completion and for suggestions.
pub fn directive_names() -> impl Iterator<Item = &'static str> {
    DIRECTIVES.iter().flat_map(|(names, _)| names.split(' '))
}
