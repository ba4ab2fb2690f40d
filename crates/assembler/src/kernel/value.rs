//! Evaluates the expression of a field or directive.

use amdgcn_syntax::{Cursor, Span, TokenKind, Value};
use rustc_hash::FxHashSet;

use crate::codes::how_to_define;
use crate::finding::{Finding, Site};
use crate::{DefinitionKind, Expansion, Origin, codes};

#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub site: Site,
    /// `None` where it cannot be known, or where its fault has been reported.
    pub number: Option<i64>,
    /// A plain number, which a fix can replace without losing a symbol.
    pub is_literal: bool,
    /// A name in it that is defined only further down.
    pub(super) forward_name: Option<Span>,
}

impl Written {
    pub(super) fn literal(site: Site, number: i64) -> Written {
        Written { site, number: Some(number), is_literal: true, forward_name: None }
    }

    /// Whether the value rests on a definition further down. llvm-mc then checks nothing about it.
    pub(super) fn is_late(&self, program: &Expansion) -> bool {
        /// Past this many definitions, the answer that raises no error is taken.
        const MAX_DEFINITIONS: usize = 256;
        let moment = self.site.origin.moment;
        let mut seen = FxHashSet::default();
        let mut pending = Vec::from_iter((!self.is_literal).then_some(self.site.origin));
        while let Some(origin) = pending.pop() {
            let (text, tokens) = (program.text(origin), program.tokens(origin));
            // Before the expression stand a field's name, `name =`, or `.set name,`.
            let is_set = tokens.get(2).is_some_and(|token| token.kind == TokenKind::Comma);
            let names = tokens.iter().skip(1 + usize::from(is_set)).filter(|token| token.kind == TokenKind::Identifier);
            for binding in names.filter_map(|name| program.binding(name.span.text(text), origin)) {
                if binding >= moment || seen.len() > MAX_DEFINITIONS {
                    return true;
                }
                let definition = &program.definitions()[binding as usize];
                if definition.kind == DefinitionKind::Assignment && seen.insert(binding) {
                    pending.extend(definition.origin);
                }
            }
        }
        false
    }

    /// Reads the expression that is the rest of the statement.
    pub(super) fn read(
        program: &Expansion,
        origin: Origin,
        mut cursor: Cursor,
        findings: &mut Vec<Finding>,
    ) -> Written {
        let written = Written::read_one(program, origin, &mut cursor, findings);
        match cursor.rest() {
            [first, .., last] | [first @ last] if written.number.is_some() => {
                let site = origin.at(first.span.to(last.span));
                findings.push(Finding::new(
                    codes::INVALID_EXPRESSION,
                    site,
                    "expected the end of the line after the value",
                ));
                Written { number: None, ..written }
            }
            _ => written,
        }
    }

    pub(super) fn read_one(
        program: &Expansion,
        origin: Origin,
        cursor: &mut Cursor,
        findings: &mut Vec<Finding>,
    ) -> Written {
        let (first, tokens) = (cursor.peek(), cursor.rest());
        let result = program.evaluate(origin, cursor);
        let tokens = &tokens[..tokens.len() - cursor.rest().len()];
        let site = origin.at(cursor.span_from(first.span));
        let is_literal = tokens.iter().all(|token| token.kind != TokenKind::Identifier);
        let mut written = Written { site, number: None, is_literal, forward_name: None };
        let mut undefined = None;
        let is_function = |index: usize| tokens.get(index + 1).is_some_and(|next| next.kind == TokenKind::LeftParen);
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Identifier) {
            let name = cursor.text_of(token.span);
            let Some(binding) = program.binding(name, origin) else {
                undefined = undefined.or((!is_function(index)).then_some((name, token.span)));
                continue;
            };
            if binding >= origin.moment {
                written.forward_name.get_or_insert(token.span);
            }
            let awaited = program.output.symbols.states[binding as usize].waits_for;
            undefined = undefined.or(awaited.map(|name| (program.name(name), token.span)));
        }
        match (result, undefined) {
            (Ok(Value::Number(number)), _) => written.number = Some(number),
            (Ok(Value::Deferred), Some((name, span))) => {
                let message = format!("`{name}` is not defined, so this is not checked; {}", how_to_define(name));
                findings.push(Finding::new(codes::UNDEFINED_SYMBOL, origin.at(span), message));
            }
            (Ok(_), _) => {}
            (Err(error), _) => {
                findings.push(Finding::new(codes::INVALID_EXPRESSION, origin.at(error.span), error.message))
            }
        }
        written
    }
}

/// The pass's warnings count too. Each message of this code starts with the symbol.
pub(super) fn keep_first_for_each_undefined_symbol(program: &Expansion, findings: &mut Vec<Finding>) {
    let symbol = |finding: &Finding| {
        (finding.code == codes::UNDEFINED_SYMBOL).then(|| finding.message.split(' ').next().map(str::to_owned))?
    };
    let mut seen: FxHashSet<String> = program.output.findings.iter().filter_map(symbol).collect();
    findings.retain(|finding| symbol(finding).is_none_or(|symbol| seen.insert(symbol)));
}
