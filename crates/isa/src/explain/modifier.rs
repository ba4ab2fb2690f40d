//! Modifiers that are misspelt, misplaced, missing or foreign.

use super::words::{encoding_name, joined, modifier_name, modifiers_of, nearest, quoted};
use super::{Explainer, Finding, codes};
use crate::form::{Form, Name, Presence, Slot, Syntax};
use crate::modifier::{HintKind, Modifier};
use crate::semantics::Direction;
use crate::{ProcessorSet, Property, Role, Target};
use amdgcn_syntax::{Span, TokenKind};

/// Spellings that fill the same field in the same way on different targets.
const SAME_BITS: [(&str, &str); 5] =
    [("glc", "sc0"), ("slc", "nt"), ("scc", "sc1"), ("row_newbcast", "row_share"), ("wait_vdst", "wait_va_vdst")];

impl Explainer<'_> {
    /// The mnemonic's forms on any target, whatever suffix is written.
    fn all_forms(&self) -> impl Iterator<Item = Form> + use<> {
        let name = Name::look_up(self.mnemonic_span().text(self.text), self.target);
        name.into_iter().flat_map(|name| name.mnemonic.forms())
    }

    pub(super) fn forms_here(&self) -> impl Iterator<Item = Form> + use<> {
        let target = *self.target;
        self.all_forms().filter(move |form| form.is_on(&target))
    }

    fn modifiers_here(&self) -> Vec<&'static Modifier> {
        let mut all: Vec<&'static Modifier> = Vec::new();
        for modifier in self.forms_here().flat_map(|form| modifiers_of(form, self.target)) {
            if !all.contains(&modifier) {
                all.push(modifier);
            }
        }
        all
    }

    /// Every modifier on the line, with the span of its name.
    pub(super) fn written_modifiers(&self) -> impl Iterator<Item = (&'static Modifier, Span)> {
        let words = self.tokens.iter().skip(1).filter(|token| token.kind == TokenKind::Identifier);
        words.filter_map(|token| Some((Modifier::look_up(token.span.text(self.text))?.0, token.span)))
    }

    /// Widens the mark from a modifier's name to its value too.
    fn mark_whole_modifier(&mut self) {
        let mut rest = self.tokens.iter().skip_while(|token| token.span.start < self.span.end).peekable();
        if rest.next_if(|token| token.kind == TokenKind::Colon).is_none() {
            return;
        }
        let (mut depth, mut end) = (0, None);
        for token in rest {
            if depth == 0 && end.is_some_and(|end| end < token.span.start || token.kind == TokenKind::Comma) {
                break;
            }
            depth += i32::from(matches!(token.kind, TokenKind::LeftBracket | TokenKind::LeftParen));
            depth -= i32::from(matches!(token.kind, TokenKind::RightBracket | TokenKind::RightParen));
            end = Some(token.span.end);
        }
        self.span.end = end.unwrap_or(self.span.end);
    }

    /// The modifier that the marked word is a slip for.
    pub(super) fn meant_modifier(&mut self) -> Option<&'static str> {
        let near = nearest(self.marked(), self.modifiers_here().into_iter().map(|modifier| modifier.name));
        near.iter().for_each(|name| _ = self.offer_instead(name, name.eq_ignore_ascii_case(self.marked())));
        near.first().copied()
    }

    pub(super) fn unknown_modifier(&mut self) -> Finding {
        let hint = self.meant_modifier().map_or_else(|| self.what_it_takes(), |name| format!("did you mean `{name}`?"));
        (&codes::UNKNOWN_MODIFIER, format!("{} is not a modifier; {hint}", self.found()))
    }

    fn what_it_takes(&self) -> String {
        let all = self.modifiers_here();
        // The DPP controls and SDWA selections would swamp the list.
        let is_extension = |modifier: &&Modifier| (Role::DstSel..=Role::Fi).contains(&modifier.role) && all.len() > 8;
        let mut names =
            Vec::from_iter(all.iter().copied().filter(|modifier| !is_extension(modifier)).map(modifier_name));
        let has = |role| all.iter().any(|modifier| modifier.role == role && is_extension(modifier));
        names.extend(
            [(Role::DppCtrl, "DPP controls"), (Role::Src0Sel, "SDWA selections")]
                .iter()
                .filter(|(role, _)| has(*role))
                .map(|(_, name)| name.to_string()),
        );
        let listed = if names.is_empty() { "no modifiers".to_owned() } else { joined(names, "and") };
        format!("{} takes {listed} here", self.mnemonic())
    }

    pub(super) fn modifier_of_other_targets(&mut self, modifier: &'static Modifier) -> Finding {
        let with_slot = Form::all().filter(|form| form.slot(modifier.role).is_some());
        let with_slot = with_slot.fold(ProcessorSet::default(), |all, form| all | form.processors());
        let having: ProcessorSet =
            with_slot.iter().filter(|&processor| (modifier.is_on)(&Target::new(processor))).collect();
        let absent = format!("{} has no `{}`, which is a modifier of {having}", self.target.processor(), modifier.name);
        self.with_stand_in(modifier, absent)
    }

    fn with_stand_in(&mut self, modifier: &'static Modifier, absent: String) -> Finding {
        let here = self.modifiers_here();
        let has = |name: &str| here.iter().any(|modifier| modifier.name == name);
        let both_ways = SAME_BITS.into_iter().flat_map(|(old, new)| [(old, new), (new, old)]);
        if let Some((_, name)) = both_ways.into_iter().find(|&(from, to)| from == modifier.name && has(to)) {
            let word = Span::new(self.span.start as usize, self.span.start as usize + modifier.name.len());
            // On a load or a store, the same bit would make the access coherent with fewer waves.
            let is_atomic = self
                .forms_here()
                .any(|form| form.semantics().memory.is_some_and(|it| it.direction == Direction::Atomic));
            let narrows = name == "sc0" && !is_atomic;
            if narrows {
                self.offer_at(word, "sc0 sc1", true);
            }
            // gfx90a's `scc` does not get a load past the compute unit's cache, as `sc1` does.
            let loses_scope = narrows || name == "scc" && !is_atomic;
            self.offer_at(word, name, !loses_scope);
            let reach = if narrows { " for a workgroup, `sc1` for the device, or both for the system" } else { "" };
            return (&codes::UNSUPPORTED_MODIFIER, format!("{absent}; here it is `{name}`{reach}"));
        }
        self.mark_whole_modifier();
        let kind = self.forms_here().next().map(HintKind::of);
        let stand_in = match (modifier.name, kind) {
            ("glc" | "sc0", Some(HintKind::Atomic)) if has("th") => Some(("th:TH_ATOMIC_RETURN", true)),
            ("slc" | "nt", Some(HintKind::Atomic)) if has("th") => Some(("th:TH_ATOMIC_NT", false)),
            ("slc" | "nt", Some(HintKind::Store)) if has("th") => Some(("th:TH_STORE_NT", false)),
            ("slc" | "nt", _) if has("th") => Some(("th:TH_LOAD_NT", false)),
            ("glc" | "sc0" | "dlc" | "sc1", _) if has("scope") => Some(("scope:SCOPE_DEV", false)),
            ("th", _) if self.marked() == "th:TH_ATOMIC_RETURN" => Some((if has("sc0") { "sc0" } else { "glc" }, true)),
            _ => None,
        };
        stand_in.into_iter().for_each(|(text, preferred)| _ = self.offer_instead(text, preferred));
        self.offer_removal(false);
        let same_role =
            Vec::from_iter(here.iter().filter(|other| other.role == modifier.role).map(|other| modifier_name(other)));
        let instead = match modifier.role {
            Role::Da if has("dim") => "`dim:` says here that an image is an array".to_owned(),
            _ if same_role.is_empty() => self.what_it_takes(),
            _ => format!("here it has {}", joined(same_role, "and")),
        };
        (&codes::UNSUPPORTED_MODIFIER, format!("{absent}; {instead}"))
    }

    pub(super) fn foreign_modifier(&mut self, modifier: &'static Modifier, form: Form) -> Finding {
        let (found, mnemonic, target) = (quoted(modifier.name), self.mnemonic(), self.target);
        let Some(taker) = self.forms_here().find(|&other| modifier.is_for(other, target)) else {
            return self.with_stand_in(modifier, format!("{mnemonic} has no {found} on {}", target.processor()));
        };
        if modifier.role == Role::Lds
            && let Some(destination) = self.offer_without_first_operand()
        {
            self.offer_removal(false);
            let message =
                format!("with {found} the data goes to LDS, so {mnemonic} has no destination; remove {destination}");
            return (&codes::UNSUPPORTED_MODIFIER, message);
        }
        self.offer_removal(false);
        let is_rival = |other: &&Modifier| {
            other.is_for(form, target)
                && !self.forms_here().any(|form| modifier.is_for(form, target) && other.is_for(form, target))
        };
        match self.written_modifiers().map(|(other, _)| other).find(is_rival) {
            Some(rival) => {
                (&codes::MODIFIER_CONFLICT, format!("{found} cannot be combined with `{}` in {mnemonic}", rival.name))
            }
            None => {
                let (wanted, fitting) = (encoding_name(taker), encoding_name(form));
                let message = match wanted == fitting {
                    true => format!("{mnemonic} takes {found} only with other operands"),
                    false => {
                        format!("{found} needs the {wanted} encoding, but the rest of the line asks for {fitting}")
                    }
                };
                (&codes::UNSUPPORTED_MODIFIER, message)
            }
        }
    }

    /// Older assemblers wanted a destination for a load into LDS, and ignored it. Gives the operand, quoted.
    fn offer_without_first_operand(&mut self) -> Option<String> {
        let comma = self.tokens.iter().position(|token| token.kind == TokenKind::Comma).filter(|&comma| comma > 1)?;
        let first = self.tokens[1].span;
        let operand = self.quote(first.to(self.tokens[comma - 1].span));
        let removed = Span { start: first.start, end: self.tokens.get(comma + 1)?.span.start };
        self.offer(format!("Remove {operand}"), vec![(removed, String::new())], true).then_some(operand)
    }

    pub(super) fn repeated_modifier(&mut self, first: Span) -> Finding {
        let is_same = first.text(self.text) == self.marked();
        self.offer_removal(is_same);
        let message = if is_same {
            format!("{} is given twice", self.found())
        } else {
            format!("{} sets what {} already sets", self.found(), self.quote(first))
        };
        (&codes::MODIFIER_CONFLICT, message)
    }

    pub(super) fn misplaced_modifier(&mut self, after: Span) -> Finding {
        let (found, other) = (self.found(), self.quote(after));
        let insertion = (Span { start: after.start, end: after.start }, format!("{} ", self.marked()));
        self.offer(
            format!("Move {found} before {other}"),
            vec![insertion, (self.with_separator(self.span), String::new())],
            true,
        );
        (&codes::MODIFIER_ORDER, format!("{found} must stand before {other}: llvm-mc takes modifiers in a fixed order"))
    }

    pub(super) fn missing_modifier(&mut self, slot: &Slot, form: Form) -> Finding {
        if matches!(slot.syntax, Syntax::Modifier(Presence::Returning | Presence::NotReturning)) {
            return self.atomic_return(form, slot.syntax == Syntax::Modifier(Presence::Returning));
        }
        self.span = self.mnemonic_span();
        let mnemonic = self.mnemonic();
        let message = match slot.role {
            Role::Offen | Role::Idxen | Role::Addr64 => {
                let ways = ["offen", "idxen", "idxen offen", "addr64"]
                    .into_iter()
                    .filter(|way| self.offer_addition(way, false));
                let ways = Some(joined(ways.map(quoted), "or")).filter(|ways| !ways.is_empty());
                format!(
                    "an address register needs {} to say what it holds; without one, write `off`",
                    ways.as_deref().unwrap_or("`offen` or `idxen`")
                )
            }
            Role::DppCtrl | Role::Dpp8 => {
                format!("the DPP form of {mnemonic} needs a lane control, such as `quad_perm:[0,1,2,3]`")
            }
            role => {
                let modifier = modifiers_of(form, self.target).into_iter().find(|modifier| modifier.role == role);
                modifier
                    .filter(|modifier| !modifier.takes_value())
                    .map(|modifier| self.offer_addition(modifier.name, role == Role::Gds));
                format!(
                    "with these operands, {mnemonic} needs {}",
                    modifier.map_or("another modifier".to_owned(), modifier_name)
                )
            }
        };
        (&codes::MISSING_MODIFIER, message)
    }

    pub(super) fn atomic_return(&mut self, form: Form, has_destination: bool) -> Finding {
        let first = modifiers_of(form, self.target).into_iter().find(|modifier| matches!(modifier.name, "glc" | "sc0"));
        let request = first.map_or("th:TH_ATOMIC_RETURN", |modifier| modifier.name);
        let mnemonic = self.mnemonic();
        if has_destination && form.is(Property::AtomicReturn) {
            self.offer_addition(request, true);
            return (
                &codes::CACHE_POLICY,
                format!("{mnemonic} has a destination here, so it needs `{request}` to return the old value"),
            );
        }
        self.offer_removal(false);
        (
            &codes::CACHE_POLICY,
            format!("`{request}` asks {mnemonic} for the old value, but it has no destination to put it in"),
        )
    }
}
