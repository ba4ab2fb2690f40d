//! Every hazard that is checked. `docs/hazards.md` lists the rows, and `examples` has a test for each.

mod gcn;
mod gfx1250;
mod matrix;
mod rdna;

use super::rule::Rule;
pub(super) use matrix::cdna2 as shifts_misread_last_vgpr;

pub(super) fn rules() -> impl Iterator<Item = &'static Rule> {
    gcn::RULES.iter().chain(matrix::RULES).chain(rdna::RULES).chain(gfx1250::RULES)
}
