//! The forward pass: it expands, matches and sizes each statement in turn, as llvm-mc does, and never gives up.
//!
//! FindingCode that may or may not be assembled, such as the branches of an `.if` on an unknown value, is run *in doubt*: it
//! reports nothing and emits nothing, and whatever it defines is unknown.

mod arguments;
mod blocks;
mod conditions;
mod data;
mod finish;
mod fixups;
mod includes;
mod input;
mod instructions;
mod layout;
mod macros;
mod names;
mod statement;
mod substitution;

use amdgcn_syntax::{Cursor, LexState, Token, lex_line};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use names::how_to_define;

use crate::choice::declaration::Declaration;
use crate::directive::Directive;
use crate::finding::Finding;
use crate::lines::{Line, LineCache};
use crate::memo::Memo;
use crate::program::Record;
use crate::statements::{Interner, Kind};
use crate::{
    BuildOptions, Cancellation, Cancelled, Dialect, FileId, Files, FindingCode, Item, NameId, Origin, Severity,
    SourceFile, codes,
};
use statement::{Fault, Outcome, Statement};

/// Suggestions are costly, and a file with more unknown names than this lacks something larger.
const SUGGESTIONS: usize = 50;

/// All that a pass depends on besides the target, which comes with the memo.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub(crate) main: &'a SourceFile,
    pub(crate) lines: &'a std::sync::Arc<Vec<Line>>,
    pub(crate) options: &'a BuildOptions,
    pub(crate) files: &'a dyn Files,
    pub(crate) cancellation: &'a Cancellation,
    pub(crate) dialect: Dialect,
    /// The triple's OS is amdhsa.
    pub(crate) is_hsa: bool,
    /// `.altmacro` substitutes parameters that have no backslash, as it does since LLVM 19.
    pub(crate) bare_parameters: bool,
    pub(crate) hindsight: &'a Hindsight,

    /// The pass stops once it has more errors than this.
    pub(crate) error_budget: usize,
}

/// Sizes that depend on labels further down, as the previous pass found them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hindsight {
    /// gfx10.1 mistakes a branch offset of 0x3f, so llvm-mc puts an `s_nop` after such a branch. These are their
    /// numbers among the branches to labels, sorted.
    padded_branches: Vec<u32>,
    /// In order, the counts of `.fill` and the like in code that had to wait.
    sizes: Vec<Option<i64>>,
}

/// What a pass learns that bears on the choice of target.
#[derive(Clone, Debug, Default)]
pub(crate) struct Observations {
    pub(crate) declarations: Vec<(Origin, Declaration)>,
    /// An `.error` counts many times: it often stops the file, which hides all others.
    pub(crate) errors: usize,
    /// Those of them that `kernel` found.
    pub(crate) kernel_errors: usize,
    /// Lines read, in the main file and beyond.
    pub(crate) work: u64,
    /// An expression reads the processor's version, so other targets may assemble other code.
    pub(crate) reads_version: bool,
    pub(crate) substituted_bare_parameter: bool,
    /// What the next pass should assume. The layout is final when this is what the pass itself assumed.
    pub(crate) hindsight: Hindsight,
}

struct Pass<'a> {
    setup: Setup<'a>,
    interner: &'a mut Interner,
    line_cache: &'a mut LineCache,
    memo: &'a mut Memo,
    record: Record,
    observations: Observations,
    inputs: input::Inputs,
    conditions: Vec<conditions::Condition>,
    is_skipping: bool,
    /// How many reasons there are to run the current statement in doubt.
    doubt: u32,
    /// The current statement mentions a macro of the C preprocessor.
    is_muted: bool,
    /// Macros that were never seen may exist, as after a missing include.
    has_unseen_macros: bool,
    /// Labels that were never seen may exist.
    has_unseen_labels: bool,
    /// A directive or an assignment has been run, so the file is more than a list of instructions.
    is_program: bool,
    macros: macros::Macros,
    names: names::Names,
    layout: layout::Layout,
    includes: includes::Includes,
    fixups: Vec<fixups::Fixup>,
    branches: u32,
    waiting_sizes: usize,
    /// Repeats are merged here already, so that millions of them take no memory.
    reported: FxHashSet<(Option<u32>, FileId, u32, &'static str)>,
    suggestions: FxHashMap<NameId, String>,
    tokens: Vec<Token>,
}

