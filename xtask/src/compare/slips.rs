//! The mistakes that people make, applied to a line's text.

use fastrand::Rng;

#[rustfmt::skip]
const OPERANDS: &[&str] = &[
    "v1", "v2", "v200", "v1.l", "v2.h", "v200.h", "v[2:3]", "v[3:4]", "v[4:6]", "v[4:7]", "v[8:15]", "a1", "a[2:3]", "a[4:7]",
    "s1", "s2", "s[2:3]", "s[4:7]", "s[8:15]", "s102", "s104", "ttmp2", "ttmp[4:5]", "ttmp12", "[s4, s5]", "[v2, v3]",
    "vcc", "vcc_lo", "vcc_hi", "exec", "exec_lo", "exec_hi", "m0", "null", "off", "scc", "vccz", "flat_scratch",
    "flat_scratch_lo", "xnack_mask", "src_shared_base", "lds_direct", "undefined_symbol",
    "0", "1", "-1", "64", "65", "-16", "-17", "255", "0x3c00", "0x8000", "0xffff", "0x10000", "-32769", "0x3f800000",
    "0xffffffff", "0x100000000", "0x3ff0000000000000", "0.0", "0.5", "1.0", "-4.0", "1.5", "0.1", "0.15915494", "65536.0",
    "1e-10", "1e40", "lit(1)", "lit(1.0)",
];

const SUFFIXES: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slip {
    RangeResized,
    OddRegister,
    OtherOperand,
    RepeatedOperand,
    OperandsSwapped,
    OperandDropped,
    SourceModifier,
    ModifierAdded,
    ModifierDropped,
    ModifierValue,
    SuffixDropped,
    OtherSuffix,
}

#[rustfmt::skip]
pub(super) const SLIPS: [Slip; 14] = {
    use Slip::*;
    [
        RangeResized, OddRegister, OtherOperand, OtherOperand, RepeatedOperand, OperandsSwapped, OperandDropped,
        SourceModifier, ModifierAdded, ModifierAdded, ModifierDropped, ModifierValue, SuffixDropped, OtherSuffix,
    ]
};

/// A line's words, each with the separator before it. The first is the mnemonic.
struct Words(Vec<(&'static str, String)>);

impl Words {
    fn of(line: &str) -> Words {
        let mut words = vec![("", String::new())];
        let mut depth = 0;
        for character in line.chars() {
            depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
            let last = words.len() - 1;
            match character {
                ',' if depth == 0 => words.push((", ", String::new())),
                ' ' if depth == 0 && words[last].1.is_empty() => {}
                ' ' if depth == 0 => words.push((" ", String::new())),
                _ => words[last].1.push(character),
            }
        }
        Words(words)
    }

    fn is_operand(&self, index: usize) -> bool {
        let is_comma = |index: usize| self.0.get(index).is_some_and(|(separator, _)| *separator == ", ");
        index == 1 || is_comma(index) || index > 0 && is_comma(index + 1)
    }

    fn is_modifier(&self, index: usize) -> bool {
        let word = &self.0[index].1;
        index > 0 && !self.is_operand(index) && word.starts_with(char::is_alphabetic) && !word.starts_with("v_")
    }

    fn pick(&self, rng: &mut Rng, is_wanted: fn(&Words, usize) -> bool) -> Option<usize> {
        rng.choice(Vec::from_iter((0..self.0.len()).filter(|&index| is_wanted(self, index))))
    }
}

/// `None` if the line has nothing for the slip to work on. `donor` supplies a modifier.
pub(super) fn apply(slip: Slip, line: &str, donor: &str, rng: &mut Rng) -> Option<String> {
    let mut words = Words::of(line);
    let operand = words.pick(rng, Words::is_operand);
    let modifier = words.pick(rng, Words::is_modifier);
    let stem = SUFFIXES.iter().find_map(|suffix| words.0[0].1.strip_suffix(suffix)).map(String::from);
    let (index, replacement) = match slip {
        Slip::RangeResized => (operand?, moved(&words.0[operand?].1, 0, rng.choice([1, -1])?)?),
        Slip::OddRegister => (operand?, moved(&words.0[operand?].1, 1, 1)?),
        Slip::OtherOperand => (operand?, (*rng.choice(OPERANDS)?).to_owned()),
        Slip::RepeatedOperand => (operand?, words.0[words.pick(rng, Words::is_operand)?].1.clone()),
        Slip::OperandsSwapped => {
            let (first, second) = match modifier.filter(|_| rng.bool()) {
                Some(modifier) => (modifier, words.pick(rng, Words::is_modifier)?),
                None => (operand?, words.pick(rng, Words::is_operand)?),
            };
            let moved = words.0[first].1.clone();
            (first, std::mem::replace(&mut words.0[second].1, moved))
        }
        Slip::OperandDropped => (operand?, String::new()),
        Slip::ModifierDropped => (modifier?, String::new()),
        Slip::SourceModifier => {
            let shape = rng.choice(["-_", "|_|", "-|_|", "neg(_)", "abs(_)", "sext(_)"])?;
            (operand?, shape.replace('_', &words.0[operand?].1))
        }
        Slip::ModifierAdded => {
            let donor = Words::of(donor);
            let place = modifier.filter(|_| rng.bool()).unwrap_or(words.0.len());
            words.0.insert(place, (" ", String::new()));
            (place, donor.0[donor.pick(rng, Words::is_modifier)?].1.clone())
        }
        Slip::ModifierValue => {
            let (name, value) = words.0[modifier?].1.split_once(':')?;
            let value = if value.starts_with("[0") || value.starts_with("[1") {
                format!("[{}]", Vec::from_iter((0..rng.usize(1..=5)).map(|_| rng.u8(0..2).to_string())).join(","))
            } else {
                ((1_i64 << rng.choice([0, 1, 2, 3, 4, 8, 11, 12, 13, 16, 20, 23, 24])?) * rng.choice([1, 1, 1, -1])?
                    - rng.i64(0..2))
                .to_string()
            };
            (modifier?, format!("{name}:{value}"))
        }
        Slip::SuffixDropped => (0, stem?),
        Slip::OtherSuffix => (0, stem.unwrap_or(words.0[0].1.clone()) + rng.choice(SUFFIXES)?),
    };
    words.0[index].1 = replacement;
    let kept = words.0.iter().filter(|(_, word)| !word.is_empty());
    let spaced =
        kept.enumerate().flat_map(|(index, (separator, word))| [if index == 1 { " " } else { separator }, word]);
    Some(String::from_iter(spaced)).filter(|slipped| slipped != line)
}

/// A register or range with its ends moved by these amounts.
fn moved(word: &str, first_by: i32, last_by: i32) -> Option<String> {
    let prefix = ["v", "s", "a", "ttmp"].into_iter().find(|prefix| word.starts_with(prefix))?;
    let indices = word[prefix.len()..].trim_matches(['[', ']']);
    let (first, last) = indices.split_once(':').unwrap_or((indices, indices));
    let (first, last) = (first.parse::<i32>().ok()? + first_by, last.parse::<i32>().ok()? + last_by);
    Some(if first == last { format!("{prefix}{first}") } else { format!("{prefix}[{first}:{last}]") })
}
