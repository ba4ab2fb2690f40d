//! What a modifier's value means.

use super::immediates::lanes_read;
use super::names::{describe_format, describe_word};
use super::table::capitalized;
use amdgcn_isa::form::Form;
use amdgcn_isa::modifier::declarations::{DIMENSIONS, HINTS};
use amdgcn_isa::modifier::{Modifier, Setting, ValueSyntax};
use amdgcn_isa::{Property, Role, Target};
use amdgcn_isa::{counted, joined};

/// What the modifier is for in this form. Some instructions put the bits of `op_sel` to other uses.
pub(crate) fn describe_modifier(modifier: &Modifier, form: Form) -> &'static str {
    match modifier.role {
        Role::OpSel if form.is(Property::LanePermute) => {
            "The first entry lets inactive lanes be read. The second makes a lane with no source read 0."
        }
        Role::OpSel | Role::OpSelHi if form.is(Property::MixedFormats) => {
            "For each scale, a bit of the number of the byte that holds it."
        }
        Role::OpSel if writes_selected_byte(form) => {
            "The last two entries number the byte of the result, low bit first."
        }
        Role::OpSel if converts_narrow_floats(form) => "Selects the part of a register that holds the narrow values.",
        _ => modifier.description,
    }
}

fn converts_narrow_floats(form: Form) -> bool {
    let name = form.mnemonic().name;
    name.starts_with("v_cvt_") && ["fp8", "bf8", "fp4"].iter().any(|narrow| name.contains(narrow))
}

fn writes_selected_byte(form: Form) -> bool {
    matches!(form.mnemonic().name, "v_cvt_sr_fp8_f32" | "v_cvt_sr_bf8_f32")
}

/// `None` where the value is a plain number, and for a modifier without one.
pub(crate) fn describe_setting(modifier: &Modifier, setting: Setting, form: Form, target: &Target) -> Option<String> {
    let value = setting.value;
    let name = match (&modifier.syntax, modifier.role) {
        (ValueSyntax::Flag(_) | ValueSyntax::Keyword(_), _) => return None,
        (ValueSyntax::Names { names, shift }, _) => names.get((value >> shift) as usize)?,
        (ValueSyntax::Dimension, _) => DIMENSIONS.get(value as usize)?.name,
        (ValueSyntax::TemporalHint, _) => HINTS[usize::from(setting.spelling)].name,
        (_, Role::Format) => return describe_format(value, target),
        (ValueSyntax::List { longest, bits: 2.., .. }, _) => return Some(lanes_read(value, i64::from(*longest))),
        (ValueSyntax::List { .. }, role) => return Some(entries(role, value, form)),
        _ => return number(modifier, value, form),
    };
    describe_word(name, target)
}

fn chosen<'a>(mask: i64, names: &[&'a str]) -> Vec<&'a str> {
    (0..).zip(names).filter(|(bit, _)| mask >> bit & 1 != 0).map(|(_, name)| *name).collect()
}

fn number(modifier: &Modifier, value: i64, form: Form) -> Option<String> {
    let pick = |texts: &[&str]| texts.get(value as usize).map(|&text| text.to_owned());
    let is_sparse = form.slot(Role::Index).is_some();
    Some(match modifier.role {
        Role::Dmask => components(value & 0xf, form),
        Role::RowMask | Role::BankMask if value & 0xf == 0 => "No lane is written.".to_owned(),
        Role::RowMask | Role::BankMask if value & 0xf == 0xf => "No lane is held back.".to_owned(),
        Role::RowMask => {
            let rows = chosen(value, &["0 to 15", "16 to 31", "32 to 47", "48 to 63"]);
            format!("Only lanes {} are written.", joined(&rows, "and"))
        }
        Role::BankMask => {
            let banks = chosen(value, &["0 to 3", "4 to 7", "8 to 11", "12 to 15"]);
            format!("In each row of 16, only lanes {} are written.", joined(&banks, "and"))
        }
        Role::DppCtrl => lane_control(modifier, value),
        Role::BoundCtrl => pick(&[
            "A lane with no lane to read from keeps its destination.",
            "A lane with no lane to read from reads 0.",
        ])?,
        Role::Fi => pick(&["An inactive lane counts as missing.", "Inactive lanes are read too."])?,
        Role::Omod => pick(&[
            "The result is unchanged.",
            "The result is doubled.",
            "The result is multiplied by 4.",
            "The result is halved.",
        ])?,
        Role::ByteSel => format!("Bits {} to {}.", value * 8, value * 8 + 7),
        Role::Bitop3 => truth_table(value),
        Role::Cbsz | Role::Blgp if form.is(Property::MixedFormats) => {
            let (formats, _) = Modifier::look_up("matrix_a_fmt")?;
            let (name, _) = formats.named_values().into_iter().find(|entry| entry.1 == value)?;
            super::names::describe_on_every_target(name)?
        }
        Role::Cbsz if is_sparse && value == 0 => "`abid` selects the set of indices.".to_owned(),
        Role::Cbsz if is_sparse => "The first set of indices is used.".to_owned(),
        Role::Cbsz if value == 0 => "Every block has its own A.".to_owned(),
        Role::Cbsz => format!("Each group of {} blocks shares one block of A.", 1 << value),
        Role::Abid if is_sparse => format!("Set {value} of the indices."),
        Role::Abid => format!("Block {value} of each group supplies A."),
        Role::Blgp => pick(&[
            "Every lane has its own part of B.",
            "Lanes 32 to 63 take B from lanes 0 to 31.",
            "Lanes 0 to 31 take B from lanes 32 to 63.",
            "Lane `i` takes B from lane `i + 16`, wrapping around.",
            "Every row of 16 lanes takes B from lanes 0 to 15.",
            "Every row of 16 lanes takes B from lanes 16 to 31.",
            "Every row of 16 lanes takes B from lanes 32 to 47.",
            "Every row of 16 lanes takes B from lanes 48 to 63.",
        ])?,
        Role::IndexKey => format!("Part {value} of the index operand, counted from its low bits."),
        _ => return None,
    })
}