pub(crate) fn run(
    setup: Setup,
    interner: &mut Interner,
    line_cache: &mut LineCache,
    memo: &mut Memo,
    spare_items: Vec<Item>,
) -> Result<(Record, Observations), Cancelled> {
    let mut pass = Pass {
        setup,
        names: names::Names::new(interner, setup.is_hsa),
        interner,
        line_cache,
        memo,
        record: Record { items: spare_items, ..Record::default() },
        observations: Observations::default(),
        inputs: input::Inputs::default(),
        conditions: Vec::new(),
        is_skipping: false,
        doubt: 0,
        is_muted: false,
        has_unseen_macros: false,
        has_unseen_labels: false,
        is_program: false,
        macros: macros::Macros::default(),
        layout: layout::Layout::default(),
        includes: includes::Includes::default(),
        fixups: Vec::new(),
        branches: 0,
        waiting_sizes: 0,
        reported: FxHashSet::default(),
        suggestions: FxHashMap::default(),
        tokens: Vec::new(),
    };
    pass.record.items.reserve(setup.lines.len());
    pass.open_text_section();
    pass.predefine();
    pass.open_main_file();
    let mut steps = 0u32;
    while let Some(origin) = pass.next_statement() {
        pass.run_line(origin);
        pass.observations.work += 1 + pass.replay_instructions();
        steps = steps.wrapping_add(1);
        if steps.is_multiple_of(64) {
            setup.cancellation.check()?;
            if pass.observations.errors > setup.error_budget {
                return Ok((pass.record, pass.observations));
            }
        }
    }

    pass.finish();
    Ok((pass.record, pass.observations))
}

