//! The instructions that put a wave's first values where code for another target expects them.

use crate::launch::{Axis, LaunchValue, WORK_ITEM_ID_BITS};
use crate::{Register, RegisterFile};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntryCode {
    pub instructions: Vec<String>,
    /// Each value that the instructions move: its old place and its new one.
    pub moved: Vec<(LaunchValue, Register, Register)>,
    /// The values that the new target does not give, or that cannot be put in their old place.
    pub lost: Vec<(LaunchValue, Register)>,
}

/// `expected` is what the old target gave and the code reads, and `given` what the new target gives.
pub fn entry_code(expected: &[(Register, LaunchValue)], given: &[(Register, LaunchValue)]) -> EntryCode {
    let place_of =
        |wanted: &dyn Fn(LaunchValue) -> bool| given.iter().find(|(_, value)| wanted(*value)).map(|found| found.0);
    let packed_ids = place_of(&|value| matches!(value, LaunchValue::PackedWorkItemIds { .. }));
    let y_and_z = place_of(&|value| matches!(value, LaunchValue::WorkgroupIdsYZ { .. }));
    let mut code = EntryCode::default();
    let mut moves: Vec<(Register, Register, String)> = Vec::new();
    for &(old, value) in expected.iter().filter(|pair| !given.contains(pair) && pair.1 != LaunchValue::Exec) {
        let copy = match (value, place_of(&|other| other == value)) {
            _ if !matches!(old.file, RegisterFile::Sgpr | RegisterFile::Vgpr) => None,
            (_, Some(new)) if old.count <= 2 => Some((new, format!("s_mov_b{} {old}, {new}", 32 * old.count))),
            (LaunchValue::WorkgroupId(Axis::Y), _) => {
                y_and_z.map(|new| (new, format!("s_and_b32 {old}, {new}, 0xffff")))
            }
            (LaunchValue::WorkgroupId(Axis::Z), _) => y_and_z.map(|new| (new, format!("s_lshr_b32 {old}, {new}, 16"))),
            (LaunchValue::WorkItemId(axis), _) => packed_ids.map(|new| {
                (new, format!("v_bfe_u32 {old}, {new}, {}, {WORK_ITEM_ID_BITS}", axis as u32 * WORK_ITEM_ID_BITS))
            }),
            _ => None,
        };
        match copy {
            Some((new, instruction)) => {
                code.moved.push((value, old, new));
                moves.push((old, new, instruction));
            }
            None => code.lost.push((value, old)),
        }
    }
    // The values keep their order, so some move always overwrites nothing that another still needs.
    while let Some(free) = (0..moves.len())
        .find(|&one| (0..moves.len()).all(|other| other == one || !moves[one].0.overlaps(moves[other].1)))
    {
        code.instructions.push(moves.remove(free).2);
    }
    code
}
