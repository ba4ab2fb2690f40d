//! The errors after an edit, from work that does not grow with the file.
//!
//! The pass resumes from the checkpoint above the edited lines, and runs over them twice: as they were and as they are.
//! If both runs leave the same state, no other line can tell the difference, and its findings stand. Addresses and register
//! counts are left out of that comparison, so a file in which they decide anything has no checkpoints.

use std::ops::Range;
use std::sync::Arc;

use amdgcn_syntax::Value;

use crate::checkpoint::Mode;
use crate::lines::{InternedLine, LineCache, LineFlags, intern_lines};
use crate::memo::Memo;
use crate::pass::{self, Caches, Relaxation, Setup, Surroundings};
use crate::statements::Interner;
use crate::symbols::SymbolFlags;
use crate::{
    Block, BlockKind, BuildOptions, Cancellation, DefinitionKind, Document, Expansion, FileId, FindingCode,
    MemoryFiles, Program, SourceFile, codes, tokens_of,
};

/// The most lines, after expansion, that are worth assembling without the memo of a whole pass.
const MOST_LINES: u32 = 2000;
/// These rest on the whole file: on distances, on descriptors, or on the choice of target.
const OF_THE_WHOLE_FILE: [FindingCode; 6] = [
    codes::BRANCH_RANGE,
    codes::INFERRED_TARGET,
    codes::OBSOLETE,
    codes::TARGET_CONFLICT,
    codes::TARGET_OVERRIDDEN,
    codes::UNKNOWN_TARGET,
];
/// With one of these, the lines around it may be read otherwise than they would be in an excerpt.
const UNSETTLING: [FindingCode; 2] = [codes::LIMIT_EXCEEDED, codes::UNBALANCED_BLOCK];

/// What other lines can tell of a definition. A label's address is not among it.
type VisibleDefinition<'a> = (&'a str, DefinitionKind, Option<Value>, SymbolFlags);

/// Some lines of the main file, assembled again after an edit.
#[derive(Debug)]
pub struct Reassembly {
    pub old_lines: Range<u32>,
    /// The lines that replaced the old ones. Both ranges start on the same line.
    pub new_lines: Range<u32>,
    /// A program of the new lines alone, with their findings. It knows only the names that they mention.
    pub excerpt: Program,
}

impl Reassembly {
    /// Whether findings with this code are made anew for the lines. The others take an analysis of the whole file.
    pub fn renews(code: &str) -> bool {
        let is_it = |known: &FindingCode| known.name == code;
        codes::LANGUAGE.iter().any(is_it) && !OF_THE_WHOLE_FILE.iter().any(is_it)
            || amdgcn_isa::codes().iter().any(|known| known.name == code)
    }
}

impl Program {
    /// `document` is a later version of the main file; the options and the other files are taken to be as they were.
    /// `None` if the edit may change what is found on other lines.
    pub fn reassemble(&self, document: &Document) -> Option<Reassembly> {
        let old_document = &self.file(FileId::MAIN).document;
        let (changed, replacement) = old_document.difference(document);
        let checkpoints = &self.output.checkpoints;
        let old_lines = checkpoints.before(changed.start)?.1.start..checkpoints.before(changed.end)?.1.end;
        let new_lines = old_lines.start..replacement.end + (old_lines.end - changed.end);
        let (start, end) = (checkpoints.before(old_lines.start)?.0, checkpoints.before(old_lines.end)?.0);
        // In a file that tests the processor's version, another candidate processor may not reach these lines.
        let may_be_for_this_version = checkpoints.reads_version && !checkpoints.rivals.is_empty();
        let reach = old_lines.start.saturating_sub(1)..old_lines.end.max(new_lines.end);
        if start.mode.contains(Mode::UNRESUMABLE)
            || start.mode.contains(Mode::IN_CONDITION) && may_be_for_this_version
            || reach.len() > MOST_LINES as usize
            || self.has_open_comment(reach)
        {
            return None;
        }
        let around = Surroundings { output: &self.output, tables: &self.tables, lines: old_lines.clone(), start, end };
        let old = self.run_excerpt(old_document, old_lines.clone(), &around)?;
        let mut new = self.run_excerpt(document, new_lines.clone(), &around)?;
        let is_local = self.leave_same_state(&old, &new) && self.need_only_their_own_names(&old, &new, &old_lines);
        new.output.findings.retain(|finding| Reassembly::renews(finding.code.name));
        is_local.then_some(Reassembly { old_lines, new_lines, excerpt: new })
    }

    /// Takes away the checkpoints where resuming from them could mislead.
    pub(crate) fn vet_checkpoints(&mut self) {
        let Expansion { output, novelty, .. } = &mut self.expansion;
        let is_unsettling = |code: &FindingCode| UNSETTLING.contains(code);
        if output.checkpoints.depends_on_position
            || novelty.processor.is_some()
            || output.findings.iter().any(|finding| is_unsettling(&finding.code))
        {
            output.checkpoints.clear();
        }
    }

    fn has_open_comment(&self, lines: Range<u32>) -> bool {
        let main = self.output.lines[FileId::MAIN.0 as usize].iter();
        main.skip(lines.start as usize).take(lines.len()).any(|line| line.has(LineFlags::ENDS_IN_COMMENT))
    }

