//! Macros and repeats.

use crate::{check, words};

fn call(parameters: &str, body: &str, calls: &str) -> Vec<u32> {
    words(&format!(".macro m {parameters}\n{body}\n.endm\n{calls}"))
}

#[test]
fn arguments_are_positional_named_or_default() {
    assert_eq!(call("a, b=7 c=8", r".long \a, \b, \c", "m 1\nm 1,,3\nm c=3, a=1"), [1, 7, 8, 1, 7, 3, 1, 7, 3]);
}

#[test]
fn white_space_separates_arguments_except_at_operators_and_in_parentheses() {
    assert_eq!(
        call("a b=9", r".long \a, \b", "m 1 2\nm 3 - 1\nm ( 1 + 2 ) 4\nm \"1 + 1\" 5"),
        [1, 2, 2, 9, 3, 4, 2, 5]
    );
}

#[test]
fn a_vararg_takes_the_rest() {
    assert_eq!(call("first, rest:vararg", r".long \rest, \first", "m 1, 2, 3"), [2, 3, 1]);
}

#[test]
fn a_call_must_fit() {
    check(
        ".macro m a:req, b\n.endm\nm ; => macro-arguments `a`\nm 1 2 3 ; => macro-arguments 2\nm c=1 ; => macro-arguments `c`\nm a=1, 2 ; => macro-arguments\nm (1 ; => macro-arguments",
    );
}

#[test]
fn counters_and_pasting() {
    assert_eq!(
        words(".macro a\n.long \\@, \\+\n.endm\n.macro b x\n.long \\x\\()0\n.endm\na\nb 4\na"),
        [0, 0, 40, 2, 1]
    );
}

#[test]
fn a_macro_may_recurse_exit_and_be_purged() {
    assert_eq!(call("n", ".if \\n == 0\n.exitm\n.endif\n.long \\n\nm (\\n-1)", "m 3"), [3, 2, 1]);
    assert_eq!(call("", ".long 1", "m\n.purgem m\n.macro m\n.long 2\n.endm\nm"), [1, 2]);
    check(
        ".macro m\n.endm\n.macro m ; => redefinition\n.endm\n.purgem n ; => invalid-directive\n.endm ; => unbalanced-block",
    );
}

#[test]
fn a_macro_may_define_a_macro() {
    assert_eq!(call("name, value", ".macro \\name x\n.long \\value + \\x\n.endm", "m inner, 5\ninner 1"), [6]);
}

#[test]
fn a_macro_may_be_named_like_a_directive_or_an_instruction() {
    assert_eq!(words(".macro .ALLOC\n.long 1\n.endm\n.macro s_nop n\n.long \\n\n.endm\n.ALLOC\ns_nop 2"), [1, 2]);
    check(".macro .ALLOC\n.endm\n.ALOC ; => unknown-directive `.ALLOC`");
}

#[test]
fn alternate_macros() {
    assert_eq!(words(".altmacro\n.macro m a, b\n.long a&0, \\b\n.endm\nx = 2\nm %x+1, <1 !>!> 0>"), [30, 1]);
}

#[test]
fn a_macro_that_only_the_old_altmacro_takes_gets_one_warning() {
    let text = ".altmacro\n.macro wait vmcnt\ns_waitcnt vmcnt(\\vmcnt)\n.endm\nwait 3 ; => obsolete altmacro\nwait 0";
    assert_eq!(words(text), [0xbf8c_0f73, 0xbf8c_0f70]);
}

#[test]
fn repeats() {
    assert_eq!(words(".rept 2\n.rept 2\n.long 7\n.endr\n.long \\+\n.endr\n.rept 0\nv_bad\n.endr"), [7, 7, 0, 7, 7, 1]);
    assert_eq!(words(".irp x, 1 2, 3\n.long \\x\n.endr\n.irpc d, 45\n.long \\d\n.endr"), [1, 2, 3, 4, 5]);
    check(".rept -1 ; => invalid-directive\n.endr\n.endr ; => unbalanced-block\n.rept 1 ; => unbalanced-block .endr");
}

#[test]
fn an_error_in_a_macro_goes_on_the_call_with_its_chain() {
    let analysis = check(
        ".macro inner r\nv_mov_b32 v[\\r], 0\n.endm\n.macro outer\ninner 256\n.endm\nouter ; => error v_mov_b32 v[256]",
    );
    let related: Vec<_> =
        analysis.diagnostics()[0].related.iter().map(|note| (note.location.line, note.message.clone())).collect();
    assert_eq!(related, [(1, "in the macro `inner`".into()), (4, "in the macro `outer`".into())]);
}

#[test]
fn the_rounds_of_a_repeat_merge_on_its_line() {
    check("i = 250\n.rept 20\nv_mov_b32 v[i], 0 ; => error 256\ni = i + 1\n.endr");
}

#[test]
fn a_recursion_on_an_unknown_value_ends() {
    check(
        ".macro m n\n.if \\n > 0\nm (\\n-1)\nm (\\n-2)\n.endif\n.endm\nm depth ; => undefined-symbol depth\nv_bad ; => error",
    );
}

#[test]
fn a_repeat_of_unknown_count_reports_what_is_wrong_in_any_round() {
    check("i = -1\n.rept n ; => undefined-symbol\nv_mov_b32 v[i], 0\nv_mov_b32 v[0:1], 0 ; => error\n.endr");
}

#[test]
fn an_unclosed_macro_is_one_error() {
    check("s_branch end\n.macro m a ; => unbalanced-block .endm\nv_mov_b32 \\a, 0\nend:");
}
