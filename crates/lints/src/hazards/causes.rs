//! Cuts the hazards of a function down to one for each cause.

use amdgcn_flow::Summary;
use rustc_hash::FxHashMap;

use super::hazard::Hazard;
use super::rule::Unit;

/// Fewer warnings that look alike may be separate slips. From this many on, they are one pattern that was copied.
const FEWEST_COPIES: usize = 3;

/// Keeps the worst hazard of each remedy on a line, and drops those that the remedies further up would mend too.
pub(super) fn one_for_each_remedy(mut found: Vec<Hazard>) -> Vec<Hazard> {
    let remedy = |hazard: &Hazard| (hazard.rule.remedy, hazard.rule.distance.unit() == Unit::WaitStates);
    found.sort_by_key(|hazard| {
        (hazard.consumer, hazard.doubt.is_some(), std::cmp::Reverse((hazard.lacking(), hazard.producer)))
    });
    let mut kept: Vec<Hazard> = Vec::new();
    for hazard in found {
        let on_the_way = |earlier: &&Hazard| {
            earlier.consumer == hazard.consumer || (hazard.straight && earlier.consumer > hazard.producer)
        };
        let same_remedy =
            kept.iter().rev().take_while(on_the_way).filter(|earlier| {
                remedy(earlier) == remedy(&hazard) && earlier.doubt.is_some() <= hazard.doubt.is_some()
            });
        // A named remedy ends the hazard whatever the distance.
        let gained = |earlier: &Hazard| if earlier.rule.remedy.is_some() { u8::MAX } else { earlier.lacking() };
        if same_remedy.map(gained).fold(0, u8::saturating_add) < hazard.lacking() {
            kept.push(hazard);
        }
    }
    kept
}

/// Unrolled code repeats a fault in every round, and a kernel that does without LLVM's extra padding does so in
/// hundreds of places. The first of each kind stands for the rest.
pub(super) fn one_for_each_pattern(found: Vec<Hazard>, code: &[&Summary]) -> Vec<Hazard> {
    let pattern = |hazard: &Hazard| {
        let shape = (code[hazard.producer].opcode, code[hazard.consumer].opcode, hazard.lacking());
        // A remedy that names a register differs from place to place.
        let place = hazard.rule.remedy.is_some_and(|remedy| remedy.contains('{')).then_some(hazard.consumer);
        (hazard.rule.name, hazard.doubt.map(|doubt| doubt as u8), hazard.doubt.is_none().then_some((shape, place)))
    };
    let mut groups: FxHashMap<_, Vec<Hazard>> = FxHashMap::default();
    found.into_iter().for_each(|hazard| groups.entry(pattern(&hazard)).or_default().push(hazard));
    let mut kept = Vec::new();
    for mut group in groups.into_values() {
        if group[0].doubt.is_some() || group.len() >= FEWEST_COPIES {
            group[0].others = group.split_off(1);
        }
        kept.append(&mut group);
    }
    kept.sort_by_key(|hazard| (hazard.consumer, hazard.doubt, hazard.rule.name));
    kept
}
