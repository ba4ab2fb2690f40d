//! The new text of one instruction, and whether that is known to mean what the old text did.

use amdgcn_isa::port::{Counterpart, Route, counterpart};
use amdgcn_isa::{Half, Instruction, Role, Target, hardware};
use amdgcn_semantics::{Format, Modes};
use amdgcn_syntax::{NoSymbols, Scope, Span};

use super::comparison::{Difference, Proviso, compare};
use super::{Remark, Weight};

/// What becomes of an instruction, wherever it stands.
#[derive(Default)]
pub(super) struct Translation {
    /// To the instruction's text.
    pub(super) edits: Vec<(Span, String)>,
    /// The old text gives the same bytes on the new target.
    pub(super) is_optional: bool,
    pub(super) remarks: Vec<Remark>,
    /// The meaning is kept only where these hold.
    pub(super) provisos: Vec<Proviso>,
}

impl Translation {
    /// `old` is what `text` assembles to. `modes` are those that it may run in, on the old target and on the new one.
    pub(super) fn of(
        old: &Instruction,
        text: &str,
        scope: &mut dyn Scope,
        route: &Route,
        modes: &[[Modes; 2]],
    ) -> Translation {
        let counterpart = counterpart(old, text, &amdgcn_assembler::tokens_of(text), route, scope);
        Translation::checked(old, text, counterpart, modes)
    }

    /// An instruction that is written as data can only stay as it is.
    pub(super) fn of_words(old: &Instruction, route: &Route, modes: &[[Modes; 2]]) -> Translation {
        let text = old.text();
        let tokens = amdgcn_assembler::tokens_of(&text);
        if let Ok(same) = amdgcn_isa::assemble(&text, &tokens, old.target(), &mut NoSymbols) {
            let counterpart = counterpart(&same, &text, &tokens, route, &mut NoSymbols);
            match counterpart.instructions.as_deref() {
                // The words that pad the end of the code are never run.
                _ if old.mnemonic() == "s_code_end" => return Translation::default(),
                Some([new]) if new.bytes() == old.bytes() => {
                    let edits = counterpart.edits.len();
                    let translation = Translation::checked(&same, &text, counterpart, modes);
                    if translation.edits.len() == edits {
                        return Translation { edits: Vec::new(), ..translation };
                    }
                }
                _ => {}
            }
        }
        let words = format!("these words are `{text}`, which the new target encodes otherwise or lacks");
        Translation { remarks: vec![Remark::unfinished(words)], ..Translation::default() }
    }

    fn checked(old: &Instruction, text: &str, counterpart: Counterpart, modes: &[[Modes; 2]]) -> Translation {
        let Counterpart { edits, is_optional, caveat, general_caveat, instructions, follows_rule } = counterpart;
        let mut translation = Translation { edits, is_optional, ..Translation::default() };
        translation.remarks.extend(general_caveat.map(|words| Remark::unfinished(words).once()));
        match (caveat, instructions.as_deref()) {
            (Some(words), _) => translation.remarks.push(Remark::unfinished(words)),
            // A line that does not assemble is listed with its error.
            (None, None) => {}
            _ if follows_rule => {}
            (None, Some([new])) => translation.compare(old, text, new, modes),
            (None, Some(_)) => translation.remarks.push(Remark::unfinished("check what this has become".into())),
        }
        translation
    }

    fn compare(&mut self, old: &Instruction, text: &str, new: &Instruction, modes: &[[Modes; 2]]) {
        let (from, to) = (old.target().processor(), new.target().processor());
        let mut cleared = None;
        for &modes in modes {
            match compare(old, new, modes) {
                Ok(provisos) => self.provisos.extend(provisos),
                Err(Difference::HalfIsNoLongerCleared(half)) => cleared = Some(half),
                Err(difference) => return self.remarks.push(explained(difference, old, new.target())),
            }
        }
        self.provisos.dedup();
        let Some(half) = cleared else { return };
        let Some(result) = old.operand(Role::Vdst).map(|operand| operand.span.text(text)) else {
            return self.remarks.push(explained(Difference::OtherHalf, old, new.target()));
        };
        let kept = if half == Half::High { "0xffff" } else { "0xffff0000" };
        self.edits.push((Span::new(text.len(), text.len()), format!("\nv_and_b32 {result}, {kept}, {result}")));
        self.is_optional = false;
        let words = format!(
            "a 16-bit result clears the other half of its register on {from} and not on {to}, so `v_and_b32` now follows \
             each; remove those whose other half is never read"
        );
        self.remarks.push(Remark { weight: Weight::Note, words, is_said_once: true });
    }
}

fn explained(difference: Difference, old: &Instruction, to: &Target) -> Remark {
    let (name, from, to) = (old.mnemonic(), old.target().processor(), to.processor());
    let remark = Remark::unfinished(match difference {
        Difference::NoFormula => format!("it is not known whether `{name}` does on {to} what it does on {from}"),
        Difference::HalfIsNoLongerCleared(_) | Difference::OtherHalf => {
            format!("`{name}` writes 16 bits, and only one of {from} and {to} keeps the other half of the register")
        }
        Difference::Formats(old, new) => format!(
            "`{name}` takes its 8-bit floats as {} on {from} and as {} on {to}, so the same bits stand for other numbers",
            standard_of(old),
            standard_of(new)
        ),
        Difference::SignallingNans => format!(
            "of a signalling NaN and a number, `{name}` gives a NaN on one of {from} and {to} and the number on the other"
        ),
        Difference::Denormals => format!("`{name}` treats denormals otherwise on {to} than on {from}"),
        Difference::Lanes => format!("`{name}` reaches other lanes on {to} than on {from}"),
        Difference::Address => format!("`{name}` works out another address on {to} than on {from}"),
        Difference::HardwareRegister => format!("this hardware register may have other fields on {to} than on {from}"),
        Difference::Summation => {
            format!("every `{name}` rounds its sums otherwise on {to}, so the last bits may differ")
        }
        Difference::MatrixLayout => format!("`{name}` has its elements in other lanes or registers on {to}"),
        Difference::Result => format!("`{name}` may give another result on {to} than on {from}"),
    });
    if difference == Difference::Summation { remark.once() } else { remark }
}

/// For a proviso that does not hold where the instruction stands.
pub(super) fn unmet(proviso: Proviso, old: &Instruction, to: &Target) -> Remark {
    let processor = to.processor();
    match proviso {
        Proviso::Quiet(_) => explained(Difference::SignallingNans, old, to),
        Proviso::WholeLds if hardware::bounds_lds_by_m0(to) => {
            Remark::unfinished(format!("{processor} checks LDS addresses against `m0`: set it to -1 before each access"))
                .once()
        }
        Proviso::WholeLds => {
            Remark::unfinished(format!("`m0` may limit this access's addresses, which it does not on {processor}"))
        }
        Proviso::ResourceFromLaunch(_) => Remark::unfinished(format!(
            "{processor} reads the stride, the size and the fourth word of a buffer resource in another way: check where \
             each resource is made"
        ))
        .once(),
    }
}

fn standard_of(format: Format) -> &'static str {
    if matches!(format, Format::E4M3Fnuz | Format::E5M2Fnuz) { "FNUZ" } else { "OCP" }
}
