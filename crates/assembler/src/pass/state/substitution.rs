//! Puts the arguments of a call, or the values of a repeat, into the lines of a body.

use std::fmt::Write;
use std::sync::Arc;

use amdgcn_syntax::{MacroParameter, Span, Substitute, is_name_character, name_length};

use crate::limits::EXPANDED_LINE_BYTES;
use crate::lines::{InternedLine, LineFlags};

/// The texts that are substituted, in one string.
#[derive(Default)]
pub(crate) struct ArgumentValues {
    pub(crate) text: String,
    /// The span of each parameter's value. For a repeat, the rounds follow one another.
    pub(crate) spans: Vec<Span>,
    /// A `%expression` has no known value.
    pub(crate) has_unknown: bool,
}

pub(crate) struct Substitution {
    pub(crate) parameters: Arc<[MacroParameter]>,
    pub(crate) values: ArgumentValues,
    pub(crate) rounds: u64,
    pub(crate) round: u64,
    /// `\@`: how many macro calls came before. A `.rept` has none.
    pub(crate) calls_before: Option<u32>,
    /// `\+` in the first round.
    pub(crate) own_calls_before: u32,
    pub(crate) is_alternate: bool,
    pub(crate) bare_parameters: bool,
}

/// What a line had besides `\name`: a parameter without a backslash, `\@` or `\+`.
#[derive(Default)]
pub(crate) struct Replaced {
    pub(crate) bare_name: bool,
    pub(crate) all_calls: bool,
    pub(crate) own_calls: bool,
}

impl Substitution {
    pub(crate) fn next_round(&mut self) -> bool {
        self.round += 1;
        self.round < self.rounds
    }

    pub(crate) fn may_change(&self, line: InternedLine) -> bool {
        line.has(LineFlags::HAS_BACKSLASH) || self.bare_parameters
    }

    fn value(&self, name: &str) -> Option<&str> {
        let index = self.parameters.iter().position(|parameter| parameter.name == name)?;
        Some(self.values.spans[self.round as usize * self.parameters.len() + index].text(&self.values.text))
    }

    /// Stops soon after `output` is too long.
    pub(crate) fn apply(&self, mut rest: &str, output: &mut String) -> Replaced {
        let mut replaced = Replaced::default();
        let next_special = |text: &str| match self.bare_parameters {
            true => text.find(|character| character == '\\' || is_name_character(character)),
            false => memchr::memchr(b'\\', text.as_bytes()),
        };
        while let Some(start) = next_special(rest).filter(|_| output.len() <= EXPANDED_LINE_BYTES) {
            output.push_str(&rest[..start]);
            rest = &rest[start..];
            let substitute = Substitute::read(rest);
            let written;
            (written, rest) = rest.split_at(substitute.map_or_else(|| name_length(rest), |(_, length)| length));
            let mut write_count = |count: u64| write!(output, "{count}").expect("a string takes any text");
            let mut takes_ampersand = false;
            let substitute = substitute.map(|(substitute, _)| substitute);
            replaced.all_calls |= substitute == Some(Substitute::AllCalls);
            replaced.own_calls |= substitute == Some(Substitute::OwnCalls);
            match (substitute, self.calls_before) {
                (Some(Substitute::Separator), _) => {}
                (Some(Substitute::OwnCalls), _) => write_count(u64::from(self.own_calls_before) + self.round),
                (Some(Substitute::AllCalls), Some(calls)) => write_count(calls.into()),
                (Some(Substitute::AllCalls), None) => output.push_str(written),
                (Some(Substitute::Parameter(name)), _) => {
                    output.push_str(self.value(name).unwrap_or(written));
                    takes_ampersand = self.is_alternate;
                }
                (None, _) => {
                    let value = self.value(written);
                    output.push_str(value.unwrap_or(written));
                    takes_ampersand = value.is_some();
                    replaced.bare_name |= value.is_some();
                }
            }
            rest = rest.strip_prefix('&').filter(|_| takes_ampersand).unwrap_or(rest);
        }
        output.push_str(rest);
        replaced
    }
}
