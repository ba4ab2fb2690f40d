//! Asks where a refused line would be valid: in the other wave size, with true16 switched, or on other targets.

use super::mnemonic::split_suffix;
use super::{Explainer, Finding, codes};
use crate::matching::is_accepted;
use crate::{Feature, Processor, ProcessorSet, Target};
use amdgcn_syntax::{Span, TokenKind};

impl Explainer<'_> {
    fn is_valid_on(&mut self, target: &Target) -> bool {
        target != self.target && is_accepted(self.text, self.tokens, target, self.scope)
    }

    pub(super) fn other_wave_size(&self) -> Target {
        self.target.with_wave_size(96 - self.target.wave_size())
    }

    pub(super) fn other_true16(&self) -> Target {
        self.target.with(Feature::RealTrue16, !self.target.has(Feature::RealTrue16))
    }

    /// The other processors that take the line as it is, in this wave size and true16 setting where they have them.
    fn processors_where_valid(&mut self) -> ProcessorSet {
        let here = *self.target;
        let like_here = |processor| {
            Target::new(processor).with_wave_size(here.wave_size()).with(Feature::RealTrue16, here.uses_true16())
        };
        let candidates = crate::processors_with(self.mnemonic_span().text(self.text));
        let others =
            candidates.iter().filter(|processor: &Processor| !processor.is_generic() && *processor != here.processor());
        let has_one_size = self.other_wave_size() == here;
        let takes_it = |processor: &Processor| {
            self.is_valid_on(&like_here(*processor)) || has_one_size && self.is_valid_on(&Target::new(*processor))
        };
        others.filter(takes_it).collect()
    }

    pub(super) fn with_where_valid(&mut self, (code, message): Finding) -> Finding {
        let other_size = self.other_wave_size();
        if self.is_valid_on(&other_size) {
            self.offer_lane_masks();
            let (here, there) = (self.target.wave_size(), other_size.wave_size());
            return (&codes::WAVE_SIZE, format!("{message}; the line is valid in wave{there}, and this is wave{here}"));
        }
        if self.target.has(Feature::True16) && self.is_valid_on(&self.other_true16()) {
            let setting = if self.target.uses_true16() {
                "without true16 (`-real-true16`)"
            } else {
                "with true16 (`+real-true16`)"
            };
            return (&codes::TRUE16, format!("{message}; the line is valid only {setting}"));
        }
        if self.offer_without_suffix(true) {
            return (code, format!("{message}; another encoding takes these operands, so drop the suffix"));
        }
        self.renamed_here().unwrap_or_else(|| self.with_other_targets((code, message)))
    }

    /// The mnemonic has gone to another operation, as `v_add_u32` did when gfx9 gave it no carry.
    fn renamed_here(&mut self) -> Option<Finding> {
        let (marked, fixes) = (self.span, std::mem::take(&mut self.fixes));
        self.span = self.mnemonic_span();
        let (stem, suffix) = split_suffix(self.marked());
        let called = self.other_name(&stem.to_ascii_lowercase(), suffix).filter(|_| !self.fixes.is_empty());
        let elsewhere = called.as_ref().map(|_| self.processors_where_valid()).filter(|found| !found.is_empty());
        let Some((called, processors)) = called.zip(elsewhere) else {
            (self.span, self.fixes) = (marked, fixes);
            return None;
        };
        let (mnemonic, processor) = (self.mnemonic(), self.target.processor());
        let message = format!("{mnemonic} takes these operands on {processors}, but not on {processor}; {called}");
        Some((&codes::UNSUPPORTED_INSTRUCTION, message))
    }

    pub(super) fn with_other_targets(&mut self, (code, message): Finding) -> Finding {
        match self.processors_where_valid() {
            none if none.is_empty() => (code, message),
            processors => (code, format!("{message}; the line is valid on {processors}")),
        }
    }

    /// Switches every `vcc` and `exec` on the line, since a carry chain names it twice.
    fn offer_lane_masks(&mut self) {
        let pairs = [("vcc", "vcc_lo"), ("exec", "exec_lo")]
            .map(|(wide, narrow)| if self.target.wave_size() == 32 { (wide, narrow) } else { (narrow, wide) });
        for (from, to) in pairs {
            let named = self
                .tokens
                .iter()
                .filter(|token| token.kind == TokenKind::Identifier && token.span.text(self.text) == from);
            let edits: Vec<(Span, String)> = named.map(|token| (token.span, to.to_owned())).collect();
            let earlier = std::mem::take(&mut self.fixes);
            if !self.offer(format!("Replace `{from}` with `{to}`"), edits, true) {
                self.fixes = earlier;
            }
        }
    }

    pub(super) fn offer_without_suffix(&mut self, may_be_preferred: bool) -> bool {
        let span = self.mnemonic_span();
        let (stem, suffix) = split_suffix(span.text(self.text));
        // Without `_dpp` or `_sdwa`, a line that lacks their modifiers would mean something else.
        let is_size_only = suffix.eq_ignore_ascii_case("_e32") || suffix.eq_ignore_ascii_case("_e64");
        // A line that lacks its mask may fit the short encoding, which would then overwrite or read `vcc` unasked.
        let keeps_meaning = may_be_preferred && is_size_only && !self.would_imply_vcc(stem);
        !suffix.is_empty() && self.offer_at(span, stem, keeps_meaning)
    }
}
