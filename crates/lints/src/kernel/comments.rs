//! `invalid-launch`: an `amdgcn-ls:` comment about the launch that cannot be followed.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::wording::nearest;
use amdgcn_assembler::{FileId, FindingCode, Program, Severity};
use amdgcn_flow::Graph;

pub(crate) const INVALID_LAUNCH: FindingCode = FindingCode {
    name: "invalid-launch",
    severity: Severity::Warning,
    documentation: "An `amdgcn-ls:` comment gives a workgroup's size or an argument's value that cannot be used, and that \
        part is ignored. The forms are `workgroup-size=16x16` and `arg K=4096`, with the argument's name in the metadata \
        or its byte offset.",
};

pub(super) fn check(program: &Program, graph: &Graph) -> Vec<Finding> {
    let kernels = graph.kernels(program);
    let arguments = || kernels.iter().flat_map(|kernel| &kernel.launch.arguments);
    let are_all_known = !kernels.is_empty() && kernels.len() == program.kernels().len();
    let mut findings = Vec::new();
    for mut comment in program.launch_comments() {
        for (name, _) in comment.setting.arguments.iter().filter(|_| are_all_known) {
            if !arguments().any(|argument| argument.is_called(name)) {
                let meant = nearest(name, arguments().map(|argument| argument.name.as_str()));
                let advice = meant.map_or("give its byte offset, as in `arg 0x18=4096`".into(), |meant| {
                    format!("did you mean `{meant}`?")
                });
                comment.mistakes.push(format!("the metadata has no argument `{name}`; {advice}"));
            }
        }
        let site = || program.origin_at(FileId::MAIN, comment.line).whole();
        findings.extend(comment.mistakes.iter().map(|mistake| Finding::new(INVALID_LAUNCH, site(), mistake)));
    }
    findings
}
