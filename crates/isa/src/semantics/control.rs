//! Units, control, barriers, padding and the time that a matrix product takes.

use super::class::{MFMA, NOP, WMMA};
use super::matrix::CYCLES_PER_PASS;
use super::{Barrier, Control, DataKind, MatrixProduct, Unit};
use crate::form::Name;
use crate::{Feature, Instruction, Property, Role, Target};

/// The number of the barrier that all waves of a workgroup belong to.
pub const WORKGROUP_BARRIER: i32 = -1;

/// Equal for instructions with the same mnemonic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(u16);

/// The most wait states that one `s_nop` gives. The hardware ignores the higher bits of its count.
fn longest_nop(target: &Target) -> u8 {
    match target.generation() {
        ..8 => 8,
        8..12 => 16,
        _ => 128,
    }
}

/// The fewest `s_nop` instructions that give this many wait states on each of the targets.
pub fn padding(states: u8, targets: &[Target]) -> Vec<String> {
    let longest = targets.iter().map(longest_nop).min().unwrap_or(1);
    (0..states).step_by(longest.into()).map(|start| format!("s_nop {}", (states - start).min(longest) - 1)).collect()
}

/// Whether the mnemonic, in any case, is that of a branch or a call to a label.
pub fn takes_label(mnemonic: &str, target: &Target) -> bool {
    let forms = Name::look_up(mnemonic, target).into_iter().flat_map(|name| name.mnemonic.forms());
    forms.take(1).any(|form| form.semantics().control.has_label())
}

impl Instruction {
    pub fn opcode(&self) -> Opcode {
        Opcode(self.form.row().mnemonic)
    }

    pub fn unit(&self) -> Unit {
        self.form.semantics().unit
    }

    pub fn control(&self) -> Control {
        self.form.semantics().control
    }

    pub fn barrier(&self) -> Option<Barrier> {
        self.form.semantics().barrier
    }

    /// `None` if the number is in `m0` or is not known, or if this is no barrier instruction.
    pub fn barrier_id(&self) -> Option<i32> {
        match self.barrier()? {
            Barrier::Full => Some(WORKGROUP_BARRIER),
            _ => self.number(Role::Src0).or(self.number(Role::Simm16)).map(|number| (number as i16).into()),
        }
    }

    /// What it adds to the distance between two other instructions. `None` if the count of an `s_nop` is not known.
    pub fn wait_states(&self) -> Option<u8> {
        match self.form.semantics().classes.contains(NOP) {
            true => Some(self.number(Role::Simm16)? as u8 % longest_nop(&self.target) + 1),
            false => Some(1),
        }
    }

    pub fn matrix_product(&self) -> Option<MatrixProduct> {
        self.form.semantics().product
    }

    /// How long a matrix product keeps its unit busy.
    pub fn matrix_cycles(&self) -> Option<u16> {
        self.matrix_product()?.cycles(self.form, &self.target, Some(self.has_byte_factor()))
    }

    /// The passes of an MFMA. For gfx1250's WMMA, the number of VALU instructions that can run beside it.
    pub fn matrix_passes(&self) -> Option<u8> {
        let (product, classes) = (self.matrix_product()?, self.form.semantics().classes);
        if classes.contains(MFMA) {
            return Some((self.matrix_cycles()? / CYCLES_PER_PASS) as u8);
        }
        let runs_beside = classes.contains(WMMA) && self.target.has(Feature::Gfx1250Insts);
        let is_slow = !product.factors[0].is_float() || self.is(Property::MixedFormats) && self.has_byte_factor();
        (runs_beside && !product.multiplies(DataKind::Float, 32))
            .then_some((if product.is_sparse { 2 } else { 4 }) << u8::from(is_slow))
    }

    /// Whether A or B has 8 bits for each element, which shows in its size.
    pub(super) fn has_byte_factor(&self) -> bool {
        let Some(product) = self.matrix_product() else { return false };
        let registers = product.rows * product.depth / 4 / u16::from(self.target.wave_size());
        let mut factors = [Role::Src0, Role::Src1].into_iter().filter_map(|role| self.register(role));
        factors.any(|factor| u16::from(factor.count) == registers)
    }
}
