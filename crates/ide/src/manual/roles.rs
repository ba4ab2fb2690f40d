//! What an operand is for, and what may stand in its place.

use super::table::capitalized;
use amdgcn_isa::expectation;
use amdgcn_isa::form::{Constants, Form, Immediate, Slot, SourceModifiers, Syntax, ValueSlot};
use amdgcn_isa::operand::constant::NumberType;
use amdgcn_isa::takes_only_null;
use amdgcn_isa::{Encoding, Feature, Property, Role, Target};

pub(super) fn slot_name(slot: &Slot) -> String {
    let name = match (&slot.syntax, slot.role) {
        (Syntax::Immediate(Immediate::Branch), _) => "label",
        (Syntax::Immediate(Immediate::Counters | Immediate::DependencyCounters), _) => "counters",
        (Syntax::Immediate(Immediate::AluDelay), _) => "delays",
        (Syntax::Immediate(Immediate::HardwareRegister), _) => "hwreg",
        (Syntax::Immediate(Immediate::Message), _) => "message",
        (Syntax::Immediate(Immediate::IndexMode), _) => "mode",
        (Syntax::Immediate(Immediate::InterpolationSlot), _) => "parameter",
        (_, Role::CarryIn | Role::CarryOut) => "vcc",
        (_, Role::ExportTarget) => "target",
        (_, Role::ScaleSrc0) => "scale_src0",
        (_, Role::ScaleSrc1) => "scale_src1",
        (_, role) => return format!("{role:?}").to_lowercase(),
    };
    name.to_owned()
}

/// The role, then what the slot takes.
pub(super) fn describe_slot(slot: &Slot, form: Form, target: &Target) -> String {
    let role = describe_role(slot, form, target);
    match &slot.syntax {
        Syntax::Value(_) if takes_only_null(form, target) => role,
        Syntax::Value(value) => format!("{role} {}.", capitalized(&takes(slot, value, form, target))),
        _ => role,
    }
}

pub(super) fn describe_role(slot: &Slot, form: Form, target: &Target) -> String {
    let role = match &slot.syntax {
        Syntax::Immediate(immediate) => immediate_role(*immediate, slot.role, form),
        Syntax::Value(_) if takes_only_null(form, target) => "Must be `null`: the constant alone gives the count.",
        Syntax::Value(_) if matches!(form.encoding(), Encoding::Exp) => {
            let component = ["first", "second", "third"].get(usize::from(slot.role.source_index().unwrap_or(3)));
            return format!("The {} component to export.", component.unwrap_or(&"fourth"));
        }
        Syntax::Value(value) => matrix_role(slot.role, value, form)
            .or_else(|| address_role(slot.role, value, form))
            .unwrap_or_else(|| data_role(slot.role, value, form)),
        _ if form.encoding().is_image() => "No data comes back.",
        _ => "No register adds to the address here.",
    };
    role.to_owned()
}

fn immediate_role(immediate: Immediate, role: Role, form: Form) -> &'static str {
    match (immediate, role) {
        (Immediate::Branch, _) => {
            "Where to go: a label, or a signed 16-bit number of dwords from the next instruction."
        }
        (Immediate::Counters, _) => "The counters to wait on, such as `vmcnt(0) lgkmcnt(0)`.",
        (Immediate::DependencyCounters, _) => "The dependencies to wait on, such as `depctr_va_vdst(0)`.",
        (Immediate::AluDelay, _) => "What the next instructions depend on, such as `instid0(VALU_DEP_1)`.",
        (Immediate::HardwareRegister, _) => "The bits of a hardware register, as `hwreg(name, first bit, count)`.",
        (Immediate::Message, _) => "The message, as `sendmsg(name, operation, stream)`.",
        (Immediate::IndexMode, _) => "The operands to index, such as `gpr_idx(SRC0, DST)`.",
        (Immediate::ExportTarget, _) => "Where the values go, such as `mrt0` or `pos0`.",
        (Immediate::InterpolationSlot, _) => "The parameter to read: `p0`, `p10` or `p20`.",
        (Immediate::Attribute, _) => "The attribute and its channel, such as `attr0.x`.",
        (Immediate::EndCode, _) => "A number that is kept in the instruction, for tools.",
        (_, Role::Offset) if form.encoding() == Encoding::Smrd => "A constant number of dwords added to the address.",
        (_, Role::Offset) => "A constant number of bytes added to the address.",
        (_, Role::Sdata) if form.mnemonic().name.contains("prefetch") => "A constant added to the length to fetch.",
        (_, Role::Sdata) => "The kinds of access to probe for.",
        (_, Role::Simm16) => "`K`, a 16-bit constant in the instruction.",
        _ => "`K`, a constant that follows the instruction.",
    }
}

