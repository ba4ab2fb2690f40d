//! Runs the lints on annotated text.

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_assembler::{BuildOptions, MemoryFiles, Severity, TargetSetting};

/// `target` is a processor and perhaps features, as in `gfx90a +xnack`, or empty.
pub(crate) fn analyse(target: &str, text: &str) -> Analysis {
    let mut words = target.split_whitespace().map(String::from);
    let command_line = TargetSetting { target: words.next(), features: words.next(), triple: None };
    amdgcn_analysis::analyze(text, &BuildOptions { command_line, ..BuildOptions::default() }, &MemoryFiles::default())
}

/// The diagnostics with one code, of a text that has no error.
pub(crate) fn lints(target: &str, text: &str, code: &str) -> Vec<Diagnostic> {
    let mut diagnostics = analyse(target, text).diagnostics();
    assert!(diagnostics.iter().all(|found| found.severity != Severity::Error), "{text}\n{diagnostics:?}");
    diagnostics.retain(|found| found.code.name == code);
    diagnostics
}

pub(crate) fn fixed(text: &str, diagnostic: &Diagnostic) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    for edit in diagnostic.fixes[0].edits.iter().rev() {
        let span = edit.location.span;
        lines[edit.location.line as usize].replace_range(span.start as usize..span.end as usize, &edit.text);
    }
    lines.join("\n")
}

/// Exactly the lines that end in `; => CODE PART OF THE MESSAGE` get a diagnostic, and a warning's fix removes it.
pub(crate) fn assert_lints(target: &str, text: &str) {
    let found = analyse(target, text).diagnostics();
    let marks = text.lines().zip(0..).filter_map(|(line, number)| Some((number, line.split_once("; => ")?.1)));
    let marks: Vec<(u32, &str)> = marks.collect();
    assert_eq!(found.len(), marks.len(), "{target}\n{text}\n{found:#?}");
    for (diagnostic, (line, mark)) in found.iter().zip(marks) {
        let (code, part) = mark.split_once(' ').unwrap();
        assert_eq!((diagnostic.location.line, diagnostic.code.name), (line, code), "{target}\n{text}");
        assert!(diagnostic.message.contains(part), "{target}\n{text}\n{}", diagnostic.message);
        if diagnostic.severity == Severity::Warning {
            let left = analyse(target, &fixed(text, diagnostic)).diagnostics();
            assert_eq!(left.len(), found.len() - 1, "{target}\n{text}\n{left:#?}");
        }
    }
}

const ARGUMENTS: &str = "[{ .name: in, .offset: 0, .size: 8, .value_kind: global_buffer }, \
    { .name: out, .offset: 8, .size: 8, .value_kind: global_buffer }, { .name: n, .offset: 16, .size: 4, .value_kind: by_value }]";

/// Statements are separated by ` | `. The address of the arguments is in `s[0:1]`, and workgroup x in `s2`.
pub(crate) fn kernel(target: &str, code: &str, fields: &str) -> String {
    let offset = if matches!(target, "gfx90a" | "gfx942") { ".amdhsa_accum_offset 32\n" } else { "" };
    let fields: String =
        fields.split(" | ").filter(|it| !it.is_empty()).map(|field| format!(".amdhsa_{field}\n")).collect();
    let lanes = if target.starts_with("gfx1") { 32 } else { 64 };
    let size = |key: &str| fields.split(key).nth(1).and_then(|rest| rest.split_whitespace().next()).unwrap_or("0");
    let vgprs = if fields.contains("next_free_vgpr") { "" } else { ".amdhsa_next_free_vgpr 64\n" };
    format!(
        "k:\n{}\n.rodata\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n{vgprs}.amdhsa_next_free_sgpr 32\n\
         {offset}{fields}.end_amdhsa_kernel\n.amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n\
         - {{ .name: k, .symbol: k.kd, .kernarg_segment_size: 20, .kernarg_segment_align: 8, .sgpr_count: 32, .vgpr_count: 64, \
         .group_segment_fixed_size: {}, .private_segment_fixed_size: {}, .wavefront_size: {lanes}, \
         .max_flat_workgroup_size: 256, .args: {ARGUMENTS} }}\n.end_amdgpu_metadata\n",
        code.replace(" | ", "\n"),
        size("group_segment_fixed_size"),
        size("private_segment_fixed_size"),
    )
}

/// Each expectation is `SEVERITY CODE @ PART OF THE LINE @ PART OF THE MESSAGE`, and there is no other finding with one of
/// the `codes`.
#[track_caller]
pub(crate) fn assert_findings(target: &str, text: &str, codes: &[&str], expected: &[&str]) {
    let mut found = analyse(target, text).diagnostics();
    found.retain(|found| codes.contains(&found.code.name) || found.severity.name() == "error");
    assert_eq!(found.len(), expected.len(), "{text}\n{found:#?}");
    for (found, expected) in found.iter().zip(expected) {
        let [kind, line, words] = expected.split(" @ ").collect::<Vec<_>>()[..] else { panic!("{expected}") };
        assert_eq!(format!("{} {}", found.severity.name(), found.code.name), kind, "{found:#?}");
        assert!(text.lines().nth(found.location.line as usize).unwrap().contains(line), "{text}\n{found:#?}");
        assert!(found.message.contains(words), "{}", found.message);
    }
}

/// The severity and the message of the only finding with a code, and the steps of its path as `LINE'S TEXT: NOTE`.
#[track_caller]
pub(crate) fn finding_with_path(target: &str, text: &str, code: &str) -> (Severity, String, Vec<String>) {
    let analysis = analyse(target, text);
    let found = Vec::from_iter(analysis.lint_findings().iter().filter(|finding| finding.code.name == code));
    let [finding] = found[..] else { panic!("{text}\n{found:#?}") };
    let steps =
        finding.path.iter().map(|(site, note)| format!("{}: {note}", analysis.program().text(site.origin).trim()));
    (finding.code.severity, finding.message.clone(), steps.collect())
}
