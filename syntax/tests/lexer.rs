//! Tokens and numbers.

use amdgcn_syntax::{
    Cursor, LexState, NoSymbols, Span, Token, TokenKind, code_of_line, evaluate, lex_line, parse_real,
};

fn lex(line: &str, state: LexState) -> (Vec<Token>, LexState) {
    let mut tokens = Vec::new();
    let state = lex_line(line, state, &mut tokens);
    (tokens, state)
}

fn texts(line: &str) -> Vec<&str> {
    lex(line, LexState::Code).0.iter().map(|token| token.span.text(line)).collect()
}

#[test]
fn comments_leave_no_token() {
    assert_eq!(texts("a /* b */ \"c;\" ';' ; d"), ["a", "\"c;\"", "';'"]);
    assert_eq!(texts("\u{feff}top: # note"), ["top", ":"]);
    assert_eq!(lex("a /* b", LexState::Code).1, LexState::BlockComment);
    assert_eq!(lex("b */ c", LexState::BlockComment).0.len(), 1);
}

#[test]
fn numbers_and_names_that_look_alike() {
    let kinds: Vec<TokenKind> =
        lex(".5 .5x 1e3 0x1p4 0b1 1b", LexState::Code).0.iter().map(|token| token.kind).collect();
    use TokenKind::{Identifier, Integer, Real};
    assert_eq!(kinds, [Real, Identifier, Real, Real, Integer, Integer, Identifier]);
    assert_eq!(parse_real("0x1.8p1"), Some(3.0));
}

#[test]
fn any_line_lexes_and_evaluates_and_its_code_is_that_of_its_tokens() {
    let pieces = [
        "a", "1", "0x", ".", " ", "\t", ";", "/", "*", "#", "\"", "'", "\\", ":", "(", ")", "-", "@", "max", ",", "é",
        "\u{feff}", "\0",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let line: String = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let state = if random.u8(..4) == 0 { LexState::BlockComment } else { LexState::Code };
        let (tokens, end_state) = lex(&line, state);
        assert!(tokens.iter().all(|token| !token.span.text(&line).is_empty()), "{line:?}");
        let whole = tokens.first().zip(tokens.last()).map_or(Span::default(), |(first, last)| first.span.to(last.span));
        assert_eq!(code_of_line(&line, state, &mut Vec::new()), (whole, end_state), "{line:?}");
        if let Err(error) = evaluate(&mut Cursor::new(&line, &tokens), &mut NoSymbols) {
            assert!(line.get(error.span.range()).is_some(), "{line:?}");
        }
    }
}
