//! The signature that a half-typed line fits best, and the operand that the cursor is in.

use crate::manual::Image;
use crate::manual::Signature;
use crate::manual::signature::{parameter_slots, plainest_first};
use amdgcn_isa::ParsedLine;
use amdgcn_isa::Target;
use amdgcn_isa::form::{Form, Syntax};
use amdgcn_isa::partial::{self, Lenient, misfits, operand_items, operand_slots, with_modifiers_only};
use amdgcn_isa::{Item, ItemKind};
use amdgcn_syntax::{Scope, Token};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureHelp {
    pub signatures: Vec<Signature>,
    pub active_signature: usize,
    /// An index into the active signature's parameters.
    pub active_parameter: Option<usize>,
}

/// `tokens` start at the mnemonic. `None` if the target does not have it, or the cursor has not passed it.
pub(crate) fn signature_help(
    text: &str,
    tokens: &[Token],
    cursor: u32,
    target: &Target,
    scope: &mut dyn Scope,
) -> Option<SignatureHelp> {
    let line =
        partial::read(text, tokens, target, &mut Lenient(scope)).filter(|line| cursor > line.mnemonic_span.end)?;
    let mut forms = plainest_first(line.name.forms(target));
    let second =
        line.items.iter().find_map(|item| if let ItemKind::Second(span) = item.kind { Some(span) } else { None });
    let is_paired = |form: &Form| {
        form.slots()
            .any(|slot| matches!(slot.syntax, Syntax::Second(name) if Some(name) == second.map(|span| span.text(text))))
    };
    let shows_pair = forms.iter().any(is_paired);
    forms.retain(|form| !shows_pair || is_paired(form));
    let is_finished = |form: Form| operand_slots(form).count() == operand_items(&line).count();
    let is_past_operands = line.items.iter().any(|item| item.modifier().is_some());
    let active = *forms.iter().min_by_key(|&&form| (misfits(&line, form), is_past_operands && !is_finished(form)))?;
    let mut signatures = Signature::all(&forms, target, shows_pair);
    let signature = Signature::of(active, target, shows_pair);
    let active_signature = signatures.iter().position(|listed| *listed == signature)?;
    if active.encoding().is_image() {
        let written = with_modifiers_only(&line, active);
        let slots = parameter_slots(active, target, shows_pair);
        for (parameter, slot) in signatures[active_signature].parameters.iter_mut().zip(slots) {
            if let Some(order) = Image(&written).order(slot.role) {
                parameter.description = format!("{order} {}", parameter.description);
            }
        }
    }
    let active_parameter = active_parameter(&line, active, cursor, shows_pair);
    Some(SignatureHelp { signatures, active_signature, active_parameter })
}

fn active_parameter(line: &ParsedLine, form: Form, cursor: u32, shows_pair: bool) -> Option<usize> {
    let is_at_cursor = |item: &&Item| (item.span.start..=item.span.end).contains(&cursor);
    // Spaces may follow an open bracket or a comma inside it.
    let is_open = |item: &Item| {
        item.span.text(line.text).matches(['(', '[']).count() > item.span.text(line.text).matches([')', ']']).count()
    };
    let slot = match line.items.iter().find(is_at_cursor).and_then(Item::modifier) {
        Some(modifier) => form.slots().find(|slot| slot.is_modifier() && slot.role == modifier.role_on(line.target))?,
        None => {
            let is_passed = |item: &&Item| match item.kind {
                ItemKind::ListStart => item.span.start <= cursor,
                ItemKind::ListEnd => item.span.end < cursor && !item.span.is_empty(),
                _ => item.span.end < cursor && !is_open(item) && !item.span.is_empty(),
            };
            // Spaces separate the counters of one operand.
            if operand_slots(form).count() == 1 && form.slots().len() == 1 {
                return Some(0);
            }
            let mut slots = operand_slots(form).skip(operand_items(line).take_while(is_passed).count());
            slots.find(|slot| slot.syntax != Syntax::ListStart)?
        }
    };
    parameter_slots(form, line.target, shows_pair).iter().position(|listed| *listed == slot)
}
