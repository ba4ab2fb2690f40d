//! The result of analysing one file: an immutable snapshot that is `Send` and `Sync`.

use std::ops::Range;
use std::path::Path;

use amdgcn_isa::{Instruction, Target};
use amdgcn_syntax::{Cursor, ExpressionError, Scope, Token, Value};

use crate::bytes::Contents;
use crate::failure::Failure;
use crate::finding::Finding;
use crate::lines::Line;
use crate::shared_vec::SharedVec;
use crate::statements::{Tables, tokens_of};
use crate::symbols::{Standpoint, Symbols};
use crate::{
    Block, Definition, DefinitionKind, Dialect, FileId, Frame, FrameId, Include, InstructionId, Item, Macro, NameId,
    Origin, Place, Reference, Resolved, Section, Severity, SourceFile, TargetChoice,
};

/// What the pass writes down as it goes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub(crate) files: Vec<SourceFile>,
    /// By file.
    pub(crate) lines: Vec<std::sync::Arc<Vec<Line>>>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) items: Vec<Item>,
    pub(crate) references: Vec<Reference>,
    pub(crate) symbols: Symbols,
    pub(crate) functions: Vec<NameId>,
    pub(crate) macros: Vec<Macro>,
    pub(crate) includes: Vec<Include>,
    pub(crate) inactive: Vec<(FileId, Range<u32>)>,
    pub(crate) sections: Vec<Section>,
    pub(crate) contents: Contents,
    pub(crate) blocks: Vec<Block>,
    pub(crate) findings: Vec<Finding>,
    /// Instructions that do not assemble. Their messages are made when they are shown.
    pub(crate) failures: Vec<(Origin, std::sync::Arc<Failure>)>,
    /// Likewise, instructions that assemble with a warning.
    pub(crate) warnings: Vec<(Origin, InstructionId)>,
}

#[derive(Clone, Debug)]
pub struct Analysis {
    pub(crate) record: Record,
    pub(crate) tables: Tables,
    pub(crate) instructions: SharedVec<Instruction>,
    /// Tells which memo the instruction ids belong to.
    pub(crate) memo_identity: std::sync::Arc<()>,
    pub(crate) program: std::sync::OnceLock<crate::flow::Program>,
    pub(crate) kernels: Vec<crate::kernel::Kernel>,
    pub(crate) choice: TargetChoice,
    /// The command line or a setting names the triple.
    pub(crate) has_triple: bool,
    pub(crate) dialect: Dialect,
    pub(crate) ide: crate::ide::Index,
    pub(crate) severities: Vec<(String, Option<Severity>)>,
}

impl Analysis {
    pub fn target(&self) -> &Target {
        &self.choice.target
    }

    pub fn target_choice(&self) -> &TargetChoice {
        &self.choice
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// The main file and all that it includes, each once.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.record.files)
    }

