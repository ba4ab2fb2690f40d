//! Each edit is made as a user would have it made, and its result is assembled afresh.

mod addresses;
mod fixes;
mod format;
mod port;
mod registers;
mod rename;

use amdgcn_analysis::{Analysis, Analyzer, Diagnostic, Edit, Fix};
use amdgcn_assembler::{BuildOptions, Cancellation, Document, FileId, MemoryFiles, TargetSetting};
use amdgcn_ide::edit::{Checker, Rewrite, proposed_fixes};

/// A main file for one processor, and its includes.
struct Build {
    options: BuildOptions,
    files: MemoryFiles,
    analysis: Analysis,
}

impl Build {
    fn new(target: &str, text: &str) -> Build {
        Build::with_includes(target, text, &[])
    }

    fn with_includes(target: &str, text: &str, includes: &[(&str, &str)]) -> Build {
        let command_line = TargetSetting { target: Some(target.into()), ..TargetSetting::default() };
        let options = BuildOptions { command_line, ..BuildOptions::default() };
        let files = MemoryFiles(includes.iter().map(|&(name, text)| (name.into(), text.into())).collect());
        Build::with_options(options, text, files)
    }

    fn with_options(options: BuildOptions, text: &str, files: MemoryFiles) -> Build {
        let analysis = Analyzer::default().analyze(&Document::new(text), &options, &files, &Cancellation::default());
        Build { analysis: analysis.unwrap(), options, files }
    }

    fn checker(&self) -> Checker<'_> {
        Checker::new(&self.options, &self.files)
    }

    /// Those of a diagnostic's fixes that pass their check.
    fn fixes(&self, diagnostic: &Diagnostic) -> Vec<Fix> {
        let proposed = proposed_fixes(&self.analysis, &[diagnostic]).remove(0);
        proposed
            .iter()
            .filter_map(|fix| self.checker().fix(&self.analysis, FileId::MAIN, diagnostic, fix).ok())
            .collect()
    }

    fn document(&self) -> &Document {
        &self.analysis.file(FileId::MAIN).document
    }

    fn rewritten(&self, rewrite: &Rewrite) -> String {
        Vec::from_iter(rewrite.apply(self.document()).lines()).join("\n")
    }

    fn edited(&self, edits: &[Edit]) -> String {
        self.rewritten(&Rewrite::of_edits(self.document(), edits).unwrap())
    }

    fn bytes(&self) -> Vec<Vec<u8>> {
        (0..self.analysis.sections().len() as u32).map(|section| self.analysis.section_bytes(section)).collect()
    }

    /// The messages of the errors and warnings.
    fn faults(&self) -> Vec<String> {
        let diagnostics = self.analysis.diagnostics().into_iter();
        diagnostics
            .filter(|found| found.severity <= amdgcn_assembler::Severity::Warning)
            .map(|found| found.message)
            .collect()
    }

    fn errors(&self) -> Vec<String> {
        let diagnostics = self.analysis.diagnostics().into_iter();
        diagnostics
            .filter(|found| found.severity == amdgcn_assembler::Severity::Error)
            .map(|found| found.message)
            .collect()
    }
}
