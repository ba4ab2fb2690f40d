//! Any text lexes into tokens that follow one another, and any tokens evaluate or give an error.
#![no_main]

use amdgcn_syntax::{Cursor, LexState, NoSymbols, evaluate, lex_line};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut state = LexState::default();
    for line in String::from_utf8_lossy(bytes).lines() {
        let mut tokens = Vec::new();
        state = lex_line(line, state, &mut tokens);
        assert!(tokens.iter().all(|token| !token.span.text(line).is_empty()), "{tokens:?}");
        assert!(tokens.is_sorted_by(|a, b| a.span.end <= b.span.start), "{tokens:?}");
        let _ = evaluate(&mut Cursor::new(line, &tokens), &mut NoSymbols);
    }
});
