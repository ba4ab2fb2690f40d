//! Mnemonics: the same operation under another name, and the nearest one where it is gone.

use amdgcn_syntax::Span;

use super::Porter;
use crate::explain::renames::{self, Difference};
use crate::explain::split_suffix;
use crate::{OperandValue, Role};

impl Porter<'_> {
    /// The new target's own name for the operation.
    pub(super) fn renamed(&self) -> Option<&'static str> {
        renames::name_on(self.old.mnemonic(), self.from, self.to)
    }

    fn stem(&self) -> Span {
        let span = self.tokens[0].span;
        Span::new(0, split_suffix(span.text(self.text)).0.len())
    }

    pub(super) fn rename(&mut self, name: &str) {
        self.edit(self.stem(), name);
    }

    pub(super) fn name(&mut self) {
        if let Some(second) = self.old.second_mnemonic() {
            let written =
                self.tokens.iter().skip(1).find(|token| token.span.text(self.text).eq_ignore_ascii_case(second));
            if let Some((token, name)) = written.zip(renames::name_on(second, self.from, self.to)) {
                self.edit(token.span, name);
            }
        }
        if self.integer_dot_product() {
            return;
        }
        let is_written_so = |name: &str| self.stem().text(self.text).eq_ignore_ascii_case(name);
        match self.renamed() {
            Some(name) if is_written_so(name) => {}
            Some(name) if name == self.old.mnemonic() && self.keeps_its_operation() => {}
            Some(name) => self.rename(name),
            None => self.nearest_operation(),
        }
    }

    /// Whether the name as it is written, which may be an alias, stands for the same mnemonic on the new target.
    fn keeps_its_operation(&mut self) -> bool {
        matches!(self.assembled().as_deref(), Some([new]) if new.mnemonic() == self.old.mnemonic())
    }

    /// From gfx11, `neg_lo:` says which factors of an integer dot product are signed. llvm-mc still takes the old name of
    /// the signed product there, but gives it unsigned factors.
    fn integer_dot_product(&mut self) -> bool {
        let names = |count: u32| {
            let bits = 32 / count;
            [
                format!("v_dot{count}_i32_iu{bits}"),
                format!("v_dot{count}_i32_i{bits}"),
                format!("v_dot{count}_u32_u{bits}"),
            ]
        };
        let (mnemonic, old) = (self.old.mnemonic(), self.old);
        let count = match mnemonic.get(..6) {
            Some("v_dot4") => 4,
            Some("v_dot8") => 8,
            _ => return false,
        };
        let [mixed, signed, unsigned] = names(count);
        let span = |role: Role| old.operand(role).map(|operand| operand.span);
        if mnemonic == mixed && !self.has(&mixed) {
            match old.number(Role::NegLo).unwrap_or(0) & 3 {
                0 => self.rename(&unsigned),
                3 => self.rename(&signed),
                _ => {
                    let processor = self.to.processor();
                    self.result.caveat = Some(format!("{processor} has no product of a signed and an unsigned factor"));
                    return true;
                }
            }
            span(Role::NegLo).into_iter().for_each(|list| self.remove(list));
            return true;
        }
        let is_signed = mnemonic.replacen("c_", "_", 1) == signed;
        let Some((result, second)) = span(Role::Vdst).zip(span(Role::Src1)) else { return false };
        if is_signed && self.has(&mixed) {
            let (last, addend) = match span(Role::Src2) {
                Some(addend) => (addend, String::new()),
                None => (second, format!(", {}", result.text(self.text))),
            };
            self.rename(&mixed);
            self.edit(Span { start: last.end, end: last.end }, addend + " neg_lo:[1,1,0]");
        }
        is_signed && self.has(&mixed)
    }

    fn nearest_operation(&mut self) {
        let (mnemonic, processor) = (self.old.mnemonic(), self.to.processor());
        let span = |role: Role| self.old.operand(role).map(|operand| operand.span);
        let near = renames::counterparts(mnemonic).filter(|(near, _)| self.has(near.name));
        for (near, difference) in Vec::from_iter(near) {
            let swapped = match difference {
                Difference::Rounding => {
                    let caveat = format!("`{mnemonic}` became `{}`, {}", near.name, difference.words());
                    self.result.caveat = Some(caveat);
                    None
                }
                Difference::SwappedSources => span(Role::Src0).zip(span(Role::Src1)),
                Difference::SwappedData => span(Role::Data0).zip(span(Role::Data1)),
                Difference::Accumulator if span(Role::Src2).is_none() => {
                    let Some((result, last)) = span(Role::Vdst).zip(span(Role::Src1)) else { continue };
                    self.edit(Span { start: last.end, end: last.end }, format!(", {}", result.text(self.text)));
                    None
                }
                Difference::ShortConstant => {
                    let Some(constant) = self.old.operand(Role::Simm16) else { continue };
                    if let OperandValue::Number(bits) = constant.value
                        && mnemonic.ends_with("_i32")
                        && bits & 0x8000 != 0
                    {
                        self.edit(constant.span, (bits as i16).to_string());
                    }
                    None
                }
                _ => continue,
            };
            if let Some((first, second)) = swapped {
                self.edit(first, second.text(self.text));
                self.edit(second, first.text(self.text));
            }
            return self.rename(near.name);
        }
        if mnemonic == "v_mad_legacy_f32" && self.has("v_mul_legacy_f32") {
            self.split_legacy_multiply_add();
        } else if self.has(mnemonic) {
            self.result.caveat =
                Some(format!("`{mnemonic}` is another operation on {processor}, which lacks this one"));
        }
    }

    /// A legacy multiply-add rounds after each step, as a product followed by a sum does. The product needs a register
    /// that the addend is not in.
    fn split_legacy_multiply_add(&mut self) {
        let [result, factor, addend] = [Role::Vdst, Role::Src1, Role::Src2].map(|role| self.old.operand(role));
        let (Some(result), Some(factor), Some(addend)) = (result, factor, addend) else { return };
        if result.register() != addend.register() {
            let result = result.span.text(self.text);
            self.rename("v_mul_legacy_f32");
            self.edit(
                Span { start: factor.span.end, end: addend.span.start },
                format!("\nv_add_f32_e64 {result}, {result}, "),
            );
            self.result.caveat = Some("`v_mad_legacy_f32` became two instructions, which may keep denormals".into());
        }
    }

    /// The other encoding may be the only one, or the only one that takes these operands.
    pub(super) fn drop_size_suffix(&mut self) {
        let suffix = Span { start: self.stem().end, end: self.tokens[0].span.end };
        let is_size = ["_e32", "_e64"].iter().any(|size| suffix.text(self.text).eq_ignore_ascii_case(size));
        if is_size && self.assembled().is_none() {
            let kept = self.result.edits.clone();
            self.edit(suffix, "");
            if self.assembled().is_none() {
                self.result.edits = kept;
            }
        }
    }
}
