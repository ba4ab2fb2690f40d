//! `--fix` gives an instruction of another target its name on this one. Such a fix may be preferred only where a port
//! would find that the two formulas agree.

use amdgcn_assembler::tokens_of;
use amdgcn_isa::form::Form;
use amdgcn_isa::sample::specimen;
use amdgcn_isa::{Instruction, Processor, Target, assemble, explain};
use amdgcn_semantics::Modes;
use amdgcn_syntax::NoSymbols;
use rustc_hash::FxHashSet;

use super::comparison::{Difference, Proviso, compare};

/// What the line becomes on `to` through a preferred fix of its mnemonic, if it needs one and has one.
fn renamed(text: &str, to: &Target) -> Option<Instruction> {
    let tokens = tokens_of(text);
    let problem = assemble(text, &tokens, to, &mut NoSymbols).err()?;
    let fix = explain(&problem, text, &tokens, to, &mut NoSymbols).fixes.into_iter().find(|fix| fix.preferred)?;
    let [(span, name)] = &fix.edits[..] else { return None };
    let fixed = (span.start == 0).then(|| format!("{name}{}", &text[span.end as usize..]))?;
    assemble(&fixed, &tokens_of(&fixed), to, &mut NoSymbols).ok()
}

#[test]
fn a_preferred_fix_of_a_mnemonic_keeps_the_formula() {
    let pairs = [
        ("gfx1201", "gfx700"),
        ("gfx1201", "gfx803"),
        ("gfx1201", "gfx942"),
        ("gfx1201", "gfx1030"),
        ("gfx1100", "gfx900"),
        ("gfx803", "gfx906"),
        ("gfx906", "gfx1201"),
    ];
    let (mut count, mut faults) = (0, Vec::new());
    for (from, to) in pairs {
        let [from, to] = [from, to].map(|name| {
            Target::new(Processor::from_name(name).unwrap()).with_attributes("+wavefrontsize64,-real-true16").unwrap()
        });
        let mut seen = FxHashSet::default();
        let specimens = Form::all()
            .filter(|form| form.processors().contains(from.processor()))
            .filter_map(|form| specimen(form, &from));
        for old in specimens.filter(|old| seen.insert((old.mnemonic(), old.bytes().len()))) {
            let Some(new) = renamed(&old.text(), &to) else { continue };
            count += 1;
            match compare(&old, &new, [Modes::COMPILED; 2]) {
                // The limit in `m0` and the layout of a resource concern every such instruction of the target alike.
                Ok(provisos) if !provisos.iter().any(|proviso| matches!(proviso, Proviso::Quiet(_))) => {}
                Err(Difference::NoFormula) => {}
                verdict => faults.push(format!("{} is {} on {}: {verdict:?}", old.text(), new.text(), to.processor())),
            }
        }
    }
    assert!(faults.is_empty(), "{} of {count}:\n{}", faults.len(), faults.join("\n"));
    assert!(count > 500, "only {count} instructions have a preferred fix");
}
