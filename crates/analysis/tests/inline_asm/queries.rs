use amdgcn_analysis::Analysis;
use amdgcn_assembler::FileId;
use amdgcn_ide::{Colour, Point, View};

use crate::analyse;

const STATEMENT: &str =
    r#"int v_add; asm("s_nop 0\n\t" "ds_read_b64 %0, %[at] offset:8" : "=&v"(pair) : [at] "v"(p + 1));"#;

/// The analysis of a line, and the place of the `¦` in it.
fn at(marked: &str) -> (Analysis, Point) {
    (analyse("gfx942", &marked.replace('¦', "")), Point { line: 0, column: marked.find('¦').unwrap() as u32 })
}

fn hover(word: &str) -> Option<(&'static str, String)> {
    let (analysis, point) = at(&STATEMENT.replacen(word, &format!("¦{word}"), 1));
    let hover = View::new(&analysis, FileId::MAIN).hover(point)?;
    Some((hover.location.span.text(STATEMENT), hover.page.plain_text()))
}

#[test]
fn hovers_explain_mnemonics_modifiers_and_operands_and_no_cpp() {
    for (word, marked, words) in [
        ("s_nop", "s_nop", "0xbf800000"),
        ("read_b64", "ds_read_b64", "LDS"),
        ("offset", "offset:8", "added to the address"),
        ("0, %[", "%0", "\"=&v\"(pair): An output in vector registers, which no input shares."),
        ("%[at]", "%[at]", "address"),
    ] {
        let (found, page) = hover(word).unwrap();
        assert!(found == marked && page.contains(words) && !page.contains("__inline"), "{found}: {page}");
    }
    assert_eq!(["v_add", "asm", "pair", "\"=&v"].map(hover), [None, None, None, None]);
}

#[test]
fn an_operand_leads_to_its_declaration() {
    let (analysis, point) = at(&STATEMENT.replace("%[at]", "%[a¦t]"));
    let definition = View::new(&analysis, FileId::MAIN).definition(point).unwrap();
    assert_eq!(definition.span.text(STATEMENT), r#"[at] "v"(p + 1)"#);
}

#[test]
fn completion_offers_mnemonics_modifiers_and_operands() {
    let complete = |marked: &str| {
        let (analysis, point) = at(marked);
        let found = View::new(&analysis, FileId::MAIN).complete(point)?;
        Some((found.replaced.span.text(&marked.replace('¦', "")).to_owned(), found.candidates[0].label.clone()))
    };
    let offered = |replaced: &str, first: &str| Some((replaced.to_owned(), first.to_owned()));
    assert_eq!(complete(r#"asm("s_nop 0\n\tv_mov_b6¦");"#), offered("v_mov_b6", "v_mov_b64"));
    assert_eq!(complete(r#"asm("v_add_f32 %0, %0, %0 cla¦" : "+v"(a));"#), offered("cla", "clamp"));
    assert_eq!(complete(r#"asm("v_not_b32 %0, %[f¦]" : "=v"(a) : [from] "v"(b));"#), offered("%[f]", "%[from]"));
    assert_eq!(complete(r#"asm("v_not_b32 %¦" : "=v"(a));"#), offered("%", "%0"));
    assert_eq!(complete(r#"asm("s_nop 0"); v_mov¦"#), None);
    assert_eq!(complete(r#"asm("s_nop " COU¦NT);"#), None);
}

#[test]
fn signature_help_counts_placeholders() {
    let (analysis, point) = at(r#"asm("v_fma_f32 %0, %0, ¦" : "+v"(a));"#);
    assert_eq!(View::new(&analysis, FileId::MAIN).signature_help(point).unwrap().active_parameter, Some(2));
}

#[test]
fn only_the_strings_get_colours() {
    let analysis = analyse("gfx942", STATEMENT);
    let colours = View::new(&analysis, FileId::MAIN).colours(0..1);
    let expected = [
        ("s_nop", Colour::Mnemonic),
        ("ds_read_b64", Colour::Mnemonic),
        ("%0", Colour::Parameter),
        ("%[at]", Colour::Parameter),
        ("offset", Colour::Modifier),
    ];
    assert_eq!(Vec::from_iter(colours.iter().map(|(place, colour)| (place.span.text(STATEMENT), *colour))), expected);
}

/// What is replaced and the labels that are offered, at the `¦` in a text of several lines.
fn offered(target: &str, marked: &str) -> (String, Vec<String>) {
    let (line, text) = (0..).zip(marked.lines()).find(|(_, text)| text.contains('¦')).unwrap();
    let point = Point { line, column: text.find('¦').unwrap() as u32 };
    let found = View::new(&analyse(target, &marked.replace('¦', "")), FileId::MAIN).complete(point).expect(marked);
    (
        found.replaced.span.text(&text.replace('¦', "")).into(),
        found.candidates.into_iter().map(|one| one.label).collect(),
    )
}

#[test]
fn completion_works_in_a_string_that_is_not_yet_a_line() {
    for marked in [
        "asm(\"s_nop 0\"\n\"s_barr¦\");",
        "asm(\"s_nop 0\\n\"\n\"s_barr¦\"\n\"s_nop 1\");",
        "asm(\"v_not_b32 %0, %0\"\n\"s_barr¦\"\n\"s_nop 1\" : \"+v\"(a));",
    ] {
        let (replaced, labels) = offered("gfx942", marked);
        assert_eq!((&*replaced, &*labels[0]), ("s_barr", "s_barrier"), "{marked}");
    }
    assert_eq!(offered("gfx942", "asm(\"v_add_f32 %0, %0, %0 \"\n\"cla¦\" : \"+v\"(a));").1[0], "clamp");
    assert_eq!(offered("gfx942", "asm(\"s_nop 0\\n\"\n\"v_not_b32 %¦\"\n\"s_nop 1\" : \"+v\"(a));").1, ["%0"]);
}

#[test]
fn with_no_target_completion_offers_what_any_candidate_has() {
    let labels = offered("", "asm(\"s_wait¦\");").1;
    assert!(
        ["s_waitcnt", "s_wait_loadcnt", "s_waitcnt_vscnt"].iter().all(|name| labels.iter().any(|label| label == name))
    );
    assert!(!offered("gfx942", "asm(\"s_wait¦\");").1.contains(&"s_wait_loadcnt".into()));
}
