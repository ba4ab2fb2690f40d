//! Runs the two tiers of an analysis, the assembler and the lints, and holds their caches.

use amdgcn_assembler::{Assembler, BuildOptions, Cancellation, Cancelled, Document, Files};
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
        let analysis = self.assemble(document, options, files, cancellation)?;
        if options.skip_lints { Ok(analysis) } else { self.linter.linted(&analysis, cancellation) }
    }

    /// Assembles the document without running the lints. This also checks a C or C++ file's asm statements, and a lit
    /// test's `RUN:` lines.
    pub fn assemble(
        &mut self,
        document: &Document,
        options: &BuildOptions,
        files: &dyn Files,
        cancellation: &Cancellation,
    ) -> Result<Analysis, Cancelled> {
        let program = self.assembler.assemble(document, options, files, cancellation)?;
        let inline_asm = self.inline_checker.check(&program, options, files, cancellation)?;
        let mut analysis = Analysis::of(program).with_inline_asm(inline_asm);
        if !options.skip_lints {
            analysis.run_line_diagnostics = crate::lit::check(&analysis, options, files, cancellation)?.into();
        }
        Ok(analysis)
    }
}

/// Runs the lints. It shares nothing with the assembler, so it can run while the next edit is assembled.
#[derive(Debug, Default)]
pub struct Linter {
    graphs: GraphBuilder,
    cache: amdgcn_lints::Cache,
}

impl Linter {
    /// The same analysis with the lints' findings. The two share their program.
    pub fn linted(&mut self, analysis: &Analysis, cancellation: &Cancellation) -> Result<Analysis, Cancelled> {
        let program = analysis.program();
        if !program.is_assembled() {
            return Ok(analysis.clone());
        }
        let graph = self.graphs.build(program);
        cancellation.check()?;
        let findings = amdgcn_lints::run(program, &graph, &mut self.cache, cancellation)?;
        Ok(analysis.with_lints(graph, findings))
    }
}
