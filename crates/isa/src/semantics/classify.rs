//! Adds to a form's classes those that depend on the operands or the target.

use super::class::*;
use super::counters::{dependency_field, has_split_counters};
use super::vocabulary::WaitOperand;
use super::{Counter, DataKind, InstructionClass, Purpose, RegisterUse};
use crate::{Encoding, Feature, Instruction, OperandValue, Property, RegisterFile, Role};

/// Values of `dst_sel:`.
const LOW_WORD: i64 = 4;
const WHOLE_DWORD: i64 = 6;

const STATUS_REGISTERS: [&str; 4] =
    ["HW_REG_STATUS", "HW_REG_STATE_PRIV", "HW_REG_EXCP_FLAG_PRIV", "HW_REG_EXCP_FLAG_USER"];
/// The bit of gfx1250's `MODE` register that selects the replay mode.
const REPLAY_MODE_BIT: u8 = 25;

/// The counters of `s_waitcnt_depctr`, and what a wait for 0 on each is.
const DEPENDENCY_DRAINS: [(&str, InstructionClass); 5] = [
    ("sa_sdst", DRAINS_SALU_RESULTS),
    ("va_vcc", DRAINS_VALU_VCC),
    ("vm_vsrc", DRAINS_VMEM_SOURCES),
    ("va_sdst", DRAINS_VALU_SGPRS),
    ("va_vdst", DRAINS_VALU_RESULTS),
];

fn when(holds: bool, class: InstructionClass) -> InstructionClass {
    if holds { class } else { InstructionClass::empty() }
}

impl Instruction {
    pub fn classes(&self) -> InstructionClass {
        self.classes_and_uses(|_| {})
    }

    /// The classes follow from the registers, so one walk gives both. `visit` gets [`Instruction::register_uses`].
    pub fn classes_and_uses(&self, mut visit: impl FnMut(RegisterUse)) -> InstructionClass {
        let mut classes = self.form.semantics().classes;
        self.visit_register_uses(|used| {
            classes |= self.classes_of_use(&used);
            visit(used);
        });
        classes |= when(self.operands.iter().any(|it| matches!(it.value, OperandValue::Literal(_))), HAS_LITERAL);
        if classes.contains(VALU) {
            classes |= self.result_classes() | self.float_classes();
            let is_single = self.matrix_product().is_some_and(|product| product.multiplies(DataKind::Float, 32));
            classes -= when(is_single && self.target.has(Feature::Gfx940Insts), XDL);
            if classes.contains(WMMA) && self.target.has(Feature::Gfx1250Insts) {
                classes |= self.wmma_classes();
            }
        } else if classes.contains(SALU) {
            classes |= self.system_classes() | self.wait_classes();
        } else {
            classes |= self.memory_classes();
        }
        classes
    }

    fn classes_of_use(&self, used: &RegisterUse) -> InstructionClass {
        use RegisterFile::*;
        let file = used.register.file;
        let is_scalar = matches!(file, Sgpr | Vcc | Ttmp | FlatScratch | M0 | Exec);
        let is_source = used.reads && (used.role.is_some() || file == Vcc);
        let is_wide_data = used.purpose == Purpose::Data && file.is_vector() && used.register.count > 2;
        let is_vector_memory = self.encoding().is_buffer() || self.encoding().is_flat();
        let by_file = match file {
            Vgpr | Agpr => when(used.writes, WRITES_VECTOR),
            Exec => when(used.writes, WRITES_EXEC) | when(is_source, READS_EXEC),
            M0 => when(used.writes, WRITES_M0),
            Scc => when(used.writes, WRITES_SCC),
            Vccz => READS_VCCZ,
            Execz => READS_EXECZ,
            LdsDirect => INDEXES_BY_M0,
            SharedBase => USES_LDS,
            FlatScratchBase => {
                when(used.register.first == 0, READS_SCRATCH_BASE_LOW)
                    | when(used.register.end() > 1, READS_SCRATCH_BASE_HIGH)
            }
            _ => InstructionClass::empty(),
        };
        by_file
            | when(is_scalar && is_source, READS_SCALAR)
            | when(is_scalar && used.writes, WRITES_SCALAR)
            | when(is_wide_data && is_vector_memory, WIDE_STORE)
    }

