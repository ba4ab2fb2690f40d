//! `unset-lds`: a read of LDS that no instruction of the kernel writes, at any time.

use std::ops::Range;

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{Cancellation, Cancelled, FindingCode, Program, Severity};
use amdgcn_flow::dry_run::lds::LdsUse;
use amdgcn_flow::dry_run::{Change, Question};
use amdgcn_flow::launch::KernelEntry;
use amdgcn_flow::registers::EffectTracer;
use amdgcn_flow::{Function, Graph, Registers};
use amdgcn_isa::hardware;
use amdgcn_isa::semantics::class::{FLAT, WRITES_MEMORY};
use amdgcn_isa::semantics::{Direction, LdsBase};

use crate::lds::guessed_workgroup;
use crate::listing::Listing;

pub(super) const UNSET_LDS: FindingCode = FindingCode {
    name: "unset-lds",
    severity: Severity::Warning,
    documentation: "A kernel reads bytes of LDS that none of its instructions writes, and uses the value. LDS is not \
        cleared between workgroups, so it holds whatever an earlier one left there. Look for an `offset:` or a stride that \
        differs between the write and the read. It is only a hint where it rests on a guess at the workgroup's size.",
};

/// A kernel with more LDS stores than this is not checked.
const MOST_STORES: usize = 64;

/// For each byte of LDS, whether some store may write it.
struct Written(Vec<bool>);

impl Written {
    /// `bases` are the addresses of the lanes that may be on, before the store's offsets are added.
    fn add(&mut self, store: &LdsUse, bases: impl Iterator<Item = u32>) {
        for base in bases {
            for &offset in &store.access.offsets {
                let start = (base.wrapping_add_signed(offset) as usize).min(self.0.len());
                let end = (start + store.access.bytes as usize).min(self.0.len());
                self.0[start..end].fill(true);
            }
        }
    }

    /// The first dword of the load's result that no lane gets from a written byte, and one lane's bytes for it. An address
    /// past the kernel's LDS reads as 0, and is another check's to report.
    fn first_unset(&self, load: &LdsUse) -> Option<(u16, usize, Range<usize>)> {
        let addresses = load.addresses.as_ref().filter(|it| !it.is_relative && !load.is_from_later_round)?;
        let width = load.access.bytes.min(4);
        let words = load
            .access
            .offsets
            .iter()
            .flat_map(|&offset| (0..load.access.bytes).step_by(4).map(move |at| offset + at as i32));
        (0..).zip(words).find_map(|(word, offset)| {
            let bytes_of = |base: u32| {
                let start = base.wrapping_add_signed(offset) as usize;
                start..start + width as usize
            };
            let mut lanes =
                addresses.lanes.iter().enumerate().filter_map(|(item, base)| Some((item, bytes_of((*base)?))));
            let first = lanes.clone().next()?;
            lanes
                .all(|(_, bytes)| self.0.get(bytes).is_some_and(|bytes| !bytes.contains(&true)))
                .then_some((word, first.0, first.1))
        })
    }
}

pub(crate) fn findings(
    program: &Program,
    graph: &Graph,
    cancellation: &Cancellation,
) -> Result<Vec<Finding>, Cancelled> {
    let mut findings = Vec::new();
    for kernel in graph.kernels(program).iter().filter(|_| program.severity(UNSET_LDS).is_some()) {
        findings.extend(check(program, graph, kernel, cancellation)?);
    }
    Ok(findings)
}

