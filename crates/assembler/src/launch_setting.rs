//! What the user says about a launch, in a flag, a setting or a comment.
//!
//! The checks of an unrun kernel use only the workgroup's size and the integer arguments, which are a
//! [`LaunchSetting`]. A run uses all of it, which is a [`RunSetting`].

mod value;

use amdgcn_isa::launch::LARGEST_WORKGROUP;

pub use value::{ArgumentValue, BufferSpec, ElementType, Fill, Number, parse_count};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LaunchSetting {
    pub workgroup_size: Option<[u32; 3]>,
    /// By name or byte offset. Of two for one argument, the later counts.
    pub arguments: Vec<(String, i64)>,
}

/// The settings outside the file. The editor's count as configuration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LaunchSettings {
    pub command_line: LaunchSetting,
    pub configuration: LaunchSetting,
}

/// What one comment, or the flags of one command, say about a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunSetting {
    pub workgroups: Option<[u32; 3]>,
    pub workgroup_size: Option<[u32; 3]>,
    pub dynamic_lds: Option<u32>,
    pub seed: Option<u64>,
    /// By name or byte offset. Of two for one argument, the later counts.
    pub arguments: Vec<(String, ArgumentValue)>,
    /// An argument that is not given is 0, where it would otherwise be an error.
    pub zeroes_other_arguments: bool,
    /// What buffers should hold after the run.
    pub expectations: Vec<(String, BufferSpec)>,
    pub relative_tolerance: Option<f64>,
    pub absolute_tolerance: Option<f64>,
}

/// An `amdgcn-ls:` comment of the main file that speaks of a launch.
#[derive(Clone, Debug)]
pub struct LaunchComment {
    pub line: u32,
    pub setting: LaunchSetting,
    pub run: RunSetting,
    /// Why a part of it was left out.
    pub mistakes: Vec<String>,
}

/// Reads up to three sides, such as `8x4`. A side that is left out is 1.
fn parse_sides(text: &str) -> Option<[u32; 3]> {
    let sides = text.split(['x', 'X']).map(|side| side.parse::<u32>().ok().filter(|&side| side > 0));
    let sides = sides.collect::<Option<Vec<u32>>>().filter(|sides| sides.len() <= 3)?;
    Some(std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(1)))
}

impl LaunchSetting {
    /// Reads `64`, `16x16` or `8x4x4`.
    pub fn parse_size(text: &str) -> Result<[u32; 3], String> {
        let Some(sides) = parse_sides(text) else {
            return Err(format!("a workgroup's size is written as `64`, `16x16` or `8x4x4`, not `{text}`"));
        };
        if sides.iter().fold(1, |product: u32, &side| product.saturating_mul(side)) > LARGEST_WORKGROUP {
            return Err(format!("a workgroup has at most {LARGEST_WORKGROUP} work-items, and `{text}` is more"));
        }
        Ok(sides)
    }

    /// Reads `K=4096`.
    pub fn parse_argument(text: &str) -> Result<(String, i64), String> {
        let integer = LaunchSetting::new(None, &[RunSetting::parse_argument(text)?]).arguments.pop();
        integer.ok_or_else(|| format!("an argument's value is an integer here, and `{text}` has none"))
    }

    /// Keeps the arguments that are integers, unless a later value of another kind takes their place.
    pub fn new(workgroup_size: Option<[u32; 3]>, given: &[(String, ArgumentValue)]) -> LaunchSetting {
        let mut arguments = Vec::new();
        for (name, value) in given {
            match *value {
                ArgumentValue::Scalar(None, Number::Integer(integer)) => arguments.push((name.clone(), integer as i64)),
                _ => arguments.retain(|(earlier, _)| earlier != name),
            }
        }
        LaunchSetting { workgroup_size, arguments }
    }
}

impl RunSetting {
    pub fn parse_workgroups(text: &str) -> Result<[u32; 3], String> {
        parse_sides(text).ok_or_else(|| format!("the workgroups are counted as `4`, `4x2` or `4x2x2`, not `{text}`"))
    }

    /// Reads `K=4096` or `x=f32[64]:random`.
    pub fn parse_argument(text: &str) -> Result<(String, ArgumentValue), String> {
        let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
        let (name, value) = pair.ok_or_else(|| format!("an argument is given as `K=4096`, not `{text}`"))?;
        Ok((name.to_owned(), value.parse()?))
    }

