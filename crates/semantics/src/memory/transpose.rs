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
    /// Each 8 lanes read a square, one row each.
    Squares,
    /// Neighbouring lanes read two squares, one row each, and take turns between the squares by so many lanes.
    AlternatingSquares { turn: u32 },
}

impl Transpose {
    pub(crate) fn of(element_bits: u32, bytes: u32, is_in_lds: bool, target: &Target) -> Transpose {
        let pattern = match element_bits {
            6 => Pattern::AlternatingSquares { turn: 4 },
            _ if target.generation() == 9 => Pattern::RowsOf16,
            4 => Pattern::AlternatingSquares { turn: 8 },
            8 if is_in_lds => Pattern::AlternatingSquares { turn: 4 },
            _ => Pattern::Squares,
        };
        Transpose { element_bits, elements: 8 * bytes / element_bits, pattern }
    }

    /// The lane that has read a lane's element, and the element's position in what that lane read.
    pub fn source(&self, lane: u32, element: u32) -> (u32, u32) {
        let side = self.elements;
        match self.pattern {
            Pattern::RowsOf16 => {
                let position = 16 * element + lane % 16;
                (lane & !15 | (position / side), position % side)
            }
            Pattern::Squares => (lane & !7 | element, lane % 8),
            Pattern::AlternatingSquares { turn } => {
                let (first_lane, square) = (lane & !(2 * side - 1), lane / side % 2);
                (first_lane + (2 * (element / turn) + square) * turn + element % turn, lane % side)
            }
        }
    }
}