    pub fn file(&self, file: FileId) -> &SourceFile {
        &self.record.files[file.0 as usize]
    }

    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        self.files().find(|(_, file)| file.path.as_deref() == Some(path)).map(|(id, _)| id)
    }

    /// Every expansion, in the order in which they began. The first is the main file.
    pub(crate) fn frames(&self) -> impl Iterator<Item = (FrameId, &Frame)> {
        (0..).map(FrameId).zip(&self.record.frames)
    }

    pub(crate) fn frame(&self, frame: FrameId) -> &Frame {
        &self.record.frames[frame.0 as usize]
    }

    /// The statement, the one that opened its frame, and so on out to a statement of the main file.
    pub(crate) fn chain(&self, origin: Origin) -> impl Iterator<Item = Origin> {
        std::iter::successors(Some(origin), |origin| self.frame(origin.frame).caller)
    }

    /// The statement after substitution, without labels before it or a comment after it.
    pub fn text(&self, origin: Origin) -> &str {
        self.tables.text(origin.statement)
    }

    /// The tokens of [`Analysis::text`], lexed on each call.
    pub(crate) fn tokens(&self, origin: Origin) -> Vec<Token> {
        tokens_of(self.text(origin))
    }

    /// The expanded code in the order of assembly. Sections may alternate.
    pub fn items(&self) -> &[Item] {
        &self.record.items
    }

    pub fn instruction(&self, id: InstructionId) -> &Instruction {
        &self.instructions[id.0]
    }

    /// Every [`InstructionId`] is below this. The table also holds instructions of earlier versions of the file.
    pub(crate) fn instruction_count(&self) -> usize {
        self.instructions.len()
    }

    /// Sorted by item.
    pub(crate) fn references(&self) -> &[Reference] {
        &self.record.references
    }

    pub(crate) fn reference(&self, item: u32) -> Option<&Reference> {
        let references = self.references();
        references.binary_search_by_key(&item, |reference| reference.item).ok().map(|index| &references[index])
    }

    pub fn sections(&self) -> &[Section] {
        &self.record.sections
    }

    pub(crate) fn name(&self, name: NameId) -> &str {
        self.tables.name(name)
    }

    /// All labels and assignments, in the order of assembly.
    pub(crate) fn definitions(&self) -> &[Definition] {
        &self.record.symbols.definitions
    }

    /// Indices into [`Analysis::definitions`], in order.
    pub(crate) fn definitions_of(&self, name: &str) -> &[u32] {
        self.tables.find_name(name).map_or(&[], |name| self.record.symbols.all_of(name))
    }

    pub(crate) fn label(&self, name: &str) -> Option<&Definition> {
        self.label_of(self.tables.find_name(name)?)
    }

    pub(crate) fn label_of(&self, name: NameId) -> Option<&Definition> {
        let mut definitions = self.record.symbols.all_of(name).iter().map(|&index| &self.definitions()[index as usize]);
        definitions.find(|definition| definition.kind == DefinitionKind::Label)
    }

    /// The definition that a name, or a numeric label such as `1b`, means in a statement.
    pub(crate) fn binding(&self, name: &str, origin: Origin) -> Option<u32> {
        self.record.symbols.binding(&self.tables, name, origin.moment).map(|index| index as u32)
    }

    /// The value of a definition once the whole file is read. An address's `base` is its section.
    pub(crate) fn value_of(&self, definition: u32) -> Value {
        self.record.symbols.states[definition as usize].value
    }

    /// The symbols as a statement sees them, with later definitions filled in. `.` is unknown, and an address's
    /// `base` is its section.
    pub(crate) fn scope(&self, origin: Origin) -> impl Scope {
        self.record.symbols.scope(&self.tables, Standpoint { moment: origin.moment, here: Value::Unknown })
    }

    /// Evaluates the expression at the cursor in [`Analysis::scope`].
    pub(crate) fn evaluate(&self, origin: Origin, cursor: &mut Cursor) -> Result<Value, ExpressionError> {
        amdgcn_syntax::evaluate(cursor, &mut self.scope(origin))
    }

    /// The names given `.type NAME,@function`.
    pub(crate) fn functions(&self) -> &[NameId] {
        &self.record.functions
    }

    /// Every `.macro` that was run, in order.
    pub(crate) fn macros(&self) -> &[Macro] {
        &self.record.macros
    }

    pub(crate) fn includes(&self) -> &[Include] {
        &self.record.includes
    }

    /// The lines of `.if` branches that are not taken, outside macros and repeats.
    pub(crate) fn inactive_lines(&self, file: FileId) -> impl Iterator<Item = Range<u32>> {
        self.record.inactive.iter().filter(move |(other, _)| *other == file).map(|(_, lines)| lines.clone())
    }

    /// Descriptors, metadata and legacy kernel directives, in order.
    pub(crate) fn blocks(&self) -> &[Block] {
        &self.record.blocks
    }
}

impl Resolved {
    /// From a value of the finished pass.
    pub(crate) fn of(value: Value) -> Resolved {
        match value {
            Value::Number(number) => Resolved::Number(number),
            Value::Address { base, offset } => u32::try_from(offset)
                .map_or(Resolved::Elsewhere, |offset| Resolved::Place(Place { section: base, offset })),
            Value::Deferred | Value::Unknown => Resolved::Elsewhere,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lints::testing::analyse;

    #[test]
    fn a_symbol_has_a_value_at_each_line() {
        let analysis = analyse("gfx900", "x = 1\n.macro bump\nx = x + 1\n.endm\nbump\ns_nop 0\nbump\ns_nop 0");
        let value_at = |line: u32| {
            analysis.binding("x", analysis.origin_at(FileId::MAIN, line)).map(|index| analysis.value_of(index))
        };
        assert_eq!([4, 5, 7].map(value_at), [1, 2, 3].map(|number| Some(Value::Number(number))));
    }

    #[test]
    fn inactive_branches_are_listed() {
        let analysis = analyse("gfx900", ".if 0\na\n.if 1\n.endif\n.elseif 1\ns_nop 0\n.else\nb\n.endif");
        assert_eq!(analysis.inactive_lines(FileId::MAIN).collect::<Vec<_>>(), [1..4, 7..8]);
    }

    #[test]
    fn a_reference_keeps_its_label_under_a_specifier() {
        let analysis = analyse("gfx900", "s_add_u32 s0, s0, far@rel32@lo+4\nfar:");
        let reference = analysis.reference(0).unwrap();
        assert_eq!(
            (reference.value, reference.label),
            (Resolved::Place(Place { section: 0, offset: 12 }), Some(Place { section: 0, offset: 8 }))
        );
    }
}
