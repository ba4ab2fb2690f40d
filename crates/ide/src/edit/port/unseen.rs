//! What a port cannot vouch for, since this build does not assemble it as instructions.

use amdgcn_assembler::{DefinitionKind, FileId, ItemKind, Location, Program};
use amdgcn_isa::Target;
use amdgcn_syntax::{Span, is_name_character};
use rustc_hash::FxHashSet;

use super::comparison::design;
use super::{Remark, Round};
use crate::blocks::{Skipped, skipped_code};

/// How the names start that the C preprocessor defines by the target.
const TARGET_MACROS: [&str; 4] = ["__gfx", "__GFX", "__amdgcn_processor", "__AMDGCN_WAVEFRONT_SIZE"];

pub(super) fn list(program: &Program, to: &Target, round: &mut Round) {
    for (file, _) in program.files() {
        for (line, why) in skipped_code(program, file) {
            let remark = match why {
                // An include may well have macros for other files.
                Skipped::NeverCalled if file != FileId::MAIN => continue,
                // A file without a kernel is there to be included or linked, so other files may call its macros.
                Skipped::NeverCalled if program.kernels().is_empty() => Remark::unfinished(
                    "nothing here calls this macro, so it is not ported for the files that include this one".into(),
                ),
                Skipped::NeverCalled => Remark::note("nothing here calls this macro, so it is not ported".into()),
                Skipped::Always => Remark::note("this branch is never assembled, and so is not ported".into()),
                Skipped::InThisBuild => Remark::unfinished(
                    "this branch is not assembled in this build, and so is not ported for those that take it".into(),
                ),
            };
            round.remarks.push((Location { file, line, span: Span::default() }, remark));
        }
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
