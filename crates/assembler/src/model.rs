//! The plain data of a [`Program`](crate::Program). Everything that occurs once a line is small and `Copy`.

use std::ops::Range;
use std::path::PathBuf;

use amdgcn_syntax::{MacroParameter, Span};

use crate::Document;

/// An index into the files of an analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

impl FileId {
    /// The file that was analysed, as against those that it includes.
    pub const MAIN: FileId = FileId(0);
}

/// A part of one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: FileId,
    pub line: u32,
    pub span: Span,
}

/// Stands for the text of a statement. Equal ids have equal text, across all analyses that share the caches handed to
/// `kernel` and `lints`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StatementId(pub u32);

impl StatementId {
    pub(crate) const EMPTY: StatementId = StatementId(0);
}

/// Stands for a name of a symbol, label or macro, and lasts as long as a [`StatementId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameId(pub u32);

/// Stands for an assembled instruction, across analyses that share their caches. Ids are dense from 0, so a summary of
/// each instruction can be kept in a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstructionId(pub u32);

impl InstructionId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameId(pub u32);

/// An index into [`Program::sections`](crate::Program::sections). `.text` is 0.
pub type SectionId = u32;

/// One run of one statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub frame: FrameId,
    /// In the frame's file: for a statement of a macro, a line of the macro's body.
    pub line: u32,
    /// The text after substitution.
    pub statement: StatementId,
    /// How many definitions came before, which settles every symbol's value.
    pub moment: u32,
}

/// A stand-in for a statement on a line of the main file, for what is said of the line and not of one run of it.
pub(crate) fn line_origin(line: u32) -> Origin {
    Origin { frame: FrameId(0), line, statement: StatementId::EMPTY, moment: 0 }
}

/// The main file, or one expansion of an include, a macro or a repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub kind: FrameKind,
    /// The file in which the frame's lines stand.
    pub file: FileId,
    /// The statement that opened it; `None` for the main file.
    pub caller: Option<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    File,
    /// A macro call, with the macro's index in [`Program::macros`](crate::Program::macros).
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
    /// The item's offset in bytes. After an [`ItemKind::Gap`], it is only an estimate.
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
pub struct Reference {
    /// An index into [`Program::items`](crate::Program::items).
    pub item: u32,
    /// The whole expression, with specifiers such as `@rel32@lo` left aside.
    pub value: Resolved,
    /// The first label that the expression names, such as `far` in `(far - here) & 0xffffffff`.
    pub label: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolved {
    Number(i64),
    Place(Place),
    /// Left to the linker, or not known.
    Elsewhere,
}

/// Bytes that the assembler leaves for the linker to fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub kind: amdgcn_isa::FixupKind,
    /// The bytes belong to a data directive, and not to an instruction.
    pub is_data: bool,
    pub place: Place,
    /// The value of `.` in the expression.
    pub here: Place,
    pub origin: Origin,
    /// The expression's span in the statement's text.
    pub span: Span,
}

/// A label, or one assignment to a symbol. [`Program::value_of`](crate::Program::value_of) gives its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: NameId,
    pub kind: DefinitionKind,
    /// `None` for predefined symbols and those from the build. The name is the statement's first token, or its second
    /// after a directive.
    pub origin: Option<Origin>,
    /// The location counter when it was defined.
    pub place: Place,
    /// The index of the item that comes next.
    pub next_item: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    /// A label. The name of a numeric label is its digits.
    Label,
    /// `.set`, `.equ`, `.equiv` or `=`.
    Assignment,
    /// `.comm`, `.amdgpu_lds` and the like: the linker gives it its address.
    Common,
    Predefined,
    /// From [`BuildOptions::defines`](crate::BuildOptions::defines).
    Build,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Macro {
    pub name: NameId,
    /// The `.macro` statement.
    pub origin: Origin,
    pub parameters: Vec<MacroParameter>,
    /// The lines between `.macro` and `.endm`, in the file of the origin's frame.
    pub body: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Include {
    pub origin: Origin,
    /// The quoted name's span in the statement.
    pub span: Span,
    /// `None` if it could not be read.
    pub file: Option<FileId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub name: String,
    pub executable: bool,
    pub size: u32,
}

/// Lines that belong to `kernel`: a descriptor, a metadata block, or a legacy directive, which has no body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: BlockKind,
    /// The opening directive, with its arguments.
    pub header: Origin,
    /// The block's lines, without blank lines and comments.
    pub body: Vec<BlockLine>,
    /// The closing directive. Where one is missing, the pass has reported that.
    pub end: Option<Origin>,
    pub place: Place,
    /// The index of the item that comes next.
    pub next_item: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockLine {
    pub origin: Origin,
    /// The column at which the statement's text starts.
    pub indent: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockKind {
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
