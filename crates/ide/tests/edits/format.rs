use amdgcn_ide::edit::Indentation;

use super::*;

const SPACES: Indentation = Indentation { width: 4, is_tab: false };

fn format_with(text: &str, indentation: Indentation) -> String {
    let build = Build::new("gfx900", text);
    let rewrite = build.checker().format(&build.analysis, FileId::MAIN, 0..u32::MAX, indentation);
    build.rewritten(&rewrite.unwrap_or_else(|refusal| panic!("{refusal}\n{text}")))
}

#[test]
fn blocks_are_indented_and_comments_aligned() {
    let text = "\t.text\n n=2\n.macro m a,b\n.if \\a\nagain\\@ :\ns_nop\t\\b\n  .else\n\t; nothing\n.endif\n .endm\n  \n  \
                k:\t; start\nv_add_f32   v0 ,v1,v2 clamp // sum\n                            // of two\n.rept n\n\
                m\t1  2\n.endr\ns_endpgm  \n\t.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 3\n\
                .amdhsa_next_free_sgpr 0\n  .end_amdhsa_kernel";
    let expected = r"
.text
n = 2
.macro m a,b
    .if \a
    again\@:
        s_nop \b
    .else
        ; nothing
    .endif
.endm

k:                                      ; start
    v_add_f32 v0, v1, v2 clamp          // sum
                                        // of two
    .rept n
        m 1  2
    .endr
    s_endpgm
.rodata
.amdhsa_kernel k
    .amdhsa_next_free_vgpr 3
    .amdhsa_next_free_sgpr 0
.end_amdhsa_kernel";
    assert_eq!(format_with(text, SPACES), expected[1..]);
}

#[test]
fn what_is_not_plain_code_stays() {
    for text in [
        "; at the margin\n  ; CHECK-NEXT:   s_nop 0\n// RUN: llvm-mc  %s",
        "/*  one\n\t two */  s_nop   0\n s_nop /* three */  0",
        "#define TWICE(x)  \\\n  x ;  \\\n\tx",
        ".amdgpu_metadata\n---\namdhsa.version:\n  -  1\n  -  2\namdhsa.kernels:  []\n...\n.end_amdgpu_metadata",
        "v_add_f32  v0,v1 ; an error, whose column a test may check",
        ".macro v_add_f32 rest:vararg\n.endm\n    v_add_f32 a ,b  c",
        ".irp x,1  2 ,3\n.endr\n.ifc a  b,a b\n.endif",
    ] {
        assert_eq!(format_with(text, SPACES), text);
    }
}

#[test]
fn a_range_is_formatted_as_in_the_whole() {
    let build = Build::new("gfx900", ".rept 2\ns_nop  0\ns_nop  1\n.endr");
    let rewrite = build.checker().format(&build.analysis, FileId::MAIN, 2..3, SPACES).unwrap();
    assert_eq!(build.rewritten(&rewrite), ".rept 2\ns_nop  0\n    s_nop 1\n.endr");
}

/// `~` is a place for any white space or none, and a space one for some.
const STATEMENTS: [&str; 20] = [
    "v_add_f32 v0~,~-v1~,~|v2| clamp",
    "v_mov_b32 v[~n~+~1~]~,~v1 quad_perm:[0~,~1~,2,3]",
    "s_waitcnt vmcnt(0) lgkmcnt(0)",
    "s_mov_b32 s0~,~n~-~1",
    "n~=~n~+~1",
    "1~:~s_cbranch_scc0 1b",
    "2:",
    "pair 1 2",
    "pair 1~+~2~,~3",
    "pair 3 -1",
    "pair (1 + 2) n",
    "text a~,~b c",
    ".irp x~,~1 2~,~3\ns_nop \\x\n.endr",
    ".rept 2\n.if n\ns_nop 1\n.else\ns_nop 2\n.endif\n.endr",
    ".ifc a b~,~a b\ns_nop 3\n.endif",
    ".ascii \"a  ;b\"~,~\", c  \"",
    ".byte ';'~,~','~,~1,2",
    "/* a\nb */~s_nop 4",
    "",
    "",
];
const COMMENTS: [&str; 8] = ["", "", "", "", "~; a  b", "~// c", "~/* d */", "~; CHECK: e"];

#[test]
fn a_random_program_keeps_its_bytes_and_settles_at_once() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut template = "n = 1\n.macro pair a~,~b=0\n.long \\a~,~\\b\n.endm\n.macro text t:vararg\n.ascii \"\\t\"\n\
                            .p2align 2\n.endm\n"
            .to_owned();
        for _ in 0..20 {
            let [statement, comment] = [&STATEMENTS[..], &COMMENTS[..]].map(|list| list[random.usize(..list.len())]);
            template += &format!("~{statement}{comment}\n");
        }
        let mut text = String::new();
        for character in template.chars() {
            match character {
                '~' => text += ["", "", " ", "\t", "    ", "        "][random.usize(..6)],
                ' ' => text += [" ", "  ", "\t"][random.usize(..3)],
                other => text.push(other),
            }
        }
        let indentation = Indentation { width: [2, 4, 8][random.usize(..3)], is_tab: random.bool() };
        let formatted = format_with(&text, indentation);
        let (before, after) = (Build::new("gfx900", &text), Build::new("gfx900", &formatted));
        assert_eq!((before.errors(), after.errors()), (vec![], vec![]), "seed {seed}:\n{text}");
        assert_eq!(after.bytes(), before.bytes(), "seed {seed}:\n{text}");
        assert_eq!(format_with(&formatted, indentation), formatted, "seed {seed}:\n{text}");
        assert_eq!(formatted.replace([' ', '\t'], ""), text.replace([' ', '\t'], ""), "seed {seed}");
    }
}
