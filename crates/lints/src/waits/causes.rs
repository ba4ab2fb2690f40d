//! Gathers the uses that lack one and the same wait, as when a batch of loads is read with no wait after it.

use std::collections::VecDeque;

use amdgcn_flow::{Function, Summary};
use amdgcn_isa::semantics::{Counter, UNLIMITED};
use rustc_hash::FxHashSet;

use super::conflicts::MissingWait;
use super::scoreboard::Scoreboard;

/// Bounds the work for one finding: the steps that it gathers uses from, and those that it searches for its operation.
const MOST_STEPS: usize = 2048;

/// `found` is in the order of the steps. The answer has the nearest operations first, which are likeliest to be late.
pub(super) fn one_for_each(found: Vec<MissingWait>, function: &Function, scoreboard: &Scoreboard) -> Vec<MissingWait> {
    let mut kept: Vec<MissingWait> = Vec::new();
    let mut latest = [None::<usize>; Counter::ALL.len()];
    for wait in found {
        let counter = wait.cause.queue.counter;
        let first = latest[counter as usize].filter(|_| wait.remedy.limits().count() == 1);
        match first.and_then(|first| Some((first, count_at(kept[first].step, &wait, function, scoreboard)?))) {
            Some((first, count)) => {
                kept[first].remedy.tighten(counter, count);
                kept[first].others.push(wait);
            }
            None => {
                wait.remedy.limits().for_each(|(counter, _)| latest[counter as usize] = Some(kept.len()));
                kept.push(MissingWait { distance: distance(function, wait.operation(), wait.step), ..wait });
            }
        }
    }
    gather_replays(&mut kept);
    kept.sort_by_key(|wait| wait.distance.unwrap_or(usize::MAX));
    kept
}

/// Code that is not written for replay has one fault, though it shows after nearly every memory instruction.
fn gather_replays(found: &mut Vec<MissingWait>) {
    let is_replay = |wait: &mut MissingWait| wait.remedy.limits().all(|(counter, _)| counter == Counter::Translation);
    let mut replays = Vec::from_iter(found.extract_if(.., is_replay)).into_iter();
    found.extend(replays.next().map(|first| MissingWait { copies: replays.collect(), ..first }));
}

/// The count with which a wait at `first` would serve `later` too. There is none if a path to `later` avoids `first`, if
/// its operation starts after `first`, or if the code has a wait of its own on the way.
fn count_at(first: usize, later: &MissingWait, function: &Function, scoreboard: &Scoreboard) -> Option<u8> {
    let (queue, between) = (later.cause.queue, first..later.step);
    if between.len() > MOST_STEPS || between.contains(&later.operation()) {
        return None;
    }
    let is_entered_from_between = |block: usize| {
        let sources = function.predecessors(block);
        let ends_between = |&source: &u32| between.contains(&(function.blocks[source as usize].steps.end - 1));
        !sources.is_empty() && sources.iter().all(ends_between)
    };
    let code = &function.code[between.clone()];
    let is_served = (function.block_of(first) + 1..=function.block_of(later.step)).all(is_entered_from_between)
        && code[1..].iter().all(|summary| summary.waits[queue.counter] == UNLIMITED);
    let joins = |summary: &&&Summary| scoreboard.queues(summary).chain(summary.translation_queue).any(|it| it == queue);
    let joined = code.iter().filter(joins).count();
    is_served.then(|| usize::from(later.remedy[queue.counter]).saturating_sub(joined) as u8)
}

/// The steps on the shortest path, unless that is very long.
fn distance(function: &Function, from: usize, to: usize) -> Option<usize> {
    let (mut queue, mut seen) = (VecDeque::from([(from, 0)]), FxHashSet::default());
    while let Some((step, length)) = queue.pop_front().filter(|_| seen.len() < MOST_STEPS) {
        for next in function.next(step).into_iter().chain(function.target(step)) {
            if next == to {
                return Some(length + 1);
            }
            queue.extend(seen.insert(next).then_some((next, length + 1)));
        }
    }
    None
}