impl Pass<'_> {
    #[inline]
    fn run_line(&mut self, mut origin: Origin) {
        if self.includes.has_preprocessor_names() {
            self.is_muted = self.mentions_preprocessor_name(origin);
        }
        if self.setup.dialect == Dialect::Listing && self.listing_line(origin) {
            return;
        }
        loop {
            match self.interner.tables.kind(origin.statement) {
                Kind::Directive(
                    _,
                    directive @ (Directive::If(_) | Directive::ElseIf | Directive::Else | Directive::EndIf),
                ) => {
                    self.is_program = true;
                    self.parse(origin, |pass, statement| pass.conditional(directive, statement));
                }
                Kind::Preprocessor => self.preprocessor_line(origin),
                _ if self.is_skipping => {}
                Kind::Empty => {}
                Kind::Label { name, rest } => {
                    self.label(name, origin);
                    origin = Origin { statement: rest, moment: self.record.symbols.moment(), ..origin };
                    continue;
                }
                Kind::Word(name) | Kind::Directive(name, _) if self.macros.is_defined(name) => {
                    self.parse(origin, |pass, statement| pass.call_macro(name, statement));
                }
                Kind::Word(_) => self.instruction(origin),
                Kind::Assignment(name) => self.parse(origin, |pass, statement| pass.assignment(name, statement)),
                Kind::Directive(name, directive) => {
                    self.is_program = true;
                    if !self.plain_directive(directive, origin) {
                        self.parse(origin, |pass, statement| pass.directive(name, directive, statement));
                    }
                }
                Kind::Malformed => {
                    self.gap(origin);
                    let message = "expected an instruction, a directive, a label or an assignment";
                    self.report(Finding::new(codes::INVALID_DIRECTIVE, origin.whole(), message));
                }
            }
            return;
        }
    }

    /// Runs a directive whose arguments need no reading, and says whether it was one.
    fn plain_directive(&mut self, directive: Directive, origin: Origin) -> bool {
        match directive {
            Directive::SetTo { symbol, value } => return self.set_quickly(symbol, value.into(), origin),
            Directive::Export(name) => _ = self.names.exported.insert(name),
            Directive::Function(name) => self.record.functions.push(name),
            Directive::Ignored => {}
            _ => return false,
        }
        true
    }

    /// Hands the statement to `handle` with the cursor past its first token, and reports a fault.
    fn parse(&mut self, origin: Origin, handle: impl FnOnce(&mut Self, &mut Statement) -> Outcome) {
        let text = self.interner.tables.text(origin.statement).clone();
        let mut tokens = std::mem::take(&mut self.tokens);
        tokens.clear();
        lex_line(&text, LexState::Code, &mut tokens);
        self.inputs.charge_statement(text.len(), tokens.len());
        let mut statement =
            Statement { origin, text: &text, cursor: Cursor::new(&text, &tokens), head: tokens[0].span };
        statement.cursor.advance();
        if let Err(Fault { code, span, message }) = handle(self, &mut statement) {
            self.report(Finding::new(code, origin.at(span), message));
        }
        self.tokens = tokens;
    }

    fn directive(&mut self, name: NameId, directive: Directive, statement: &mut Statement) -> Outcome {
        use Directive::*;
        match directive {
            If(_) | ElseIf | Else | EndIf => self.conditional(directive, statement),
            Macro => self.define_macro(statement),
            EndMacro | ExitMacro => self.exit_macro(statement),
            PurgeMacro => self.purge_macro(statement),
            AltMacro(is_on) => {
                self.macros.is_alternate = is_on;
                statement.end()
            }
            Repeat | ForEach | ForEachCharacter => self.repeat(directive, statement),
            EndRepeat | EndBlock(_) => Err(Fault::new(
                codes::UNBALANCED_BLOCK,
                statement.head,
                format!("`{}` has nothing to close", statement.name()),
            )),
            Include => self.include(statement),
            End => self.end_of_assembly(statement),
            Error | Warning => self.user_message(directive, statement),
            Set | SetOnce | SetTo { .. } => self.set(directive, statement),
            Common | LocalDataShare => self.common(directive, statement),
            Attribute { exported } => self.attribute(exported, statement),
            Type => self.symbol_type(statement),
            Size => self.symbol_size(statement),
            Integers(_)
            | Reals(_)
            | Strings { .. }
            | Leb128 { .. }
            | Fill
            | Space
            | Origin
            | Align { .. }
            | IncludeBytes
            | Copies { .. }
            | Opaque => self.data(directive, statement),
            NamedSection | Section | PushSection | PopSection | PreviousSection => self.section(directive, statement),
            Target => self.target_directive(statement),
            Block(kind) => self.block(kind, statement),
            Ignored | Export(_) | Function(_) => Ok(()),
            Unknown => self.unknown_directive(name, statement),
        }
    }

    fn unknown_directive(&mut self, name: NameId, statement: &Statement) -> Outcome {
        self.gap(statement.origin);
        if self.has_unseen_macros || self.doubt > 0 {
            return Ok(());
        }
        let written = statement.name();
        let may_suggest = self.suggestions.len() < SUGGESTIONS;
        let hint = self.suggestions.entry(name).or_insert_with(|| {
            let macros = self.record.macros.iter().map(|known| self.interner.tables.name(known.name));
            let known = crate::directive_names().map(|name| -> &str { name }).chain(macros);
            match may_suggest.then(|| nearest(written, known)).flatten() {
                _ if written.starts_with(".amdhsa_") => "; descriptor fields belong inside `.amdhsa_kernel`".into(),
                Some(near) => format!("; did you mean `{near}`?"),
                None => String::new(),
            }
        });
        Err(Fault::new(
            codes::UNKNOWN_DIRECTIVE,
            statement.head,
            format!("`{written}` is neither a directive nor a macro{hint}"),
        ))
    }

    /// Whether something with this code is to be reported on the statement. If so, it is counted.
    fn admits(&mut self, code: FindingCode, origin: Origin) -> bool {
        let file = self.record.frames[origin.frame.0 as usize].file;
        let is_admitted = self.doubt == 0
            && !self.is_muted
            && (origin.frame.0 == 0 || self.reported.insert((self.inputs.anchor_line(), file, origin.line, code.name)));
        if is_admitted && code.severity == Severity::Error {
            self.observations.errors += if code == codes::USER_ERROR { 100 } else { 1 };
        }
        is_admitted
    }

    fn report(&mut self, finding: Finding) {
        if self.admits(finding.code, finding.site.origin) {
            self.record.findings.push(finding);
        }
    }

    /// For what is reported even in doubt, or after the statement has been left.
    fn report_always(&mut self, finding: Finding) {
        self.observations.errors += usize::from(finding.code.severity == Severity::Error);
        self.record.findings.push(finding);
    }
}

/// The candidate that `written` is most likely a slip for.
pub(crate) fn nearest<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    /// Enough for any real file, and a bound on the time that one suggestion takes.
    const CANDIDATES: usize = 2000;
    let allowed = (written.len() / 3).clamp(1, 2);
    let close =
        candidates.take(CANDIDATES).filter(|name| written.len() < 64 && name.len().abs_diff(written.len()) <= allowed);
    // An edit takes away one kind of character at most, and brings in one. That rules out most names at little cost.
    let characters = |name: &str| name.chars().fold(0_u128, |set, character| set | 1 << (character as u32 % 128));
    let own = characters(written);
    let close = close.filter(|name| (characters(name) ^ own).count_ones() as usize <= 2 * allowed);
    let scored = close.map(|name| (strsim::osa_distance(written, name), name));
    scored.filter(|(distance, _)| (1..=allowed).contains(distance)).min().map(|(_, name)| name)
}