fn components(mask: i64, form: Form) -> String {
    let names = joined(chosen(mask, &["red", "green", "blue", "alpha"]), "and");
    match mask.count_ones() {
        0 => "No component, which counts as one.".to_owned(),
        _ if form.is(Property::Gather) && !form.is(Property::Multisample) => {
            format!("The {names} component of 4 texels.")
        }
        _ if form.is(Property::Gather) => format!("The {names} component of 4 samples."),
        count if form.mnemonic().name.contains("_atomic_") => format!("The data has {}.", counted(count, "dword")),
        count => format!("{}: {}.", capitalized(&names), counted(count, "component")),
    }
}

fn lane_control(modifier: &Modifier, value: i64) -> String {
    match (&modifier.syntax, modifier.name) {
        (ValueSyntax::Integer { base, .. }, _) => modifier
            .description
            .replace(" n`", &format!(" {}`", value - base))
            .replace("`n`", &(value - base).to_string()),
        (_, "row_bcast") if value & 1 == 0 => "Each row of 16 lanes reads the last lane of the row before.".to_owned(),
        (_, "row_bcast") => "Lanes 32 to 63 read lane 31.".to_owned(),
        _ => modifier.description.to_owned(),
    }
}

fn truth_table(table: i64) -> String {
    let ones = Vec::from_iter((0..8).filter(|row| table >> row & 1 != 0).map(|row| format!("{row:03b}")));
    if ones.is_empty() {
        return "Every bit of the result is 0.".to_owned();
    }
    format!("A bit of the result is 1 where the bits of `S0`, `S1` and `S2` are {}.", joined(&ones, "or"))
}

fn source_count(form: Form) -> u32 {
    [Role::Src0, Role::Src1, Role::Src2].into_iter().filter(|&role| form.slot(role).is_some()).count() as u32
}

fn entries(role: Role, bits: i64, form: Form) -> String {
    let name = form.mnemonic().name;
    let is_matrix = form.is(Property::Matrix) || form.is(Property::Wmma) || form.is(Property::Swmmac);
    let mut names = if is_matrix { ["`A`", "`B`", "`C`", "`D`"] } else { ["`S0`", "`S1`", "`S2`", "`D`"] };
    names[source_count(form) as usize..].fill("`D`");
    let mut set = chosen(bits, &names);
    set.dedup();
    let set = joined(&set, "and");
    let marks_signed = name.contains("_iu");
    match role {
        Role::OpSel if form.is(Property::LanePermute) => {
            match chosen(bits, &["inactive lanes are read too", "a missing lane reads as 0"])[..] {
                [] => "A lane whose source is inactive keeps its destination.".to_owned(),
                ref effects => format!("{}.", capitalized(&joined(effects, "and"))),
            }
        }
        Role::OpSel | Role::OpSelHi if form.is(Property::MixedFormats) => {
            let weight = if role == Role::OpSel { "low" } else { "high" };
            format!(
                "The {weight} bit of the byte number of the scale is {}.",
                if bits == 0 { "0 for both".to_owned() } else { format!("1 for {set}") }
            )
        }
        Role::OpSel if writes_selected_byte(form) => format!("Byte {} of `D` is written.", bits >> 2 & 3),
        Role::OpSel if converts_narrow_floats(form) => {
            "Selects the half or byte of the register that holds the narrow values.".to_owned()
        }
        Role::OpSel if bits == 0 => "The low half of every operand.".to_owned(),
        Role::OpSel if form.is(Property::Packed) && !is_matrix && !name.contains("_mix") => {
            format!("The result's low half is computed from the high half of {set}.")
        }
        Role::OpSel => format!("The high half of {set}."),
        Role::OpSelHi if name.contains("_mix") && bits == 0 => "Every source has 32 bits.".to_owned(),
        Role::OpSelHi if name.contains("_mix") => format!("16 bits are read from {set}."),
        Role::OpSelHi if bits == 0 => {
            "The result's high half is computed from the low half of every source.".to_owned()
        }
        Role::OpSelHi => {
            format!("The result's high half is computed from the high half of {set}, and any other source's low half.")
        }
        Role::NegLo if marks_signed && bits == 0 => "Both factors are unsigned.".to_owned(),
        Role::NegLo if marks_signed => format!("The elements of {set} are signed."),
        _ if bits == 0 => "Nothing is negated.".to_owned(),
        Role::NegHi if name.contains("_mix") => format!("The absolute value of {set} is taken."),
        Role::NegHi if is_matrix => {
            format!("For {set}: negates the high half of a factor, and takes the absolute value of `C`.")
        }
        Role::NegLo if is_matrix => format!("For {set}: negates the low half of a factor, and the whole of `C`."),
        Role::NegHi => format!("Negates {set} for the result's high half."),
        Role::NegLo if !name.contains("_mix") => format!("Negates {set} for the result's low half."),
        _ => format!("Negates {set}."),
    }
}
