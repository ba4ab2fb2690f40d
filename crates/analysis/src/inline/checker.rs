//! Checks all statements of a file, and remembers their verdicts for its next version.

use std::sync::Arc;

use amdgcn_assembler::{BuildOptions, Cancellation, Cancelled, FileId, Files, Program};
use amdgcn_isa::{Processor, Register};
use amdgcn_syntax::c::LineIndex;
use amdgcn_syntax::c::asm::{Asm, AsmStatement, TypeSize};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inline::compile_commands::CompileCommands;
use crate::inline::judge::{Case, UNDEFINED_LABEL, UNKNOWN_INSTRUCTION, Verdict, judge};
use crate::inline::problem::{AsmProblem, Spot};
use crate::inline::registers::{register_named, registers_named};
use crate::inline::rendering::Rendering;
use crate::inline::search::search;
use crate::inline::targets::Build;
use crate::inline::template::Template;

/// The statements for an AMD GPU in one C or C++ file.
#[derive(Clone, Debug)]
pub struct InlineAsm {
    /// The file, with `\n` between its lines. The statements' spans are offsets into it.
    pub text: Arc<str>,
    pub lines: LineIndex,
    /// The statements that are written out come before the statements that macros expand to.
    pub statements: Vec<Statement>,
    /// Empty if no source names a processor.
    pub built_for: Vec<Processor>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub source: AsmStatement,
    pub problems: Vec<AsmProblem>,
    verdict: Arc<Verdict>,
}

impl Statement {
    pub fn rendering(&self) -> &Rendering {
        &self.verdict.rendering
    }

    /// The statement with another template, for each target that it may be meant for, the likeliest first.
    pub fn renderings_with(&self, template: String) -> Vec<Rendering> {
        let asm = Asm { template, ..self.source.asm.clone() };
        let template = Template::new(&asm);
        self.verdict.targets.iter().map(|target| Rendering::new(&template, None, target, None)).collect()
    }
}

#[derive(Debug, Default)]
pub struct InlineChecker {
    verdicts: FxHashMap<Case, Option<Arc<Verdict>>>,
    compile_commands: CompileCommands,
}

impl InlineChecker {
    /// `host` is what the assembler made of the file: no code, but its choice of target. `None` if the file is not C or
    /// C++, or has no statement for an AMD GPU.
    pub fn check(
        &mut self,
        host: &Program,
        options: &BuildOptions,
        files: &dyn Files,
        cancellation: &Cancellation,
    ) -> Result<Option<InlineAsm>, Cancelled> {
        let document = &host.file(FileId::MAIN).document;
        let is_refused = !host.findings().is_empty();
        if host.is_assembled() || is_refused || !amdgcn_assembler::is_c_family(document, options) {
            return Ok(None);
        }
        if !document.lines().any(|line| line.contains("asm")) {
            return Ok(None);
        }
        let text: Arc<str> = document.joined().into();
        let found = search(&text, options, cancellation)?;
        if found.reached.is_empty() {
            return Ok(None);
        }
        let offloaded =
            || options.path.as_ref().map_or(Vec::new(), |path| self.compile_commands.processors_for(path, files));
        let build = Build::new(host.target_choice(), &found.reached, offloaded);
        let declared = found.declared_names.iter().filter_map(|name| register_named(name));
        let listed = options.reserved_registers.iter().filter_map(|name| registers_named(name)).flatten();
        let reserved: Vec<Register> = listed.chain(declared).collect();
        let templates = found.reached.iter().map(|reached| &reached.statement.asm.template).chain(&found.others);
        let defined = defined_names(templates);
        let mut statements = Vec::new();
        let mut used = FxHashSet::default();
        let is_opencl = options.path.as_ref().is_some_and(|path| path.extension().is_some_and(|end| end == "cl"));
        for mut reached in found.reached {
            cancellation.check()?;
            if is_opencl {
                forget_pointer_sizes(&mut reached.statement.asm);
            }
            let candidates = build.candidates(&reached);
            let case = Case { asm: reached.statement.asm.clone(), candidates, reserved: reserved.clone() };
            let verdict =
                self.verdicts.entry(case.clone()).or_insert_with_key(|case| judge(case).map(Arc::new)).clone();
            if let Some(verdict) = verdict {
                let is_mended = |problem: &&AsmProblem| is_defined_elsewhere(problem, &case.asm.template, &defined);
                let problems = verdict.problems.iter().filter(|problem| !is_mended(problem)).cloned().collect();
                statements.push(Statement { source: reached.statement, problems, verdict });
            }
            used.insert(case);
        }
        self.verdicts.retain(|case, _| used.contains(case));
        Ok(Some(InlineAsm { lines: LineIndex::new(&text), text, statements, built_for: build.processors }))
    }
}

/// In OpenCL, a pointer that names no address space has 4 bytes or 8, as the version of the language decides.
fn forget_pointer_sizes(asm: &mut Asm) {
    for declared in asm.operands.iter_mut().filter_map(|operand| operand.declared.as_mut()) {
        declared.size.take_if(|size| *size == TypeSize::Pointer);
    }
}

/// The labels and the assembler's macros that any template defines.
fn defined_names<'a>(templates: impl Iterator<Item = &'a String>) -> FxHashSet<String> {
    let name = |line: &'a str| match line
        .split([' ', '\t', ','])
        .filter(|word| !word.is_empty())
        .take(2)
        .collect::<Vec<_>>()[..]
    {
        [".macro", name] => Some(name),
        [first, ..] => Some(first.split_once(':')?.0),
        [] => None,
    };
    templates.flat_map(|template| template.lines()).filter_map(name).map(String::from).collect()
}

/// All of a file's statements are assembled as one text, so one may use a label or a macro of another.
fn is_defined_elsewhere(problem: &AsmProblem, template: &str, defined: &FxHashSet<String>) -> bool {
    let Spot::Template(span) = problem.spot else { return false };
    let name = span.text(template);
    let is_label = problem.code.name == UNDEFINED_LABEL;
    let is_operation = [UNKNOWN_INSTRUCTION, "unknown-directive"].contains(&problem.code.name);
    (is_label || is_operation) && defined.contains(name)
        || is_label && defined.contains(name.trim_end_matches(['f', 'b']))
}
