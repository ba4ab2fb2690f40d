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
    /// `.macros_on` and `.macros_off`.
    MacrosOn(bool),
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
    /// `.set NAME, 4`. This and the next four stand for whole statements that compilers emit by the thousand.
    SetTo {
        symbol: NameId,
        value: i32,
    },
    /// `.globl NAME`
    Export(NameId),
    /// `.type NAME,@function`
    Function(NameId),
    /// A correct `.loc`, with its file's number.
    LocationIn(u32),
    /// `.long 0xbf810000`, with its value.
    Word(u32),
    Common,
    LocalDataShare,
    /// A directive that emits integers of this many bytes each.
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
    /// A count and a float of this many bytes.
    RealCopies {
        size: u8,
    },
    /// A count of this many zero bytes.
    Reserve {
        size: u8,
    },
    Base64,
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
    Subsection,
    /// Takes a list of symbols.
    Attribute {
        binding: Option<Binding>,
    },
    Type,
    Size,
    Target,
    Block(BlockKind),
    EndBlock(BlockKind),
    /// Accepted, and without effect on anything that is checked.
    Ignored,
    Annotation(Annotation),
    Unknown,
}

/// Whether other files see a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local,
    Global,
    Weak,
}

/// A directive for the linker or the debugger. Its arguments are checked, and it changes no code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Annotation {
    /// The first three are named for what they take.
    Nothing,
    Name,
    Text,
    LineNumber,
    SymbolVersion,
    CallGraph,
    Relocation,
    File,
    Location,
    /// `.cfi_startproc`, `.cfi_endproc`, and what stands between them.
    FrameStart,
    FrameEnd,
    InFrame,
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
    use self::Annotation as Takes;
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
        (".macros_on", MacrosOn(true)),
        (".macros_off", MacrosOn(false)),
        (".rept .rep", Repeat),
        (".irp", ForEach),
        (".irpc", ForEachCharacter),
        (".endr", EndRepeat),
        (".include", Include),
        (".end", End),
        (".error .err .abort", Error),
        (".warning", Warning),
        (".set .equ .lto_set_conditional", Set),
        (".equiv .weakref", SetOnce),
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
        (".subsection", Subsection),
        (".globl .global", Attribute { binding: Some(Binding::Global) }),
        (".weak", Attribute { binding: Some(Binding::Weak) }),
        (".local", Attribute { binding: Some(Binding::Local) }),
        (".hidden .protected .internal .memtag .no_dead_strip", Attribute { binding: None }),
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
        (".addrsig", Annotation(Takes::Nothing)),
        (".addrsig_sym .loc_label", Annotation(Takes::Name)),
        (".ident .version .print", Annotation(Takes::Text)),
        (".line", Annotation(Takes::LineNumber)),
        (".symver", Annotation(Takes::SymbolVersion)),
        (".cg_profile", Annotation(Takes::CallGraph)),
        (".reloc", Annotation(Takes::Relocation)),
        (".file", Annotation(Takes::File)),
        (".loc", Annotation(Takes::Location)),
        (".extern .pseudoprobe .lto_discard", Ignored),
        (".dcb.b", Copies { size: 1 }),
        (".dcb .dcb.w", Copies { size: 2 }),
        (".dcb.l", Copies { size: 4 }),
        (".dcb.s", RealCopies { size: 4 }),
        (".dcb.d", RealCopies { size: 8 }),
        (".ds.b", Reserve { size: 1 }),
        (".ds .ds.w", Reserve { size: 2 }),
        (".ds.l .ds.s", Reserve { size: 4 }),
        (".ds.d", Reserve { size: 8 }),
        (".ds.p .ds.x", Reserve { size: 12 }),
        (".base64", Base64),
    ]
};

/// What may follow `.cfi_`.
const FRAME_RULES: &str = "def_cfa def_cfa_offset def_cfa_register adjust_cfa_offset offset rel_offset val_offset register \
    personality lsda remember_state restore_state same_value restore escape return_column signal_frame undefined \
    window_save label b_key_frame mte_tagged_frame";

impl Directive {
    pub fn named(name: &str) -> Directive {
        let name = name.to_ascii_lowercase();
        match name.split_once('_') {
            Some((".cfi", "startproc")) => return Directive::Annotation(Annotation::FrameStart),
            Some((".cfi", "endproc")) => return Directive::Annotation(Annotation::FrameEnd),
            Some((".cfi", "sections") | (".cv", _)) => return Directive::Ignored,
            // Each release of LLVM adds `.cfi_llvm_*` directives, so any name with that prefix passes.
            Some((".cfi", rule)) if rule.starts_with("llvm_") || FRAME_RULES.split(' ').any(|known| known == rule) => {
                return Directive::Annotation(Annotation::InFrame);
            }
            _ => {}
        }
        static BY_NAME: LazyLock<FxHashMap<&str, Directive>> = LazyLock::new(|| {
            DIRECTIVES
                .iter()
                .flat_map(|&(names, directive)| names.split(' ').map(move |name| (name, directive)))
                .collect()
        });
        BY_NAME.get(name.as_str()).copied().unwrap_or(Directive::Unknown)
    }
}

/// The directives that can start a statement, for completion and for suggestions.
pub fn directive_names() -> impl Iterator<Item = &'static str> {
    DIRECTIVES.iter().flat_map(|(names, _)| names.split(' '))
}
