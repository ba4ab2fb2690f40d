//! Disassembles a code object, builds it again as its first line says, and compares what a loader would see.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use amdgcn_isa::descriptor::ENTRY_OFFSET;
use amdgcn_object::CodeObject;
use anyhow::{Context, Result, bail};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol, SectionKind};

use crate::corpus::run;

pub(super) fn check(original: &CodeObject) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [source, first, again] = ["source.s", "first", "again"].map(|name| scratch.path().join(name));
    let text = original.disassemble(None)?.text;
    let flags = text.lines().next().and_then(|line| line.split_once("llvm-mc ")).context("no command on line 1")?.1;
    fs::write(&source, &text)?;
    fs::write(&first, original.bytes())?;
    run(Command::new("llvm-mc-22").args(flags.split(' ')).arg(&source).arg("-o").arg(&again))?;
    // Relocations are compared by what they make the linker do.
    let is_linked = ElfFile64::<Endianness>::parse(original.bytes())?.kind() != ObjectKind::Relocatable;
    let wanted = if is_linked { contents(original.bytes())? } else { contents(&linked(&first)?)? };
    let found = contents(&linked(&again)?)?;
    match wanted.keys().chain(found.keys()).find(|part| wanted.get(*part) != found.get(*part)) {
        Some(part) => bail!("{}: {part} differs", original.target),
        None => Ok(()),
    }
}

fn linked(object: &Path) -> Result<Vec<u8>> {
    let output = object.with_extension("co");
    run(Command::new("ld.lld-22").args(["-shared", "--threads=1"]).arg(object).arg("-o").arg(&output))?;
    Ok(fs::read(output)?)
}

/// The loaded sections, the exported symbols, the loader's relocations and the header's flags, each by a name.
fn contents(bytes: &[u8]) -> Result<BTreeMap<String, Vec<u8>>> {
    let file = ElfFile64::<Endianness>::parse(bytes)?;
    let mut parts = BTreeMap::from([("the ELF flags".to_owned(), format!("{:?}", file.flags()).into_bytes())]);
    for section in file.sections().filter(|section| section.address() != 0) {
        let is_loaded = matches!(
            section.kind(),
            SectionKind::Text
                | SectionKind::Data
                | SectionKind::ReadOnlyData
                | SectionKind::ReadOnlyString
                | SectionKind::Note
        );
        if is_loaded && !section.name()?.starts_with(".eh_frame") {
            parts.insert(section.name()?.to_owned(), section.data()?.to_vec());
        }
    }
    for symbol in file.dynamic_symbols() {
        let section = symbol.section_index().map(|index| file.section_by_index(index)).transpose()?;
        let offset = symbol.address() - section.as_ref().map_or(0, |section| section.address());
        let facts = format!("{offset} {} {:?}", symbol.size(), symbol.flags());
        parts.insert(format!("the symbol {}", symbol.name()?), facts.into_bytes());
        // The way from a descriptor to its code depends on where the linker puts the sections.
        if let Some(section) = section.filter(|_| symbol.name().is_ok_and(|name| name.ends_with(".kd"))) {
            let field = offset as usize + ENTRY_OFFSET;
            parts.get_mut(section.name()?).context("a descriptor in no data")?[field..field + 8].fill(0);
        }
    }
    let relocations = file.dynamic_relocations().into_iter().flatten().map(|(_, relocation)| relocation.flags());
    parts.insert("the relocations".into(), format!("{:?}", Vec::from_iter(relocations)).into_bytes());
    Ok(parts)
}
