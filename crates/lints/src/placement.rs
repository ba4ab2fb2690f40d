//! Where the waits and padding of a fix go in a macro or a repeat. One source line runs many times there, and what is
//! inserted above it has to be enough for every run.

use amdgcn_assembler::finding::{Change, Finding};
use amdgcn_assembler::{FileId, FrameId, FrameKind, Origin, Program, tokens_of};
use amdgcn_flow::Machine;
use amdgcn_isa::semantics::class::NOP;
use amdgcn_isa::semantics::{Waits, padding};
use rustc_hash::FxHashMap;

use crate::insertion::quoted;

/// What some inserted instructions achieve.
#[derive(Clone, PartialEq)]
struct Need {
    waits: Waits,
    wait_states: u8,
    /// The lines to insert that are neither waits nor `s_nop`, such as `v_nop`.
    others: Vec<String>,
}

impl Need {
    const NONE: Need = Need { waits: Waits::NONE, wait_states: 0, others: Vec::new() };

    fn of<'a>(program: &Program, origin: Origin, lines: impl Iterator<Item = &'a str>) -> Need {
        let mut need = Need::NONE;
        for line in lines {
            match amdgcn_isa::assemble(line, &tokens_of(line), program.target(), &mut program.scope(origin)) {
                Ok(nop) if nop.classes().contains(NOP) => {
                    need.wait_states = need.wait_states.saturating_add(nop.wait_states().unwrap_or(1));
                }
                Ok(wait) if wait.waits() != Waits::NONE => need.cover_waits(wait.waits()),
                _ => need.others.push(line.to_owned()),
            }
        }
        need
    }

    fn cover_waits(&mut self, waits: Waits) {
        waits.limits().for_each(|(counter, limit)| self.waits.tighten(counter, limit));
    }

    fn cover(&mut self, other: &Need) {
        self.cover_waits(other.waits);
        self.wait_states = self.wait_states.max(other.wait_states);
        for (index, line) in other.others.iter().enumerate() {
            let count = |lines: &[String]| lines.iter().filter(|same| *same == line).count();
            if count(&self.others) < count(&other.others[..=index]) {
                self.others.push(line.clone());
            }
        }
    }

    fn lines(&self, program: &Program) -> Vec<String> {
        let target = program.target();
        [
            self.waits.instructions(target),
            self.others.clone(),
            padding(self.wait_states, &Machine::of(program).candidates),
        ]
        .concat()
    }
}

fn insertion(change: &Change) -> Option<(Origin, &str)> {
    if let Change::InsertBefore(origin, line) = change { Some((*origin, line)) } else { None }
}

/// Rewrites the fixes that insert instructions into a body.
pub(crate) fn place_insertions(program: &Program, findings: &mut [Finding]) {
    let is_in_body = |origin: Origin| program.frame(origin.frame).kind != FrameKind::File;
    let inserts_in_body = |finding: &&mut Finding| match &finding.remedies[..] {
        [remedy] if !finding.related.is_empty() && remedy.changes.iter().all(|change| insertion(change).is_some()) => {
            remedy.changes.iter().filter_map(insertion).any(|(origin, _)| is_in_body(origin))
        }
        _ => false,
    };
    let mut findings = Vec::from_iter(findings.iter_mut().filter(inserts_in_body));
    if findings.is_empty() {
        return;
    }
    let firsts = first_statements(program);
    findings.iter_mut().for_each(|finding| hoist(program, &firsts, finding));

    // A hint's needs do not make the fix of a warning stricter.
    let key =
        |finding: &Finding, origin: Origin| (finding.code.name, finding.code.severity, source_line(program, origin));
    let mut needs: FxHashMap<_, Need> = FxHashMap::default();
    let own_needs = Vec::from_iter(findings.iter().map(|finding| needs_of(program, finding)));
    for (finding, own) in findings.iter().zip(&own_needs) {
        own.iter().for_each(|(origin, need)| needs.entry(key(finding, *origin)).or_insert(Need::NONE).cover(need));
    }
    for (finding, mut own) in findings.into_iter().zip(own_needs) {
        if own.iter().all(|(origin, need)| needs[&key(finding, *origin)] == *need) {
            continue;
        }
        let first = needs[&key(finding, own[0].0)].lines(program);
        own.sort_by_key(|(origin, _)| source_line(program, *origin));
        own.dedup_by_key(|(origin, _)| source_line(program, *origin));
        let lines = |origin: Origin| needs[&key(finding, origin)].lines(program).into_iter();
        let changes =
            own.iter().flat_map(|&(origin, _)| lines(origin).map(move |line| Change::InsertBefore(origin, line)));
        finding.remedies[0].changes = changes.collect();
        let elsewhere = if own.len() > 1 { ", and the like in the other places" } else { "" };
        finding.remedies[0].title =
            format!("Insert {}, which is enough for every run of this line{elsewhere}", quoted(&first));
    }
}

fn source_line(program: &Program, origin: Origin) -> (FileId, u32) {
    (program.frame(origin.frame).file, origin.line)
}

fn needs_of(program: &Program, finding: &Finding) -> Vec<(Origin, Need)> {
    let insertions = Vec::from_iter(finding.remedies[0].changes.iter().filter_map(insertion));
    let places = insertions.chunk_by(|a, b| a.0 == b.0);
    places.map(|lines| (lines[0].0, Need::of(program, lines[0].0, lines.iter().map(|(_, line)| *line)))).collect()
}

/// For each frame, the statement in it that leads to its first item.
fn first_statements(program: &Program) -> FxHashMap<FrameId, Origin> {
    let mut firsts = FxHashMap::default();
    for item in program.items() {
        for link in program.chain(item.origin) {
            if firsts.contains_key(&link.frame) {
                break;
            }
            firsts.insert(link.frame, link);
        }
    }
    firsts
}

/// What a macro's first instruction lacks because of its caller goes above that call, where it slows no other call.
fn hoist(program: &Program, firsts: &FxHashMap<FrameId, Origin>, finding: &mut Finding) {
    let site = finding.site.origin;
    let (cause, others) = (finding.related[0].0.origin, &finding.related[1..]);
    if others.iter().any(|(other, _)| source_line(program, other.origin) == source_line(program, site)) {
        return;
    }
    let stays = |link: &Origin| {
        !matches!(program.frame(link.frame).kind, FrameKind::Macro(_))
            || firsts.get(&link.frame) != Some(link)
            || program.chain(cause).any(|other| other.frame == link.frame)
    };
    let call = program.chain(site).find(stays).unwrap_or(site);
    for change in &mut finding.remedies[0].changes {
        if let Change::InsertBefore(origin, _) = change
            && *origin == site
        {
            *origin = call;
        }
    }
}