    fn run_excerpt(&self, document: &Document, lines: Range<u32>, around: &Surroundings) -> Option<Program> {
        let (mut interner, mut memo) = (Interner::default(), Memo::new(*self.target()));
        let texts = lines.map(|line| document.line(line));
        let is_for_preprocessor = |text: &str| text.trim_start().starts_with('#');
        let lines = Arc::new(intern_lines(texts.clone(), &mut interner));
        let reaches_far = |(text, line): (&str, &InternedLine)| {
            let may_set_target = line.has(LineFlags::HAS_HINT) && !text.contains("allow(") || text.contains("target=");
            line.has(LineFlags::ENDS_IN_COMMENT) || may_set_target || is_for_preprocessor(text)
        };
        if texts.zip(lines.iter()).any(reaches_far) {
            return None;
        }
        let setup = Setup {
            main: &SourceFile { path: self.file(FileId::MAIN).path.clone(), document: document.clone() },
            lines: &lines,
            options: &BuildOptions::default(),
            files: &MemoryFiles::default(),
            cancellation: &Cancellation::default(),
            dialect: self.dialect,
            is_hsa: self.choice.is_hsa,
            bare_parameters: true,
            relaxation: &Relaxation::default(),
            error_budget: usize::MAX,
            preprocessed: None,
            listing: None,
            version: None,
        };
        let caches = Caches { interner: &mut interner, lines: &mut LineCache::default(), memo: &mut memo };
        let (output, observations) = pass::run_excerpt(setup, caches, around.clone(), MOST_LINES.into())?;

        // A whole analysis answers an error with a try on other targets, and with the old `.altmacro`.
        let rivals = &self.output.checkpoints.rivals;
        let may_be_mended = observations.substituted_bare_parameter
            || observations.reads_version && !rivals.is_empty()
            || output.failures.iter().any(|(origin, failure)| {
                rivals.iter().any(|rival| failure.assembles_on(rival, origin.statement, &interner.tables))
            });
        let involves_others = |code: &FindingCode| UNSETTLING.contains(code) || *code == codes::REDEFINITION;
        if observations.errors > 0 && (may_be_mended || self.novelty.is_from_newer_llvm)
            || observations.reads_address
            || output.checkpoints.depends_on_position
            || output.findings.iter().any(|finding| involves_others(&finding.code))
        {
            return None;
        }
        let expansion = Expansion {
            output,
            tables: interner.tables,
            instructions: memo.instructions,
            id_space: memo.id_space,
            launch_settings: self.launch_settings.clone(),
            choice: self.choice.clone(),
            severities: self.severities.clone(),
            listing: None,
            novelty: self.novelty.clone(),
            ..self.expansion
        };
        Some(Program { expansion, kernels: Vec::new() })
    }

    fn leave_same_state(&self, old: &Program, new: &Program) -> bool {
        let is_counted = [self, new].iter().any(|program| program.output.checkpoints.reads_call_count);
        let [old_end, new_end] = [old, new].map(|excerpt| {
            excerpt.output.checkpoints.last().map(|end| (end.mode, Some(end.macro_calls).filter(|_| is_counted)))
        });
        old_end == new_end && old.own_definitions().is_some_and(|old| Some(old) == new.own_definitions())
    }

    /// What the lines of an excerpt define. `None` if a value waits for a later line.
    fn own_definitions(&self) -> Option<Vec<VisibleDefinition<'_>>> {
        let symbols = &self.output.symbols;
        let own = symbols.definitions.iter().zip(&symbols.states).filter(|(definition, _)| definition.origin.is_some());
        own.map(|(definition, state)| {
            let value = Some(state.value).filter(|_| definition.kind != DefinitionKind::Label);
            let is_settled = !state.flags.contains(SymbolFlags::HAD_TO_WAIT);
            is_settled.then_some((self.name(definition.name), definition.kind, value, state.flags))
        })
        .collect()
    }

    /// An undefined name is reported where it is first needed and is unknown from there on, which other lines notice.
    fn need_only_their_own_names(&self, old: &Program, new: &Program, lines: &Range<u32>) -> bool {
        let symbols = &self.output.symbols;
        let is_alone = self.output.checkpoints.needed.len() == old.output.checkpoints.needed.len();
        let is_own = |name: &str| {
            let is_inside = |uses: &Range<u32>| lines.start <= uses.start && uses.end <= lines.end;
            let is_used_only_here =
                |name| symbols.latest(name).is_none() && symbols.undefined_uses.get(&name).is_none_or(is_inside);
            self.find_name(name).is_none_or(is_used_only_here) && !self.is_in_a_descriptor(name)
        };
        [old, new]
            .iter()
            .all(|run| run.output.checkpoints.needed.iter().all(|&name| is_alone && is_own(run.name(name))))
    }

    /// Descriptors are read after the pass, which therefore does not know what they use.
    fn is_in_a_descriptor(&self, name: &str) -> bool {
        let is_descriptor = |block: &&Block| matches!(block.kind, BlockKind::Descriptor | BlockKind::KernelCode);
        let lines = self.blocks().iter().filter(is_descriptor).flat_map(|block| &block.body);
        let values = lines.filter_map(|line| Some(self.text(line.origin).split_once([' ', '\t', '='])?.1));
        values
            .filter(|value| value.contains(name))
            .any(|value| tokens_of(value).iter().any(|token| token.span.text(value) == name))
    }
}
