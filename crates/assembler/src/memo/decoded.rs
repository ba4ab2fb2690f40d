//! Remembers which instruction a run of data words starts with. A kernel that is written as `.long` lines repeats most of
//! its instructions many times.

use amdgcn_isa::{Instruction, Target};
use rustc_hash::FxHashMap;

use super::LONGEST_INSTRUCTION;
use crate::InstructionId;
use crate::shared_vec::SharedVec;

#[derive(Debug, Default)]
pub(super) struct DecodedWords {
    /// The instructions of one word and of two that are the same whatever follows them.
    one_word: FxHashMap<u32, InstructionId>,
    two_words: FxHashMap<[u32; 2], InstructionId>,
    /// All other results, by the words that were offered and their number.
    others: FxHashMap<([u32; LONGEST_INSTRUCTION], usize), Option<InstructionId>>,
}

impl DecodedWords {
    /// `words` are at most as many as the longest instruction has. A new instruction is added to `instructions`.
    pub(super) fn decode(
        &mut self,
        words: &[u32],
        target: &Target,
        instructions: &mut SharedVec<Instruction>,
    ) -> Option<InstructionId> {
        let first = *words.first()?;
        if let Some(&id) = self.one_word.get(&first).or_else(|| self.two_words.get(words.first_chunk()?)) {
            return Some(id);
        }
        let mut window = [0; LONGEST_INSTRUCTION];
        window[..words.len()].copy_from_slice(words);
        if let Some(&known) = self.others.get(&(window, words.len())) {
            return known;
        }
        let instruction =
            Instruction::from_machine_code(window.map(u32::to_le_bytes)[..words.len()].as_flattened(), target);
        let size = instruction.as_ref().map_or(0, |instruction| instruction.bytes().len());
        let id = instruction.map(|instruction| InstructionId(instructions.push(instruction)));
        let stands_alone = words.len() == LONGEST_INSTRUCTION && size >= amdgcn_isa::longest_opcode(first, target);
        match (id.filter(|_| stands_alone), size) {
            (Some(id), 4) => _ = self.one_word.insert(first, id),
            (Some(id), 8) => _ = self.two_words.insert([first, window[1]], id),
            _ => _ = self.others.insert((window, words.len()), id),
        }
        id
    }
}
