//! Processors and features.

use crate::read_table;
use crate::row::ALL_MODES;

pub(crate) struct Processors(Vec<Vec<String>>);

impl Processors {
    pub(crate) fn read() -> Processors {
        Processors(read_table("processors.tsv"))
    }

    /// Reads `gfx900..gfx908,gfx1010 wave32` as a set of processors and a set of modes.
    pub(crate) fn parse(&self, targets: &str) -> (u64, u8) {
        let index = |name: &str| self.0.iter().position(|row| row[0] == name).expect("a known processor");
        let mut words = targets.split(' ');
        let ranges =
            words.next().unwrap_or("").split(',').map(|range| range.split_once("..").unwrap_or((range, range)));
        let processors = ranges.flat_map(|(first, last)| index(first)..=index(last)).map(|index| 1 << index).sum();
        let modes = words.fold(ALL_MODES, |modes, condition| match condition {
            "wave32" => modes & 0b1010,
            "wave64" => modes & 0b0101,
            "true16" => modes & 0b1100,
            "fake16" => modes & 0b0011,
            _ => panic!("unknown condition {condition}"),
        });
        (processors, modes)
    }

    pub(crate) fn source(&self) -> String {
        let entry = |row: &Vec<String>| {
            let features = row[3].split(' ').map(|feature| format!("Feature::{}", variant(feature)));
            format!(
                "ProcessorFacts {{ name: {:?}, version: ({}), aliases: &{:?}, features: FeatureSet::of(&[{}]) }}",
                row[0],
                row[1].replace('.', ", "),
                Vec::from_iter(row[2].split_whitespace()),
                Vec::from_iter(features).join(", "),
            )
        };
        let entries = Vec::from_iter(self.0.iter().map(entry));
        format!("static PROCESSORS: [ProcessorFacts; {}] = [{}];\n", entries.len(), entries.join(",\n"))
    }
}

pub(crate) fn features_source() -> String {
    let names = Vec::from_iter(read_table("features.tsv").into_iter().flatten());
    let variants = Vec::from_iter(names.iter().map(|name| variant(name))).join(", ");
    let pairs = Vec::from_iter(names.iter().map(|name| format!("({name:?}, Feature::{})", variant(name)))).join(", ");
    format!(
        "/// LLVM's subtarget features.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Feature {{ {variants} }}
        const FEATURE_COUNT: usize = {};
        static FEATURES: [(&str, Feature); FEATURE_COUNT] = [{pairs}];",
        names.len()
    )
}

/// `gfx10-3-insts` becomes `Gfx10_3Insts`, and `64-bit-literals` becomes `Has64BitLiterals`.
fn variant(feature: &str) -> String {
    let mut name = String::new();
    for word in feature.split(['-', '_']) {
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            match name.chars().last() {
                None => name += "Has",
                Some('0'..='9') => name += "_",
                _ => {}
            }
        }
        name += &(word[..1].to_uppercase() + &word[1..]);
    }
    name
}