    /// Reads `out=@right.npy` or `out=f32[4]:256`.
    pub fn parse_expectation(text: &str) -> Result<(String, BufferSpec), String> {
        match RunSetting::parse_argument(text)? {
            (name, ArgumentValue::Buffer(buffer)) if buffer.fill != Fill::Unwritten => Ok((name, buffer)),
            _ => Err(format!("a result is expected as `out=@right.npy` or `out=f32[4]:256`, not `{text}`")),
        }
    }

    pub fn parse_tolerance(text: &str) -> Result<f64, String> {
        let tolerance = text.parse::<f64>().ok().filter(|tolerance| tolerance.is_finite() && *tolerance >= 0.0);
        tolerance.ok_or_else(|| format!("a tolerance is a number that is not negative, such as `1e-3`, not `{text}`"))
    }

    /// The names of the arguments that it speaks of.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let expected = self.expectations.iter().map(|(name, _)| name.as_str());
        self.arguments.iter().map(|(name, _)| name.as_str()).chain(expected)
    }
}

impl LaunchComment {
    /// `text` is what follows the prefix, such as `workgroup-size=16x16 arg K=4096`.
    pub(crate) fn read(line: u32, text: &str) -> Option<LaunchComment> {
        let (mut run, mut mistakes) = (RunSetting::default(), Vec::new());
        let mut words = text.split_whitespace().map(|word| word.trim_end_matches([',', '*', '/'])).peekable();
        while let Some(word) = words.next() {
            let result = match word.split_once('=') {
                None if word == "arg" => {
                    RunSetting::parse_argument(words.next().unwrap_or("")).map(|argument| run.arguments.push(argument))
                }
                // Without a pair after it, the word belongs to a sentence that explains the comment.
                None if word == "expect" => words.next_if(|pair| pair.contains('=')).map_or(Ok(()), |pair| {
                    RunSetting::parse_expectation(pair).map(|expectation| run.expectations.push(expectation))
                }),
                None if word == "zero-other-args" => {
                    run.zeroes_other_arguments = true;
                    Ok(())
                }
                None if word == "workgroup-size" => LaunchSetting::parse_size("").map(drop),
                Some(("workgroup-size", size)) => {
                    LaunchSetting::parse_size(size).map(|size| run.workgroup_size = Some(size))
                }
                Some(("workgroups", counts)) => {
                    RunSetting::parse_workgroups(counts).map(|counts| run.workgroups = Some(counts))
                }
                Some(("dynamic-lds", bytes)) => parse_count(bytes).map(|bytes| run.dynamic_lds = Some(bytes)),
                Some(("seed", seed)) => parse_count(seed).map(|seed| run.seed = Some(seed)),
                Some(("rtol", text)) => RunSetting::parse_tolerance(text).map(|it| run.relative_tolerance = Some(it)),
                Some(("atol", text)) => RunSetting::parse_tolerance(text).map(|it| run.absolute_tolerance = Some(it)),
                _ => Ok(()),
            };
            mistakes.extend(result.err());
        }
        let setting = LaunchSetting::new(run.workgroup_size, &run.arguments);
        (run != RunSetting::default() || !mistakes.is_empty()).then_some(LaunchComment { line, setting, run, mistakes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checks_get_the_integers_and_a_run_gets_everything() {
        let text = "workgroups=4x2 workgroup-size=64, arg n=-3 arg a=1 arg a=2.5 arg x=f32[8]:index expect x=@x.npy */";
        let comment = LaunchComment::read(0, text).unwrap();
        let setting = LaunchSetting { workgroup_size: Some([64, 1, 1]), arguments: vec![("n".into(), -3)] };
        assert_eq!((comment.setting, comment.mistakes), (setting, vec![]));
        assert_eq!(comment.run.workgroups, Some([4, 2, 1]));
        assert_eq!(comment.run.names().collect::<Vec<_>>(), ["n", "a", "a", "x", "x"]);
    }

    #[test]
    fn a_sentence_beside_another_setting_is_no_launch() {
        assert!(LaunchComment::read(0, "allow(hazard) we expect few workgroups and no seed here").is_none());
    }
}
