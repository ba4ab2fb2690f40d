//! Unusual uses of the assembler's language, against what llvm-mc makes of them.

use amdgcn_analysis::analyze;
use amdgcn_assembler::{MemoryFiles, Severity};

use crate::{check, check_with, on};

#[test]
fn verdicts_and_bytes_are_those_of_llvm_mc() {
    let rows = include_str!("directives.tsv").lines().filter(|row| !row.starts_with("//"));
    let disagree = |row: &&str| {
        let (source, expected) = row.split_once('\t').unwrap();
        let analysis = analyze(&source.replace('|', "\n"), &on("gfx942"), &MemoryFiles::default());
        let worst = analysis.diagnostics().iter().map(|diagnostic| diagnostic.severity).min();
        let bytes: String = analysis.section_bytes(0).iter().map(|byte| format!("{byte:02x}")).collect();
        match expected {
            "refused" => worst != Some(Severity::Error),
            "warned" => worst != Some(Severity::Warning),
            _ => worst == Some(Severity::Error) || format!("[{bytes}]") != expected,
        }
    };
    assert_eq!(Vec::from_iter(rows.filter(disagree)), [""; 0]);
}

#[test]
fn a_symbol_cannot_name_a_register() {
    check(".set r, v0\nv_mov_b32 r, 0 ; => error `v0` cannot name a register");
    check(".set r, v0\nv_mov_b32 v1, r ; => misspelt-register `v0` cannot name a register");
    check(".set r, s[0:1] ; => error cannot name a register");
}

#[test]
fn a_cycle_is_an_error_and_a_count_from_the_build_is_not() {
    check("a = b\nb = a ; => invalid-expression `b` itself");
    check("n = n + 1 ; => undefined-symbol `n`");
}

#[test]
fn a_faulty_section_is_still_entered() {
    let analysis = check(".section .rodata, a ; => invalid-directive quotes\n.long 1");
    assert_eq!(analysis.section_bytes(0), [0_u8; 0]);
}

#[test]
fn one_hint_says_that_a_mode_or_a_target_was_assumed() {
    let hints = |text: &str, target: &str| {
        let mut options = on(target);
        options.command_line.target.take_if(|target| target.is_empty());
        let found = check_with(text, &options, &MemoryFiles::default()).diagnostics();
        Vec::from_iter(found.into_iter().map(|hint| (hint.code.name, hint.location.line, hint.message)))
    };
    let wave64 = "s_nop 0\nv_cmp_eq_u32 vcc, 0, v0\nv_cmp_eq_u32 vcc, 1, v0";
    assert!(
        matches!(&hints(wave64, "gfx1030")[..], [("inferred-target", 1, said)] if said.contains("+wavefrontsize64"))
    );
    assert_eq!(hints(&format!("; amdgcn-ls: features=+wavefrontsize64\n{wave64}"), "gfx1030"), []);
    assert_eq!(hints(wave64, "gfx900"), []);
    let mixed = "v_accvgpr_write_b32 a0, 0\ns_delay_alu instid0(VALU_DEP_1)";
    assert!(matches!(&hints(mixed, "")[..], [("inferred-target", _, said)] if said.contains("no single target")));
}
