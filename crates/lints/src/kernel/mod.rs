//! Checks of a kernel as a whole, against its descriptor and its metadata.

mod arguments;
mod capacity;
mod comments;
mod mismatch;
mod placement;
mod preload;
mod register_counts;

use amdgcn_assembler::Program;
use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::kernel::on_every_possible_target;
use amdgcn_flow::Graph;

pub(crate) use comments::INVALID_LAUNCH;
use mismatch::Comparison;
pub(crate) use placement::MISALIGNED_KERNEL;
pub use register_counts::offer_register_counts;

pub(crate) fn findings(program: &Program, graph: &Graph) -> Vec<Finding> {
    let mut findings = comments::check(program, graph);
    findings.extend(placement::check(program));
    for kernel in program.kernels().iter().filter(|kernel| kernel.is_valid) {
        findings.extend(kernel.metadata.iter().flat_map(|entry| arguments::check(program, entry)));
        findings.extend(on_every_possible_target(program, |target| Vec::from_iter(capacity::lds(kernel, target))));
        let Some(descriptor) = &kernel.descriptor else { continue };
        let code = &graph.code_of(program, kernel);
        let usage = &code.usage();
        findings.extend(on_every_possible_target(program, |target| {
            Comparison { program, descriptor, code, usage, target }.findings(kernel.metadata.as_ref())
        }));
    }
    for entry in graph.kernels(program) {
        let waves = |target: &_| capacity::waves(program, &program.kernels()[entry.kernel], &entry.launch, target);
        findings.extend(on_every_possible_target(program, |target| Vec::from_iter(waves(target))));
        findings.extend(preload::check(program, graph, entry));
    }
    findings
}
