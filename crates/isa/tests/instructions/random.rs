//! Properties of random lines from the tables, on every processor.

use amdgcn_isa::sample::sample;
use amdgcn_isa::{Feature, Instruction, Processor, Target, decode, explain};
use amdgcn_syntax::TokenKind;

use crate::{Names, assembled, known_lines, tokens};

fn valid_lines(seed: u64, each: usize) -> Vec<(Target, String, Instruction)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut lines = Vec::from_iter(known_lines().map(|(target, line, ..)| (target, line.to_owned())));
    for processor in Processor::all().flat_map(|processor| std::iter::repeat_n(processor, each)) {
        let target = Target::new(processor).with_wave_size(if random.bool() { 32 } else { 64 });
        let target = target.with(Feature::RealTrue16, processor.has(Feature::True16) && random.bool());
        lines.push((target, sample(&target, &mut || random.u64(..)).line));
    }
    let drawn = lines.len();
    let with_instruction = |(target, line): (Target, String)| {
        let instruction = assembled(&line, &target).ok().filter(|found| found.warning().is_none())?;
        Some((target, line, instruction))
    };
    let valid = Vec::from_iter(lines.into_iter().filter_map(with_instruction));
    assert!(valid.len() > drawn / 2, "only {} of {drawn} lines are valid", valid.len());
    valid
}

#[test]
fn what_is_encoded_decodes_to_a_line_with_the_same_bytes() {
    let mut faults = Vec::new();
    // llvm-mc prints no suffix on an instruction without operands, so its long form comes back short.
    for (target, line, instruction) in valid_lines(1, 200).into_iter().filter(|(_, line, _)| line.contains(' ')) {
        let text = decode(instruction.bytes(), &target).map(|decoded| decoded.text());
        let again = text.as_ref().and_then(|text| assembled(text, &target).ok());
        if again.is_none_or(|again| again.bytes() != instruction.bytes()) {
            faults.push(format!("{target:?}: {line} came back as {text:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_fields_hold_the_bits_of_the_instruction() {
    for (target, line, instruction) in valid_lines(2, 100) {
        let bit = |index: u8| u64::from(instruction.bytes()[usize::from(index / 8)] >> (index % 8) & 1);
        let mut end = 0;
        for field in instruction.fields() {
            let bits = (0..field.width).fold(0, |bits, index| bits | bit(field.low + index) << index);
            assert!(field.low >= end && field.value == bits, "{target:?}: {line}: {field:?}");
            end = field.low + field.width;
        }
    }
}

#[test]
fn a_line_stays_valid_when_any_of_its_numbers_is_unknown() {
    let mut faults = Vec::new();
    for (target, line, ..) in valid_lines(3, 60) {
        for token in tokens(&line).iter().filter(|token| token.kind == TokenKind::Integer) {
            let mut changed = line.clone();
            changed.replace_range(token.span.range(), "(somewhere)");
            faults.extend(assembled(&changed, &target).err().map(|_| format!("{target:?}: {changed}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn any_token_may_be_wrong() {
    let others = ["", "-1", "256", "1<<32", "1<<63", "1.5", "later", "somewhere", "v255", "s[0:1]", "[", "off"];
    for (target, line, ..) in valid_lines(4, 2) {
        for token in tokens(&line) {
            let misspelt = format!("{}X", token.span.text(&line));
            for other in others.into_iter().chain([&*misspelt]) {
                let mut changed = line.clone();
                changed.replace_range(token.span.range(), other);
                assert_is_described(&changed, &target);
            }
        }
    }
}

fn assert_is_described(line: &str, target: &Target) {
    let problem = match assembled(line, target) {
        Ok(instruction) => {
            assert!(!instruction.text().is_empty() && !instruction.fields().is_empty(), "{line}");
            assert!(instruction.accesses().all(|access| line.get(access.span.range()).is_some()), "{line}");
            instruction.warning().cloned()
        }
        Err(problem) => Some(problem),
    };
    if let Some(problem) = problem {
        let explanation = explain(&problem, line, &tokens(line), target, &mut Names);
        assert!(line.get(explanation.span.range()).is_some(), "{line}: {explanation:?}");
    }
}
