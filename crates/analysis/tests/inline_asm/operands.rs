//! Operands against their declarations and their constraints' letters.

use crate::{analyse, assert_mended, assert_silent, found};

fn in_function(parameters: &str, body: &str, statement: &str) -> String {
    format!("typedef float four __attribute__((ext_vector_type(4)));\nvoid f({parameters}) {{\n{body}\n{statement}\n}}")
}

#[test]
fn only_a_variable_that_may_be_assigned_becomes_an_output() {
    let has_fix = |parameters: &str, body: &str| {
        let found =
            analyse("gfx1100", &in_function(parameters, body, r#"asm("v_not_b32 %0, %0" :: "v"(x));"#)).diagnostics();
        !found.iter().find(|found| found.message.contains("is an input")).unwrap().fixes.is_empty()
    };
    for (parameters, body) in [
        ("int x", ""),
        ("const int y, T x", ""),
        ("", "int y = g(1, 2), x;"),
        ("const int x", "{ int x{};"),
        ("int x", "{ const int x = 1; }"),
    ] {
        assert!(has_fix(parameters, body), "{parameters} {body}");
    }
    for (parameters, body) in [
        ("const int x", ""),
        ("int const &x", ""),
        ("", "constexpr int y = 1, x = 2;"),
        ("int x", "for (const auto x : all) {"),
        ("int x", "auto copy = [=]() {"),
        ("", "auto &x = other;"),
        ("", "g(y, x);"),
    ] {
        assert!(!has_fix(parameters, body), "{parameters} {body}");
    }
}

#[test]
fn a_type_of_the_wrong_size_is_named() {
    let check = |parameters: &str, body: &str| {
        found("gfx942", &in_function(parameters, body, r#"asm("ds_write_b32 %0, %1" :: "v"(at), "v"(x) : "memory");"#))
    };
    assert_eq!(check("const float *__restrict__ at", ""), ["warning asm-constraint %0"]);
    assert_eq!(check("", "unsigned at, *x;"), ["warning asm-constraint %1"]);
    assert_eq!(check("four x", ""), ["warning asm-constraint %1"]);
    assert_eq!(check("unsigned long long x", ""), ["warning asm-constraint %1"]);
    for (parameters, body) in [
        ("uint32_t at, short x", ""),
        ("", "double *p, *q; unsigned *r, at;"),
        ("__attribute__((address_space(3))) float *at", ""),
        ("LDS float *at, T x", ""),
        ("double x", "{ float x;"),
        ("", "#if WIDE\nfloat x;\n#else\ndouble x;\n#endif"),
    ] {
        assert_eq!(check(parameters, body), [""; 0], "{parameters} {body}");
    }
}

#[test]
fn a_mask_may_have_the_size_of_any_wave_that_is_possible() {
    let text = in_function("unsigned mask", "", r#"asm("v_cmp_eq_u32_e64 %0, 0, 0" : "=s"(mask));"#);
    assert_silent("", &[&text]);
    assert_silent("gfx1100", &[&text]);
    assert_eq!(found("gfx942", &text), ["warning asm-constraint %0"]);
}

#[test]
fn a_wrong_letter_is_named_and_mended() {
    let scalar = r#"asm("v_not_b32 %0, 1" : "=s"(a));"#;
    assert_mended("gfx942", scalar, "error operand-kind %0", &scalar.replace("=s", "=v"));
    let message = &analyse("gfx942", scalar).diagnostics()[0].message;
    assert_eq!(message, "`%0` has the constraint `\"=s\"`, but a vector register must stand here, which is `v`");
    let register = r#"asm("s_sleep %0" :: "v"(N));"#;
    assert_eq!(
        crate::applied(register, &analyse("gfx942", register).diagnostics()[0].fixes[0]),
        register.replace("\"v\"", "\"n\"")
    );
    let ptx = r#"asm("v_not_b32 %0, 1" : "=f"(a));"#;
    assert_mended("gfx942", ptx, r#"error asm-constraint "=f""#, &ptx.replace("=f", "=v"));
}
