//! The parts of a pass, and how it reports. Each neighbouring file adds the methods for one group of statements.

use amdgcn_syntax::Token;
use rustc_hash::{FxHashMap, FxHashSet};

use super::setup::{Caches, Observations, Setup};
use super::state::PassState;
use super::surroundings::Excerpt;
use crate::finding::Finding;
use crate::output::PassOutput;
use crate::{FileId, FindingCode, NameId, Origin, Severity, codes};

pub(super) struct Pass<'a> {
    pub(super) setup: Setup<'a>,
    pub(super) caches: Caches<'a>,
    pub(super) state: PassState,
    pub(super) output: PassOutput,
    pub(super) observations: Observations,
    /// The pass is over a few lines only.
    pub(super) excerpt: Option<Excerpt<'a>>,
    /// Repeats are merged here already, so that millions of them take no memory.
    reported: FxHashSet<(Option<u32>, FileId, u32, &'static str)>,
    /// What each unknown name is taken to be a slip for; empty for nothing.
    pub(super) suggestions: FxHashMap<NameId, String>,
    /// Scratch space.
    pub(super) tokens: Vec<Token>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(setup: Setup<'a>, caches: Caches<'a>, output: PassOutput) -> Pass<'a> {
        let state = PassState::new(caches.interner, setup.is_hsa);
        let (observations, reported, suggestions, tokens) = Default::default();
        Pass { setup, caches, state, output, observations, excerpt: None, reported, suggestions, tokens }
    }

    /// From here on, a name that seems undefined may have been defined by code that was not run.
    pub(super) fn assume_unseen_definitions(&mut self) {
        self.output.symbols.is_incomplete = true;
    }

    /// Whether something with this code is to be reported on the statement. If so, it is counted.
    pub(super) fn admits(&mut self, code: FindingCode, origin: Origin) -> bool {
        let file = self.output.file_of(origin);
        let is_admitted = self.state.is_certain()
            && (origin.frame.0 == 0
                || self.reported.insert((self.state.inputs.anchor_line(), file, origin.line, code.name)));
        if is_admitted && code.severity == Severity::Error {
            self.observations.errors += if code == codes::USER_ERROR { 100 } else { 1 };
        }
        is_admitted
    }

    pub(super) fn report(&mut self, finding: Finding) {
        if self.admits(finding.code, finding.site.origin) {
            self.output.findings.push(finding);
        }
    }

    /// Reports a finding even in code that may not be assembled, or after the pass has left its statement.
    pub(super) fn report_always(&mut self, finding: Finding) {
        self.observations.errors += usize::from(finding.code.severity == Severity::Error);
        self.output.findings.push(finding);
    }

    /// Like `report`, for a statement that the pass has left.
    pub(super) fn report_late(&mut self, finding: Finding) {
        let origin = finding.site.origin;
        let frames = &self.output.frames;
        let chain = std::iter::successors(Some(origin), |link| frames[link.frame.0 as usize].caller);
        let key = (
            chain.last().map(|outermost| outermost.line),
            frames[origin.frame.0 as usize].file,
            origin.line,
            finding.code.name,
        );
        if origin.frame.0 == 0 || self.reported.insert(key) {
            self.report_always(finding);
        }
    }
}
