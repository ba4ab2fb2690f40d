use amdgcn_analysis::analyze;
use amdgcn_assembler::{BuildOptions, MemoryFiles};

use crate::{assert_silent, found, options};

const CDNA3_ONLY: &str = r#"asm("v_mov_b64 %0, 0" : "=v"(a));"#;
const UNSUPPORTED: [&str; 1] = ["error unsupported-instruction v_mov_b64"];

#[test]
fn with_no_target_a_statement_is_wrong_only_if_it_is_wrong_everywhere() {
    assert_silent("", &[CDNA3_ONLY, &format!("{CDNA3_ONLY} asm(\"s_code_end\");")]);
    let mixed = r#"asm("s_code_end\nv_accvgpr_mov_b32 a0, a1" ::: "a0");"#;
    assert_eq!(found("", mixed), ["error unsupported-instruction s_code_end"]);
    assert_eq!(found("gfx900", CDNA3_ONLY), UNSUPPORTED);
    assert_eq!(found("", &format!("// amdgcn-ls: target=gfx900\n{CDNA3_ONLY}")), UNSUPPORTED);
}

#[test]
fn a_condition_on_the_processor_decides() {
    let under = |condition: &str| format!("#if {condition}\n{CDNA3_ONLY}\n#endif");
    assert_silent("gfx900", &[&under("defined(__gfx942__)"), &under("HAS_WIDE_MOVES"), &under("0")]);
    assert_silent("gfx900", &[&format!("if constexpr (is_cdna3) {{ {CDNA3_ONLY} }}")]);
    assert_eq!(found("gfx942", &under("defined(__gfx90a__) && OPTION")), UNSUPPORTED);
    assert_eq!(found("", &under("__GFX11__")), UNSUPPORTED);
    assert_eq!(found("gfx900", &format!("#ifndef GUARD\n#define GUARD\n{CDNA3_ONLY}\n#endif")), UNSUPPORTED);
    let by_macro = "#ifdef __gfx942__\n#define MOVE \"v_mov_b64\"\n#else\n#define MOVE \"v_mov_b33\"\n#endif\nasm(MOVE \" %0, 0\" : \"=v\"(a));";
    assert_eq!(found("gfx942", by_macro), ["error unknown-instruction v_mov_b33"]);
}

#[test]
fn compile_commands_name_the_processors_last() {
    let errors = |target: &str, file: &str, database: &str| {
        let files = MemoryFiles([("/project/build/compile_commands.json".into(), database.to_owned())].into());
        analyze(CDNA3_ONLY, &BuildOptions { path: Some(file.into()), ..options(target) }, &files).diagnostics().len()
    };
    let database = r#"[
        {"directory": "/project/build", "file": "../a.hip", "command": "hipcc --offload-arch=gfx90a:xnack-,gfx942 -c ../a.hip"},
        {"directory": "/project", "file": "b.hip", "arguments": ["hipcc", "--offload-arch=gfx942"]}]"#;
    assert_eq!(["a.hip", "b.hip", "c.hpp"].map(|name| errors("", &format!("/project/{name}"), database)), [1, 0, 0]);
    assert_eq!(errors("", "/project/c.hpp", &database.replace("=gfx942", "=gfx90a")), 1);
    assert_eq!(errors("gfx950", "/project/a.hip", database), 0);
    assert_eq!(errors("", "/project/a.hip", "[{"), 0);
}
