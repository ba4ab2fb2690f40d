//! Registers by name, as clobbers, constraints and settings give them.

use amdgcn_assembler::tokens_of;
use amdgcn_isa::{Processor, Register, RegisterFile, Target};
use amdgcn_syntax::{Cursor, NoSymbols, Span};

/// `None` unless the whole name is one register or range of some processor.
pub(crate) fn register_named(name: &str) -> Option<Register> {
    let tokens = tokens_of(name);
    let on = |processor: Processor| {
        let found = Register::all_named(Cursor::new(name, &tokens), &Target::new(processor), &mut NoSymbols);
        found.first().filter(|(_, span)| *span == Span::new(0, name.len())).map(|found| found.0)
    };
    let mut processors =
        Processor::all().filter(|_| amdgcn_isa::is_register_name(name.split('[').next().unwrap_or("")));
    processors.find_map(on).filter(|register| register.known && register.file != RegisterFile::Null)
}

/// The registers that a name stands for. A range of any length, such as `a[0:255]`, is given in parts.
pub fn registers_named(name: &str) -> Option<Vec<Register>> {
    const PART: u16 = 128;
    let Some((prefix, range)) = name.strip_suffix(']').and_then(|name| name.split_once('[')) else {
        return register_named(name).map(|register| vec![register]);
    };
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let [first, last] = [first, last].map(|index| register_named(&format!("{prefix}{}", index.trim())));
    let (first, last) = first.zip(last).filter(|(first, last)| first.first <= last.first)?;
    let part = |start: u16| Register::new(first.file, start, PART.min(last.end() - start) as u8);
    Some((first.first..last.end()).step_by(PART.into()).map(part).collect())
}
