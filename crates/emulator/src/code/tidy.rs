//! Takes the needless steps out of a block.

use amdgcn_semantics::{IntOp, Op, Type};

use super::chain::Chain;
use super::common_ops::CommonOp;
use super::step::{Apply, Destination, Step};
use crate::registers::{SCALAR_TEMPORARIES, Value, Word};

/// Only a few steps make up nearly every instruction, and the searches among them take the square of their number.
const MOST_STEPS: usize = 64;

/// Joins the steps of a block's instructions. `exit` is what the block's last instruction decides its jump by.
pub(super) fn joined(mut instructions: Vec<Vec<Step>>, exit: Value) -> Vec<Step> {
    let mut is_live = [true; SCALAR_TEMPORARIES.end as usize];
    let mut kept = &exit[..];
    for steps in instructions.iter_mut().rev() {
        is_live[SCALAR_TEMPORARIES.start.into()..].fill(false);
        mark_live(kept, &mut is_live);
        drop_dead_scalars(steps, &mut is_live);
        if steps.len() <= MOST_STEPS && !steps.iter().any(Step::is_opaque) {
            drop_dead_rows(steps);
            chain_operations(steps);
            drop_copies(steps, kept);
        }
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

fn readers(steps: &[Step], word: Word) -> usize {
    steps.iter().map(|step| step.reads().iter().filter(|&&read| read == word).count()).sum()
}

/// A temporary row may have served only a carry that has been dropped.
fn drop_dead_rows(steps: &mut Vec<Step>) {
    for position in (0..steps.len()).rev() {
        if let &Step::Select { to, .. } = &steps[position]
            && to.word().is_temporary()
            && readers(steps, to.word()) == 0
        {
            steps.remove(position);
        }
    }
}

/// Joins two operations into one step, where only the second reads the first one's result. No register has been written
/// between them yet, since an instruction's writes are still its last steps.
fn chain_operations(steps: &mut Vec<Step>) {
    for position in (0..steps.len()).rev() {
        if let Some((reader, chained)) = chain_from(steps, position) {
            steps[reader] = Step::Lanes(chained);
            steps.remove(position);
        }
    }
}

/// The position of the step that reads this one's result, and the step that does the work of both.
fn chain_from(steps: &[Step], position: usize) -> Option<(usize, Apply)> {
    let Step::Lanes(first @ Apply { chain: Chain { second: None, .. }, .. }) = &steps[position] else { return None };
    let is_wide = first.chain.result_type() == Some(Type::Wide);
    let result = [first.results[0].word(), if is_wide { first.results[1].word() } else { Word::ZERO }];
    let reader = steps.iter().position(|step| step.reads().contains(&result[0]))?;
    let Step::Lanes(second @ Apply { chain: Chain { second: None, .. }, .. }) = &steps[reader] else { return None };
    let is_commutative = matches!(second.chain.first, Op::Int(IntOp::Add | IntOp::Or | IntOp::And, _));
    let other = match second.operands {
        [own, other, _] if own == result => other,
        [other, own, _] if own == result && is_commutative => other,
        _ => return None,
    };
    let chain = Chain { second: Some(second.chain.first), ..first.chain };
    let chained = Apply::new(chain, [first.operands[0], first.operands[1], other], second.results);
    let is_only_reader = result.iter().all(|&word| word == Word::ZERO || readers(steps, word) == 1);
    (is_only_reader && chained.common != CommonOp::Other).then_some((reader, chained))
}

/// Lets a step write its result straight to the register that it would be copied to.
fn drop_copies(steps: &mut Vec<Step>, kept: &[Word]) {
    for load in (0..steps.len()).rev() {
        redirect_load(steps, load);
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

/// Lets a load fill the registers themselves, if all its words are only copied to a run of them.
fn redirect_load(steps: &mut Vec<Step>, load: usize) -> Option<()> {
    let Step::Access(access) = &steps[load] else { return None };
    let (first, words) = (access.result, access.is_plain_load.then_some(access.bytes.div_ceil(4) as u16)?);
    let mut later = load + 1..steps.len();
    let is_copy_of = |step: &Step, row: u16| matches!(*step, Step::Copy { from, .. } if from == Word::Row(row));
    let first_copy = later.find(|&position| is_copy_of(&steps[position], first))?;
    let copies = first_copy..first_copy + usize::from(words);
    let register = steps[first_copy].destinations()[0].index;
    for (word, position) in (0..words).zip(copies.clone()) {
        let to = Destination { index: register + word, is_row: true, is_under_exec: true };
        let is_plain = matches!(*steps.get(position)?, Step::Copy { to: own, .. } if own == to);
        let is_in_the_way = |step: &mut Step| {
            step.reads().contains(&to.word())
                || step.destinations().iter().any(|other| other.word() == to.word() || !other.is_row)
        };
        if !is_plain || !is_copy_of(&steps[position], first + word) || readers(steps, Word::Row(first + word)) > 1 {
            return None;
        }
        if steps[load + 1..first_copy].iter_mut().any(is_in_the_way) {
            return None;
        }
    }
    steps.drain(copies);
    let Step::Access(access) = &mut steps[load] else { return None };
    access.result = register;
    Some(())
}

fn redirect_producer(steps: &mut [Step], copy: usize, kept: &[Word]) -> Option<()> {
    let Step::Copy { to, from } = steps[copy] else { return None };
    if !from.is_temporary()
        || readers(steps, from) > 1
        || kept.contains(&from)
        || to.is_row != matches!(from, Word::Row(_))
    {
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
