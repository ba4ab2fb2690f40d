use super::*;
use crate::c::tests::LIMITS;
use crate::c::{Language, Preprocessor};

fn find(text: &str) -> Vec<AsmStatement> {
    find_statements(&mut Preprocessor::new(text.into(), Language::Cpp, LIMITS)).statements
}

fn templates(text: &str) -> Vec<String> {
    find(text).into_iter().map(|statement| statement.asm.template.replace(HOLE, "?")).collect()
}

#[test]
fn only_statements_are_found() {
    let text = r#"// asm("a");
        auto s = "asm(\"b\")"; auto r = R"x(asm("c") )" )x"; int n = 1'000; /* asm("d") */
        int f(int) __asm("e"); register int x asm("v5");
        #if 0
        asm("f");
        #endif
        void g() { if (x) asm("g"); __asm__ __volatile__("h" "\x69\n\tj" R"(\k)"); }"#;
    assert_eq!(templates(text), ["g", "hi\n\tj\\k"]);
}

#[test]
fn macros_build_statements_and_unknown_ones_leave_holes() {
    let text =
        "#define S(x) #x\n#define OP(name, n) asm(#name \" v\" S(n))\nOP(add, 3);\nasm(\"a \" B(\"c\") \"\\nd\");";
    assert_eq!(templates(text), ["? v?", "add v3", "a ?\nd"]);
    let expanded = &find(text)[1];
    assert_eq!(expanded.map.source_of(Span::new(0, 3)).start as usize, text.find("add").unwrap());
    assert_eq!(templates("asm(\"a\\n\"\n#if X\n\"b\\n\"\n#else\n\"c\"\n#endif\n);"), ["a\n?\nb\n?\nc?"]);
}

#[test]
fn operands_are_numbered_and_named() {
    let asm = find(r#"asm("%0%[b]%n2%3%4%%%=" : "+v"(a[f(1, 2)]) : [b] "s"(b ? c : d), "n"(2 * 4) : "scc", "v" "1");"#)
        .remove(0)
        .asm;
    let operand = |index, modifier| PieceKind::Operand { index, modifier };
    let expected = [operand(0, None), operand(1, None), operand(2, Some('n')), operand(0, None)];
    let rest = [PieceKind::NoSuchOperand, PieceKind::Escaped, PieceKind::Unique];
    assert!(asm.pieces().iter().map(|piece| piece.kind).eq(expected.into_iter().chain(rest)));
    assert_eq!((&*asm.operands[0].expression, asm.operands[2].value), ("a[f(1, 2)]", Some(8)));
    assert_eq!(asm.clobbers, ["scc", "v1"]);
    assert_eq!(find(r#"asm("%1" : OUTPUTS : "v"(a));"#)[0].asm.pieces()[0].kind, PieceKind::Hole);
}

#[test]
fn code_that_may_be_discarded_is_told_apart() {
    let text = "asm(\"a\"); if constexpr (x) { for (;;) asm(\"b\"); } else asm(\"c\"); asm(\"d\");\n#if X\nasm(\"e\");\n#endif";
    assert!(find(text).iter().map(|statement| statement.is_surely_compiled).eq([true, false, false, true, false]));
}

#[test]
fn repairs_keep_the_statement_well_formed() {
    let clobber = || Repair::Clobber(vec!["scc".into()]);
    for (text, repair, expected) in [
        (r#"asm("a");"#, clobber(), Some(r#"asm("a" ::: "scc");"#)),
        (r#"asm("a" ::);"#, clobber(), Some(r#"asm("a" ::: "scc");"#)),
        (r#"asm("a" : "=v"(x) /* c */);"#, clobber(), Some(r#"asm("a" : "=v"(x) :: "scc" /* c */);"#)),
        (r#"asm("a" ::: "m0");"#, clobber(), Some(r#"asm("a" ::: "m0", "scc");"#)),
        (r#"asm("a 5 % 2");"#, clobber(), None),
        ("#define A asm\nA(\"a\" ::: LIST);", clobber(), None),
        (r#"asm("a" : "=v"(x));"#, Repair::EarlyClobber(0), Some(r#"asm("a" : "=&v"(x));"#)),
        (
            r#"asm("%0 %1 %2 %3" : "=v"(a) : "v"(b), "s"(c), "v"(d));"#,
            Repair::MakeOutput(2),
            Some(r#"asm("%0 %2 %1 %3" : "=v"(a), "+s"(c) : "v"(b), "v"(d));"#),
        ),
        (r#"asm("%[a]" :: [a] "v"(a));"#, Repair::MakeOutput(0), Some(r#"asm("%[a]" : [a] "+v"(a): );"#)),
        (r#"asm("a\nb");"#, Repair::InsertLine(2, "c".into()), Some(r#"asm("a\nc\nb");"#)),
        (
            "asm(\"a\\n\"\n    \"b\");",
            Repair::InsertLine(2, "c".into()),
            Some("asm(\"a\\n\"\n    \"c\\n\"\n    \"b\");"),
        ),
        ("asm(R\"(\n  a\n)\");", Repair::InsertLine(3, "c".into()), Some("asm(R\"(\n  c\n  a\n)\");")),
        (r#"asm("a");"#, Repair::AppendLine("c".into()), Some(r#"asm("a\nc");"#)),
        ("#define T \"a\"\nasm(T);", Repair::Replace(Span::new(0, 1), "b".into()), None),
    ] {
        let repaired = find(text).pop().unwrap().edits(&repair, text).map(|edits| {
            let mut text = text.to_owned();
            edits.iter().rev().for_each(|(span, new)| text.replace_range(span.range(), new));
            text
        });
        assert_eq!(repaired.as_deref(), expected, "{text}");
    }
}
