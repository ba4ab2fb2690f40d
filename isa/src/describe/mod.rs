//! What instructions, operands and named values mean, as plain text with code in backticks.

mod facts;
mod immediates;
mod meaning;
mod names;
mod operation;
mod roles;
pub(crate) mod settings;
pub(crate) mod signature;
mod table;
#[cfg(test)]
mod tests;

use crate::form::{Form, Name};
use crate::{Feature, Instruction, Target, processors_with};
pub(crate) use immediates::describe_attribute;
pub use meaning::{Meaning, meaning_at};
pub(crate) use names::describe_register;
pub use names::describe_word;
pub use signature::{Parameter, Signature};
use std::fmt;

/// An instruction's entry in the manual. `Display` gives it as plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// The target's own spelling.
    pub mnemonic: &'static str,
    /// One sentence.
    pub summary: String,
    /// `D` is the destination, `S0` to `S2` the sources and `K` a constant in the instruction.
    pub formula: Option<String>,
    /// The plainest first.
    pub signatures: Vec<Signature>,
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub label: &'static str,
    pub text: String,
}

impl Fact {
    fn new(label: &'static str, text: impl Into<String>) -> Fact {
        Fact { label, text: text.into() }
    }
}

/// Takes any case, suffix or alias. If the target lacks the mnemonic, it is described as on the newest that has it.
pub fn describe(mnemonic: &str, target: &Target) -> Option<Description> {
    let (forms, described) = forms_of(mnemonic, target)?;
    let mut description = Description::new(forms[0].mnemonic().name, &forms, &described, false);
    if described.processor() != target.processor() {
        description.facts.insert(0, Fact::new("Described for", described.processor().name()));
    }
    Some(description)
}

/// As `describe`, with the one signature that the instruction matched. A dual-issue pair has an entry for each half.
pub fn describe_instruction(instruction: &Instruction) -> Vec<Description> {
    let first = Description::new(instruction.mnemonic(), &[instruction.form], instruction.target(), true);
    let second = instruction.second_mnemonic().map(|mnemonic| {
        let text = operation::describe(mnemonic, instruction.form, instruction.target()).unwrap_or_default();
        Description {
            mnemonic,
            summary: text.sentence,
            formula: text.formula,
            signatures: Vec::new(),
            facts: Vec::new(),
        }
    });
    [first].into_iter().chain(second).collect()
}

/// The sentence of `describe` alone, cheap enough to ask for every mnemonic of a target.
pub fn summary(mnemonic: &str, target: &Target) -> Option<String> {
    let text = match forms_of(mnemonic, target) {
        Some((forms, target)) => operation::describe(forms[0].mnemonic().name, forms[0], &target),
        // Some operations can only be the second half of a pair, and have no form under their own name.
        None => operation::describe_dual(mnemonic, target),
    };
    text.map(|text| text.sentence)
}

/// The mnemonic's forms, plainest first, on the nearest target that has any.
fn forms_of(mnemonic: &str, target: &Target) -> Option<(Vec<Form>, Target)> {
    let on = |target: Target| {
        let forms = signature::plainest_first(Name::look_up(mnemonic, &target)?.forms(&target));
        (!forms.is_empty()).then_some((forms, target))
    };
    let in_any_mode = |target: Target| {
        let sizes = [target, target.with_wave_size(32), target.with_wave_size(64)].into_iter();
        sizes.flat_map(|target| [target, target.with(Feature::RealTrue16, !target.uses_true16())]).find_map(on)
    };
    in_any_mode(*target).or_else(|| {
        let real = Vec::from_iter(processors_with(mnemonic).iter().filter(|processor| !processor.is_generic()));
        real.into_iter().rev().map(Target::new).find_map(in_any_mode)
    })
}

impl Description {
    fn new(mnemonic: &'static str, forms: &[Form], target: &Target, shows_pair: bool) -> Description {
        let text = operation::describe(mnemonic, forms[0], target).unwrap_or_default();
        let signatures = Signature::all(forms, target, shows_pair);
        Description {
            mnemonic,
            summary: text.sentence,
            formula: text.formula,
            signatures,
            facts: facts::of(forms, target),
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}\n\n{}", self.mnemonic, self.summary)?;
        if let Some(formula) = &self.formula {
            writeln!(out, "\n    {formula}")?;
        }
        if let Some(plainest) = self.signatures.first() {
            writeln!(out, "\n{}: {}", plainest.encoding, plainest.label)?;
            for parameter in &plainest.parameters {
                writeln!(out, "    {:<9} {}", parameter.span.text(&plainest.label), parameter.description)?;
            }
        }
        let mut shown = Vec::new();
        for signature in &self.signatures {
            let line = format!("{}: {}", signature.encoding, signature.label);
            shown.extend((!shown.contains(&line)).then_some(line));
        }
        if let [_, others @ ..] = &shown[..]
            && !others.is_empty()
        {
            writeln!(out, "\n{}", others.join("\n"))?;
        }
        writeln!(out)?;
        self.facts.iter().try_for_each(|fact| writeln!(out, "{}: {}", fact.label, fact.text))
    }
}