fn matrix_role(role: Role, value: &ValueSlot, form: Form) -> Option<&'static str> {
    let is_sparse = form.is(Property::Swmmac) || form.slot(Role::Index).is_some();
    let has_three = form.slot(Role::Src2).is_some();
    let is_product = is_sparse || has_three && (form.is(Property::Wmma) || form.is(Property::Matrix));
    Some(match role {
        _ if !is_product => return None,
        Role::Vdst if value.reads && is_sparse => "The matrix `D`, to which the product is added.",
        Role::Vdst => "The result matrix `D`.",
        Role::Src0 if is_sparse => "The kept half of the sparse matrix `A`.",
        Role::Src0 => "The matrix `A`.",
        Role::Src1 => "The matrix `B`.",
        Role::Src2 | Role::Index if is_sparse => "For each kept element of `A`, its place in its group of 4.",
        Role::Src2 => "The matrix `C`, which is added to the product.",
        Role::ScaleSrc0 => "The scales of `A`.",
        Role::ScaleSrc1 => "The scales of `B`.",
        _ => return None,
    })
}

fn address_role(role: Role, value: &ValueSlot, form: Form) -> Option<&'static str> {
    let encoding = form.encoding();
    let has = |role: Role| form.slot(role).is_some();
    let is_prefetch = || form.mnemonic().name.contains("prefetch");
    Some(match role {
        _ if role.is_vector_address() && form.is(Property::TensorCnt) => "A group of the tensor descriptor.",
        _ if role.is_vector_address() && form.is(Property::RayTracing) => "The node and the ray, or part of them.",
        _ if role.is_vector_address() && has(Role::Vaddr1) => "One part of the address: the list gives them in order.",
        Role::Vaddr if encoding.is_image() => image_address(form),
        Role::Vaddr if has(Role::Idxen) && has(Role::Offen) => "Each lane's element index, then its byte offset.",
        Role::Vaddr if has(Role::Idxen) => "Each lane's element index.",
        Role::Vaddr if has(Role::Offen) || has(Role::Saddr) || encoding == Encoding::Scratch => {
            "Each lane's byte offset."
        }
        Role::Vaddr => "Each lane's 64-bit address.",
        Role::Saddr if encoding == Encoding::Scratch => "A byte offset that all lanes share.",
        Role::Sbase if form.is(Property::ScalarBuffer) || value.class.counts == 1 << 4 => "The buffer descriptor.",
        Role::Saddr | Role::Sbase => "The 64-bit base address.",
        Role::Srsrc if form.is(Property::RayTracing) => "The descriptor of the bounding volume hierarchy.",
        Role::Srsrc if encoding.is_image() => "The image descriptor.",
        Role::Srsrc => "The buffer descriptor.",
        Role::Ssamp => "The sampler descriptor.",
        Role::Soffset if is_prefetch() => "The length to fetch.",
        Role::Soffset => "A byte offset that all lanes share.",
        Role::Addr if form.mnemonic().name.contains("permute") => "The other lane's number, times 4.",
        Role::Addr if form.mnemonic().name.contains("swizzle") => "The value that each lane offers.",
        Role::Addr => "Each lane's byte address in LDS.",
        Role::Vdst if form.is(Property::AsyncCnt) && !value.writes => "Each lane's byte address in LDS.",
        Role::Vdata if form.is(Property::AsyncCnt) => "Each lane's byte address in LDS.",
        _ => return None,
    })
}

fn image_address(form: Form) -> &'static str {
    let has_lead = form.extra_addresses() > 0 || form.is(Property::Gradients);
    match (form.is(Property::Coordinates), has_lead, form.is(Property::LevelOfDetail)) {
        (false, ..) => "The mip level.",
        (_, false, false) => "The coordinates.",
        (_, false, true) => "The coordinates, then the level.",
        (_, true, false) => "Any offset, bias, reference and gradients, then the coordinates.",
        (_, true, true) => "Any offset, bias, reference and gradients, then the coordinates and the level.",
    }
}

