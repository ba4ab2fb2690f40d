//! The result of analysing one file: a snapshot that is `Send` and `Sync`.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{
    CompiledFrom, Dialect, FileId, InstructionId, Item, Location, Origin, Program, Section, SectionId, SourceFile,
    SourceMarks, TargetChoice,
};
use amdgcn_flow::{Graph, GraphBuilder, KernelResources, Live};
use amdgcn_isa::{Instruction, Target};
use amdgcn_syntax::Span;

use crate::Diagnostic;
use crate::inline::InlineAsm;
use crate::line_index::{LineIndex, Tables};

/// One file, assembled and perhaps linted. It never changes, and a clone is cheap. The cells in it only remember what
/// follows from the program, so that a query that is never made costs nothing.
#[derive(Clone, Debug)]
pub struct Analysis {
    program: Arc<Program>,
    graph: OnceLock<Arc<Graph>>,
    lint_findings: Arc<[Finding]>,
    inline_asm: Option<Arc<InlineAsm>>,
    /// What a lit test's `RUN:` lines find in the main file, the most severe first.
    pub(crate) run_line_diagnostics: Arc<[Diagnostic]>,
    tables: Arc<Tables>,
    source_marks: Arc<[(FileId, OnceLock<SourceMarks>)]>,
}

impl Analysis {
    /// The analysis of an assembled file, without the findings of the lints.
    pub fn of(mut program: Program) -> Analysis {
        amdgcn_lints::offer_register_counts(&mut program);
        Analysis {
            source_marks: program.files().map(|(file, _)| (file, OnceLock::new())).collect(),
            program: Arc::new(program),
            graph: OnceLock::new(),
            lint_findings: Arc::default(),
            inline_asm: None,
            run_line_diagnostics: Arc::default(),
            tables: Arc::default(),
        }
    }

    pub fn with_inline_asm(self, inline_asm: Option<InlineAsm>) -> Analysis {
        Analysis { inline_asm: inline_asm.map(Arc::new), ..self }
    }

    /// `None` unless the file is C or C++, and has asm statements for an AMD GPU.
    pub fn inline_asm(&self) -> Option<&InlineAsm> {
        self.inline_asm.as_deref()
    }

    /// Where a line of compiler output came from, if the compiler says so.
    pub fn compiled_from(&self, file: FileId, line: u32) -> Option<CompiledFrom> {
        self.source_marks(file)?.compiled_from(line)
    }

    /// The compiler's `.file` and `.loc` directives in a file. The first call for a file reads all of it.
    pub fn source_marks(&self, file: FileId) -> Option<&SourceMarks> {
        let (_, marks) = self.source_marks.iter().find(|(other, _)| *other == file)?;
        self.program.is_assembled().then(|| marks.get_or_init(|| SourceMarks::of(self.file(file))))
    }

    /// Takes source marks that are known already for the main file, so that it need not be read for them.
    pub(crate) fn with_source_marks(mut self, marks: Option<SourceMarks>) -> Analysis {
        let main = Arc::make_mut(&mut self.source_marks).iter_mut().find(|(file, _)| *file == FileId::MAIN);
        if let Some(((_, own), marks)) = main.zip(marks) {
            *own = marks.into();
        }
        self
    }

    /// For compiler output, the source line that each of a diagnostic's places was compiled from, with a note to show.
    pub fn source_notes(&self, diagnostic: &Diagnostic) -> Vec<(CompiledFrom, String)> {
        let related = diagnostic.notes().map(|related| (related.location, Some(&related.message)));
        let note = |(location, message): (Location, Option<&String>)| {
            let source = self.compiled_from(location.file, location.line)?;
            let note = format!("compiled from {}:{}:{}", source.path.display(), source.line, source.column);
            Some((source, message.map_or(note.clone(), |message| format!("{note}: {message}"))))
        };
        [(diagnostic.location, None)].into_iter().chain(related).filter_map(note).collect()
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn index(&self) -> LineIndex<'_> {
        LineIndex { program: &self.program, tables: &self.tables }
    }

    /// The control-flow graph. Where the lints have not run, it is built on first use.
    pub fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| GraphBuilder::default().build(&self.program).into())
    }

    pub fn has_graph(&self) -> bool {
        self.graph.get().is_some()
    }

    /// A copy that has the lints' findings, and the graph that they were found in.
    pub(crate) fn with_lints(&self, graph: Graph, findings: Vec<Finding>) -> Analysis {
        Analysis { graph: Arc::new(graph).into(), lint_findings: findings.into(), ..self.clone() }
    }

    pub fn lint_findings(&self) -> &[Finding] {
        &self.lint_findings
    }
}

impl Analysis {
    pub fn target(&self) -> &Target {
        self.program.target()
    }

    pub fn target_choice(&self) -> &TargetChoice {
        self.program.target_choice()
    }

    pub fn dialect(&self) -> Dialect {
        self.program.dialect()
    }

    /// The main file and all that it includes, each once.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.program.files()
    }

    pub fn file(&self, file: FileId) -> &SourceFile {
        self.program.file(file)
    }

    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        self.program.file_at(path)
    }

    /// The statement after substitution, without labels before it or a comment after it.
    pub fn text(&self, origin: Origin) -> &str {
        self.program.text(origin)
    }

    /// The expanded code in the order of assembly. Sections may alternate.
    pub fn items(&self) -> &[Item] {
        self.program.items()
    }

    pub fn instruction(&self, id: InstructionId) -> &Instruction {
        self.program.instruction(id)
    }

    pub fn sections(&self) -> &[Section] {
        self.program.sections()
    }

    /// The encoding of an instruction with its label filled in; empty for other items.
    pub fn item_bytes(&self, item: &Item) -> Vec<u8> {
        self.program.item_bytes(item)
    }

    /// A section's bytes, with zeros where a relocation would go. They equal llvm-mc's if the file has no error and no gap.
    pub fn section_bytes(&self, section: SectionId) -> Vec<u8> {
        self.program.section_bytes(section)
    }

    /// The statement of `file` that leads to `origin`. That is the outermost macro call or include in that file, or the
    /// statement itself if it stands there.
    pub fn anchor(&self, origin: Origin, file: FileId) -> Option<Origin> {
        self.program.anchor(origin, file)
    }

    /// The line of the main file that leads to `origin`.
    pub fn main_line(&self, origin: Origin) -> u32 {
        self.program.main_line(origin)
    }

    /// Where a span of the statement's text stands in its own source line. Without a span, the whole statement.
    pub fn locate(&self, origin: Origin, span: Option<Span>) -> Location {
        self.program.locate(origin, span)
    }

    /// The kernels with `.amdhsa_kernel` in the order of their descriptors, then those with `.amd_kernel_code_t`.
    pub fn kernels(&self) -> Vec<KernelResources> {
        self.program.kernels().iter().map(|kernel| self.graph().resources(&self.program, kernel)).collect()
    }

    /// The live registers at one of [`Analysis::items`]. What a caller or a callee needs is not counted.
    pub fn live_registers(&self, item: u32) -> Option<Live> {
        self.graph().live_registers(&self.program, item)
    }

    /// The first of these items at which the most registers are live.
    pub fn peak_of_live_registers(&self, items: Range<u32>) -> Option<(u32, Live)> {
        self.graph().peak_of_live_registers(&self.program, items)
    }
}
