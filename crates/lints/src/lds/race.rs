//! Two accesses to one byte of LDS that nothing orders.

use amdgcn_assembler::finding::{Change, Finding, Remedy};
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::Position;
use amdgcn_flow::dry_run::lds::{Race, RaceCause, Racer};
use amdgcn_isa::hardware;
use amdgcn_isa::semantics::{Direction, Waits};
use rustc_hash::FxHashMap;

use super::{Subject, as_hint};
use crate::wording;

pub(crate) const LDS_RACE: FindingCode = FindingCode {
    name: "lds-race",
    severity: Severity::Warning,
    documentation: "Two accesses meet at a byte of LDS with nothing to order them, and one of them writes. Either two \
        waves have no barrier between them, or an access is still in flight at the barrier, or a wave uses bytes that \
        its own copy to or from memory has not finished with. The message gives the waves and the bytes of one such \
        meeting. It is only a hint where it rests on data or on a guess at the workgroup's size, and for a `ds_` \
        instruction in flight before gfx10, where LDS keeps them in order.",
};

pub(super) fn findings(subject: &Subject, races: &[Race]) -> Vec<Finding> {
    let mut all = Vec::from_iter(races.iter().map(|race| (race, finding(subject, race))));
    // One place needs one cure: the surest finding, and of those the one with the strictest wait.
    all.sort_by_key(|(race, finding)| (place(race).0, finding.code.severity == Severity::Hint, place(race).1));
    all.dedup_by_key(|(race, _)| place(race).0);
    // Copies that are left in flight meet every later use of their bytes. The first meeting stands for the others.
    let mut findings: Vec<Finding> = Vec::new();
    let mut first_meetings = FxHashMap::default();
    for (Race { first, .. }, finding) in all {
        let copies = (first.after, first.direction == Direction::Store, finding.code.severity);
        match first.is_copy.then(|| *first_meetings.entry(copies).or_insert(findings.len())) {
            Some(index) if index < findings.len() => {
                findings[index].related.push((finding.site, "those copies may still be in flight here too".into()));
            }
            _ => findings.push(finding),
        }
    }
    findings
}

/// Where the cure goes, and the count that it waits for.
fn place(race: &Race) -> (Position, u8) {
    match race.cause {
        RaceCause::InFlightAtBarrier { barrier, count } => (barrier, count),
        RaceCause::InFlightInWave { count } => (race.second.position, count.saturating_add(1)),
        RaceCause::NoBarrier { .. } => (race.second.position, 0),
    }
}

/// As in "wave 0 writes", and "still writing".
fn verbs(racer: &Racer) -> (&'static str, &'static str) {
    match (racer.direction, racer.is_copy) {
        (Direction::Store, true) => ("copies into", "copying into"),
        (Direction::Store, false) => ("writes", "writing"),
        (Direction::Atomic, _) => ("updates", "updating"),
        _ => ("reads", "reading"),
    }
}

fn finding(subject: &Subject, race: &Race) -> Finding {
    let (first, second, target) = (&race.first, &race.second, subject.program.target());
    let base = if race.is_relative { " past a shared base" } else { "" };
    let bytes = format!("bytes {} to {}{base}", race.bytes.start(), race.bytes.end());
    let ((does, doing), (then_does, _)) = (verbs(first), verbs(second));
    let (first_line, second_line) = (subject.line(first.position), subject.line(second.position));
    let wait_for = |count: u8| {
        let mut waits = Waits::NONE;
        waits.tighten(first.counter, count);
        waits.instructions(target)
    };
    // AMD's own kernels rely on this order, and leave the wait out.
    let is_ordered =
        !first.is_copy && hardware::keeps_lds_in_order(target) && !matches!(race.cause, RaceCause::NoBarrier { .. });
    let code = if is_ordered || race.rests_on_data { as_hint(LDS_RACE) } else { LDS_RACE };
    let (mut message, cure) = match race.cause {
        RaceCause::NoBarrier { is_convergent } => {
            let (one, other) = (first.wave, second.wave);
            let message = match first.position == second.position {
                true => format!(
                    "waves {one} and {other} both write {bytes} here, with different data and no barrier between"
                ),
                false => format!(
                    "wave {one} {does} {bytes} on {first_line}, and wave {other} {then_does} them here with no barrier between"
                ),
            };
            let barrier = hardware::barrier_instructions(target).iter().map(|line| line.to_string());
            (message, is_convergent.then(|| wait_for(0).into_iter().chain(barrier).collect()))
        }
        RaceCause::InFlightAtBarrier { count, .. } => {
            let message = format!(
                "wave {} may still be {doing} {bytes} on {first_line} when it passes this barrier, and wave {} \
                 then {then_does} them on {second_line}: wait with `{}`",
                first.wave,
                second.wave,
                wait_for(count).join("` and `")
            );
            (message, Some(wait_for(count)))
        }
        RaceCause::InFlightInWave { count } => {
            let message = format!(
                "wave {} may still be {doing} {bytes} on {first_line} when it {then_does} them here: wait with `{}`",
                first.wave,
                wait_for(count).join("` and `")
            );
            (message, Some(wait_for(count)))
        }
    };
    if race.rests_on_data {
        message += ", if the data keep both on this path";
    }
    let (position, _) = place(race);
    let listing = subject.listing(position);
    let mut finding = subject.finding(code, position, message);
    if let Some(witness) = &race.witness {
        finding.message += &wording::remarks_on(witness, &listing);
        finding.path = wording::branches_of(witness, &listing);
    }
    for racer in [first, second].into_iter().filter(|racer| racer.position != position) {
        finding =
            finding.related(subject.site(racer.position), format!("wave {} {} {bytes}", racer.wave, verbs(racer).0));
    }
    if let Some(lines) = cure.filter(|_| listing.starts_statement(position.step)) {
        let lines: Vec<String> = lines;
        // A barrier that some launch does not bring all waves to could do harm, so the user must choose it.
        let preferred = !matches!(race.cause, RaceCause::NoBarrier { .. });
        let title = format!("Insert `{}`", lines.join("` and `"));
        let changes = lines.into_iter().map(|line| Change::InsertBefore(finding.site.origin, line)).collect();
        finding.remedies.push(Remedy { title, preferred, changes });
    }
    finding
}
