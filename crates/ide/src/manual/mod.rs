//! What instructions, operands and named values mean, as plain text with code in backticks.

mod facts;
mod formula;
mod image_registers;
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

use amdgcn_isa::form::{Form, Name, Syntax, second_half_named};
use amdgcn_isa::{Feature, Instruction, ProcessorSet, Target, processors_with};
pub(crate) use image_registers::Image;
pub(crate) use immediates::describe_attribute;
pub(crate) use meaning::{Meaning, meaning_at};
pub(crate) use names::describe_register;
pub(crate) use names::describe_word;
pub use operation::build_indices;
pub use signature::{Parameter, Signature};
use std::fmt;

/// An instruction's entry in the manual. `Display` gives it as plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// The target's own spelling.
    pub mnemonic: &'static str,
    /// One sentence.
    pub summary: String,
    /// For a line of code, it has the line's own operands. Otherwise `D` is the destination, `S0` to `S2` are the sources,
    /// and `K` is a constant in the instruction. A formula that is too long to help is left out.
    pub formula: Option<String>,
    /// One for each way to write the instruction, the plainest first.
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

/// Describes a mnemonic that is given in any case, with a suffix or as an alias. If the target lacks it, it is
/// described for the newest processor that has it.
pub fn describe(mnemonic: &str, target: &Target) -> Option<Description> {
    let Some((forms, described)) = forms_of(mnemonic, target) else { return second_half_only(mnemonic, target) };
    let mut description = Description::new(forms[0].mnemonic().name, &forms, &described, false);
    if described.processor() != target.processor() {
        description.facts.insert(0, Fact::new("Described for", described.processor().name()));
    }
    Some(description)
}

/// Some operations can only be the second half of a pair, and have no form under their own name.
fn second_half_only(mnemonic: &str, target: &Target) -> Option<Description> {
    let name = second_half_named(mnemonic)?;
    let pairs = Form::all()
        .filter(|form| form.encoding().is_dual() && form.slots().any(|slot| slot.syntax == Syntax::Second(name)));
    let processors = pairs.fold(ProcessorSet::default(), |all, form| all | form.processors());
    let facts = vec![Fact::new("Place", "only after `::`"), Fact::new("Targets", processors.to_string())];
    Some(Description { facts, ..Description::of_half(name, target) })
}

/// As `describe`, with the one signature that the instruction matched. A dual-issue pair has an entry for each half.
pub(crate) fn describe_instruction(instruction: &Instruction) -> Vec<Description> {
    let mut first = Description::new(instruction.mnemonic(), &[instruction.form()], instruction.target(), true);
    first.formula = formula::of_instruction(instruction).or(first.formula);
    let second = instruction.second_mnemonic().map(|mnemonic| Description::of_half(mnemonic, instruction.target()));
    [first].into_iter().chain(second).collect()
}

/// The sentence of `describe` alone, cheap enough to ask for every mnemonic of a target.
pub(crate) fn summary(mnemonic: &str, target: &Target) -> Option<String> {
    let Some((forms, target)) = forms_of(mnemonic, target) else {
        return second_half_only(mnemonic, target).map(|description| description.summary);
    };
    operation::describe(forms[0].mnemonic().name, forms[0], &target)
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
    fn of_half(mnemonic: &'static str, target: &Target) -> Description {
        Description {
            mnemonic,
            summary: operation::describe_half(mnemonic, target).unwrap_or_default(),
            formula: general_formula(mnemonic, target),
            signatures: Vec::new(),
            facts: Vec::new(),
        }
    }

    fn new(mnemonic: &'static str, forms: &[Form], target: &Target, shows_pair: bool) -> Description {
        Description {
            mnemonic,
            summary: operation::describe(mnemonic, forms[0], target).unwrap_or_default(),
            formula: general_formula(mnemonic, target),
            signatures: Signature::all(forms, target, shows_pair),
            facts: facts::of(forms, target),
        }
    }
}

/// The formula of the mnemonic's plainest form. One half of a dual-issue pair does what its instruction does by itself.
fn general_formula(mnemonic: &str, target: &Target) -> Option<String> {
    let (forms, target) = forms_of(&mnemonic.replacen("_dual", "", 1), target)?;
    formula::of_form(forms[0], &target)
}

impl fmt::Display for Description {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}\n\n{}", self.mnemonic, self.summary)?;
        if let Some(formula) = &self.formula {
            writeln!(out, "\n    {formula}")?;
        }
        if let Some(plainest) = self.signatures.first() {
            writeln!(out, "\n{}: {}", plainest.encoding, plainest.label)?;
            let width = plainest.parameters.iter().map(|parameter| parameter.span.range().len()).max().unwrap_or(0);
            for parameter in &plainest.parameters {
                writeln!(out, "    {:<width$}  {}", parameter.span.text(&plainest.label), parameter.description)?;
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
