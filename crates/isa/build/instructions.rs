//! Packs the instruction rows, and indexes them by mnemonic.

use crate::row::{BitField, Row, SUFFIXES};
use crate::slots::{self, RegisterClasses};
use crate::targets::Processors;
use crate::{Numbering, read_table, write};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;

#[derive(Default)]
struct Packer {
    mnemonics: Numbering,
    encodings: Numbering,
    properties: Numbering,
    roles: Numbering,
    slots: Numbering,
    implicit: Numbering,
    fields: Vec<BitField>,
    layouts: HashMap<String, (u16, u8)>,
    slot_lists: Vec<u16>,
    signatures: HashMap<String, u32>,
}

pub(crate) fn write_all(processors: &Processors) {
    let mut rows_of: BTreeMap<String, Vec<Vec<String>>> = BTreeMap::new();
    for file in fs::read_dir("tables/instructions").expect("the instruction tables exist").flatten() {
        for row in read_table(&format!("instructions/{}", file.file_name().to_string_lossy())) {
            rows_of.entry(row[0].clone()).or_default().push(row);
        }
    }
    let mut packer = Packer::default();
    packer.read_layouts();
    rows_of.keys().for_each(|mnemonic| _ = packer.mnemonics.number(mnemonic));
    let mut rows = Vec::new();
    let mut mnemonics = Vec::new();
    for (name, texts) in &rows_of {
        let first = rows.len();
        rows.extend(texts.iter().map(|columns| packer.row(columns, processors)));
        mnemonics.push(mnemonic_source(name, first, &rows[first..], texts));
    }
    write("rows.bin", bytemuck::cast_slice(&rows));
    write("fields.bin", bytemuck::cast_slice(&packer.fields));
    write("slot_lists.bin", bytemuck::cast_slice(&packer.slot_lists));

    let classes = RegisterClasses::read();
    let source = [
        format!("pub(crate) static MNEMONICS: [Mnemonic; {}] = [{}];\n", mnemonics.len(), mnemonics.join(",\n")),
        packer.slots.source("SLOTS", "Slot", |slot| classes.slot_source(slot)),
        packer.implicit.source("IMPLICIT", "&[Implicit]", slots::implicit_source),
        packer.roles.source("FIELD_ROLES", "Role", |role| format!("Role::{role}")),
        packer.encodings.source("ENCODINGS", "Encoding", |encoding| format!("Encoding::{encoding}")),
        packer
            .properties
            .source("PROPERTIES", "Property", |property| format!("Property::{property}"))
            .replace("static", "const"),
        spellings_source(&packer.mnemonics, processors),
        names_source(processors),
    ];
    write("instructions.rs", source.concat());
}

impl Packer {
    fn read_layouts(&mut self) {
        for layout in read_table("layouts.tsv") {
            let first = self.fields.len();
            for field in layout[1].split_whitespace() {
                let parts = Vec::from_iter(field.split(['+', '=', '>']));
                let number = |index: usize| parts.get(index).map_or(0, |part| part.parse().expect("a bit number"));
                let role_index = self.roles.number(parts[2]) as u8;
                self.fields.push(BitField { low: number(0), width: number(1), role_index, shift: number(4) });
            }
            self.layouts.insert(layout[0].clone(), (first as u16, (self.fields.len() - first) as u8));
        }
    }

