//! The instructions in the order of their addresses, with macros expanded.

use amdgcn_assembler::{Item, ItemKind, Location};
use amdgcn_emulator::IMAGE_ADDRESS;

use super::Debugger;

#[derive(Clone, Debug)]
pub struct ListedInstruction {
    pub address: u64,
    pub bytes: Vec<u8>,
    pub text: String,
    pub location: Location,
}

impl Debugger {
    /// `count` instructions, of which the first is `skipped` places after the one at `address`. A place before the
    /// first instruction or after the last has `None`.
    pub fn listing(&self, address: u64, skipped: i64, count: usize) -> Vec<Option<ListedInstruction>> {
        let program = self.code.program();
        let mut all =
            Vec::from_iter(self.code.instructions().map(|(offset, item)| (IMAGE_ADDRESS + u64::from(offset), item)));
        all.sort_by_key(|(address, _)| *address);
        let first = (all.partition_point(|(other, _)| *other < address) as i64).saturating_add(skipped);
        let listed = |&(address, item): &(u64, &Item)| ListedInstruction {
            address,
            bytes: program.item_bytes(item),
            text: match item.kind {
                ItemKind::Decoded(id) => program.instruction(id).text(),
                _ => program.text(item.origin).to_owned(),
            },
            location: program.locate(item.origin, None),
        };
        let at = |distance: i64| all.get(usize::try_from(first.checked_add(distance)?).ok()?).map(listed);
        (0..count as i64).map(at).collect()
    }
}
