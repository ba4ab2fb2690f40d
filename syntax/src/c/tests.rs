use super::*;

pub(super) const LIMITS: Limits = Limits { bytes: 1 << 20, line_bytes: 1 << 16, nesting: 20 };

/// The lines that are left, and the complaints. Every header is missing.
fn run(text: &str) -> (Vec<String>, Vec<Complaint>) {
    let mut preprocessor = Preprocessor::new(text.into(), Language::Assembly, LIMITS);
    let mut lines = Vec::new();
    while let Some(line) = preprocessor.next() {
        match line.step {
            Step::Code { tokens, .. } if !tokens.is_empty() => lines.push(preprocessor.spell(&tokens).text),
            Step::Undecided(directive) => lines.push(format!("{directive:?}")),
            Step::Include { .. } => preprocessor.miss_header(),
            _ => {}
        }
    }
    (lines, preprocessor.complaints().to_vec())
}

fn output(text: &str) -> String {
    let (lines, complaints) = run(text);
    assert_eq!(complaints, [], "{text}");
    lines.join(" / ")
}

#[test]
fn macros_expand_as_in_clang() {
    for (text, expected) in [
        ("#define N 4\nv[N:N + 1] N_ .N $N", "v[4:4 + 1] N_ . 4 $4"),
        ("#define F(a, b) b a\nF((1, 2), 3) F", "3 (1, 2) F"),
        ("#define F(a, b) b a\nF\n(1,\n\n2) x\ny", "2 1 x / y"),
        ("#define A A B\n#define B A\nA", "A A"),
        ("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g"),
        (
            "#define C(a, b) a##b\n#define D(a, b) C(a, b)\n#define N 1\nC(v, N) D(v, N) C(, x) C(x,) C(., L)",
            "vN v1 x x .L",
        ),
        ("#define S(x) #x\nS( a  \"b\\n\" )", r#""a \"b\\n\"""#),
        ("#define V(op, ...) op __VA_ARGS__\nV(a, b, c) V(d)", "a b, c d"),
        ("#define V(a, rest...) a, ##rest\nV(1) V(1, 2)", "1 1,2"),
        ("#define V(a, ...) a __VA_OPT__(+ (__VA_ARGS__))\nV(1) V(1, 2)", "1 1 + (2)"),
        ("#define G(a, b) a b\nG(1,)+G(,2)", "1 + 2"),
        ("#define I(x) x\nI(a)I(b) -I(-1)", "a b - -1"),
        ("#define L a \\\n b /* c\n */ d // e\nL __LINE__ __COUNTER__ __COUNTER__", "a b d 4 0 1"),
        ("#define N 1\nN ; it's N\n# a comment\n#undef N\nN", "1 ; it's N / N"),
    ] {
        assert_eq!(output(text), expected, "{text}");
    }
}

#[test]
fn conditions_follow_the_arithmetic_of_c() {
    for condition in [
        "1 + 2 * 3 == 7 && (1 << 4 | 1) == 17",
        "-1 < 0 && -1 > 0u && -8 >> 1 == -4",
        "!defined X && defined(N) && X == 0 && N == 010",
        "1 || 1 / 0",
        "0 ? 1 / 0 : 'a' == 97",
    ] {
        assert_eq!(output(&format!("#define N 8\n#if {condition}\nyes\n#else\nno\n#endif")), "yes", "{condition}");
    }
    assert_eq!(output("#if 0\n#if ) \n#else\na\n#endif\n#elif 1\nb\n#elif 1\nc\n#else\nd\n#endif"), "b");
}

#[test]
fn a_missing_header_leaves_conditions_undecided() {
    let text = "#include <a.h>\n#define N 1\n#if X\n#undef N\n#define N 2\n#error no\nN\n#elif 0\na\n#else\nN\n#endif\n\
                N\n#if X && 0\nb\n#endif\n#ifndef GUARD\n#define GUARD\nc\n#endif";
    assert_eq!(output(text), "If / 2 / Else / 1 / EndIf / N / c");
}

#[test]
fn mistakes_are_placed_and_named() {
    for (text, place, message) in [
        ("#define F(a, b) a\nx F(1)", "F", "`F` takes 2 arguments, not 1"),
        ("#define F(a) a\nF(1", "F", "`F` is called without a closing `)`"),
        ("#define F(a b) a", "b", "a macro's parameters are names between commas, and `...` comes last"),
        ("#define F a ##", "##", "`##` needs a token on each side"),
        ("#if 1 +\n#endif", "#if 1 +", "this `#if` is malformed: a value is missing"),
        ("#ifdef A", "#ifdef A", "this condition has no `#endif`"),
        ("#endif", "#endif", "`#endif` has no `#if`"),
        ("#error \"odd\"", "#error \"odd\"", "odd"),
    ] {
        let found: Vec<_> = run(text).1.into_iter().map(|found| (found.span.text(text), found.message)).collect();
        assert_eq!(found, [(place, message.to_owned())]);
    }
}

#[test]
fn runaway_expansion_stops_at_a_limit_and_the_rest_is_read() {
    let doubling: String = (0..18).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
    let deep = format!("#define F(x) x\n{}1{}", "F(".repeat(30), ")".repeat(30));
    for (text, overflow) in [(doubling + "M0", Overflow::LineBytes), (deep, Overflow::Nesting)] {
        let (lines, complaints) = run(&format!("{text}\nrest"));
        assert_eq!((lines, complaints[0].kind), (vec!["rest".to_owned()], ComplaintKind::Limit(overflow)));
    }
}
