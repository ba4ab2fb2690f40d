//! Operands and data whose values are filled in once every label has its place.

use amdgcn_isa::Feature;
use amdgcn_syntax::{Cursor, LexState, Span, Token, TokenKind, Value, lex_line};

use super::context::Pass;
use super::state::{Fixup, FixupKind};
use crate::finding::Finding;
use crate::memo::PlainName;
use crate::output::Patch;
use crate::symbols::{Evaluation, EvaluationPoint, SymbolFlags, computes};
use crate::{Reference, Relocation, Resolved, SectionId, codes};

/// The branch offset that processors with `Offset3fBug` get wrong.
const FAULTY_OFFSET: i64 = 0x3f;

impl Pass<'_> {
    /// Settles a branch to a label, or a relocation, without reading its text. Says whether it was one.
    fn resolve_plainly(&mut self, fixup: Fixup) -> bool {
        let (Some(PlainName { name, addend, is_relocated }), Some(item)) = (fixup.plain, fixup.item) else {
            return false;
        };
        let symbols = &self.output.symbols;
        let target = match symbols
            .binding_of(name, fixup.origin.moment)
            .map(|index| Resolved::of(symbols.states[index].value))
        {
            Some(Resolved::Place(place)) if is_relocated || matches!(fixup.kind, FixupKind::Branch(_)) => Some(place),
            None if is_relocated => None,
            _ => return false,
        };
        let value = target
            .map(|place| Value::Address { base: place.section, offset: i64::from(place.offset) + i64::from(addend) });
        self.output.references.push(Reference {
            item,
            value: value.map_or(Resolved::Elsewhere, Resolved::of),
            label: target,
        });
        if let (FixupKind::Branch(number), Some(value), false) = (fixup.kind, value, is_relocated) {
            self.patch_branch(fixup, number, value, self.output.is_exported(name));
        }
        true
    }

    pub(super) fn resolve(&mut self, fixup: Fixup, tokens: &mut Vec<Token>) {
        if self.resolve_plainly(fixup) {
            return;
        }
        let text = self.caches.interner.tables.text(fixup.origin.statement).clone();
        tokens.clear();
        lex_line(fixup.span.text(&text), LexState::Code, tokens);
        for token in tokens.iter_mut() {
            token.span = Span { start: token.span.start + fixup.span.start, end: token.span.end + fixup.span.start };
        }
        let statement_place = fixup.item.map_or(fixup.place, |item| self.output.items[item as usize].place);
        let at = EvaluationPoint { moment: fixup.origin.moment, here: self.output.symbols.address(0, statement_place) };
        let evaluation =
            self.output.symbols.evaluate_settled(&self.caches.interner.tables, &mut Cursor::new(&text, tokens), at);
        self.observations.reads_address |= evaluation.is_from_layout() && !evaluation.is_relocated;
        if let Some(item) = fixup.item {
            let label = evaluation.first_address.map(Resolved::of);
            let label = if let Some(Resolved::Place(place)) = label { Some(place) } else { None };
            self.output.references.push(Reference { item, value: Resolved::of(evaluation.value), label });
        }
        if fixup.kind == FixupKind::Size && self.output.sections[fixup.place.section as usize].executable {
            self.observations.relaxation.sizes.push(if let Value::Number(size) = evaluation.value {
                Some(size)
            } else {
                None
            });
        }
        if let Some(message) = evaluation.error {
            return self.report_late(Finding::new(
                codes::INVALID_EXPRESSION,
                fixup.origin.at(evaluation.span),
                message,
            ));
        }
        self.check_undefined(fixup, &evaluation, &text, computes(tokens));
        if let Some(message) = self.unrepresentable(fixup, &evaluation, tokens) {
            return self.report_late(Finding::new(codes::INVALID_EXPRESSION, fixup.origin.at(fixup.span), message));
        }
        let first_name = tokens.iter().find_map(|token| self.caches.interner.tables.find_name(token.span.text(&text)));
        let is_exported = first_name.is_some_and(|name| self.output.is_exported(name));
        let distance = match evaluation.value {
            Value::Address { base, offset } if base == self.whole_section(fixup.place.section) => {
                Some(offset.wrapping_sub(fixup.place.offset.into()))
            }
            _ => None,
        };
        let (size, value) = match (fixup.kind, evaluation.value) {
            _ if evaluation.is_relocated => return,
            (FixupKind::Branch(number), value) => return self.patch_branch(fixup, number, value, is_exported),

            // llvm-mc takes a literal's symbol relative to the literal, unless it is part of a difference.
            (FixupKind::Literal(size), Value::Number(number)) => {
                (size, Some(number).filter(|_| self.is_absolute(tokens, &text, at.moment)))
            }
            (FixupKind::Literal(size), _) => {
                (size, distance.filter(|_| !is_exported && !self.is_absolute(tokens, &text, at.moment)))
            }
            (FixupKind::Data(size), Value::Number(number)) => (size, Some(number)),
            _ => return,
        };
        self.output.contents.patches.extend(value.map(|value| Patch { place: fixup.place, size, value: value as u64 }));
    }

    /// Keeps a fixup for the loader, unless `patch` has settled it.
    pub(super) fn note_relocation(&mut self, fixup: Fixup, patch: Option<Patch>) {
        let kind = match (fixup.kind, patch) {
            (FixupKind::Branch(_), Some(Patch { value: u64::MAX, .. })) => amdgcn_isa::FixupKind::Branch,
            (FixupKind::Literal(4) | FixupKind::Data(4), None) => amdgcn_isa::FixupKind::Data32,
            (FixupKind::Literal(8) | FixupKind::Data(8), None) => amdgcn_isa::FixupKind::Data64,
            _ => return,
        };
        let Fixup { place, origin, span, item, .. } = fixup;
        let here = item.map_or(place, |item| self.output.items[item as usize].place);
        self.output.relocations.push(Relocation { kind, is_data: item.is_none(), place, here, origin, span });
    }

    fn whole_section(&self, section: SectionId) -> SectionId {
        self.output.symbols.parents[section as usize]
    }

    /// Why neither llvm-mc nor the linker can give the expression a value, where that is certain.
    fn unrepresentable(&self, fixup: Fixup, evaluation: &Evaluation, tokens: &[Token]) -> Option<&'static str> {
        let Some(Value::Address { base, .. }) = evaluation.last_address else { return None };
        let subtracts = tokens.iter().any(|token| token.kind == TokenKind::Minus);
        let is_one_difference = matches!(tokens, [_, sign, _] if sign.kind == TokenKind::Minus)
            && evaluation.first_address != evaluation.last_address;
        match (fixup.kind, evaluation.value) {
            _ if evaluation.is_relocated || evaluation.reads_deferred => None,
            (FixupKind::Branch(_), Value::Address { .. })
                if subtracts || tokens.iter().any(|token| token.kind == TokenKind::Plus) =>
            {
                Some("a branch takes a label alone, or a number; put a label on the instruction that is meant")
            }
            (FixupKind::Size | FixupKind::SymbolSize, Value::Address { .. }) => {
                Some("a size must be a number, such as `end - start`")
            }
            (FixupKind::Literal(_) | FixupKind::Data(_), Value::Deferred) if !subtracts => Some(
                "only the linker knows an address, and it can only add a number to one; compute with a difference of labels",
            ),
            (FixupKind::Literal(_) | FixupKind::Data(_), Value::Deferred)
                if is_one_difference && base != self.whole_section(fixup.place.section) =>
            {
                Some("these labels are in different sections, and the second is not in this one")
            }
            _ => None,
        }
    }

    fn patch_branch(&mut self, fixup: Fixup, number: u32, target: Value, is_exported: bool) {
        let Value::Address { base, offset } = target else { return };
        let is_local = self.whole_section(base) == self.whole_section(fixup.place.section);
        let words = offset.wrapping_sub(i64::from(fixup.place.offset) + 4) / 4;
        if is_local && i16::try_from(words).is_err() {
            let message = format!("the label is {words} words away, and a branch reaches from -32768 to 32767");
            return self.report_late(Finding::new(codes::BRANCH_RANGE, fixup.origin.at(fixup.span), message));
        }
        // llvm-mc leaves these to the linker, with the offset of a branch to itself in place.
        let is_relocated = !is_local || is_exported;
        let is_faulty = (is_relocated || words == FAULTY_OFFSET) && self.caches.memo.target.has(Feature::Offset3fBug);
        if is_faulty || self.setup.relaxation.padded_branches.binary_search(&number).is_ok() {
            self.observations.relaxation.padded_branches.push(number);
        }

        self.output.contents.patches.push(Patch {
            place: fixup.place,
            size: 2,
            value: if is_relocated { u64::MAX } else { words as u64 },
        });
    }

    /// Whether each name that was not a plain number stands within a subtraction.
    fn is_absolute(&self, tokens: &[Token], text: &str, moment: u32) -> bool {
        let symbols = &self.output.symbols;
        let is_constant = |name: &str| {
            let state = symbols
                .binding(&self.caches.interner.tables, name, moment)
                .filter(|&index| index < moment as usize)
                .map(|index| symbols.states[index]);
            state.is_some_and(|state| {
                !state.flags.contains(SymbolFlags::FROM_LAYOUT) && matches!(state.value, Value::Number(_))
            })
        };
        // For each open parenthesis: whether its sum so far has such a name outside a subtraction, and whether the
        // current term is subtracted. Sums group to the left, so a `-` covers all that stands before it.
        let mut levels = vec![(false, false)];
        for (index, token) in tokens.iter().enumerate() {
            let follows_operand = index > 0
                && matches!(
                    tokens[index - 1].kind,
                    TokenKind::Identifier | TokenKind::Integer | TokenKind::String | TokenKind::RightParen
                );
            let is_free = match token.kind {
                TokenKind::LeftParen => {
                    // The arguments of a function count as subtracted.
                    levels.push((false, index > 0 && tokens[index - 1].kind == TokenKind::Identifier));
                    continue;
                }
                TokenKind::RightParen if levels.len() > 1 => levels.pop().is_some_and(|level| level.0),
                TokenKind::Identifier
                    if tokens.get(index + 1).is_some_and(|next| next.kind == TokenKind::LeftParen) =>
                {
                    false
                }
                TokenKind::Identifier | TokenKind::String => !is_constant(token.span.text(text)),
                _ => false,
            };
            let Some((has_free_name, is_subtracted)) = levels.last_mut() else { break };
            match token.kind {
                TokenKind::Minus if follows_operand => (*has_free_name, *is_subtracted) = (false, true),
                TokenKind::Plus if follows_operand => *is_subtracted = false,
                _ => *has_free_name |= is_free && !*is_subtracted,
            }
        }
        !levels[0].0
    }
}