fn data_role(role: Role, value: &ValueSlot, form: Form) -> &'static str {
    let name = form.mnemonic().name;
    let is_atomic = name.contains("_atomic_")
        || form.encoding() == Encoding::Ds && form.is(Property::Load) && form.is(Property::Store);
    let is_mask = value.class.is_wave_sized();
    match role {
        Role::CarryOut | Role::Sdst if is_mask && name.starts_with("v_cmp") => "`D`, the result: a bit for each lane.",
        Role::CarryOut | Role::Sdst if is_mask && form.is(Property::DivisionScale) => {
            "Receives the lanes that were scaled."
        }
        Role::CarryOut | Role::Sdst if is_mask => "Receives the carry or borrow: a bit for each lane.",
        _ if is_mask && name.contains("cndmask") => "The mask that selects: a bit for each lane.",
        _ if is_mask => "The carry or borrow that comes in: a bit for each lane.",
        Role::Vdata | Role::Sdata | Role::Sdst if is_atomic && value.reads && value.writes => {
            "`DATA`, the operand, which the old value can replace."
        }
        Role::Data0 if form.is(Property::Gws) => "The count, taken from the first active lane.",
        Role::Vdst if is_atomic => "Receives the old value.",
        Role::Data0 if form.slot(Role::Data1).is_some() => "`DATA0`, the first value.",
        Role::Data1 => "`DATA1`, the second value.",
        Role::Vdata | Role::Sdata | Role::Data0 if is_atomic => "`DATA`, the operand.",
        Role::Vdata | Role::Sdata if value.writes => "Receives the data.",
        Role::Vdata | Role::Sdata | Role::Data0 if form.is(Property::Store) => "The data to store.",
        Role::Vdata | Role::Sdata | Role::Data0 => "The data.",
        Role::Sdst if !value.writes => "`S0`, the source.",
        Role::Vdst | Role::Sdst | Role::VdstX | Role::VdstY if value.reads && !form.is(Property::Dpp) => {
            "`D`, the destination, which is read too."
        }
        Role::Vdst | Role::Sdst | Role::VdstX | Role::VdstY => "`D`, the destination.",
        Role::Src0 | Role::Src0X | Role::Src0Y => "`S0`, the first source.",
        Role::Src1 | Role::Src1X | Role::Src1Y => "`S1`, the second source.",
        _ => "`S2`, the third source.",
    }
}

/// Such as "a VGPR, an SGPR or an inline constant, read as f32".
fn takes(slot: &Slot, value: &ValueSlot, form: Form, target: &Target) -> String {
    let mut text = expectation(slot, target);
    if form.size() > 4 && form.slot(Role::Imm).is_none() && !target.has(Feature::Vop3Literal) {
        text = text.replace("a constant", "an inline constant");
    }
    if let Some(name) = float_name(value.number).filter(|_| value.constants >= Constants::Inline) {
        text += &format!(", read as {name}");
    }
    if value.class.even && value.class.counts(target).any(|count| count > 1) {
        text += "; a vector range starts at an even register";
    }
    if value.class.below_128 {
        text += "; VGPRs below `v128` only";
    }
    text + match value.modifiers {
        SourceModifiers::None => "",
        SourceModifiers::NegAbs if form.encoding() == Encoding::Vopd3 => "; takes `-x`",
        SourceModifiers::NegAbs => "; takes `-x` and `|x|`",
        SourceModifiers::Sext => "; takes `sext(x)`",
    }
}

pub(super) fn float_name(number: NumberType) -> Option<&'static str> {
    Some(match number {
        NumberType::F16 => "f16",
        NumberType::Bf16 => "bf16",
        NumberType::F32 => "f32",
        NumberType::F64 => "f64",
        NumberType::PackedF16 | NumberType::SplatF16 | NumberType::LiteralPackedF16 => "packed f16",
        NumberType::PackedBf16 => "packed bf16",
        NumberType::PackedF32 => "packed f32",
        _ => return None,
    })
}
