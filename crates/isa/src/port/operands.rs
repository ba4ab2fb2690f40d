//! Operands that are written otherwise: lane masks, absent offsets, and numbers that stand for names.

use amdgcn_syntax::{Span, TokenKind};

use super::Porter;
use crate::form::{Immediate, Syntax};
use crate::semantics::class::{COMBINES_EXEC, SALU};
use crate::{Operand, OperandValue, Register, RegisterFile, Role, Target};

impl Porter<'_> {
    /// A mask is known by its place in a vector instruction, or by a scalar one that also names `exec` or `vcc`.
    pub(super) fn lane_masks(&mut self) {
        let (old_count, count) = (self.from.wave_size() / 32, self.to.wave_size() / 32);
        if old_count == count {
            return;
        }
        let [old_type, new_type] = [old_count, count].map(|count| format!("_b{}", 32 * count));
        let is_named_mask = |register: Register| {
            matches!(register.file, RegisterFile::Exec | RegisterFile::Vcc)
                && (register.first, register.count) == (0, old_count)
        };
        let classes = self.old.classes();
        let names_mask = classes.contains(COMBINES_EXEC)
            || self.old.operands().iter().filter_map(Operand::register).any(is_named_mask);
        let scalar_name =
            self.renamed().and_then(|name| name.strip_suffix(&old_type)).map(|stem| format!("{stem}{new_type}"));
        let scalar_name = scalar_name.filter(|name| classes.contains(SALU) && names_mask && self.has(name));
        let is_mask = |operand: &&Operand| {
            let slot = self.old.form.slot(operand.role).and_then(|slot| slot.value());
            slot.is_some_and(|slot| slot.class.is_wave_sized()) || scalar_name.is_some()
        };
        let masks = self.old.operands().iter().filter(is_mask).filter(|operand| !operand.span.is_empty());
        let masks = masks.filter_map(|operand| Some((operand.span, operand.register()?)));
        for (span, register) in Vec::from_iter(masks.filter(|(_, register)| register.count == old_count)) {
            let written = span.text(self.text);
            match (register.file, written.split_once(':')) {
                (RegisterFile::Null, _) => {}
                (RegisterFile::Exec | RegisterFile::Vcc, _) => {
                    self.edit(span, Register { count, ..register }.to_string())
                }
                _ if count > old_count => {
                    let caveat = format!("`{written}` holds a lane mask, which needs a pair of SGPRs in wave64");
                    self.result.caveat = Some(caveat);
                }
                (_, Some((first, _))) if written != register.to_string() => {
                    self.edit(Span { start: span.start + first.len() as u32, end: span.end }, "]");
                }
                _ => self.edit(span, Register { count, ..register }.to_string()),
            }
        }
        if let Some(name) = scalar_name {
            self.rename(&name);
        }
    }

    /// From gfx12 a buffer's scalar offset takes no constant, and before gfx10 there is no `null`.
    pub(super) fn scalar_offset(&mut self) {
        let Some(operand) = self.old.operand(Role::Soffset) else { return };
        let takes_constant = !self.old.encoding().is_buffer() || self.to.generation() < 12;
        match operand.value {
            OperandValue::Inline(0) if !takes_constant => self.edit(operand.span, "null"),
            OperandValue::Register(Register { file: RegisterFile::Null, .. }) if self.to.generation() < 10 => {
                match self.old.operand(Role::Offset).filter(|_| self.old.encoding().is_scalar_memory()) {
                    Some(offset) => {
                        self.edit(operand.span.to(self.value_of(offset)), self.value_of(offset).text(self.text))
                    }
                    None => self.edit(operand.span, "0"),
                }
            }
            OperandValue::Inline(1..) if !takes_constant => {
                let written = operand.span.text(self.text);
                self.edit(operand.span, "null");
                match self.old.operand(Role::Offset) {
                    Some(offset) => {
                        let sum = format!("({})+({written})", self.value_of(offset).text(self.text));
                        self.edit(self.value_of(offset), sum);
                    }
                    None => {
                        let is_earlier = |other: &&Operand| {
                            matches!(other.role, Role::Soffset | Role::Format | Role::Offen | Role::Idxen)
                        };
                        let end = self.old.operands().iter().filter(is_earlier).map(|other| other.span.end).max();
                        let end = end.unwrap_or(operand.span.end);
                        self.edit(Span { start: end, end }, format!(" offset:{written}"));
                    }
                }
                self.result.caveat = Some(format!(
                    "the constant `{written}` has moved from the scalar offset to `offset:`, where it counts in the range \
                     check and is swizzled"
                ));
            }
            _ => {}
        }
    }

    /// The constant offset of a scalar load counts dwords before gfx8, and bytes from then on.
    pub(super) fn scalar_offset_unit(&mut self) {
        let counts_dwords = |target: &Target| target.generation() < 8;
        let Some(operand) = self.old.operand(Role::Offset).filter(|_| self.old.encoding().is_scalar_memory()) else {
            return;
        };
        let Some(bytes) = self.old.memory_offset().filter(|&bytes| bytes != 0) else { return };
        if counts_dwords(self.from) == counts_dwords(self.to) {
            return;
        }
        let (number, scaling) = if counts_dwords(self.to) { (bytes / 4, ")/4") } else { (bytes, ")*4") };
        let (span, written) = (self.value_of(operand), self.value_of(operand).text(self.text));
        if written.bytes().all(|byte| byte.is_ascii_digit()) {
            self.edit(span, number.to_string());
        } else if written.strip_prefix("0x").is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            self.edit(span, format!("{number:#x}"));
        } else {
            self.edit(Span { end: span.start, ..span }, "(");
            self.edit(Span { start: span.end, ..span }, scaling);
        }
    }

    /// What follows the colon of a modifier.
    fn value_of(&self, modifier: &Operand) -> Span {
        let colon = modifier.span.text(self.text).find(':').map_or(0, |colon| colon as u32 + 1);
        Span { start: modifier.span.start + colon, end: modifier.span.end }
    }

    /// The number of a hardware register, a message or a buffer format changes between generations, and its name does not.
    pub(super) fn numbered_names(&mut self) {
        if self.from.generation() == self.to.generation() {
            return;
        }
        for operand in self.old.operands() {
            let is_numbered = match self.old.form.slot(operand.role).map(|slot| &slot.syntax) {
                Some(Syntax::Immediate(Immediate::HardwareRegister | Immediate::Message)) => true,
                _ => operand.role == Role::Format && operand.span.text(self.text).starts_with("format"),
            };
            let mut inside =
                self.tokens.iter().filter(|token| operand.span.range().contains(&token.span.range().start));
            let is_name = |text: &str| ["HW_REG_", "MSG_", "BUF_"].iter().any(|prefix| text.starts_with(prefix));
            if is_numbered
                && !inside.any(|token| token.kind == TokenKind::Identifier && is_name(token.span.text(self.text)))
            {
                let named = self.old.operand_text(operand);
                if named.contains('_') {
                    self.edit(operand.span, named);
                } else {
                    let (written, processor) = (operand.span.text(self.text), self.to.processor());
                    self.result.caveat =
                        Some(format!("`{written}` has no name, and may mean something else on {processor}"));
                }
            }
            // Before gfx11, `bound_ctrl:0` sets the bit too.
            if (operand.role, operand.value) == (Role::BoundCtrl, OperandValue::Number(1)) {
                self.edit(self.value_of(operand), "1");
            } else if (operand.role, operand.value) == (Role::BoundCtrl, OperandValue::Number(0)) {
                self.remove(operand.span);
            }
        }
    }
}
