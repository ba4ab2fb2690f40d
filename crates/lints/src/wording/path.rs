//! Words the way that a wave takes to a fault: each branch with its condition, and the arguments that lead there.

use std::path::Path;

use amdgcn_assembler::finding::Site;
use amdgcn_assembler::{FileId, FrameKind, Origin, Program};
use amdgcn_flow::launch::Launch;
use amdgcn_flow::paths::{Branch, Reason, Witness};
use amdgcn_flow::{EXEC, Function, Position, Registers, SCC, VCC};
use amdgcn_isa::semantics::{Condition, Control, Part};

use super::formula::Wording;
use super::launch::spannable;
use super::pattern::ranges;
use crate::Listing;

/// A longer path is shown by its first and its last branches.
const MOST_BRANCHES: usize = 12;

/// As in "line 17", with the file's name where that is an included one.
pub(crate) fn line_of(program: &Program, origin: Origin) -> String {
    let mut frames = program.chain(origin).map(|link| program.frame(link.frame));
    let file = frames.find(|frame| frame.kind == FrameKind::File).map_or(FileId::MAIN, |frame| frame.file);
    let line = program.anchor(origin, file).unwrap_or(origin).line + 1;
    match program.file(file).path.as_deref().and_then(Path::file_name).filter(|_| file != FileId::MAIN) {
        Some(name) => format!("line {line} of `{}`", name.display()),
        None => format!("line {line}"),
    }
}

/// Sentences to add to a finding's message, each with the full stop of the one before it.
pub(crate) fn remarks_on(witness: &Witness, listing: &Listing) -> String {
    if let Some(step) = witness.atomic {
        let (mnemonic, line) = (listing.mnemonic(step), line_of(listing.program, listing.item(step).origin));
        return format!(". The path rests on what `{mnemonic}` returns on {line}, which may rule it out");
    }
    if witness.arguments.is_empty() {
        return String::new();
    }
    let flags = witness.arguments.iter().map(|(name, value)| format!("--arg {}={value}", spannable(name)));
    format!(". A run with `{}` takes this path", Vec::from_iter(flags).join(" "))
}

/// The steps of a finding's path.
pub(crate) fn branches_of(witness: &Witness, listing: &Listing) -> Vec<(Site, String)> {
    let unlaunched = Launch::unknown(listing.program.target().wave_size());
    let launch = listing
        .graph
        .kernels_in(listing.program, listing.function)
        .first()
        .map_or(&unlaunched, |kernel| &kernel.launch);
    // A cached witness may be older than the numbers of the functions, so only its steps count.
    let line = Box::new(|position: Position| line_of(listing.program, listing.item(position.step).origin));
    let wording = Wording { launch, active: None, line };
    let function = listing.graph.function(listing.program, listing.function);
    let left_out = MOST_BRANCHES / 2..witness.branches.len().saturating_sub(MOST_BRANCHES / 2);
    let mut steps = Vec::new();
    for (index, branch) in witness.branches.iter().enumerate().filter(|(index, _)| !left_out.contains(index)) {
        let mut text = describe(branch, &wording, &function);
        if index == left_out.end && !left_out.is_empty() {
            text = format!("after {} more, this {text}", left_out.len());
        } else {
            text.insert_str(0, "this ");
        }
        steps.push((listing.site(branch.step, None), text));
    }
    steps
}

/// As in "branch is taken when `K < 64`".
fn describe(branch: &Branch, wording: &Wording, function: &Function) -> String {
    let Control::Branch(condition) = function.code[branch.step].control else { return "jump is taken".into() };
    let way = if branch.is_taken { "branch is taken" } else { "branch is not taken" };
    match &branch.reason {
        Reason::Always => format!("{way}, as it must be on this path"),
        Reason::Waves(waves) => {
            format!("{way} by wave{} {}", if waves.is_power_of_two() { "" } else { "s" }, ranges((*waves).into()))
        }
        Reason::When(flag) => match wording.condition(flag).or_else(|| flag_tested(branch, condition, function)) {
            Some(condition) => format!("{way} when {condition}"),
            None => way.into(),
        },
    }
}

/// The condition in terms of the register that the branch tests, for a value that cannot be traced to the arguments.
fn flag_tested(branch: &Branch, condition: Condition, function: &Function) -> Option<String> {
    let (name, registers, is_taken_at_zero) = match condition {
        Condition::Scc(is_set) => ("scc", SCC, !is_set),
        Condition::VccZero(is_zero) => ("vcc", VCC, is_zero),
        Condition::ExecZero(is_zero) => ("exec", EXEC, is_zero),
        Condition::Other => return None,
    };
    let state = format!("`{name}` is {}0", if is_taken_at_zero == branch.is_taken { "" } else { "not " });
    let tested = Registers { first: registers.start, count: 1 };
    let writes = function.writes_reaching(branch.step, tested, Part::Whole);
    Some(match writes.links[..] {
        [write] if !writes.from_entry => format!("{state} after `{}`", function.instruction(write.step)?.text()),
        _ => state,
    })
}
