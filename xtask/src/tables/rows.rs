//! Makes the rows of the instruction tables, each shared by as many processors as agree on it.

use super::facts::{Entry, Facts, Opcode, Processor};
use super::numbering::flag;
use super::signature::{Field, has_flag, signature};
use anyhow::{Result, bail};
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Form {
    pub(super) mnemonic: String,
    pub(super) encoding: &'static str,
    pub(super) printed: String,
    pub(super) slots: Vec<String>,
    pub(super) properties: Vec<String>,
    pub(super) implicit: String,
    pub(super) layout: Vec<Field>,
    pub(super) bytes: Vec<u8>,
    pub(super) ignored: Vec<u8>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Reach {
    /// By processor, a bit for each mode.
    pub(super) modes: Vec<u8>,
    pub(super) suffixes: BTreeSet<&'static str>,
}

pub(super) struct Row {
    pub(super) form: Form,
    pub(super) reach: Reach,
    /// llvm-mc tries forms in this order.
    pub(super) rank: usize,
}

const WAVE32_MODES: u8 = 0b1010;

pub(super) fn rows(facts: &Facts) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut row_of: HashMap<Form, usize> = HashMap::new();
    // By signature and processor, the modes in which an earlier entry already takes every line that fits.
    let mut taken: HashMap<(&str, &[u16], u8, usize), u8> = HashMap::new();
    let mut failures = BTreeSet::new();
    for (rank, entry) in facts.entries.iter().enumerate() {
        let mut known: HashMap<(usize, bool), usize> = HashMap::new();
        for &(processor, modes, probed) in &entry.uses {
            let is_dual = entry.mnemonic.starts_with("v_dual_");
            let earlier = taken.entry((&entry.mnemonic, &entry.classes, entry.variant, processor)).or_default();
            let modes = if is_dual { modes } else { modes & !std::mem::replace(earlier, *earlier | modes) };
            for (wave32, modes) in [(true, modes & WAVE32_MODES), (false, modes & !WAVE32_MODES)] {
                if modes == 0 {
                    continue;
                }
                let opcode = &facts.opcodes[probed];
                if is_refused_later(opcode, &facts.processors[processor]) {
                    continue;
                }
                let index = match known.get(&(probed, wave32)) {
                    Some(&index) => index,
                    None => match form(entry, opcode, facts.processors[processor].version[0], wave32) {
                        Ok(form) => *row_of.entry(form).or_insert_with_key(|form| {
                            let reach = Reach { modes: vec![0; facts.processors.len()], ..Reach::default() };
                            rows.push(Row { form: form.clone(), reach, rank });
                            rows.len() - 1
                        }),
                        Err(error) => {
                            failures.insert(format!("{}: {error}", opcode.name));
                            continue;
                        }
                    },
                };
                known.insert((probed, wave32), index);
                rows[index].reach.modes[processor] |= modes;
                rows[index].reach.suffixes.extend(forced_suffix(entry, opcode));
            }
        }
    }
    if !failures.is_empty() {
        bail!("{} opcodes are not understood:\n{}", failures.len(), Vec::from_iter(failures).join("\n"));
    }
    let rows = merge_image_sizes(rows, |slots| slots.iter().position(|slot| slot.starts_with("Vdata:")));
    Ok(merge_image_sizes(rows, |slots| slots.iter().rposition(|slot| slot.starts_with("Vaddr"))))
}

/// The match tables offer these on processors where llvm-mc then refuses every use.
fn is_refused_later(opcode: &Opcode, processor: &Processor) -> bool {
    let lacks = |feature: &str| processor.features.iter().all(|name| name != feature);
    let moves_accumulators = opcode.name.ends_with("_agpr") || opcode.name.contains("_agpr_");
    let has_wide_source = || {
        opcode
            .operands
            .iter()
            .any(|operand| !operand.defines && operand.tied < 0 && operand.class.starts_with("VReg_64"))
    };
    moves_accumulators && lacks("gfx90a-insts")
        || has_flag(opcode, flag::DPP) && has_wide_source() && lacks("dpp-64bit")
}

fn forced_suffix(entry: &Entry, opcode: &Opcode) -> Option<&'static str> {
    let has = |bit| has_flag(opcode, bit);
    match entry.variant {
        0 if !has(flag::VOP3) => Some("_e32"),
        1 if has(flag::VOP3) => Some("_e64"),
        2 | 3 if has(flag::SDWA) => Some("_sdwa"),
        4 if has(flag::DPP) => Some("_dpp"),
        5 if has(flag::DPP) && has(flag::VOP3) => Some("_e64_dpp"),
        _ => None,
    }
}

fn form(entry: &Entry, opcode: &Opcode, generation: u8, wave32: bool) -> Result<Form> {
    let signature = signature(entry, opcode, wave32)?;
    let encoding = encoding(opcode, generation)?;
    let implicit =
        |access: &str, names: &[String]| Vec::from_iter(names.iter().map(|name| format!("{access}({name})")));
    Ok(Form {
        mnemonic: entry.mnemonic.clone(),
        encoding,
        printed: printed(entry, opcode).to_owned(),
        properties: properties(entry, opcode, &signature.slots),
        slots: signature.slots,
        implicit: [implicit("Read", &opcode.reads), implicit("Write", &opcode.writes)].concat().join(" "),
        layout: signature.layout,
        bytes: opcode.bytes.clone(),
        ignored: opcode.ignored.clone(),
    })
}

