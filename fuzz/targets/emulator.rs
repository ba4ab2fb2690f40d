//! Any code runs to an end without a panic, and gives the same result at once as it does step by step.
#![no_main]

#[path = "../../crates/runner/tests/malformed/case.rs"]
mod case;
mod support;

use support::{Choices, grammar};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = Choices(bytes);
    case::check(&mut |count| choices.next(count));
});
