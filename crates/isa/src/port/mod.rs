//! What an instruction of one target is on another. The answer is a list of edits to its text, so that symbols and the
//! author's spelling survive. It is a proposal: the caller compares the meanings of the two instructions.

mod caches;
mod fields;
mod launch;
mod names;
mod operands;
#[cfg(test)]
mod tests;
mod waits;

use amdgcn_syntax::{LexState, Scope, Span, Token, lex_line};

pub use fields::{FieldChange, field_change};
pub use launch::{EntryCode, entry_code};

use crate::semantics::class::{BVH, SAMPLER, VMEM, WMMA, WRITES_MEMORY};
use crate::semantics::{Barrier, WORKGROUP_BARRIER};
use crate::{Instruction, Target, assemble, processors_with};

/// These instructions change the speed or pad the code, and can be left out where they do not exist.
const DISPENSABLE: [&str; 12] = [
    "s_clause",
    "s_code_end",
    "s_delay_alu",
    "s_inst_prefetch",
    "s_set_inst_prefetch_distance",
    "s_prefetch_data",
    "s_prefetch_data_pc_rel",
    "s_prefetch_inst",
    "s_prefetch_inst_pc_rel",
    "s_version",
    "s_waitcnt_depctr",
    "s_wait_alu",
];

/// Where a program is going, and what in it the waits have to cover there.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    to: Target,
    has_stores: bool,
    has_samples: bool,
    has_rays: bool,
}

impl Route {
    pub fn new<'a>(to: Target, code: impl Iterator<Item = &'a Instruction>) -> Route {
        let mut route = Route { to, has_stores: false, has_samples: false, has_rays: false };
        for classes in code.map(Instruction::classes) {
            route.has_stores |= classes.contains(VMEM | WRITES_MEMORY);
            route.has_samples |= classes.contains(SAMPLER);
            route.has_rays |= classes.contains(BVH);
        }
        route
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counterpart {
    /// In order, and apart from each other. A line break starts another instruction, and no text at all removes this one.
    /// Where the result still does not assemble, it is as near as is known.
    pub edits: Vec<(Span, String)>,
    /// The old text gives the same bytes on the new target, so the edits are a matter of spelling.
    pub is_optional: bool,
    /// What a person has to do about this instruction.
    pub caveat: Option<String>,
    /// What a person has to know once, however many instructions it concerns.
    pub general_caveat: Option<String>,
    /// What the new text assembles to. `None` if it does not.
    pub instructions: Option<Vec<Instruction>>,
    /// Whether the instruction is a wait, a barrier, cache control or a hint, whose new form follows from a rule and has
    /// another formula.
    pub follows_rule: bool,
}

struct Porter<'a> {
    old: &'a Instruction,
    text: &'a str,
    tokens: &'a [Token],
    from: &'a Target,
    to: &'a Target,
    route: &'a Route,
    scope: &'a mut dyn Scope,
    result: Counterpart,
}

/// `old` is what `text` and its `tokens` assemble to on the old target.
pub fn counterpart(
    old: &Instruction,
    text: &str,
    tokens: &[Token],
    route: &Route,
    scope: &mut dyn Scope,
) -> Counterpart {
    let (from, to) = (old.target(), &route.to);
    let mut porter = Porter { old, text, tokens, from, to, route, scope, result: Counterpart::default() };
    let is_replaced = porter.wait() || porter.barrier() || porter.cache_control() || porter.dispensable();
    if !is_replaced {
        porter.name();
        porter.lane_masks();
        porter.cache_policy();
        porter.scalar_offset();
        porter.scalar_offset_unit();
        porter.numbered_names();
        porter.drop_size_suffix();
        porter.missing_matrix_product();
    }
    let instructions = porter.assembled();
    let is_optional = match instructions.as_deref() {
        Some([new]) => {
            porter.result.edits.is_empty() || porter.assemble_line(text).is_some_and(|it| it.bytes() == new.bytes())
        }
        _ => false,
    };
    Counterpart { is_optional, instructions, follows_rule: is_replaced, ..porter.result }
}

