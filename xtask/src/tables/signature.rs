//! Joins what the user writes (match classes) to what the opcode encodes (operands and their bit fields).

use super::facts::{Entry, Opcode, Operand};
use super::numbering::{self, Class, OperandName, flag};
use anyhow::{Context, Result, ensure};

/// A run of bits: its first bit in the instruction, its width, and where it starts in its role's value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Field {
    pub(super) low: u8,
    pub(super) width: u8,
    pub(super) role: &'static str,
    pub(super) shift: u8,
}

const HIGH_HALF_BIT: u8 = 10;

pub(super) struct Signature {
    pub(super) slots: Vec<String>,
    pub(super) layout: Vec<Field>,
}

/// An operand that the user can see, after each tied pair has become one.
struct Visible<'a> {
    role: &'static str,
    operand: &'a Operand,
    fields: &'a [[u8; 3]],
    access: &'static str,
}

pub(super) fn has_flag(opcode: &Opcode, bit: u8) -> bool {
    opcode.target_flags >> bit & 1 != 0
}

pub(super) fn signature(entry: &Entry, opcode: &Opcode, wave32: bool) -> Result<Signature> {
    let mut visible = visible_operands(entry, opcode);
    let layout = layout(entry, opcode, &visible);
    visible.sort_by_key(|operand| written_order(operand.role, opcode));
    let mut registers = visible.iter().filter(|visible| !visible.operand.class.is_empty());
    let mut immediates =
        visible.iter().filter(|visible| visible.operand.class.is_empty() && is_positional(visible.role));
    let mut carry_out_pending = entry.mnemonic.starts_with("v_cmp") || opcode.writes.iter().any(|name| name == "VCC");
    let mut slots = Vec::new();
    for &number in &entry.classes {
        slots.push(match numbering::class(number) {
            Class::DualSeparator | Class::AttributeChannel => continue,
            Class::Fixed(slot) => slot.to_owned(),
            Class::SecondMnemonic(name) => format!("::v_dual_{name}"),
            Class::Vcc { wave32: narrow } => {
                let role = if std::mem::take(&mut carry_out_pending) { "CarryOut:Write" } else { "CarryIn:Read" };
                let class = match (narrow == wave32, narrow) {
                    (true, _) => "WaveVcc",
                    (false, true) => "VCC_LO",
                    (false, false) => "VCC",
                };
                format!("{role}({class})")
            }
            Class::LaneMask => {
                let mask = registers.next().context("no operand for a lane mask")?;
                format!("{}:{}(LaneMask)", mask.role, mask.access)
            }
            Class::Register { constants, modifiers, vector_only } => {
                let register = registers.next().with_context(|| format!("no operand for class {number}"))?;
                let number_type = numbering::number_type(register.operand.kind).filter(|_| !constants.is_empty());
                let class = match &register.operand.class {
                    class if vector_only => vector_part(class),
                    class if number == numbering::EVEN_REGISTER_CLASS => class.replace("64_Align2", "32"),
                    class => class.clone(),
                };
                let arguments = [&class, number_type.unwrap_or(""), constants, modifiers];
                let arguments: Vec<&str> = arguments.into_iter().filter(|argument| !argument.is_empty()).collect();
                format!("{}:{}({})", register.role, register.access, arguments.join(","))
            }
            Class::Immediate(syntax) => {
                format!("{}:{syntax}", immediates.next().with_context(|| format!("no operand for {syntax}"))?.role)
            }
        });
    }
    ensure!(registers.all(|unwritten| unwritten.fields.is_empty()), "a register operand has no class");
    Ok(Signature { slots, layout })
}

fn named<'a>(opcode: &'a Opcode, role: &str) -> Option<&'a Operand> {
    let is_named =
        |operand: &&Operand| matches!(numbering::operand_name(operand.name), OperandName::Role(name) if name == role);
    opcode.operands.iter().find(is_named)
}

fn vector_part(class: &str) -> String {
    class.replace("VS_16", "VGPR_16").replace("VS_32", "VGPR_32").replace("VS_64", "VReg_64")
}

fn is_positional(role: &str) -> bool {
    matches!(
        role,
        "Simm16" | "Imm" | "ImmX" | "Offset" | "Sdata" | "Src0" | "Src1" | "ExportTarget" | "Attribute" | "Slot"
    )
}

/// Opcodes list their operands in the written order, except in flat memory and dual issue.
fn written_order(role: &str, opcode: &Opcode) -> u8 {
    match role {
        "Vdata" if has_flag(opcode, flag::FLAT) => 1,
        "Saddr" => 2,
        "VdstY" | "Src0Y" | "Src1Y" | "Src2Y" | "Imm" => 3,
        _ => 0,
    }
}

