//! No kernel, however malformed, crashes or hangs a run.

mod case;
#[expect(dead_code, reason = "no text is edited here")]
#[path = "../../../analysis/tests/language/grammar.rs"]
mod grammar;

use case::Outcome;

/// `SEEDS=100000 cargo test --release` looks further.
#[test]
fn any_code_under_any_descriptor_ends_without_a_panic() {
    let seeds = std::env::var("SEEDS").map_or(300, |count| count.parse().expect("SEEDS is a number"));
    let outcome = |seed: u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        std::panic::catch_unwind(move || case::check(&mut |count| random.usize(..count))).ok()
    };
    let outcomes = Vec::from_iter((0..seeds).map(outcome));
    let failed = Vec::from_iter((0..seeds).filter(|&seed| outcomes[seed as usize].is_none()));
    assert!(failed.is_empty(), "these seeds panic: {failed:?}");
    for kind in [Outcome::Stopped, Outcome::Complete] {
        let count = outcomes.iter().filter(|&&outcome| outcome == Some(kind)).count();
        assert!(count > outcomes.len() / 10, "only {count} cases are {kind:?}, so the test shows little");
    }
}
