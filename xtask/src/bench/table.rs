//! The figures as a Markdown table, each beside its goal.

use super::measure::{Measure, Samples};

/// What each measure may be multiplied by at ten times the size.
const MOST_GROWTH: [(Measure, f64); 3] = [(Measure::Check, 12.0), (Measure::Keystroke, 3.0), (Measure::Memory, 12.0)];

pub(super) const HEADER: &str =
    "| Input | Measure | amdgcn-ls | Against | Ratio | Goal | Met |\n|---|---|--:|--:|--:|--:|---|\n";

/// A row for each of `goals` that was measured. llvm-mc's figure divided by ours must reach the goal.
pub(super) fn against_llvm(input: &str, samples: &Samples, goals: &[(Measure, Option<f64>)]) -> String {
    let rows = goals.iter().filter_map(|&(measure, goal)| {
        let reference = if measure == Measure::Memory { Measure::LlvmMemory } else { Measure::LlvmTime };
        let (ours, theirs) = (figure(samples, measure)?, figure(samples, reference)?);
        let verdict = goal.map(|goal| (fraction(goal), theirs / ours >= goal));
        Some(row(
            input,
            measure,
            ours,
            &format!("llvm-mc, {}", amount(measure, theirs)),
            &fraction(theirs / ours),
            verdict,
        ))
    });
    rows.collect()
}

/// A row for each measure, against the same one on an input of a tenth of the size.
pub(super) fn growth(input: &str, large: &Samples, small: &Samples) -> String {
    let rows = MOST_GROWTH.into_iter().filter_map(|(measure, most)| {
        let (large, small) = (figure(large, measure)?, figure(small, measure)?);
        let verdict = Some((format!("{most}×"), large / small <= most));
        let against = format!("usual size, {}", amount(measure, small));
        Some(row(input, measure, large, &against, &format!("{:.1}×", large / small), verdict))
    });
    rows.collect()
}

fn row(
    input: &str,
    measure: Measure,
    ours: f64,
    against: &str,
    ratio: &str,
    verdict: Option<(String, bool)>,
) -> String {
    let (goal, met) = verdict.map_or((String::new(), ""), |(goal, met)| (goal, if met { "yes" } else { "**no**" }));
    format!("| {input} | {} | {} | {against} | {ratio} | {goal} | {met} |\n", name(measure), amount(measure, ours))
}

fn figure(samples: &Samples, measure: Measure) -> Option<f64> {
    samples.percentile(measure, if (Measure::Keystroke..=Measure::Hints).contains(&measure) { 95 } else { 50 })
}

/// Our figure as a part of llvm-mc's, which is `times` as large.
fn fraction(times: f64) -> String {
    if times > 1.0 { format!("1/{}", rounded(times)) } else { format!("{}×", rounded(1.0 / times)) }
}

fn amount(measure: Measure, value: f64) -> String {
    format!("{} {}", rounded(value), if measure == Measure::Memory { "MiB" } else { "ms" })
}

fn rounded(value: f64) -> f64 {
    let scale = if value < 1.0 {
        100.0
    } else if value < 20.0 {
        10.0
    } else {
        1.0
    };
    (value * scale).round() / scale
}

fn name(measure: Measure) -> &'static str {
    match measure {
        Measure::LlvmTime | Measure::LlvmMemory => "llvm-mc",
        Measure::Start => "Start to `initialize` reply",
        Measure::Check => "`check`",
        Measure::Open => "Open to errors",
        Measure::Keystroke => "Keystroke to errors, p95",
        Measure::BreakAndMend => "Break or mend a `ds_read`, p95",
        Measure::Warnings => "Last keystroke to all warnings",
        Measure::BusyHover => "Hover after an edit, p95",
        Measure::BusyCompletion => "Completion after an edit, p95",
        Measure::Hover => "Hover, p95",
        Measure::Completion => "Completion, p95",
        Measure::Highlight => "Highlight, p95",
        Measure::Hints => "Hints for a screen, p95",
        Measure::SetEdit => "Edit a `.set` that all lines read",
        Measure::MacroEdit => "Edit a macro body",
        Measure::OpenedComment => "Open and close a `/*`",
        Measure::NoTarget => "Remove and restore the target",
        Measure::Memory => "Peak memory of the server",
    }
}
