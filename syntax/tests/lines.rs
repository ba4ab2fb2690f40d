//! The line tree, the arguments of macro calls, and span maps.

use amdgcn_syntax::{
    ArgumentError, Arguments, LexState, LineTree, MacroParameter, MappedText, PieceKind, Span, map_substitution,
    span_of,
};

fn tree(text: &str) -> LineTree<'_> {
    LineTree::parse(text, LexState::Code)
}

fn random_line(random: &mut fastrand::Rng) -> String {
    let pieces = [
        "a", "1", "1e", "0x", ".", " ", " ", "\t", ";", "/*", "*/", "/", "#", "\"", "'", "\\", "\\a", "\\()", "\\@",
        ":", "(", ")", "+", "<", ">", "!", "%", "=", "?", ",", "é", "\u{feff}", "\0",
    ];
    (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

fn span_in(text: &str, part: &str) -> Span {
    let start = text.rfind(part).expect("the test names a part of the text");
    Span::new(start, start + part.len())
}

fn parameters(names: &str) -> Vec<MacroParameter> {
    let parameter = |name: &str| MacroParameter {
        name: name.trim_end_matches('*').into(),
        vararg: name.ends_with('*'),
        ..MacroParameter::default()
    };
    names.split_whitespace().map(parameter).collect()
}

#[test]
fn the_pieces_of_any_line_are_the_line() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30_000 {
        let line = random_line(&mut random);
        let state = if random.u8(..4) == 0 { LexState::BlockComment } else { LexState::Code };
        let pieces = LineTree::parse(&line, state).pieces();
        assert_eq!(pieces.iter().map(|piece| piece.span.text(&line)).collect::<String>(), line);
        let mut spaces = pieces.iter().filter(|piece| piece.kind == PieceKind::Space);
        assert!(spaces.all(|piece| piece.span.text(&line).trim_matches([' ', '\t', '\0']).is_empty()), "{line:?}");
    }
}

#[test]
fn a_pasted_word_is_one_token() {
    let line = tree(r"top_\@: v_add_\type\()_e32 v[\a + 1], v1 \b glc ; why");
    let operands: Vec<_> =
        line.operands().into_iter().map(|tokens| span_of(&line.tokens[tokens]).text(line.text)).collect();
    assert_eq!(line.labels().map(|label| label.span.text(line.text)).collect::<Vec<_>>(), [r"top_\@"]);
    assert_eq!((line.operation(), line.comment_words().text(line.text)), (r"v_add_\type\()_e32", "why"));
    assert_eq!(operands, [r"v[\a + 1]", "v1", r"\b", "glc"]);
}

#[test]
fn comments_are_told_from_strings() {
    let line = tree("a /* b */ \";\" ; c");
    assert_eq!([1, 5, 9, 12, 16].map(|column| line.is_in_comment(column)), [false, true, false, false, true]);
    let line = LineTree::parse("b */ a /*", LexState::BlockComment);
    assert_eq!([0, 3, 4, 7, 9].map(|column| line.is_in_comment(column)), [true, true, false, false, true]);
    assert!(LineTree::parse("", LexState::BlockComment).is_in_comment(0));
}

#[track_caller]
fn split(names: &str, call: &str, is_alternate: bool) -> Result<Vec<(usize, String)>, ArgumentError> {
    let (line, parameters) = (tree(call), parameters(names));
    let bound = Arguments::new(line.after_operation(), &parameters, is_alternate).map(|argument| {
        let mut value = String::new();
        argument.write_value(&mut value);
        argument.error.map_or_else(|| Ok((argument.parameter.unwrap(), value)), Err)
    });
    bound.collect()
}

#[test]
fn arguments_split_as_in_llvm_mc() {
    let values = |call| split("a b c", call, false).unwrap().into_iter().map(|bound| bound.1).collect::<Vec<_>>();
    assert_eq!(values("m [1, 2], 3"), ["[1", "2]", "3"]);
    assert_eq!(values("m 1 - 2 (3, 4) \"5 6\""), ["1-2", "(3, 4)", "5 6"]);
    assert_eq!(values("m ,,x"), ["", "", "x"]);
    assert_eq!(split("a b", "m b=1, a=2", false), Ok(vec![(1, "1".into()), (0, "2".into())]));
    assert_eq!(split("a b*", "m 1 2, \"3\"", false), Ok(vec![(0, "1".into()), (1, "2, \"3\"".into())]));
    assert_eq!(split("a b", "m <1, !>> %x + 1", true), Ok(vec![(0, "1, >".into()), (1, "%x + 1".into())]));
    assert_eq!(split("a b", "m 1, 2,", false), Err(ArgumentError::Surplus));
    assert_eq!(split("a b", "m a=1,", false), Err(ArgumentError::MissingKeyword));
    assert_eq!(split("a b", "m c=1", false), Err(ArgumentError::UnknownKeyword));
    assert_eq!(split("a b", "m (1", false), Err(ArgumentError::UnclosedParenthesis));
}

#[test]
fn the_parameter_at_a_cursor_is_the_one_that_is_bound() {
    let at = |names: &str, call: &str| {
        let (text, parameters) = (call.replace('^', ""), parameters(names));
        Arguments::new(tree(&text).after_operation(), &parameters, false).parameter_at(call.find('^').unwrap() as u32)
    };
    assert_eq!(at("a b c", "m [1, 2], 3^"), Some(2));
    assert_eq!(at("a b c", "m ^"), Some(0));
    assert_eq!(at("a b c", "m 1 ^"), Some(1));
    assert_eq!(at("a b c", "m 1 + ^"), Some(0));
    assert_eq!(at("a b c", "m (1, ^"), Some(0));
    assert_eq!(at("a b c", "m 1, ^"), Some(1));
    assert_eq!(at("a b c", "m 1^, 2"), Some(0));
    assert_eq!(at("a b c", "m 1,^ 2"), Some(1));
    assert_eq!(at("a b c", "m 1, ^, 3"), Some(1));
    assert_eq!(at("a b c", "m c=^"), Some(2));
    assert_eq!(at("a b*", "m 1, 2, 3 ^"), Some(1));
    assert_eq!(at("a", "m 1, ^"), None);
}

#[test]
fn any_call_splits() {
    let (mut random, parameters) = (fastrand::Rng::with_seed(2), parameters("a b c*"));
    for _ in 0..30_000 {
        let text = format!("m {}", random_line(&mut random));
        let line = tree(&text);
        let arguments = Arguments::new(line.after_operation(), &parameters[..random.usize(..4)], random.bool());
        let mut taken = 0;
        for argument in arguments.take(100) {
            argument.write_value(&mut String::new());
            taken += argument.tokens.len() + 2 * argument.keyword.iter().len() + argument.comma.iter().len();
        }
        assert_eq!(taken, line.after_operation().rest().len(), "{text:?}");
    }
}

#[test]
fn columns_survive_substitution() {
    let source = |line: &'static str, expanded: &str, part: &str| {
        map_substitution(line, tree(line).statement(), expanded).source_of(span_in(expanded, part)).text(line)
    };
    let (line, expanded) = (r"  top: v_add_\t v[\a+1], \b, bad ; why", "v_add_f32 v[base+1], 1.0, bad");
    assert_eq!(source(line, expanded, "bad"), "bad");
    assert_eq!(source(line, expanded, "1.0"), r"\b");
    assert_eq!(source(line, expanded, "v[base+1]"), r"v[\a+1]");
    assert_eq!(source(line, expanded, "v_add_f32"), r"v_add_\t");
    assert_eq!(source(r"op \a+\b, c", "op x+1+y, c", "y"), r"\a+\b");
    assert_eq!(source("op dst, bad", "op v10, bad", "v10"), "dst");
    assert_eq!(source("op dst, bad", "op v10, bad", "bad"), "bad");
}

