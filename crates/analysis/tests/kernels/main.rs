//! The expected bytes and refusals are llvm-mc 22's, and the expected waves are llc 22's.

mod descriptors;
mod legacy;
mod metadata;
mod mismatches;
mod resources;

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_assembler::kernel::kernel_template;
use amdgcn_assembler::{BuildOptions, MemoryFiles, Severity, TargetSetting};
use amdgcn_isa::{Processor, Target};

/// `target` may be empty, and may end in features: `gfx1100 +wavefrontsize64`.
fn analyze(target: &str, text: &str) -> Analysis {
    let mut words = target.split_whitespace().map(str::to_owned);
    let command_line = TargetSetting { target: words.next(), features: words.next(), triple: None };
    amdgcn_analysis::analyze(text, &BuildOptions { command_line, ..BuildOptions::default() }, &MemoryFiles::default())
}

fn diagnostics(target: &str, text: &str) -> Vec<Diagnostic> {
    let mut diagnostics = analyze(target, text).diagnostics();
    diagnostics.retain(|diagnostic| diagnostic.severity <= Severity::Warning);
    diagnostics
}

#[track_caller]
fn assert_clean(target: &str, text: &str) {
    assert_eq!(diagnostics(target, text), [], "in\n{text}");
}

/// The only diagnostic has this code, marks this text, and has these words in its message.
#[track_caller]
fn assert_only(target: &str, text: &str, code: &str, marked: &str, words: &str) -> Diagnostic {
    let mut found = diagnostics(target, text);
    assert_eq!(found.len(), 1, "{found:#?} in\n{text}");
    let diagnostic = found.remove(0);
    let line = text.lines().nth(diagnostic.location.line as usize).unwrap();
    assert_eq!((diagnostic.code.name, diagnostic.location.span.text(line)), (code, marked), "{}", diagnostic.message);
    assert!(diagnostic.message.contains(words), "{}", diagnostic.message);
    diagnostic
}

/// As [`assert_only`], and each of its fixes, of which there is one at least, leaves the file clean.
#[track_caller]
fn assert_fixable(target: &str, text: &str, code: &str, marked: &str, words: &str) {
    let fixes = assert_only(target, text, code, marked, words).fixes;
    assert!(!fixes.is_empty());
    for fix in fixes {
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        for edit in fix.edits.iter().rev() {
            lines[edit.location.line as usize].replace_range(edit.location.span.range(), &edit.text);
        }
        assert_clean(target, &lines.join("\n"));
    }
}

/// A kernel `k` with these instructions, and these fields without their prefix. Both are separated by ` | `.
fn kernel(code: &str, fields: &str) -> String {
    let code = code.replace(" | ", "\n");
    let fields: String = fields.split(" | ").map(|field| format!("  .amdhsa_{field}\n")).collect();
    format!("k:\n{code}\ns_endpgm\n.rodata\n.amdhsa_kernel k\n{fields}.end_amdhsa_kernel\n")
}

/// Metadata that agrees with a 64-lane kernel `k` without LDS.
const METADATA: &str = "\
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 8
    .kernarg_segment_align: 16
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 10
    .vgpr_count: 12
    .max_flat_workgroup_size: 256
    .args:
      - { .name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .is_const: false }
...
.end_amdgpu_metadata
";

#[test]
fn the_template_is_clean_on_every_target() {
    for processor in Processor::all() {
        for lanes in [32, 64] {
            let target = Target::new(processor).with_wave_size(lanes);
            let text = kernel_template(&target, "fill");
            assert_clean("", &text);
            assert_eq!(analyze("", &text).kernels()[0].wave_size, target.wave_size());
            assert!(!text.contains(['$', '\\', '}']));
        }
    }
}