/// The suffix that llvm-mc prints, or the whole name if the entry is another spelling of it.
fn printed<'a>(entry: &Entry, opcode: &'a Opcode) -> &'a str {
    let suffix = opcode.printed.strip_prefix(&entry.mnemonic);
    suffix
        .filter(|suffix| ["", "_e32", "_e64", "_dpp", "_sdwa", "_e64_dpp"].contains(suffix))
        .unwrap_or(&opcode.printed)
}

fn encoding(opcode: &Opcode, generation: u8) -> Result<&'static str> {
    let flagged = flag::ENCODINGS.iter().find(|(bit, _)| has_flag(opcode, *bit)).map(|(_, name)| *name);
    Ok(match (flagged, opcode.bytes[3]) {
        (Some("Smem"), _) if generation < 8 => "Smrd",
        (Some("Mubuf" | "Mtbuf"), _) if generation >= 12 => "Vbuffer",
        (Some(name), _) => name,
        _ if opcode.name.starts_with("V_DUAL_") => "Vopd",
        _ if opcode.name.starts_with("TENSOR_") => "Vimage",
        (_, 0x7e..=0x7f) => "Vop1",
        (_, 0x7c..=0x7d) => "Vopc",
        (_, ..=0x7b) => "Vop2",
        _ if opcode.bytes.len() == 4 => "Vintrp",
        (_, 0xd0..=0xd7) => "Vop3",
        _ => bail!("unknown encoding"),
    })
}

fn properties(entry: &Entry, opcode: &Opcode, slots: &[String]) -> Vec<String> {
    let mnemonic = entry.mnemonic.as_str();
    let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
    let has_slot = |prefix: &str| slots.iter().any(|slot| slot.starts_with(prefix));
    let is_wide_shift =
        is_any(&["v_lshl", "v_lshr", "v_ashr"]) && mnemonic.ends_with("64") && !mnemonic.contains("add");
    let derived = [
        ("Dpp8", has_slot("Dpp8")),
        ("StoreHint", has_slot("Cpol") && opcode.hint_type == 1 << 8),
        ("AtomicHint", has_slot("Cpol") && opcode.hint_type == 1 << 9),
        ("Reversed", mnemonic.starts_with("v_") && mnemonic.contains("rev_") && !mnemonic.contains("bfrev")),
        ("WideShift", is_wide_shift && !opcode.name.ends_with("_gfx1250")),
        ("LanePermute", is_any(&["v_permlane16", "v_permlanex16"]) && !mnemonic.contains("swap")),
        ("LaneWrite", is_any(&["v_writelane"])),
        ("RelativeSource", is_any(&["v_movrels"])),
        ("DivisionScale", is_any(&["v_div_scale"])),
        ("UnalignedResult", mnemonic.ends_with("_tr6_b96") || mnemonic.ends_with("_b96_tr_b6")),
        ("MixedFormats", mnemonic.ends_with("f8f6f4")),
        ("NegatesMatrices", is_any(&["v_mfma_f64"]) && opcode.name.contains("gfx940")),
    ];
    let image = ["", "Gradients", "G16", "Coordinates", "LevelOfDetail", "Multisample", "RayTracing", "HalfRay"];
    let flagged = flag::PROPERTIES.iter().map(|&(bit, name)| (name, has_flag(opcode, bit)));
    let described = opcode.flags.iter().map(|(name, &set)| (name.as_str(), set));
    let imaged = image.into_iter().zip(&opcode.image).skip(1).map(|(name, &set)| (name, set != 0));
    let all = flagged.chain(described).chain(imaged).chain(derived);
    let mut properties: Vec<String> = all.filter(|(_, set)| *set).map(|(name, _)| name.to_owned()).collect();
    if is_any(&["v_mfma", "v_smfmac", "v_wmma", "v_swmmac"]) {
        properties.push(format!("latency={}", opcode.latency));
    }
    if let Some(extra @ 1..) = opcode.image.first() {
        properties.push(format!("extra_addresses={extra}"));
    }
    properties
}

/// LLVM has an opcode for each size of an image operand. One row lists the sizes instead.
fn merge_image_sizes(rows: Vec<Row>, sized_slot: fn(&[String]) -> Option<usize>) -> Vec<Row> {
    let mut merged: Vec<Row> = Vec::new();
    let mut row_of: HashMap<(Form, Reach), usize> = HashMap::new();
    for row in rows {
        let Some(slot) = sized_slot(&row.form.slots).filter(|_| row.form.mnemonic.starts_with("image_")) else {
            merged.push(row);
            continue;
        };
        let (head, class) = row.form.slots[slot].split_once('(').unwrap_or_default();
        let mut blanked = row.form.clone();
        blanked.slots[slot] = head.to_owned();
        let index = *row_of.entry((blanked, row.reach.clone())).or_insert(merged.len());
        match merged.get_mut(index) {
            Some(first) => first.form.slots[slot] = first.form.slots[slot].replace(')', &format!("|{class}")),
            None => merged.push(row),
        }
    }
    merged
}