#[test]
fn what_is_mapped_as_a_copy_has_the_same_text() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        let line = random_line(&mut random);
        let value = random_line(&mut random);
        let expanded = line.replace(["\\a", "a"][random.usize(..2)], &value);
        let map = map_substitution(&line, Span::new(0, line.len()), &expanded);
        for (start, character) in expanded.char_indices() {
            let span = Span::new(start, start + character.len_utf8());
            assert!(line.get(map.source_of(span).range()).is_some(), "{line:?} {expanded:?}");
            assert!(map.verbatim_source_of(span).is_none_or(|source| source.text(&line) == span.text(&expanded)));
        }
    }
}

#[test]
fn maps_chain() {
    let source = "\"mov\\t%0, x\"";
    let mut unescaped = MappedText::default();
    unescaped.push_copy("mov", 1);
    unescaped.push_replacement("\t", span_in(source, "\\t"));
    unescaped.push_copy("%0, x", 6);
    let mut filled = MappedText::default();
    filled.push_copy("mov\t", 0);
    filled.push_replacement("v[0:1]", span_in(&unescaped.text, "%0"));
    filled.push_copy(", x", 6);
    let map = filled.map.after(&unescaped.map);
    let parts = ["x", "0:1", "v\tv"].map(|part| map.source_of(span_in(&filled.text, part)).text(source));
    assert_eq!(parts, ["x", "%0", "v\\t%0"]);
    assert_eq!(map.verbatim_source_of(span_in(&filled.text, "0:1")), None);
    assert_eq!(map.expansion_of(span_in(source, "%0")), Some(span_in(&filled.text, "v[0:1]")));
}