    fn row(&mut self, columns: &[String], processors: &Processors) -> Row {
        let [name, encoding, targets, operands, properties, implicit, printed, suffixes, layout, words, ignored] =
            columns
        else {
            panic!("a row of {} has {} columns", columns[0], columns.len());
        };
        let first_slot = *self.signatures.entry(operands.clone()).or_insert_with(|| {
            let first = self.slot_lists.len();
            self.slot_lists.extend(operands.split_whitespace().map(|slot| self.slots.number(slot) as u16));
            first as u32
        });
        let printed_suffix = SUFFIXES.iter().position(|suffix| printed.ends_with(suffix));
        let printed_name = &printed[..printed.len() - printed_suffix.map_or(0, |index| SUFFIXES[index].len())];
        let flags = properties.split_whitespace().filter(|property| !property.contains('='));
        let figure = |key: &str| properties.split(' ').find_map(|property| property.strip_prefix(key)?.parse().ok());
        let (processors, modes) = processors.parse(targets);
        let (first_field, field_count) = self.layouts[layout];
        Row {
            processors,
            properties: flags.map(|property| 1 << self.properties.number(property)).sum(),
            words: parse_words(words),
            ignored: parse_words(ignored),
            first_slot,
            first_field,
            mnemonic: self.mnemonics.numbers[if printed_name.is_empty() { name } else { printed_name }] as u16,
            slot_count: operands.split_whitespace().count() as u8,
            field_count,
            encoding: self.encodings.number(encoding) as u8,
            size: 4 * words.split(' ').count() as u8,
            modes,
            suffixes: (0..)
                .zip(SUFFIXES)
                .map(|(bit, suffix)| u8::from(suffixes.split(' ').any(|s| s == suffix)) << bit)
                .sum(),
            printed_suffix: printed_suffix.unwrap_or(SUFFIXES.len()) as u8,
            implicit: self.implicit.number(implicit) as u8,
            latency: figure("latency=").unwrap_or(0),
            extra_addresses: figure("extra_addresses=").unwrap_or(0),
            padding: [0; 6],
        }
    }
}

fn parse_words(column: &str) -> [u32; 5] {
    let mut words = column.split_whitespace().map(|word| u32::from_str_radix(word, 16).expect("a hexadecimal word"));
    [(); 5].map(|()| words.next().unwrap_or(0))
}

fn mnemonic_source(name: &str, first: usize, rows: &[Row], texts: &[Vec<String>]) -> String {
    let signatures = || texts.iter().map(|columns| columns[3].split_whitespace());
    let operands = || signatures().map(|signature| signature.filter(|slot| !slots::is_modifier(slot)));
    let worded = signatures().flatten().filter(|slot| slots::is_modifier(slot) || *slot == "off");
    format!(
        "Mnemonic {{ name: {name:?}, rows: {first}..{}, processors: {}, fewest_operands: {}, most_operands: {}, words: &[{}] }}",
        first + rows.len(),
        rows.iter().fold(0, |processors, row| processors | row.processors),
        operands().map(|slots| slots.filter(|slot| !slots::is_optional_operand(slot)).count()).min().unwrap_or(0),
        operands().map(Iterator::count).max().unwrap_or(0),
        String::from_iter(BTreeSet::from_iter(worded.map(slots::role)).iter().map(|role| format!("Role::{role},"))),
    )
}

/// Maps each name to its own mnemonic, if it has one, and to what it stands for on other processors.
fn spellings_source(mnemonics: &Numbering, processors: &Processors) -> String {
    let aliases = read_table("aliases.tsv");
    let mut aliases_of: BTreeMap<&str, String> = mnemonics.names.iter().map(|name| (&**name, String::new())).collect();
    for alias in &aliases {
        let meaning = format!("({}, {}),", processors.parse(&alias[2]).0, mnemonics.numbers[&alias[1]]);
        *aliases_of.entry(&alias[0]).or_default() += &meaning;
    }
    let mut map = phf_codegen::Map::new();
    for (name, aliases) in aliases_of {
        map.entry(name, format!("Spelling {{ own: {:?}, aliases: &[{aliases}] }}", mnemonics.numbers.get(name)));
    }
    format!("pub(crate) static SPELLINGS: phf::Map<&str, Spelling> = {};\n", map.build())
}

fn names_source(processors: &Processors) -> String {
    let entry = |row: &Vec<String>| {
        format!(
            "NamedValue {{ kind: NameKind::{}, name: {:?}, value: {}, printed: {}, processors: {} }},\n",
            row[0],
            row[1],
            row[2],
            row[3] == "printed",
            processors.parse(&row[4]).0
        )
    };
    format!(
        "pub(crate) static NAMES: &[NamedValue] = &[{}];",
        String::from_iter(read_table("names.tsv").iter().map(entry))
    )
}