fn visible_operands<'a>(entry: &Entry, opcode: &'a Opcode) -> Vec<Visible<'a>> {
    let mut visible: Vec<Option<Visible>> = Vec::new();
    let mut unnamed_sources = ["Src0", "Src1"].into_iter();
    let mut unnamed_immediates = unnamed_immediate_roles(entry).into_iter();
    for operand in &opcode.operands {
        let role = match numbering::operand_name(operand.name) {
            OperandName::Role("WaitVdst") if entry.classes.contains(&numbering::WAIT_VA_VDST_CLASS) => "WaitVaVdst",
            OperandName::Role(role) => role,
            OperandName::Unnamed if operand.class.is_empty() => unnamed_immediates.next().unwrap_or(""),
            OperandName::Unnamed if operand.defines && operand.class.starts_with('V') => "Vdst",
            OperandName::Unnamed if operand.defines => "Sdst",
            OperandName::Unnamed if operand.fields.is_empty() => "",
            OperandName::Unnamed => unnamed_sources.next().unwrap_or(""),
            _ => "",
        };
        let access = if operand.defines { "Write" } else { "Read" };
        // Both halves of a dual-issue pair share one constant.
        let encoded = if role == "ImmX" { named(opcode, "Imm").unwrap_or(operand) } else { operand };
        let this = Visible { role, operand, fields: &encoded.fields, access };
        let tied = usize::try_from(operand.tied).ok().and_then(|index| visible.get_mut(index)?.as_mut());
        match tied {
            Some(result) if result.fields.is_empty() || this.fields.is_empty() || result.fields == this.fields => {
                result.access = "Update";
                if result.fields.is_empty() {
                    result.fields = this.fields;
                }
                if result.role.is_empty() || role == "Vdata" {
                    // The written place of such an operand is that of its input.
                    let merged = Visible { fields: result.fields, access: "Update", ..this };
                    visible[operand.tied as usize] = None;
                    visible.push(Some(merged));
                } else {
                    visible.push(None);
                }
            }
            _ => visible.push(Some(this)),
        }
    }
    let is_encoded = |visible: &Visible| !visible.role.is_empty() && !visible.fields.is_empty();
    visible.into_iter().flatten().filter(is_encoded).collect()
}

fn unnamed_immediate_roles(entry: &Entry) -> Vec<&'static str> {
    let role = |&number: &u16| match numbering::class(number) {
        Class::Immediate("InterpolationSlot") => Some("Slot"),
        Class::Immediate("Attribute") => Some("Attribute"),
        Class::AttributeChannel => Some("AttributeChannel"),
        Class::Immediate(_) => Some("Simm16"),
        _ => None,
    };
    entry.classes.iter().filter_map(role).collect()
}

fn layout(entry: &Entry, opcode: &Opcode, visible: &[Visible]) -> Vec<Field> {
    let mut bits = Vec::new();
    let mut add = |fields: &[[u8; 3]], place: &dyn Fn(u8) -> Option<(&'static str, u8)>| {
        for &[shift, low, width] in fields {
            bits.extend((0..width).filter_map(|bit| place(shift + bit).map(|(role, shift)| (role, low + bit, shift))));
        }
    };
    for operand in visible {
        add(operand.fields, &|bit| match operand.role {
            "Attribute" => Some(("Attribute", bit + 2)),
            "AttributeChannel" => Some(("Attribute", bit)),
            // The accumulator bit means nothing where no accumulator can stand.
            _ if bit == 9 && !operand.operand.class.is_empty() && !operand.operand.class.starts_with('A') => None,
            role => Some((role, bit)),
        });
    }
    for operand in &opcode.operands {
        if let OperandName::SourceModifiers(source) = numbering::operand_name(operand.name) {
            add(&operand.fields, &|bit| source_modifier_place(entry, opcode, source, bit));
        }
    }
    // Where the encoder does not look at a 16-bit destination's half, the parser copies it to `op_sel`.
    let has_half = |operand: &Visible| operand.role == "Vdst" && operand.operand.class.starts_with("VGPR_16");
    if visible.iter().any(has_half) && !bits.iter().any(|&(role, _, shift)| (role, shift) == ("Vdst", HIGH_HALF_BIT)) {
        let last_selection = bits.iter().filter(|(role, ..)| *role == "OpSel").max_by_key(|(.., shift)| *shift);
        bits.extend(last_selection.map(|&(_, low, _)| ("Vdst", low, HIGH_HALF_BIT)));
    }
    bits.sort_unstable();
    bits.dedup();
    let mut fields: Vec<Field> = Vec::new();
    for (role, low, shift) in bits {
        let continued =
            |field: &&mut Field| (field.role, field.low + field.width, field.shift + field.width) == (role, low, shift);
        match fields.iter_mut().find(continued) {
            Some(field) => field.width += 1,
            None => fields.push(Field { low, width: 1, role, shift }),
        }
    }
    fields.sort();
    fields
}

/// LLVM keeps these bits with each source; the tables keep them as the lists that users write, one bit a source.
fn source_modifier_place(entry: &Entry, opcode: &Opcode, source: u8, bit: u8) -> Option<(&'static str, u8)> {
    // An interpolation has its attribute in place of the second source.
    let sources = ["Src0", "Src1", "Src2"]
        .iter()
        .rposition(|role| named(opcode, role).is_some())
        .map_or(0, |last| last as u8 + 1);
    let selects_high = has_flag(opcode, flag::VOP3P) || entry.classes.contains(&numbering::OP_SEL_HI_CLASS);
    match bit {
        0 => Some(("NegLo", source)),
        1 => Some(("NegHi", source)),
        2 => (source < sources).then_some(("OpSel", source)),
        3 if selects_high || source > 0 => Some(("OpSelHi", source)),
        3 => Some(("OpSel", if has_flag(opcode, flag::VINTERP) { 3 } else { sources })),
        _ => Some(("Sext", source)),
    }
}
