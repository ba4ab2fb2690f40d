//! Keeps what only a later LLVM knows from being called an error.

use amdgcn_isa::NewerProcessor;
use amdgcn_isa::descriptor::DescriptorField;
use amdgcn_syntax::TokenKind;

use crate::finding::Finding;
use crate::{Origin, Program, Severity, codes, kernel};

impl Program {
    /// The processor that the file is for, if the tables lack it. [`Program::target`] is then its stand-in.
    pub fn newer_processor(&self) -> Option<&NewerProcessor> {
        self.novelty.processor.as_ref()
    }

    /// The newer processor that the file is for, unless it is a twin of its stand-in. Nothing is then known of its
    /// encodings, hazards and registers.
    pub fn unknown_processor(&self) -> Option<&NewerProcessor> {
        self.newer_processor().filter(|newer| !newer.is_twin)
    }

    /// The one that the file names, even where another's tables stand in.
    pub fn processor_name(&self) -> &str {
        self.newer_processor().map_or(self.target().processor().name(), |newer| &newer.name)
    }
}

/// `named` is where the processor is named.
pub(crate) fn excuse(program: &mut Program, named: Origin) {
    let mut findings = std::mem::take(&mut program.output.findings);
    if let Some(NewerProcessor { name, stand_in, .. }) = program.unknown_processor() {
        findings.retain(|finding| !depends_on_processor(finding) && !may_be_new(finding, program));
        let message = format!(
            "{name} is newer than the instruction tables, so its instructions and descriptors are not checked; \
             descriptions are those of {stand_in}"
        );
        findings.push(Finding::new(codes::NEWER_PROCESSOR, named.whole(), message));
        program.output.failures.clear();
        program.output.warnings.clear();
        // The size of its register file is not known, and so neither is the occupancy.
        program.kernels.iter_mut().for_each(|kernel| kernel.declared.vgprs = None);
    } else if program.novelty.is_from_newer_llvm || program.novelty.processor.is_some() {
        for finding in &mut findings {
            if may_be_new(finding, program) {
                *finding = excused(finding.clone());
            }
        }
        let mut failures = std::mem::take(&mut program.output.failures);
        let new = failures.extract_if(.., |(_, failure)| failure.may_be_new());
        findings.extend(new.map(|(origin, failure)| excused(failure.explain(program, origin))));
        program.output.failures = failures;
    }
    program.output.findings = findings;
}

/// Rewords an error that a newer LLVM may not give. Its fixes stay on offer in case it is a slip, but `--fix` applies
/// none.
fn excused(mut finding: Finding) -> Finding {
    finding.remedies.iter_mut().for_each(|remedy| remedy.preferred = false);
    let message = format!("not checked, as the file is from a newer LLVM; for LLVM 22, {}", finding.message);
    Finding { code: codes::NEWER_SYNTAX, message, ..finding }
}

fn depends_on_processor(finding: &Finding) -> bool {
    kernel::CODES.contains(&finding.code) && finding.code != kernel::INVALID_METADATA
}

/// An error about a name that a later LLVM may have added: a directive, a field, a function or a kind of argument.
fn may_be_new(finding: &Finding, program: &Program) -> bool {
    if finding.code.severity != Severity::Error {
        return false;
    }
    let (text, tokens) = (program.text(finding.site.origin), program.tokens(finding.site.origin));
    let first = tokens.first().map_or("", |token| token.span.text(text));
    let calls_unknown_function = tokens.windows(2).skip(1).any(|pair| {
        let name = pair[0].span.text(text);
        (pair[0].kind, pair[1].kind) == (TokenKind::Identifier, TokenKind::LeftParen)
            && !amdgcn_syntax::is_function(name)
    });
    match finding.code {
        code if code == codes::UNKNOWN_DIRECTIVE => true,
        code if code == kernel::INVALID_METADATA => text.contains(".value_kind:") || text.contains(".language:"),
        code if code == kernel::INVALID_DESCRIPTOR && first.starts_with(".amdhsa_") && first != ".amdhsa_kernel" => {
            calls_unknown_function || DescriptorField::named(first).is_none_or(|field| !field.is_on(program.target()))
        }
        _ => first.starts_with('.') && calls_unknown_function,
    }
}
