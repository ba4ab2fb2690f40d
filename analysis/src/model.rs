//! The plain data of an [`Analysis`](crate::Analysis). Everything that occurs once a line is small and `Copy`.

use std::ops::Range;
use std::path::PathBuf;

use amdgcn_syntax::Span;

use crate::{Document, FileId};

/// Stands for the text of a statement. Equal ids have equal text, across all analyses that share the caches handed to
/// `kernel` and `lints`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StatementId(pub(crate) u32);

/// Stands for a name of a symbol, label or macro, and lasts as long as a [`StatementId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NameId(pub(crate) u32);

/// Stands for an assembled instruction, across analyses that share their caches. Ids are dense from 0, so a summary of
/// each instruction can be kept in a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstructionId(pub(crate) u32);

impl InstructionId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FrameId(pub(crate) u32);

/// An index into [`Analysis::sections`](crate::Analysis::sections). `.text` is 0.
pub type SectionId = u32;

/// One run of one statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub(crate) frame: FrameId,
    /// In the frame's file: for a statement of a macro, a line of the macro's body.
    pub line: u32,
    /// The text after substitution.
    pub(crate) statement: StatementId,
    /// How many definitions came before, which settles every symbol's value.
    pub(crate) moment: u32,
}

/// The main file, or one expansion of an include, a macro or a repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub(crate) kind: FrameKind,
    /// Where its lines stand.
    pub(crate) file: FileId,
    /// The statement that opened it; `None` for the main file.
    pub(crate) caller: Option<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameKind {
    File,
    /// With an index into [`Analysis::macros`](crate::Analysis::macros).
    Macro(u32),
    /// All rounds of a `.rept`, `.irp` or `.irpc`.
    Repeat,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Only a main file may have none.
    pub path: Option<PathBuf>,
    pub document: Document,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub section: SectionId,
    /// After an [`ItemKind::Gap`] it is an estimate.
    pub offset: u32,
}

/// One element of the expanded code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    pub place: Place,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    /// The instruction's spans are in the text of the item's statement.
    Instruction(InstructionId),
    /// Decoded from data words in a code section. The origin is that of the first word.
    Decoded(InstructionId),
    /// Alignment in a code section: this many `s_nop 0`.
    Padding(u32),
    /// Other bytes in a code section.
    Data,
    /// Any code might stand here: a line with an error, an unknown macro, an `.if` that cannot be decided.
    Gap,
}

impl Item {
    pub fn instruction(&self) -> Option<InstructionId> {
        match self.kind {
            ItemKind::Instruction(id) | ItemKind::Decoded(id) => Some(id),
            _ => None,
        }
    }
}

/// What an operand that waited for the end of the file turned out to be: a branch's label, or a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    /// An index into [`Analysis::items`](crate::Analysis::items).
    pub(crate) item: u32,
    /// The whole expression, with specifiers such as `@rel32@lo` left aside.
    pub(crate) value: Resolved,
    /// The first label that the expression names, such as `far` in `(far - here) & 0xffffffff`.
    pub(crate) label: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resolved {
    Number(i64),
    Place(Place),
    /// Left to the linker, or not known.
    Elsewhere,
}

/// A label, or one assignment to a symbol. [`Analysis::value_of`](crate::Analysis::value_of) gives its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Definition {
    pub(crate) name: NameId,
    pub(crate) kind: DefinitionKind,
    /// `None` for predefined symbols and those from the build. The name is the statement's first token, or its second
    /// after a directive.
    pub(crate) origin: Option<Origin>,
    /// The location counter when it was defined.
    pub(crate) place: Place,
    /// The index of the item that comes next.
    pub(crate) next_item: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DefinitionKind {
    /// Also a numeric label, whose name is its digits.
    Label,
    /// `.set`, `.equ`, `.equiv` or `=`.
    Assignment,
    /// `.comm`, `.amdgpu_lds` and the like: the linker gives it its address.
    Common,
    Predefined,
    /// From [`Options::defines`](crate::Options::defines).
    Build,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Macro {
    pub(crate) name: NameId,
    /// The `.macro` statement.
    pub(crate) origin: Origin,
    pub(crate) parameters: Vec<Parameter>,
    /// The lines between `.macro` and `.endm`, in the file of the origin's frame.
    pub(crate) body: Range<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    /// Of the name, in the `.macro` statement.
    pub(crate) span: Span,
    pub(crate) default: String,
    pub(crate) required: bool,
    pub(crate) vararg: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Include {
    pub(crate) origin: Origin,
    /// Of the quoted name, in the statement.
    pub(crate) span: Span,
    /// `None` if it could not be read.
    pub(crate) file: Option<FileId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub name: String,
    pub executable: bool,
    pub size: u32,
}

/// Lines that belong to `kernel`: a descriptor, a metadata block, or a legacy directive, which has no body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub(crate) kind: BlockKind,
    /// The opening directive, with its arguments.
    pub(crate) header: Origin,
    /// Without blank lines and comments.
    pub(crate) body: Vec<BlockLine>,
    /// The closing directive. Where one is missing, the pass has reported that.
    pub(crate) end: Option<Origin>,
    pub(crate) place: Place,
    /// The index of the item that comes next.
    pub(crate) next_item: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BlockLine {
    pub(crate) origin: Origin,
    /// The column at which the statement's text starts.
    pub(crate) indent: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BlockKind {
    /// `.amdhsa_kernel`: 64 bytes. The pass defines `NAME.kd`.
    Descriptor,
    /// `.amdgpu_metadata`
    Metadata,
    /// `.amdgpu_pal_metadata`
    PalMetadata,
    /// `.amd_kernel_code_t`: 256 bytes.
    KernelCode,
    /// `.amd_amdgpu_hsa_metadata`, and the older `.amdgpu_code_object_metadata` and `.amdgpu_runtime_metadata`.
    LegacyMetadata,
    /// One line: `.amdhsa_code_object_version`, `.hsa_code_object_version`, `.hsa_code_object_isa`,
    /// `.amdgpu_hsa_kernel`, `.amdgpu_hsa_module_global`, `.amdgpu_hsa_program_global`, `.amd_amdgpu_isa`,
    /// `.amd_amdgpu_pal_metadata`, `.hsatext` and the `.hsadata_*` sections.
    Directive,
}

/// What kind of text the file turned out to be. Only the first two are assembled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Llvm,
    /// The output of `llvm-objdump -d`.
    Listing,
    Sp3,
    Clrx,
    /// Assembly for another architecture, LLVM IR, a disassembler test, or binary data.
    Foreign,
}
