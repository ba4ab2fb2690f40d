//! Takes the needless steps out of a block.

use super::step::Step;
use crate::registers::{SCALAR_TEMPORARIES, Value, Word};

/// Joins the steps of a block's instructions. `exit` is what the block's last instruction decides its jump by.
pub(super) fn joined(mut instructions: Vec<Vec<Step>>, exit: Value) -> Vec<Step> {
    let mut is_live = [true; SCALAR_TEMPORARIES.end as usize];
    let mut kept = &exit[..];
    for steps in instructions.iter_mut().rev() {
        is_live[SCALAR_TEMPORARIES.start.into()..].fill(false);
        mark_live(kept, &mut is_live);
        drop_dead_scalars(steps, &mut is_live);
        drop_copies(steps, kept);
        kept = &[];
    }
    instructions.into_iter().flatten().collect()
}

fn mark_live(words: &[Word], is_live: &mut [bool]) {
    for word in words {
        if let Word::Scalar(index) = *word {
            is_live[usize::from(index)] = true;
        }
    }
}

/// Most carries and condition codes are overwritten before anything reads them.
fn drop_dead_scalars(steps: &mut Vec<Step>, is_live: &mut [bool]) {
    for position in (0..steps.len()).rev() {
        let destinations = steps[position].destinations();
        let mut is_needed = destinations.is_empty();
        for to in destinations {
            is_needed |= to.is_row || std::mem::take(&mut is_live[usize::from(to.index)]);
        }
        if !is_needed {
            steps.remove(position);
            continue;
        }
        mark_live(&steps[position].reads(), is_live);
        if steps[position].is_opaque() {
            is_live[..SCALAR_TEMPORARIES.start.into()].fill(true);
        }
    }
}

/// Lets a step write its result straight to the register that it would be copied to.
fn drop_copies(steps: &mut Vec<Step>, kept: &[Word]) {
    // Only a few steps make up nearly every instruction, and the search below takes the square of their number.
    const MOST_STEPS: usize = 64;
    if steps.len() > MOST_STEPS || steps.iter().any(Step::is_opaque) {
        return;
    }
    let mut position = 0;
    while position < steps.len() {
        if redirect_producer(steps, position, kept).is_some() {
            steps.remove(position);
        } else {
            position += 1;
        }
    }
}

fn redirect_producer(steps: &mut [Step], copy: usize, kept: &[Word]) -> Option<()> {
    let Step::Copy { to, from } = steps[copy] else { return None };
    let readers = steps.iter().filter(|step| step.reads().contains(&from)).count();
    if !from.is_temporary() || readers > 1 || kept.contains(&from) || to.is_row != matches!(from, Word::Row(_)) {
        return None;
    }
    let copy_reads = steps[copy].reads();
    for step in steps[..copy].iter_mut().rev() {
        let reads_register = step.reads().contains(&to.word());
        let destinations = step.destinations();
        if destinations.iter().any(|other| other.word() == to.word()) {
            return None;
        }
        if let Some(produced) = destinations.iter_mut().find(|produced| produced.word() == from) {
            *produced = to;
            return Some(());
        }
        // A step that writes under `exec` reads it, and so must see it as it was.
        let is_in_the_way = destinations.iter().any(|other| other.is_under_exec && !to.is_row)
            || destinations.iter().any(|other| copy_reads.contains(&other.word()));
        if reads_register || is_in_the_way {
            return None;
        }
    }
    None
}