fn check(
    program: &Program,
    graph: &Graph,
    kernel: &KernelEntry,
    cancellation: &Cancellation,
) -> Result<Option<Finding>, Cancelled> {
    let report = graph.lds_report(program, kernel, cancellation)?;
    let (loads, stores): (Vec<&LdsUse>, Vec<&LdsUse>) =
        report.uses.iter().partition(|it| it.access.direction == Direction::Load);
    // A store in a loop may have other addresses and other lanes in each round.
    if loads.is_empty() || stores.len() > MOST_STORES || stores.iter().any(|store| store.is_in_loop) {
        return Ok(None);
    }
    let launch = &kernel.launch;
    let fixed_size = launch.lds_bytes.filter(|&bytes| bytes > 0 && !launch.has_dynamic_lds);
    let mut written = Written(vec![
        false;
        fixed_size.unwrap_or(u32::MAX).min(hardware::lds_bytes_per_workgroup(program.target()))
            as usize
    ]);
    for store in &stores {
        let Some(addresses) = store.addresses.as_ref().filter(|it| !it.is_relative) else { return Ok(None) };
        written.add(store, addresses.lanes.iter().flatten().copied());
    }
    if loads.iter().all(|load| written.first_unset(load).is_none()) {
        return Ok(None);
    }

    // The report has each store's addresses on one path. Before a read is blamed, they must be the same on all.
    let function = graph.function(program, kernel.entry.function);
    let may_write_unseen = function.code.iter().any(|it| it.may_access_any() || it.is(FLAT) && it.is(WRITES_MEMORY));
    let questions: Option<Vec<Question>> = stores.iter().map(|store| address_of(&function, store)).collect();
    let Some(questions) = questions.filter(|_| !may_write_unseen) else { return Ok(None) };
    let answers = graph.values_at(program, kernel, &questions, cancellation)?;
    for (store, held) in stores.iter().zip(answers.held) {
        let Some(held) = held.filter(|it| it.value.terms.is_empty() && it.change == Change::Never) else {
            return Ok(None);
        };
        let numbers = held.value.numbers.iter().cycle();
        written.add(store, numbers.zip(held.lanes).filter(|(_, is_on)| *is_on).map(|(&base, _)| base));
    }
    let listing = Listing { program, graph, function: function.id };
    Ok(loads.iter().find_map(|load| finding(load, &written, &stores, kernel, &function, &listing)))
}

fn address_of(function: &Function, store: &LdsUse) -> Option<Question> {
    let LdsBase::Register(role) = store.access.base else { return None };
    let step = (store.position.function == function.id).then_some(store.position.step)?;
    let position = function.instruction(step)?.accesses().position(|access| access.role == Some(role))?;
    let operand = function.code[step].reads().find(|operand| usize::from(operand.access) == position)?;
    Some(Question { position: store.position, register: operand.registers.register()?, is_after: false })
}

fn finding(
    load: &LdsUse,
    written: &Written,
    stores: &[&LdsUse],
    kernel: &KernelEntry,
    function: &Function,
    listing: &Listing,
) -> Option<Finding> {
    let step = (load.position.function == function.id).then_some(load.position.step)?;
    let (word, item, bytes) = written.first_unset(load)?;
    let result = function.code[step].writes().next()?.registers;
    let register = Registers { first: result.first + word, count: 1 };
    let effect = EffectTracer::new(function, &kernel.launch).effect_of_result(step, register)?;
    let mut message = format!(
        "`{register}` is loaded from LDS that nothing writes: work-item {item} reads bytes {} to {}",
        bytes.start,
        bytes.end - 1
    );
    let mut code = UNSET_LDS;
    if let Some(guess) = guessed_workgroup(&kernel.launch).filter(|_| !stores.is_empty()) {
        message += &format!(" (assuming {guess}; state the size with `; amdgcn-ls: workgroup-size=...`)");
        code.severity = Severity::Hint;
    }
    let mut finding = Finding::new(code, listing.site(step, None), message)
        .related(listing.site(effect.step, None), "the value has an effect here");
    if let [store] = stores
        && let Some((first, last)) = written.0.iter().position(|&it| it).zip(written.0.iter().rposition(|&it| it))
    {
        finding = finding.related(
            listing.site(store.position.step, None),
            format!("the only store writes within bytes {first} to {last}"),
        );
    }
    Some(finding)
}
