//! Checks of a kernel as a whole, against its descriptor and its metadata.

mod mismatch;
mod register_counts;

use amdgcn_assembler::Program;
use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::kernel::on_every_possible_target;
use amdgcn_flow::Graph;

use mismatch::Comparison;
pub use register_counts::offer_register_counts;

pub(crate) fn findings(program: &Program, graph: &Graph) -> Vec<Finding> {
    let mut findings = Vec::new();
    for kernel in program.kernels().iter().filter(|kernel| kernel.is_valid) {
        let Some(descriptor) = &kernel.descriptor else { continue };
        let code = &graph.code_of(program, kernel);
        let usage = &code.usage();
        findings.extend(on_every_possible_target(program, |target| {
            Comparison { program, descriptor, code, usage, target }.findings(kernel.metadata.as_ref())
        }));
    }
    findings
}