impl Porter<'_> {
    fn edit(&mut self, span: Span, text: impl Into<String>) {
        let (edits, text) = (&mut self.result.edits, text.into());
        // A later edit takes the place of those within it.
        edits.retain(|(earlier, _)| earlier.is_empty() || earlier.start < span.start || earlier.end > span.end);
        if span.text(self.text) != text {
            edits.insert(edits.partition_point(|(earlier, _)| earlier.start <= span.start), (span, text));
        }
    }

    /// Takes the white space before the span with it.
    fn remove(&mut self, span: Span) {
        self.edit(Span::new(self.text[..span.start as usize].trim_end().len(), span.end as usize), "");
    }

    fn append(&mut self, text: &str) {
        self.edit(Span::new(self.text.len(), self.text.len()), text);
    }

    /// Puts these instructions in place of the whole. It is true, for the rule that ends with it.
    fn replace(&mut self, lines: &[impl AsRef<str>]) -> bool {
        self.edit(Span::new(0, self.text.len()), Vec::from_iter(lines.iter().map(AsRef::as_ref)).join("\n"));
        true
    }

    fn has(&self, mnemonic: &str) -> bool {
        processors_with(mnemonic).contains(self.to.processor())
    }

    fn assemble_line(&mut self, line: &str) -> Option<Instruction> {
        let mut tokens = Vec::new();
        lex_line(line, LexState::Code, &mut tokens);
        assemble(line, &tokens, self.to, self.scope).ok()
    }

    /// The instructions on the new target, with the edits so far.
    fn assembled(&mut self) -> Option<Vec<Instruction>> {
        if self.result.edits.is_empty() {
            return Some(vec![assemble(self.text, self.tokens, self.to, self.scope).ok()?]);
        }
        applied(self.text, &self.result.edits).lines().map(|line| self.assemble_line(line)).collect()
    }

    fn barrier(&mut self) -> bool {
        let is_split = self.has("s_barrier_signal");
        let is_plain = self.old.barrier_id() == Some(WORKGROUP_BARRIER) && !self.old.mnemonic().ends_with("_isfirst");
        match self.old.barrier() {
            Some(Barrier::Full) if is_split => self.replace(&["s_barrier_signal -1", "s_barrier_wait -1"]),
            // Arriving later than the old code did is safe.
            Some(Barrier::Signal) if !is_split && is_plain => self.replace(&[""]),
            Some(Barrier::Wait) if !is_split && is_plain => self.replace(&["s_barrier"]),
            _ => false,
        }
    }

    fn dispensable(&mut self) -> bool {
        let is_dispensable = DISPENSABLE.contains(&self.old.mnemonic())
            || self.old.classes().contains(crate::semantics::class::FREES_VGPRS) && self.to.generation() < 11;
        is_dispensable
            && (self.to.generation() < 10 || self.renamed().is_none() || self.old.mnemonic() == "s_sendmsg")
            && self.replace(&[""])
    }

    fn missing_matrix_product(&mut self) {
        let new = self.to.processor();
        if self.old.matrix_product().is_some() && self.assembled().is_none() {
            let is_same_kind = self.old.classes().contains(WMMA) == (new.generation() >= 10);
            let instead = match () {
                _ if is_same_kind => "its own matrix instructions have other shapes or layouts",
                _ if new.generation() >= 11 => "an MFMA has to become WMMAs, whose shapes and layouts differ",
                _ if new.generation() == 10 => "it has no matrix instructions",
                _ => "a WMMA has to become MFMAs, whose shapes and layouts differ",
            };
            self.result.caveat = Some(format!("{new} has no counterpart of `{}`: {instead}", self.old.mnemonic()));
        }
    }
}

fn applied(text: &str, edits: &[(Span, String)]) -> String {
    let (mut new, mut copied) = (String::new(), 0);
    for (span, replacement) in edits {
        new.extend([Span { start: copied, end: span.start }.text(text), replacement]);
        copied = span.end;
    }
    new + &text[copied as usize..]
}