    fn result_classes(&self) -> InstructionClass {
        if self.is(Property::Sdwa) {
            let selection = self.number(Role::DstSel);
            let is_partial = selection.is_some_and(|selection| selection != WHOLE_DWORD);
            return when(is_partial, PARTIAL_RESULT) | when(selection == Some(LOW_WORD), LOW_RESULT);
        }
        let has_selectors = self.encoding() == Encoding::Vop3 && self.operand(Role::OpSel).is_some();
        // Bits 13 and 14 of the encoding choose the destination's byte and half.
        let selects = |bit: u8| has_selectors && self.bytes()[1] & 1 << (bit - 8) != 0;
        when(selects(14) || selects(13) && self.form.semantics().classes.contains(BYTE_RESULT), PARTIAL_RESULT)
    }

    /// The faster products are those of 16x16x64 8-bit floats, and those of mixed formats but for 6 bits, as of
    /// ROCm/llvm-project #2915.
    fn wmma_classes(&self) -> InstructionClass {
        let Some(product) = self.matrix_product() else { return InstructionClass::empty() };
        let factor = product.factors[0];
        let is_faster = match factor.kind {
            DataKind::MixedFloat => {
                let has_4_bits = |role: Role| self.register(role).is_some_and(|factor| factor.count == 8);
                self.has_byte_factor() || has_4_bits(Role::Src0) && has_4_bits(Role::Src1)
            }
            _ => factor.is_float() && factor.bits == 8 && product.depth == 64 && !product.is_sparse,
        };
        when(product.is_scaled, SCALED_WMMA) | when(is_faster, WMMA_FASTER_ON_B0)
    }

    fn system_classes(&self) -> InstructionClass {
        let Some(register) = self.hardware_register() else {
            return when(self.sends("MSG_DEALLOC_VGPRS"), FREES_VGPRS);
        };
        let is = |names: &[&str]| register.is_named(names, &self.target);
        if self.form.semantics().classes.contains(GET_REG) {
            return when(is(&STATUS_REGISTERS), GETS_STATUS)
                | when(is(&["HW_REG_SCRATCH_BASE_LO"]), READS_SCRATCH_BASE_LOW)
                | when(is(&["HW_REG_SCRATCH_BASE_HI"]), READS_SCRATCH_BASE_HIGH);
        }
        let bit = REPLAY_MODE_BIT.checked_sub(register.offset).filter(|&bit| bit < register.size);
        let sets_replay = Counter::Translation.is_on(&self.target)
            && bit.is_some_and(|bit| self.number(Role::Imm).is_none_or(|value| value >> bit & 1 != 0));
        when(is(&["HW_REG_TRAPSTS"]), SETS_TRAP_STATUS)
            | when(is(&["HW_REG_MODE"]), SETS_MODE | when(sets_replay, SETS_REPLAY_MODE))
    }

    fn wait_classes(&self) -> InstructionClass {
        let Some(operand) = self.form.semantics().wait else { return InstructionClass::empty() };
        let waits = self.waits();
        let mut classes = when(waits[Counter::Ds] == 0, DRAINS_LGKM)
            | when(waits[Counter::Store] == 0, DRAINS_STORES)
            | when(waits[Counter::Load] == 0 && waits[Counter::Ds] == 0, DRAINS_VMEM_SOURCES);
        let has_counts = operand == WaitOperand::Packed && self.number(Role::Simm16).is_some_and(|counts| counts != 0);
        classes |= when(has_counts && has_split_counters(&self.target), LEGACY_WAIT);
        if matches!(operand, WaitOperand::Dependencies | WaitOperand::Idle) {
            let value = self.number(Role::Simm16).unwrap_or(0) as u16;
            for (name, drains) in DEPENDENCY_DRAINS {
                classes |= when(dependency_field(name, &self.target).is_some_and(|mask| value & mask == 0), drains);
            }
        }
        classes
    }

    fn memory_classes(&self) -> InstructionClass {
        let (is_buffer, is_direct) = (self.encoding().is_buffer(), self.encoding() == Encoding::Ldsdir);
        let has_sgpr_offset = self.register(Role::Soffset).is_some_and(|offset| offset.file != RegisterFile::Null);
        when(self.is_gds(), GDS | SENDS_M0)
            | when(is_buffer && has_sgpr_offset, HAS_SGPR_OFFSET)
            | when(is_buffer && self.number(Role::Offset).unwrap_or(0) & 6 != 0, ODD_BUFFER_OFFSET)
            | when(self.encoding().is_image() && self.bytes().len() >= 16, LONG_IMAGE)
            | when(is_direct && self.valus_left_running() == Some(0), DRAINS_VALU_RESULTS)
            | when(is_direct && self.number(Role::WaitVmVsrc) == Some(0), DRAINS_VMEM_SOURCES)
    }
}
