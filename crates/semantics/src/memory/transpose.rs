//! How a transposing load deals the elements that it has read out to the lanes.

use amdgcn_isa::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transpose {
    pub element_bits: u32,
    /// How many elements each lane reads and gets.
    pub elements: u32,
    pattern: Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pattern {
    /// CDNA 4: each 16 lanes read rows of 16 elements one after another, and each lane gets a column.
    RowsOf16,
    /// RDNA: each 8 lanes read a square, one row each.
    Squares,
    /// RDNA, for bytes: each 16 lanes read two squares, and take turns between them by fours.
    AlternatingSquares,
}

impl Transpose {
    /// `None` where the pattern is not published.
    pub(crate) fn of(element_bits: u32, bytes: u32, target: &Target) -> Option<Transpose> {
        let pattern = match (target.generation(), element_bits, target.wave_size()) {
            (9, ..) => Pattern::RowsOf16,
            (_, 16, 32) => Pattern::Squares,
            (_, 8, 32) => Pattern::AlternatingSquares,
            _ => return None,
        };
        Some(Transpose { element_bits, elements: 8 * bytes / element_bits, pattern })
    }

    /// The lane that has read a lane's element, and the element's position in what that lane read.
    pub fn source(&self, lane: u32, element: u32) -> (u32, u32) {
        match self.pattern {
            Pattern::RowsOf16 => {
                let position = 16 * element + lane % 16;
                (lane & !15 | (position / self.elements), position % self.elements)
            }
            Pattern::Squares => (lane & !7 | element, lane % 8),
            Pattern::AlternatingSquares => (lane & !15 | (element & 4) << 1 | (lane & 8) >> 1 | element & 3, lane % 8),
        }
    }
}
