//! Prints an instruction's [`Formula`], so that a hover says exactly what a run computes.

mod names;
mod operations;
mod statements;
mod term;
#[cfg(test)]
mod tests;
mod values;

use amdgcn_isa::form::{Form, Presence, Syntax};
use amdgcn_isa::semantics::{Direction, MatrixProduct};
use amdgcn_isa::{Instruction, Role, Target, sample};
use amdgcn_semantics::{Formula, Modes};

use names::{Names, role_name};

/// The names of roles are short, so a general formula that is longer than this has too many terms to take in.
const LONGEST_GENERAL_FORMULA: usize = 90;

/// With the line's own registers, constants and modifiers, as in `v2 = v0 * -v1 + 1.0`.
pub(super) fn of_instruction(instruction: &Instruction) -> Option<String> {
    // Whether `mul:` and `div:` have any effect depends on the float mode, which one line does not show.
    if instruction.number(Role::Omod).is_some_and(|factor| factor != 0) || instruction.encoding().is_dual() {
        return None;
    }
    statements::text(&Formula::of(instruction, Modes::COMPILED)?, Names::Own)
}

/// With the roles of the operands, as in `D = S0 * S1 + S2`, and each modifier at its default.
pub(super) fn of_form(form: Form, target: &Target) -> Option<String> {
    if let Some(product) = &form.product() {
        return Some(product_text(product).to_owned());
    }
    // A load, a store and a swizzle are all about their offsets, which only a line of code has.
    let only_moves = form.memory().is_some_and(|memory| memory.direction != Direction::Atomic);
    if only_moves || form.slots().any(|slot| slot.syntax == Syntax::Modifier(Presence::Swizzle)) {
        return None;
    }
    let specimen = sample::specimen(form, target)?;
    let text = statements::text(&Formula::of(&specimen, Modes::COMPILED)?, Names::Roles(&specimen))?;
    // An operand that is missing has been folded away with a default, and the text then holds for that default alone.
    let mut names = specimen.operands().iter().filter_map(|operand| role_name(operand, &specimen));
    (text.len() <= LONGEST_GENERAL_FORMULA && names.all(|name| text.contains(name))).then_some(text)
}

fn product_text(product: &MatrixProduct) -> &'static str {
    match (product.is_sparse, product.is_scaled) {
        (true, _) => "D = A * B + D",
        (_, true) => "D = (scale_a * A) * (scale_b * B) + C",
        _ => "D = A * B + C",
    }
}
