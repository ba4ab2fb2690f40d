//! Vector registers against lanes, and the operands of a matrix product as the matrices that they are.

use amdgcn_isa::Register;
use amdgcn_isa::semantics::Purpose;
use amdgcn_semantics::Formula;

use super::Debugger;
use crate::code::{is_vector, singles};
use crate::expression::Number;
use crate::scene::{Scene, Storage, Subject, width_of};
use crate::stack::Viewpoint;

#[derive(Clone, Debug)]
pub struct LaneTable {
    pub wave: String,
    pub active: Vec<bool>,
    pub registers: Vec<RegisterRow>,
    pub matrices: Vec<MatrixValues>,
}

/// One register, with an entry for each lane.
#[derive(Clone, Debug)]
pub struct RegisterRow {
    pub name: String,
    pub format: String,
    pub values: Vec<String>,
    /// Against the stop before this one.
    pub changed: Vec<bool>,
}

#[derive(Clone, Debug)]
pub struct MatrixValues {
    pub matrix: char,
    pub operand: String,
    pub rows: Vec<Vec<String>>,
}

impl Debugger {
    /// The rows are the vector operands of the line, and then those of `watched` that name vector registers.
    pub fn lanes(&self, watched: &[String], viewpoint: Viewpoint) -> Result<LaneTable, String> {
        let scene = self.scene(viewpoint.wave)?;
        let operands = self.code.operands_at(viewpoint, scene.wave.modes());
        let operands = operands.into_iter().map(|operand| (operand.name, Subject::register(operand.register)));
        let watched = watched.iter().filter_map(|name| Some((name.clone(), self.subject_of(name, viewpoint).ok()??)));
        let (mut registers, mut shown) = (Vec::new(), Vec::new());
        for (name, subject) in operands.chain(watched) {
            let Storage::Register(range, lane) = subject.storage else { continue };
            for single in singles(range).filter(|&single| is_vector(single)) {
                if !shown.contains(&single) {
                    shown.push(single);
                    let name = if range.count == 1 && lane.is_none() { name.clone() } else { single.to_string() };
                    registers.push(self.row(scene, name, subject, single));
                }
            }
        }
        let mut matrices = scene.matrices(scene.wave.pc());
        matrices.retain(|values| values.matrix != 'D');
        let previous = scene.state.previous_instruction(viewpoint.wave);
        matrices.extend(previous.into_iter().flat_map(|it| scene.matrices(it)).filter(|values| values.matrix == 'D'));
        Ok(LaneTable {
            wave: self.prepared().wave_name(viewpoint.wave),
            active: (0..self.code.lane_count()).map(|lane| scene.is_active(lane)).collect(),
            registers,
            matrices,
        })
    }

    fn row(&self, scene: Scene, name: String, subject: Subject, register: Register) -> RegisterRow {
        let shape = scene.shape(subject.part(Storage::Register(register, None)));
        let before = self.previous_stop.as_ref().and_then(|machine| machine.wave(scene.wave.id()));
        let (lanes, bits) = (0..self.code.lane_count(), |lane: usize| scene.register_bits(register, lane));
        let has_changed = |lane: usize| {
            before.is_some_and(|wave| Scene { wave, ..scene }.register_bits(register, lane) != bits(lane))
        };
        RegisterRow {
            name,
            format: shape.name(),
            values: lanes.clone().map(|lane| scene.value_text(shape, bits(lane), width_of(register))).collect(),
            changed: lanes.map(has_changed).collect(),
        }
    }
}

impl Scene<'_> {
    /// The first block of each matrix of a product, from what its registers hold now.
    fn matrices(self, offset: u32) -> Vec<MatrixValues> {
        let Some(instruction) = self.code.instruction(offset) else { return Vec::new() };
        let product = instruction
            .matrix_product()
            .and_then(|shape| Some((shape, Formula::of(instruction, self.wave.modes())?.product?)));
        let Some((shape, product)) = product else { return Vec::new() };
        let all = product.matrices(&|register, lane| self.wave.get(register.file, register.first, lane));
        let operands = self.code.operands(offset, self.wave.modes());
        let kinds = [
            ('A', Purpose::Source0, shape.rows),
            ('B', Purpose::Source1, shape.depth),
            ('C', Purpose::Accumulator, shape.rows),
            ('D', Purpose::Product, shape.rows),
        ];
        let values = |((matrix, purpose, rows), values): ((char, Purpose, u16), Vec<Vec<f64>>)| {
            let operand = operands.iter().find(|operand| operand.purpose == purpose)?.name.clone();
            let text = |value: &f64| Number::Real(*value).to_string().trim_end_matches(".0").to_owned();
            let rows = values.iter().take(rows.into()).map(|row| row.iter().map(text).collect()).collect();
            Some(MatrixValues { matrix, operand, rows })
        };
        kinds.into_iter().zip(all).filter_map(values).collect()
    }
}
