//! Runs the two tiers of an analysis, the assembler and the lints, and holds their caches.

use std::cell::Cell;

use amdgcn_assembler::{Assembler, BuildOptions, Cancellation, Cancelled, Document, Files, Program};
use amdgcn_flow::GraphBuilder;

use crate::Analysis;
use crate::inline::InlineChecker;

/// Holds what one analysis of a document saves for the next. The result never depends on what is held.
#[derive(Debug, Default)]
pub struct Analyzer {
    assembler: Assembler,
    inline_checker: InlineChecker,
    linter: Linter,
}

/// Analyses a text once.
pub fn analyze(text: &str, options: &BuildOptions, files: &dyn Files) -> Analysis {
    let analysis = Analyzer::default().analyze(&Document::new(text), options, files, &Cancellation::default());
    analysis.expect("nothing can cancel it")
}

impl Analyzer {
    pub fn analyze(
        &mut self,
        document: &Document,
        options: &BuildOptions,
        files: &dyn Files,
        cancellation: &Cancellation,
    ) -> Result<Analysis, Cancelled> {
        if options.skip_lints {
            return self.assemble(document, options, files, cancellation);
        }
        let graphs = Cell::new(Some(&mut self.linter.graphs));
        let program = rayon::in_place_scope(|scope| {
            let prepare = |preview| {
                if let Some(graphs) = graphs.take() {
                    scope.spawn(|_| graphs.prepare(preview));
                }
            };
            self.assembler.assemble_with_preview(document, options, files, cancellation, &prepare)
        })?;
        let analysis = self.add_inline_asm(program, options, files, cancellation)?;
        self.linter.lint(&analysis, cancellation)?;
        Ok(analysis)
    }

    /// The first tier alone. It takes in all of a C or C++ file's asm statements.
    pub fn assemble(
        &mut self,
        document: &Document,
        options: &BuildOptions,
        files: &dyn Files,
        cancellation: &Cancellation,
    ) -> Result<Analysis, Cancelled> {
        let program = self.assembler.assemble(document, options, files, cancellation)?;
        self.add_inline_asm(program, options, files, cancellation)
    }

    fn add_inline_asm(
        &mut self,
        program: Program,
        options: &BuildOptions,
        files: &dyn Files,
        cancellation: &Cancellation,
    ) -> Result<Analysis, Cancelled> {
        let inline_asm = self.inline_checker.check(&program, options, files, cancellation)?;
        Ok(Analysis::of(program).with_inline_asm(inline_asm))
    }

    /// Frees an analysis, and keeps what memory the next one can use.
    pub fn recycle(&mut self, analysis: Analysis) {
        self.assembler.recycle(analysis.into_program());
    }
}

/// The second tier. It shares nothing with the assembler, so it can run while the next edit is assembled.
#[derive(Debug, Default)]
pub struct Linter {
    graphs: GraphBuilder,
    cache: amdgcn_lints::Cache,
}

impl Linter {
    /// Adds the lints' findings to the analysis.
    pub fn lint(&mut self, analysis: &Analysis, cancellation: &Cancellation) -> Result<(), Cancelled> {
        let program = analysis.program();
        if program.is_assembled() {
            let graph = self.graphs.build(program);
            cancellation.check()?;
            let findings = amdgcn_lints::run(program, &graph, &mut self.cache, cancellation)?;
            analysis.add_lints(graph, findings);
        }
        Ok(())
    }
}
