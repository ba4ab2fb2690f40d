//! Draws the lines and the machine words for one target.

use super::slips::{self, SLIPS};
use amdgcn_isa::Target;
use amdgcn_isa::sample::{Sample, sample};
use fastrand::Rng;

/// Follows every random instruction, in case it takes a literal or more addresses: two of `s_nop`.
const TAIL: [u8; 8] = [0x34, 0x12, 0x80, 0xbf, 0x02, 0x00, 0x80, 0xbf];

pub(crate) struct DrawnLine {
    pub(crate) text: String,
    /// Where it came from, or the slip that was made in it.
    pub(super) origin: String,
}

fn draw(target: &Target, rng: &mut Rng) -> Sample {
    sample(target, &mut || rng.u64(..))
}

/// Opcodes from the tables with a few bits flipped, and words that owe the tables nothing.
pub(super) fn words(target: &Target, count: usize, rng: &mut Rng) -> Vec<Vec<u8>> {
    let mut one = |_| {
        let mut bytes = if rng.u8(..3) == 0 {
            // Sparse bits below the opcode are more often valid.
            let first = rng.u32(..) & (0xffff_c000 | rng.u32(..) & rng.u32(..));
            [first, rng.u32(..) & rng.u32(..)].into_iter().flat_map(u32::to_le_bytes).collect()
        } else {
            draw(target, rng).bytes
        };
        for _ in 0..rng.u8(..3) {
            let bit = rng.usize(..8 * bytes.len());
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
        bytes.extend(TAIL);
        bytes
    };
    (0..count).map(&mut one).collect()
}

/// The disassembled lines first. Of the rest, three in ten are from the tables as they are, one is for another target,
/// and six have a slip.
pub(crate) fn lines(
    target: &Target,
    others: &[Target],
    disassembled: &[&str],
    count: usize,
    rng: &mut Rng,
) -> Vec<DrawnLine> {
    let line = |text: &str, origin: &str| DrawnLine { text: text.to_owned(), origin: origin.to_owned() };
    let mut lines = Vec::from_iter(disassembled.iter().take(count).map(|text| line(text, "disassembled")));
    let foreign = |rng: &mut Rng| draw(&others[rng.usize(..others.len())], rng).line;
    while lines.len() < count {
        lines.push(match rng.u8(..10) {
            0..3 => line(&draw(target, rng).line, "tables"),
            3 => line(&foreign(rng), "another target"),
            _ => {
                let slip = SLIPS[rng.usize(..SLIPS.len())];
                let slipped = |_| {
                    let from_words = rng.choice(disassembled).filter(|_| rng.u8(..4) == 0);
                    let base = from_words.map_or_else(|| draw(target, rng).line, |&text| text.to_owned());
                    // A modifier is most often taken from a similar instruction.
                    let family = &base[..base.len().min(if rng.bool() { 4 } else { 1 })];
                    let mut earlier = lines.iter().rev().skip(rng.usize(..50)).map(|line| &line.text);
                    let similar = earlier.find(|text| text.starts_with(family)).filter(|_| rng.u8(..4) != 0);
                    let donor = similar.cloned().unwrap_or_else(|| foreign(rng));
                    slips::apply(slip, &base, &donor, rng)
                };
                let Some(text) = (0..20).find_map(slipped) else { continue };
                line(&text, &format!("{slip:?}"))
            }
        });
    }
    lines
}
