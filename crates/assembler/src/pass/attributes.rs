//! What the linker is told of a symbol: its binding, type and size, or that it is to make room for it.

use amdgcn_syntax::{TokenKind, Value};

use super::context::Pass;
use super::names::check;
use super::state::{Fixup, FixupKind};
use super::statement::{DirectiveError, DirectiveResult, Statement};
use crate::directive::{Binding, Directive};
use crate::symbols::SymbolFlags;
use crate::{DefinitionKind, NameId};

const OTHER_TYPES: &str = "object STT_OBJECT notype STT_NOTYPE common STT_COMMON tls_object STT_TLS gnu_indirect_function \
                           STT_GNU_IFUNC gnu_unique_object";

impl Pass<'_> {
    /// `.comm` and `.amdgpu_lds`: a name, a size and an alignment.
    pub(super) fn common(&mut self, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        let (written, span) = statement.symbol()?;
        let name = self.caches.interner.name(written);
        if self.check_redefinition(name, statement.origin.at(span), false) {
            // Only `.lcomm` makes room in this file, and so defines the name for good.
            let mut state = self.state_here(Value::Deferred);
            state.flags.set(SymbolFlags::IS_CONSTANT, statement.name().eq_ignore_ascii_case(".lcomm"));
            self.define_with(name, DefinitionKind::Common, Some(statement.origin), state);
        }
        statement.comma()?;
        let most =
            if directive == Directive::LocalDataShare { self.caches.memo.local_memory_bytes() } else { i64::MAX };
        self.number_where(statement, |size| (0..=most).contains(&size), || format!("a size from 0 to {most}"))?;
        if !statement.name().eq_ignore_ascii_case(".lcomm") && statement.cursor.eat(TokenKind::Comma) {
            // The alignment of `.comm` is an exponent.
            let is_valid = |bytes: i64| directive == Directive::Common || bytes > 0 && bytes & (bytes - 1) == 0;
            self.number_where(statement, is_valid, || "a power of two".into())?;
        }
        statement.end()
    }

    pub(super) fn attribute(&mut self, binding: Option<Binding>, statement: &mut Statement) -> DirectiveResult {
        let mut has_more = !statement.cursor.at_end();
        while has_more {
            let (written, span) = statement.symbol()?;
            let name = self.caches.interner.name(written);
            if binding == Some(Binding::Global) && written.starts_with(".L") {
                let message = format!("`{written}` starts with `.L`, so it stays in this file and cannot be global");
                return Err(DirectiveError::invalid(span, message));
            }
            if let Some(Err(earlier)) = binding.map(|binding| self.bind(name, binding)) {
                let earlier = format!("{earlier:?}").to_lowercase();
                let message = format!("`{written}` is already {earlier}, which `{}` cannot change", statement.name());
                return Err(DirectiveError::invalid(span, message));
            }
            has_more = statement.cursor.eat(TokenKind::Comma);
        }
        if statement.cursor.at_end() { Ok(()) } else { statement.comma() }
    }

    /// Fails with the binding that the name has. Only `.weak` may overrule another.
    pub(super) fn bind(&mut self, name: NameId, binding: Binding) -> Result<(), Binding> {
        let is_certain = self.state.is_certain();
        match self.output.bindings.get(&name) {
            Some(&earlier) if earlier != binding && binding != Binding::Weak => return Err(earlier),
            // What is said in doubt may not be said at all.
            _ if !is_certain && binding != Binding::Global => {}
            _ => _ = self.output.bindings.insert(name, binding),
        }
        Ok(())
    }

    pub(super) fn symbol_type(&mut self, statement: &mut Statement) -> DirectiveResult {
        let name = self.caches.interner.name(statement.symbol()?.0);
        statement.cursor.eat(TokenKind::Comma);
        let written = statement.rest().text(statement.text);
        match written.strip_prefix(['@', '%', '#']).unwrap_or(written).trim_matches(['"', ' ', '\t']) {
            "function" | "STT_FUNC" => self.output.functions.push(name),
            other if OTHER_TYPES.split(' ').any(|known| known == other) => {}
            _ => {
                return Err(DirectiveError::invalid(
                    statement.rest(),
                    "`.type` needs a type such as `@function` or `@object`",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn symbol_size(&mut self, statement: &mut Statement) -> DirectiveResult {
        // The size of a local name is never written, so it need not be a number.
        let is_written = !statement.symbol()?.0.starts_with(".L");
        statement.comma()?;
        let evaluation = self.evaluate(statement);
        check(&evaluation)?;
        if matches!(evaluation.value, Value::Deferred | Value::Address { .. }) && is_written && self.state.is_certain()
        {
            let (origin, span, place) = (statement.origin, evaluation.span, self.state.layout.place);
            self.state.fixups.push(Fixup { kind: FixupKind::SymbolSize, origin, span, place, item: None, plain: None });
        }
        statement.end()
    }
}
