//! What a port cannot vouch for, since this build does not assemble it as instructions.

use amdgcn_assembler::{DefinitionKind, FileId, FrameKind, ItemKind, Location, Program};
use amdgcn_isa::{Target, processors_with};
use amdgcn_syntax::{LineTree, Span, is_name_character};
use rustc_hash::FxHashSet;

use super::comparison::design;
use super::{Remark, Round};
use crate::edit::blocks::{BlockKind, Blocks};

/// How the names start that the C preprocessor defines by the target.
const TARGET_MACROS: [&str; 4] = ["__gfx", "__GFX", "__amdgcn_processor", "__AMDGCN_WAVEFRONT_SIZE"];

pub(super) fn list(program: &Program, to: &Target, round: &mut Round) {
    let mut run_lines = FxHashSet::default();
    let callers = program.frames().filter_map(|(_, frame)| frame.caller);
    for origin in program.items().iter().map(|item| item.origin).chain(callers) {
        run_lines.insert((program.frame(origin.frame).file, origin.line));
    }
    // A macro counts as run from its first line, even if no branch in it has given any code.
    for (_, frame) in program.frames() {
        if let FrameKind::Macro(index) = frame.kind {
            run_lines.insert((frame.file, program.macros()[index as usize].origin.line));
        }
    }
    for (file, _) in program.files() {
        list_branches(program, file, &run_lines, round);
    }
    let targets = FxHashSet::from_iter(program.references().iter().filter_map(|reference| reference.label));
    let mut falls_through = false;
    for item in program.items() {
        // Data that nothing leads to, such as the padding after the last kernel, is not code.
        let may_run = falls_through || targets.contains(&item.place);
        let words = match item.kind {
            ItemKind::Gap => Some("this is not ported, since it depends on a value that is not known"),
            ItemKind::Data if may_run && design(program.target()) != design(to) => {
                Some("these bytes lie among the code and are no known instruction, so they stay as they are")
            }
            _ => None,
        };
        if let Some(words) = words {
            round.remark(program, item.origin, Remark::unfinished(words.into()));
        }
        falls_through = match item.kind {
            ItemKind::Instruction(id) => program.instruction(id).control().falls_through(),
            ItemKind::Decoded(id) => may_run && program.instruction(id).control().falls_through(),
            _ => may_run,
        };
    }
}

/// The outermost blocks and branches that have code, none of which is assembled.
fn list_branches(program: &Program, file: FileId, run_lines: &FxHashSet<(FileId, u32)>, round: &mut Round) {
    let document = &program.file(file).document;
    let macros = FxHashSet::from_iter(program.macros().iter().map(|known| program.name(known.name)));
    let has_code = |line: u32| {
        let operation = LineTree::parse(document.line(line), program.lex_state(file, line)).operation();
        !processors_with(operation).is_empty()
            || macros.contains(operation)
            || operation.contains('\\')
            || operation.eq_ignore_ascii_case(".include")
    };
    let mut is_skipped = vec![false; document.line_count() as usize];
    for block in &Blocks::of(program, file).0 {
        let is_macro = block.kind == BlockKind::Macro;
        if is_skipped[block.directives[0] as usize] || is_macro && run_lines.contains(&(file, block.directives[0])) {
            continue;
        }
        for lines in block.branches().filter(|lines| !lines.clone().any(|line| run_lines.contains(&(file, line)))) {
            let first = lines.clone().find(|&line| has_code(line));
            lines.for_each(|line| is_skipped[line as usize] = true);
            let remark = match block.kind {
                // An include may well have macros for other files.
                BlockKind::Macro if file != FileId::MAIN => continue,
                BlockKind::Macro => Remark::note("nothing here calls this macro, so it is not ported".into()),
                _ if block.depends_on_build => Remark::unfinished(
                    "this branch is not assembled in this build, and so is not ported for those that take it".into(),
                ),
                _ => Remark::note("this branch is never assembled, and so is not ported".into()),
            };
            round.remarks.extend(first.map(|line| (Location { file, line, span: Span::default() }, remark)));
        }
    }
}

/// The lines that name something whose value the target gives, and so may now choose other code or other numbers.
pub(super) fn list_tests_of_target(old: &Program, new: &Program, round: &mut Round) {
    let value = |program: &Program, name: &str| program.definitions_of(name).first().map(|&it| program.value_of(it));
    let predefined = old.definitions().iter().filter(|definition| definition.kind == DefinitionKind::Predefined);
    let names = predefined.map(|definition| old.name(definition.name));
    let changed = FxHashSet::from_iter(names.filter(|name| value(old, name) != value(new, name)));
    let is_of_target = |word: &&str| {
        changed.contains(word) || new.preprocessed().is_some() && TARGET_MACROS.iter().any(|it| word.starts_with(it))
    };
    let may_name_one = |text: &str| text.contains("__") || changed.iter().any(|name| text.contains(name));
    for (file, source) in new.files() {
        for (line, text) in (0..).zip(source.document.lines()).filter(|(_, text)| may_name_one(text)) {
            let code = text.split(';').next().unwrap_or(text);
            if let Some(name) = code.split(|character| !is_name_character(character)).find(is_of_target) {
                let words = format!("`{name}` follows the target, so this line may now give other code");
                round.remarks.push((Location { file, line, span: Span::default() }, Remark::unfinished(words)));
            }
        }
    }
}
