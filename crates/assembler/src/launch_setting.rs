//! What the user says about a launch, in a setting or in a comment: the workgroup's size, and the arguments' values.

use amdgcn_isa::launch::LARGEST_WORKGROUP;
use amdgcn_syntax::parse_integer;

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

/// An `amdgcn-ls:` comment of the main file that speaks of a launch.
#[derive(Clone, Debug)]
pub struct LaunchComment {
    pub line: u32,
    pub setting: LaunchSetting,
    /// Why a part of it was left out.
    pub mistakes: Vec<String>,
}

impl LaunchSetting {
    /// Reads `64`, `16x16` or `8x4x4`.
    pub fn parse_size(text: &str) -> Result<[u32; 3], String> {
        let sides = text.split(['x', 'X']).map(|side| side.parse::<u32>().ok().filter(|&side| side > 0));
        let Some(sides) = sides.collect::<Option<Vec<u32>>>().filter(|sides| sides.len() <= 3) else {
            return Err(format!("a workgroup's size is written as `64`, `16x16` or `8x4x4`, not `{text}`"));
        };
        if sides.iter().fold(1, |product: u32, &side| product.saturating_mul(side)) > LARGEST_WORKGROUP {
            return Err(format!("a workgroup has at most {LARGEST_WORKGROUP} work-items, and `{text}` is more"));
        }
        Ok(std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(1)))
    }

    /// Reads `K=4096`.
    pub fn parse_argument(text: &str) -> Result<(String, i64), String> {
        let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
        let (name, value) = pair.ok_or_else(|| format!("an argument is given as `K=4096`, not `{text}`"))?;
        let (sign, digits) = value.strip_prefix('-').map_or((1, value), |digits| (-1, digits));
        let number =
            parse_integer(digits).ok_or_else(|| format!("an argument's value is an integer, not `{value}`"))?;
        Ok((name.to_owned(), number.wrapping_mul(sign)))
    }
}

impl LaunchComment {
    /// `text` is what follows the prefix, such as `workgroup-size=16x16 arg K=4096`.
    pub(crate) fn read(line: u32, text: &str) -> Option<LaunchComment> {
        let mut comment = LaunchComment { line, setting: LaunchSetting::default(), mistakes: Vec::new() };
        let mut words = text.split_whitespace().map(|word| word.trim_end_matches([',', '*', '/']));
        while let Some(word) = words.next() {
            let setting = &mut comment.setting;
            let result = match word.split_once('=').unwrap_or((word, "")) {
                ("workgroup-size", size) => {
                    LaunchSetting::parse_size(size).map(|size| setting.workgroup_size = Some(size))
                }
                ("arg", "") => LaunchSetting::parse_argument(words.next().unwrap_or(""))
                    .map(|argument| setting.arguments.push(argument)),
                _ => Ok(()),
            };
            comment.mistakes.extend(result.err());
        }
        (comment.setting != LaunchSetting::default() || !comment.mistakes.is_empty()).then_some(comment)
    }
}
