//! Composes a mnemonic's sentence from the tables of operations and of types.
//!
//! In the tables, `{t}`, `{ts}` and `{a}` are the mnemonic's last type, its plural and it with an article; `{r}`, `{rs}`
//! and `{ar}` the same for its first; `{n}` is the last type's bits.

mod convert;
mod image;
pub(super) mod matrix;
mod memory;
mod types;

use super::table::Table;
use amdgcn_isa::form::Form;
use amdgcn_isa::{Feature, Target};
use std::sync::LazyLock;
use types::Type;

static OPERATIONS: LazyLock<Table> = LazyLock::new(|| {
    Table::new(&[
        include_str!("../text/arithmetic.tsv"),
        include_str!("../text/bits.tsv"),
        include_str!("../text/control.tsv"),
        include_str!("../text/memory.tsv"),
    ])
});

/// Builds the tables that descriptions and completion need, so that the first hover does not have to wait for them.
pub fn build_indices(target: &Target) {
    amdgcn_isa::decode(&[0; 4], target);
    amdgcn_isa::mnemonics(target).next();
    LazyLock::force(&OPERATIONS);
    LazyLock::force(&super::names::NAMES);
}

/// A mnemonic in its parts: `v_dot4_i32_i8` has the stem `v_dot4` and two types.
struct Parts<'a> {
    name: &'a str,
    stem: &'a str,
    types: Vec<Type>,
    generation: u8,
}

pub(super) fn describe(mnemonic: &str, form: Form, target: &Target) -> Option<String> {
    let mnemonic = mnemonic.trim_end_matches("_e32");
    let parts = Parts::new(mnemonic, target.generation());
    if form.encoding().is_dual() {
        return describe_half(mnemonic, target);
    }
    let sentence = parts
        .operation()
        .or_else(|| comparison(&parts))
        .or_else(|| convert::describe(&parts))
        .or_else(|| form.product().map(matrix::describe))
        .or_else(|| image::describe(mnemonic))
        .or_else(|| memory::describe(mnemonic, form, target))
        .or_else(|| variant(&parts))?;
    // CDNA 3 has 8-bit floats of its own, with no infinities and no negative zero. Later processors have OCP's.
    if target.has(Feature::Gfx940Insts) && !target.has(Feature::Gfx950Insts) {
        return Some(sentence.replace("(E4M3)", "(E4M3 FNUZ)").replace("(E5M2)", "(E5M2 FNUZ)"));
    }
    Some(sentence)
}

/// One half of a dual-issue pair.
pub(super) fn describe_half(mnemonic: &str, target: &Target) -> Option<String> {
    let single = mnemonic.replacen("_dual", "", 1);
    Some(introduced("As one half of a dual-issue pair", &Parts::new(&single, target.generation()).operation()?))
}

/// An operation that is another one on packed halves, or on scalar registers.
fn variant(parts: &Parts) -> Option<String> {
    let base =
        |prefix: &str| Parts::new(&format!("v_{}", parts.name.strip_prefix(prefix)?), parts.generation).operation();
    if let Some(sentence) = base("v_s_") {
        return Some(introduced("Once for the wave, from and to scalar registers", &sentence));
    }
    Some(introduced("For the low and the high half of its operands separately", &base("v_pk_")?))
}

fn comparison(parts: &Parts) -> Option<String> {
    let (kind, relation) = parts.stem.rsplit_once('_')?;
    let test = parts.fill(OPERATIONS.get(&format!("is_{relation}"), parts.generation)?);
    let effect = match kind {
        "s_cmp" | "s_cmpk" => "Sets `scc` to",
        "v_cmp" | "v_cmps" => "Sets each active lane's bit of the result to",
        "v_cmpx" | "v_cmpsx" if parts.generation < 10 => "Sets each active lane's bit of `exec` and of the result to",
        "v_cmpx" | "v_cmpsx" => "Sets each active lane's bit of `exec` to",
        _ => return None,
    };
    let (second, extra) = match kind {
        "s_cmpk" if parts.name.ends_with("_i32") => ("K", ", with the 16-bit constant sign-extended"),
        "s_cmpk" => ("K", ", with the 16-bit constant zero-extended"),
        "s_cmp" => ("S1", ""),
        "v_cmps" | "v_cmpsx" => ("S1", "; inactive lanes get 0, and any NaN raises the invalid exception"),
        _ => ("S1", "; inactive lanes get 0"),
    };
    // The tests for false and true ignore their operands, and their phrase is the result itself.
    let whether = if matches!(relation, "f" | "t" | "tru") { "" } else { " whether" };
    Some(format!("{effect}{whether} {}{extra}.", test.replace("S1", second)))
}

impl<'a> Parts<'a> {
    fn new(name: &'a str, generation: u8) -> Parts<'a> {
        let (mut stem, mut types) = (name, Vec::new());
        while let Some((rest, last)) = stem.rsplit_once('_').and_then(|(rest, last)| Some((rest, Type::named(last)?))) {
            stem = rest;
            types.insert(0, last);
        }
        Parts { name, stem, types, generation }
    }

    /// The most particular key wins: the whole name, the stem with the kind of type, the stem. Each of the last two is
    /// also tried without `v_` or `s_`.
    fn operation(&self) -> Option<String> {
        let shared = self.stem.strip_prefix("v_").or(self.stem.strip_prefix("s_")).unwrap_or(self.stem);
        let kind = self.types.last().map_or(' ', |last| last.kind);
        let keys = [self.name, &format!("{}:{kind}", self.stem), &format!("{shared}:{kind}"), self.stem, shared];
        keys.into_iter().find_map(|key| OPERATIONS.get(key, self.generation)).map(|entry| self.fill(entry))
    }

    fn fill(&self, template: &str) -> String {
        match (self.types.first(), self.types.last()) {
            (Some(first), Some(last)) if template.contains('{') => template
                .replace("{t}", &last.noun)
                .replace("{ts}", &last.plural())
                .replace("{a}", &last.with_article())
                .replace("{r}", &first.noun)
                .replace("{rs}", &first.plural())
                .replace("{ar}", &first.with_article())
                .replace("{n}", &last.bits.to_string()),
            _ => template.to_owned(),
        }
    }
}

fn introduced(introduction: &str, sentence: &str) -> String {
    let (initial, rest) = sentence.split_at(1);
    format!("{introduction}, {}{rest}", initial.to_lowercase())
}
