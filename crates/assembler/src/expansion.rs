//! The code of one file as the pass leaves it, and the questions that can be asked of it.

use std::ops::Range;
use std::path::Path;

use amdgcn_isa::{Instruction, Problem, Target};
use amdgcn_syntax::{Cursor, ExpressionError, Scope, Token, Value};

use crate::finding::Finding;
use crate::launch_setting::{LaunchComment, LaunchSettings};
use crate::lines::{COMMENT_PREFIX, LineFlags};
use crate::memo::{Failure, IdSpace};
use crate::output::PassOutput;
use crate::shared_vec::SharedVec;
use crate::statements::{Tables, tokens_of};
use crate::symbols::EvaluationPoint;
use crate::{
    Block, Definition, DefinitionKind, Dialect, FileId, FindingCode, Frame, FrameId, Include, InstructionId, Item,
    Macro, NameId, Origin, Place, Reference, Resolved, Section, Severity, SourceFile, TargetChoice,
};

/// Starts the comment that stands first in the source made from a code object.
const DISASSEMBLY_HEADER: &str = "; To assemble: llvm-mc";

/// The expanded code of one file for one target, with all that the assembler found wrong in it.
#[derive(Clone, Debug)]
pub struct Expansion {
    pub(crate) output: PassOutput,
    pub(crate) tables: Tables,
    pub(crate) instructions: SharedVec<Instruction>,
    pub(crate) id_space: IdSpace,
    pub(crate) launch_settings: LaunchSettings,
    pub(crate) choice: TargetChoice,
    /// The command line or a setting names the triple.
    pub(crate) has_triple: bool,
    pub(crate) dialect: Dialect,
    pub(crate) listing: Option<std::sync::Arc<crate::listing::Listing>>,
    pub(crate) novelty: crate::declaration::Novelty,
    pub(crate) severities: Vec<(String, Option<Severity>)>,
}

impl Expansion {
    pub fn target(&self) -> &Target {
        &self.choice.target
    }

    pub fn target_choice(&self) -> &TargetChoice {
        &self.choice
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// False for another language, and for a file that was refused.
    pub fn is_assembled(&self) -> bool {
        matches!(self.dialect, Dialect::Llvm | Dialect::Listing)
    }

    /// `None` unless the C preprocessor had something to do.
    pub fn preprocessed(&self) -> Option<&crate::preprocess::Preprocessed> {
        self.output.preprocessed.as_deref()
    }

    pub fn id_space(&self) -> &IdSpace {
        &self.id_space
    }

    pub fn findings(&self) -> &[Finding] {
        &self.output.findings
    }

    /// Lets a later layer add a fix that rests on more than the assembler knows.
    pub fn findings_mut(&mut self) -> &mut [Finding] {
        &mut self.output.findings
    }

    /// Instructions that do not assemble. Their messages are made when they are shown.
    pub fn failures(&self) -> impl Iterator<Item = (Origin, &Failure)> {
        self.output.failures.iter().map(|(origin, failure)| (*origin, &**failure))
    }

    /// Likewise, instructions that assemble with a warning.
    pub fn warnings(&self) -> impl Iterator<Item = (Origin, &Problem)> {
        self.output.warnings.iter().filter_map(|&(origin, id)| Some((origin, self.instruction(id).warning()?)))
    }

    /// `None` if the configuration turns the code off.
    pub fn severity(&self, code: FindingCode) -> Option<Severity> {
        self.severities.iter().rfind(|(name, _)| name == code.name).map_or(Some(code.severity), |setting| setting.1)
    }

    /// Whether the configuration names the code, and does not turn it off.
    pub fn is_asked_for(&self, code: FindingCode) -> bool {
        self.severities.iter().rfind(|(name, _)| name == code.name).is_some_and(|setting| setting.1.is_some())
    }

    /// Whether a compiler or a disassembler wrote the file, so that nobody is likely to tidy it.
    pub fn is_generated(&self) -> bool {
        /// A compiler's first function starts within this many lines.
        const HEAD_LINES: usize = 200;
        let is_mark = |line: &str| line.contains("; -- Begin function") || line.starts_with(DISASSEMBLY_HEADER);
        let is_compilers = |name: &str| matches!(name, ".AMDGPU.csdata" | ".AMDGPU.gpr_maximums");
        self.dialect == Dialect::Listing
            || self.file(FileId::MAIN).document.lines().take(HEAD_LINES).any(is_mark)
            || self.sections().iter().any(|section| is_compilers(&section.name))
    }

    /// The main file and all that it includes, each once.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.output.files)
    }

