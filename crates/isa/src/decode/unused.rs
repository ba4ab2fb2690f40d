//! Fields that an instruction does not use, where assemblers differ in what they put there.

use super::decode;
use crate::instruction::LONGEST;
use crate::{Encoding, Feature, Instruction, Target};

/// The bits of the first word that tell an instruction, and for each word the unused bits and LLVM 22's value of them.
type Filler = (u32, u32, &'static [(u32, u32)]);

/// The third source of the instruction that loads a matrix product's scales.
const SCALE_SOURCE: (u32, u32) = (0x07fc_0000, 0x0400_0000);

/// On gfx1250. LLVM 24 and AMD's own assembler each fill these otherwise, and LLVM 22 then decodes nothing.
const FILLERS: [Filler; 5] = [
    // `v_wmma_scale_*` and `v_wmma_scale16_*`. Those for 4-bit elements have no format in their third word.
    (0xffff_0000, 0xcc35_0000, &[(0, 0), SCALE_SOURCE]),
    (0xffff_0000, 0xcc35_0000, &[(0, 0), SCALE_SOURCE, (0x4000, 0x4000)]),
    (0xffff_0000, 0xcc3a_0000, &[(0, 0), SCALE_SOURCE]),
    (0xffff_0000, 0xcc3a_0000, &[(0, 0), SCALE_SOURCE, (0x4000, 0x4000)]),
    // `tensor_load_to_lds` and `tensor_store_from_lds`: an image's dimension, mask and fifth address.
    (0xfc3f_8000, 0xd031_0000, &[(0x03c0_0007, 0x0040_0001), (0xff00_0000, 0x7c00_0000)]),
];

/// The bits of the first two words that name vector registers, in the encodings where some opcodes need fewer registers
/// than others. The hardware ignores the spare fields, and LLVM 22 decodes nothing unless they are zero.
const REGISTER_FIELDS: [(Encoding, u64); 2] =
    [(Encoding::Ds, 0xffff_ffff_0000_0000), (Encoding::Vopd, 0x0001_fe00_0001_fe00)];

impl Instruction {
    /// Like [`decode`], which follows LLVM 22's disassembler, but as the hardware reads the bytes.
    pub fn from_machine_code(bytes: &[u8], target: &Target) -> Option<Instruction> {
        let strict = decode(bytes, target);
        let first = u32::from_le_bytes(*bytes.first_chunk()?);
        let fillers = FILLERS.iter().filter(|filler| first & filler.0 == filler.1 && target.has(Feature::Gfx1250Insts));
        // Alone, the load of the scales is an instruction too, so the longest reading is the right one.
        let size = strict.as_ref().map_or(0, |instruction| instruction.size);
        let mut readings = fillers.filter(|_| size <= 8).filter_map(|filler| refilled(bytes, filler.2, target));
        readings
            .find(|reading| reading.size > size.max(8))
            .or(strict)
            .or_else(|| without_spare_registers(bytes, target))
    }
}

/// How many bytes decide the opcode of an instruction that starts with this word. One that is at least so long is the
/// same whatever follows it.
pub fn longest_opcode(first: u32, target: &Target) -> usize {
    let may_be_refilled = FILLERS.iter().any(|filler| first & filler.0 == filler.1);
    if may_be_refilled { LONGEST } else { super::index::longest_form(first, target) }
}

/// The instruction that the bytes hold once the register fields that its opcode does not use are cleared.
fn without_spare_registers(bytes: &[u8], target: &Target) -> Option<Instruction> {
    let cleared = |bits: u64| refilled(bytes, &[(bits as u32, 0), ((bits >> 32) as u32, 0)], target);
    REGISTER_FIELDS.iter().find_map(|&(encoding, registers)| {
        let form = cleared(registers)?.form;
        let used =
            form.fields().iter().filter(|field| field.low < 64).fold(0, |used, field| used | field.mask() << field.low);
        (form.encoding() == encoding).then(|| cleared(registers & !used))?
    })
}

fn refilled(bytes: &[u8], fills: &[(u32, u32)], target: &Target) -> Option<Instruction> {
    let mut filled = bytes[..bytes.len().min(LONGEST)].to_vec();
    for (word, &(unused, value)) in filled.as_chunks_mut::<4>().0.iter_mut().zip(fills) {
        *word = (u32::from_le_bytes(*word) & !unused | value).to_le_bytes();
    }
    let mut instruction = decode(&filled, target)?;
    let size = usize::from(instruction.size);
    instruction.bytes[..size].copy_from_slice(&bytes[..size]);
    Some(instruction)
}

#[cfg(test)]
mod tests {
    use crate::Instruction;
    use crate::testing::{assembled, target};

    /// Asserts that the words are read as the line, and keep their own bytes.
    fn assert_reads(processor: &str, words: &[u32], line: &str) {
        let target = target(processor);
        let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let read = Instruction::from_machine_code(&bytes, &target).unwrap();
        assert_eq!((read.text(), read.bytes()), (assembled(line, &target).unwrap().text(), &bytes[..]));
    }

    #[test]
    fn a_register_field_that_the_opcode_does_not_use_is_ignored() {
        assert_reads("gfx1100", &[0xd820_0000, 0x0203_010a], "ds_max_u32 v10, v1");
        assert_reads("gfx942", &[0xd86c_0004, 0x0506_0708], "ds_read_b32 v5, v8 offset:4");
        let pair = "v_dual_mov_b32 v2, 0x64 :: v_dual_add_nc_u32 v1, v0, v1";
        assert_reads("gfx1100", &[0xca20_04ff, 0x0200_0300, 0x64], pair);
    }

    #[test]
    fn unused_fields_may_hold_what_other_assemblers_put_there() {
        let scaled = "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v1, v2";
        let narrow = "v_wmma_scale16_f32_32x16x128_f4 v[124:139], v[8:23], v[8:15], 0, v[108:109], v[82:83]";
        for (words, line) in [
            (&[0xcc35_0000, 0x0202_0501, 0xcc33_0000, 0x04a2_3108_u32][..], scaled),
            (&[0xcc35_0000, 0x0002_0501, 0xcc33_0000, 0x04a2_3108], scaled),
            (&[0xcc3a_0000, 0x0402_a56c, 0xcc88_007c, 0x1a02_1108], narrow),
            (&[0xd031_0000, 0x0000_0000, 0x7c7c_0400], "tensor_load_to_lds s[0:3], s[4:11]"),
        ] {
            assert_reads("gfx1250", words, line);
        }
    }
}
