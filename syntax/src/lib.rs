//! Text to tokens and statements.
