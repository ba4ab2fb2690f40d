//! Counts agreements, groups the differences by cause, and holds them to the thresholds.

use super::llvm;
use amdgcn_isa::{Processor, Target};
use anyhow::{Result, ensure};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// In percent.
const LEAST_OF_LINES: f64 = 99.95;
const LEAST_ON_A_PROCESSOR: f64 = 99.8;
const LEAST_OF_WORDS: f64 = 99.9;

/// A cause, and the case with both answers.
type Difference = Option<(String, String)>;

pub(super) enum Agreement {
    DrawnLine {
        is_valid: bool,
        difference: Difference,
    },
    Word {
        difference: Difference,
    },
    /// A word that llvm-mc prints as something that it does not assemble.
    Inexpressible,
    Crash,
}

#[derive(Clone, Copy, Default)]
struct Score {
    agreed: usize,
    total: usize,
}

impl Score {
    fn add(&mut self, agrees: bool) {
        self.agreed += usize::from(agrees);
        self.total += 1;
    }

    fn percent(self) -> f64 {
        if self.total == 0 { 100.0 } else { 100.0 * self.agreed as f64 / self.total as f64 }
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} of {} agree ({:.4}%)", self.agreed, self.total, self.percent())
    }
}

#[derive(Default)]
pub(super) struct Tally {
    lines: Score,
    words: Score,
    by_processor: BTreeMap<Processor, Score>,
    valid: usize,
    inexpressible: usize,
    crashes: usize,
    causes: BTreeMap<String, Vec<String>>,
}

impl Tally {
    pub(super) fn add(&mut self, target: &Target, outcomes: Vec<Agreement>) {
        for outcome in outcomes {
            let difference = match outcome {
                Agreement::DrawnLine { is_valid, difference } => {
                    self.valid += usize::from(is_valid);
                    self.lines.add(difference.is_none());
                    self.by_processor.entry(target.processor()).or_default().add(difference.is_none());
                    difference
                }
                Agreement::Word { difference } => {
                    self.words.add(difference.is_none());
                    difference
                }
                Agreement::Inexpressible => {
                    self.inexpressible += 1;
                    continue;
                }
                Agreement::Crash => {
                    self.crashes += 1;
                    continue;
                }
            };
            if let Some((cause, case)) = difference {
                let case = format!("{} {}\t{case}", target.processor(), llvm::attributes(target));
                self.causes.entry(cause).or_default().push(case);
            }
        }
    }

    pub(super) fn report(self, show: usize) -> Result<()> {
        let mut causes = Vec::from_iter(self.causes);
        causes.sort_by_key(|(_, cases)| Reverse(cases.len()));
        for (cause, mut cases) in causes {
            println!("{:>6} {cause}", cases.len());
            cases.sort();
            cases.iter().step_by(cases.len().div_ceil(show.max(1))).take(show).for_each(|case| println!("\t{case}"));
        }
        println!("lines: {}; llvm-mc accepts {}", self.lines, self.valid);
        println!("words: {}; left out {} that llvm-mc prints but does not assemble", self.words, self.inexpressible);
        println!("left out {} cases that crash llvm-mc", self.crashes);
        let worst = self.by_processor.iter().min_by(|left, right| left.1.percent().total_cmp(&right.1.percent()));
        if let Some((processor, score)) = worst {
            println!("lowest: {processor}, where {score}");
            ensure!(score.percent() >= LEAST_ON_A_PROCESSOR, "{processor} is below {LEAST_ON_A_PROCESSOR}%");
        }
        ensure!(self.valid > 0, "llvm-mc accepted no line");
        ensure!(self.lines.percent() >= LEAST_OF_LINES, "the lines are below {LEAST_OF_LINES}%");
        ensure!(self.words.percent() >= LEAST_OF_WORDS, "the words are below {LEAST_OF_WORDS}%");
        Ok(())
    }
}
