//! Waits and hazards between the last instructions before a call or a return, and the first ones after it.
//!
//! A function's own checks stop at a call, since their results are cached by the function alone. This looks at a short
//! path across each call, and is cheap enough to run every time.

use amdgcn_assembler::Program;
use amdgcn_assembler::finding::Finding;
use amdgcn_flow::{Function, FunctionId, Graph, Position, Summary};
use amdgcn_isa::Role;
use amdgcn_isa::semantics::Control;
use amdgcn_isa::semantics::class::OPAQUE;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Listing;
use crate::hazards::{self, LONGEST_PATH, Rulebook};
use crate::waits;

/// Bound the work in a file of thousands of functions.
const MOST_CALLS: usize = 1024;
const MOST_RETURNS: usize = 4;

pub(crate) fn findings(program: &Program, graph: &Graph, rulebook: &Rulebook) -> Vec<Finding> {
    let calls = graph.calls(program).iter().filter_map(|call| Some((call.site, call.callee?)));
    let calls = Vec::from_iter(calls.take(MOST_CALLS));
    let mut functions: FxHashMap<FunctionId, Function> = FxHashMap::default();
    for id in calls.iter().flat_map(|(site, callee)| [site.function, callee.function]) {
        functions.entry(id).or_insert_with(|| graph.function(program, id));
    }
    let mut returns = FxHashMap::default();
    let mut seam = Seam { program, graph, rulebook, reported: FxHashSet::default(), findings: Vec::new() };
    for (site, entry) in calls {
        let (caller, callee) = (&functions[&site.function], &functions[&entry.function]);
        seam.check((caller, site.step), (callee, entry.step));
        let link = caller.instruction(site.step).and_then(|call| call.register(Role::Sdst));
        let goes_back = |&&jump: &&usize| callee.instruction(jump).and_then(|it| it.register(Role::Src0)) == link;
        let jumps = returns.entry(entry).or_insert_with(|| computed_jumps(callee, entry.step));
        for &jump in jumps.iter().filter(goes_back).take(MOST_RETURNS) {
            caller.next(site.step).into_iter().for_each(|next| seam.check((callee, jump), (caller, next)));
        }
    }
    seam.findings
}

/// The computed jumps that can be reached from `entry` and lead to no known place.
fn computed_jumps(function: &Function, entry: usize) -> Vec<usize> {
    let (mut pending, mut seen, mut jumps) = (vec![function.block_of(entry)], FxHashSet::default(), Vec::new());
    while let Some(index) = pending.pop() {
        let block = &function.blocks[index];
        let last = block.steps.end - 1;
        if seen.insert(index) {
            pending.extend(block.successors());
            let is_open = function.code[last].control == Control::ComputedJump && function.target(last).is_none();
            jumps.extend(is_open.then_some(last));
        }
    }
    jumps
}

struct Seam<'a> {
    program: &'a Program,
    graph: &'a Graph,
    rulebook: &'a Rulebook,
    /// A place gets one missing wait and one hazard, however many callers lead to it.
    reported: FxHashSet<(Position, bool)>,
    findings: Vec<Finding>,
}

impl Seam<'_> {
    /// Control goes from the step `last` of one function to the step `first` of another.
    fn check(&mut self, (from, last): (&Function, usize), (to, first): (&Function, usize)) {
        let is_straight = |function: &Function, step: usize| {
            function.next(step).is_some() && function.target(step).is_none() && !function.code[step].is(OPAQUE)
        };
        let start = last - (0..last).rev().take_while(|&step| is_straight(from, step)).take(LONGEST_PATH).count();
        let end = first + (first..).take_while(|&step| is_straight(to, step)).take(LONGEST_PATH).count();
        // The call itself is no longer a step into the unknown.
        let mut transfer: Summary = from.code[last].clone();
        transfer.classes.remove(OPAQUE);
        let code = [&from.code[start..last], &[&transfer][..], &to.code[first..=end]].concat();
        let junction = last + 1 - start;
        let (before, after) = (|index: usize| start + index, |index: usize| first + index - junction);
        let listing = |function: &Function| Listing { program: self.program, graph: self.graph, function: function.id };
        let (origin, destination) = (listing(from), listing(to));

        let instruction =
            |index| if index < junction { from.instruction(before(index)) } else { to.instruction(after(index)) };
        for wait in waits::missing_waits_in_line(&code, &instruction, &self.graph.summaries.machine) {
            let (operation, step) = (wait.operation(), wait.step);
            if operation < junction && step >= junction && self.reported.insert((to.position(after(step)), true)) {
                self.findings
                    .push(wait.renumbered(before(operation), after(step)).finding_across(&origin, &destination));
            }
        }
        for mut hazard in hazards::check_across(&code, junction, self.rulebook) {
            (hazard.producer, hazard.consumer) = (before(hazard.producer), after(hazard.consumer));
            if self.reported.insert((to.position(hazard.consumer), false)) {
                self.findings.push(hazard.finding_across(&origin, &destination));
            }
        }
    }
}