    pub fn file(&self, file: FileId) -> &SourceFile {
        &self.output.files[file.0 as usize]
    }

    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        self.files().find(|(_, file)| file.path.as_deref() == Some(path)).map(|(id, _)| id)
    }

    /// Every expansion, in the order in which they began. The first is the main file.
    pub fn frames(&self) -> impl Iterator<Item = (FrameId, &Frame)> {
        (0..).map(FrameId).zip(&self.output.frames)
    }

    pub fn frame(&self, frame: FrameId) -> &Frame {
        &self.output.frames[frame.0 as usize]
    }

    /// The statement, the one that opened its frame, and so on out to a statement of the main file.
    pub fn chain(&self, origin: Origin) -> impl Iterator<Item = Origin> {
        std::iter::successors(Some(origin), |origin| self.frame(origin.frame).caller)
    }

    /// The statement after substitution, without labels before it or a comment after it.
    pub fn text(&self, origin: Origin) -> &str {
        self.tables.text(origin.statement)
    }

    /// The tokens of [`Expansion::text`], lexed on each call.
    pub fn tokens(&self, origin: Origin) -> Vec<Token> {
        tokens_of(self.text(origin))
    }

    /// The expanded code in the order of assembly. Sections may alternate.
    pub fn items(&self) -> &[Item] {
        &self.output.items
    }

    pub fn instruction(&self, id: InstructionId) -> &Instruction {
        &self.instructions[id.0]
    }

    /// Every [`InstructionId`] is below this. The table also holds instructions of earlier versions of the file.
    pub fn instruction_count(&self) -> usize {
        self.instructions.len()
    }

    /// Sorted by item.
    pub fn references(&self) -> &[Reference] {
        &self.output.references
    }

    pub fn reference(&self, item: u32) -> Option<&Reference> {
        let references = self.references();
        references.binary_search_by_key(&item, |reference| reference.item).ok().map(|index| &references[index])
    }

    pub fn relocations(&self) -> &[crate::Relocation] {
        &self.output.relocations
    }

    /// The section that a subsection is a part of. Any other section is its own.
    pub fn whole_section(&self, section: crate::SectionId) -> crate::SectionId {
        self.output.symbols.parents[section as usize]
    }

    /// Whether `.weak` names it, so that the linker takes it for 0 if nothing defines it.
    pub fn is_weak(&self, name: NameId) -> bool {
        self.output.bindings.get(&name) == Some(&crate::directive::Binding::Weak)
    }

    pub fn sections(&self) -> &[Section] {
        &self.output.sections
    }

    pub fn name(&self, name: NameId) -> &str {
        self.tables.name(name)
    }

    pub fn find_name(&self, name: &str) -> Option<NameId> {
        self.tables.find_name(name)
    }

    /// Whether no definition of its name comes before this one.
    pub fn is_first_definition(&self, definition: u32) -> bool {
        self.output.symbols.all_of(self.definitions()[definition as usize].name).first() == Some(&definition)
    }

    /// All labels and assignments, in the order of assembly.
    pub fn definitions(&self) -> &[Definition] {
        &self.output.symbols.definitions
    }

    /// Indices into [`Expansion::definitions`], in order.
    pub fn definitions_of(&self, name: &str) -> &[u32] {
        self.tables.find_name(name).map_or(&[], |name| self.output.symbols.all_of(name))
    }

    pub fn label(&self, name: &str) -> Option<&Definition> {
        self.label_of(self.tables.find_name(name)?)
    }

    pub fn label_of(&self, name: NameId) -> Option<&Definition> {
        let mut definitions = self.output.symbols.all_of(name).iter().map(|&index| &self.definitions()[index as usize]);
        definitions.find(|definition| definition.kind == DefinitionKind::Label)
    }

    /// The definition that a name, or a numeric label such as `1b`, means in a statement.
    pub fn binding(&self, name: &str, origin: Origin) -> Option<u32> {
        self.output.symbols.binding(&self.tables, name, origin.moment).map(|index| index as u32)
    }

    /// The value of a definition once the whole file is read. An address's `base` is its section.
    pub fn value_of(&self, definition: u32) -> Value {
        self.output.symbols.states[definition as usize].value
    }

    /// The symbols as a statement sees them, with later definitions filled in. `.` is unknown, and an address's
    /// `base` is its section.
    pub fn scope(&self, origin: Origin) -> impl Scope {
        self.output.symbols.scope(&self.tables, EvaluationPoint { moment: origin.moment, here: Value::Unknown })
    }

    /// Evaluates the expression at the cursor in [`Expansion::scope`].
    pub fn evaluate(&self, origin: Origin, cursor: &mut Cursor) -> Result<Value, ExpressionError> {
        amdgcn_syntax::evaluate(cursor, &mut self.scope(origin))
    }

    /// The names given `.type NAME,@function`.
    pub fn functions(&self) -> &[NameId] {
        &self.output.functions
    }

    /// Every `.macro` that was run, in order.
    pub fn macros(&self) -> &[Macro] {
        &self.output.macros
    }

    pub fn includes(&self) -> &[Include] {
        &self.output.includes
    }

    /// The lines of `.if` branches that are not taken, outside macros and repeats.
    pub fn inactive_lines(&self, file: FileId) -> impl Iterator<Item = Range<u32>> {
        self.output.inactive.iter().filter(move |(other, _)| *other == file).map(|(_, lines)| lines.clone())
    }

    pub fn launch_settings(&self) -> &LaunchSettings {
        &self.launch_settings
    }

    /// The file's launch comments, in the order of their lines.
    pub fn launch_comments(&self) -> Vec<LaunchComment> {
        let document = &self.file(FileId::MAIN).document;
        let lines = self.output.lines.first().into_iter().flat_map(|lines| (0..).zip(lines.iter()));
        let hinted = lines.filter(|(_, line)| line.has(LineFlags::HAS_HINT)).map(|(number, _)| number);
        hinted.filter_map(|line| LaunchComment::read(line, document.line(line).split_once(COMMENT_PREFIX)?.1)).collect()
    }

    /// Descriptors, metadata and legacy kernel directives, in order.
    pub fn blocks(&self) -> &[Block] {
        &self.output.blocks
    }
}

impl Resolved {
    /// From a value of the finished pass.
    pub fn of(value: Value) -> Resolved {
        match value {
            Value::Number(number) => Resolved::Number(number),
            Value::Address { base, offset } => u32::try_from(offset)
                .map_or(Resolved::Elsewhere, |offset| Resolved::Place(Place { section: base, offset })),
            Value::Deferred | Value::Unknown => Resolved::Elsewhere,
        }
    }
}
