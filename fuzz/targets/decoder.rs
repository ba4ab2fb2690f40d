//! Any bytes decode or do not, and the text of what decodes can be assembled again without a panic.
#![no_main]

use amdgcn_isa::{Feature, Processor, Target};
use amdgcn_syntax::{LexState, NoSymbols, lex_line};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, mode, bytes @ ..] = input else { return };
    let Some(processor) = Processor::all().nth(usize::from(*choice)) else { return };
    let target = Target::new(processor).with_wave_size(if mode & 1 == 0 { 32 } else { 64 });
    let target = if processor.generation() >= 11 { target.with(Feature::RealTrue16, mode & 2 != 0) } else { target };
    let Some(instruction) = amdgcn_isa::decode(bytes, &target) else { return };
    assert!((4..=bytes.len()).contains(&instruction.bytes().len()));
    drop((instruction.fields(), instruction.accesses().count()));

    let (text, mut tokens) = (instruction.text(), Vec::new());
    lex_line(&text, LexState::default(), &mut tokens);
    if let Err(problem) = amdgcn_isa::assemble(&text, &tokens, &target, &mut NoSymbols) {
        amdgcn_isa::explain(&problem, &text, &tokens, &target, &mut NoSymbols);
    }
});
