//! Says where a file assembles only in a mode that was inferred, which llvm-mc would not do by itself.

use amdgcn_isa::Target;
use rustc_hash::FxHashSet;

use super::stated::Stated;
use crate::finding::Finding;
use crate::{ItemKind, Origin, Program, codes};

/// A file that depends on the mode shows it well within this many different instructions.
const INSTRUCTIONS_TRIED: usize = 2000;

/// A hint on the first instruction that needs the inferred wave size or true16 mode.
pub(crate) fn inferred_mode(program: &Program, stated: &Stated) -> Option<Finding> {
    let (chosen, usual) = (program.target(), stated.target(program.target().processor()));
    let sign = |is_on: bool| if is_on { '+' } else { '-' };
    let wave = (chosen.wave_size() != usual.wave_size()).then(|| format!("+wavefrontsize{}", chosen.wave_size()));
    let true16 =
        (chosen.uses_true16() != usual.uses_true16()).then(|| format!("{}real-true16", sign(chosen.uses_true16())));
    let features = wave.into_iter().chain(true16).reduce(|wave, true16| format!("{wave},{true16}"))?;

    let assembles = |origin: Origin, target: &Target| {
        amdgcn_isa::assemble(program.text(origin), &program.tokens(origin), target, &mut program.scope(origin)).is_ok()
    };
    let mut seen = FxHashSet::default();
    let distinct =
        program.items().iter().filter(|item| matches!(item.kind, ItemKind::Instruction(id) if seen.insert(id)));
    let mut origins = distinct.take(INSTRUCTIONS_TRIED).map(|item| item.origin);
    let origin = origins.find(|&origin| !assembles(origin, &usual) && assembles(origin, chosen))?;
    let message = format!("this assembles only with `-mattr={features}`, which is inferred here; llvm-mc must be told");
    Some(Finding::new(codes::INFERRED_TARGET, origin.whole(), message))
}
