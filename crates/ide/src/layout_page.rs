//! A matrix operand's layout in words, formulas and a small picture.

use amdgcn_isa::semantics::matrix_layout::{Axis, Element, Matrix, MatrixLayout, NoLayout, Position};
use amdgcn_isa::{Instruction, Role};

use crate::Page;

/// A picture shows this many groups of lanes, and of registers.
const LANE_GROUPS: usize = 4;
const REGISTER_GROUPS: usize = 8;

/// The layout of the operand in this role, if it is one of a matrix product's.
pub(crate) fn operand_layout_page(instruction: &Instruction, role: Role) -> Option<Page> {
    let matrix = Matrix::ALL.into_iter().find(|matrix| matrix.role() == role)?;
    let register = instruction.register(role)?;
    let layout = match MatrixLayout::of_operand(instruction, matrix) {
        Ok(layout) => layout,
        Err(reason @ NoLayout::DependsOnFormat) => {
            return Some(Page::of(format!("The layout of {} is not shown: {reason}.", matrix.name())));
        }
        Err(_) => return None,
    };
    let text = register.to_string();
    let file = &text[..text.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(0)];
    let mut page = layout_page(&layout, file, if register.known { register.first.into() } else { 0 });
    page.prose(shuffle_note(instruction, matrix).unwrap_or_default());
    Some(page)
}

/// For an operand that starts at register `first` of the file with this prefix.
pub fn layout_page(layout: &MatrixLayout, file: &str, first: u32) -> Page {
    let [blocks, rows, columns] = [Axis::Block, Axis::Row, Axis::Column].map(|axis| layout.size(axis));
    let (name, bits) = (layout.matrix.name(), layout.element_bits);
    let blocks_text = if blocks > 1 { format!("{blocks} blocks of ") } else { String::new() };
    let mut page = Page::of(format!(
        "{name} is {blocks_text}{rows}x{columns} elements of {bits} bits. Element `i` of a lane, counted from the \
         operand's start, is at:"
    ));
    let axes = [("block", Axis::Block), ("row", Axis::Row), ("column", Axis::Column)].into_iter();
    let axes = axes.filter(|(_, axis)| *axis != Axis::Block || blocks > 1);
    page.table(&Vec::from_iter(axes.map(|(label, axis)| [label.to_owned(), format!("= {}", formula(layout, axis))])));
    page.table(&picture(layout, file, first));
    page.prose(caveats(layout));
    page
}

pub(crate) fn caveats(layout: &MatrixLayout) -> String {
    let notes = [
        layout.copy_distance().map(|distance| format!("Lanes {distance} apart must hold the same elements.")),
        layout.is_compressed.then(|| {
            "Only the stored columns are counted: the index operand puts each two among four of the full matrix.".into()
        }),
    ];
    Vec::from_iter(notes.into_iter().flatten()).join(" ")
}

/// For an instruction with a modifier that moves the matrix between lanes.
pub(crate) fn shuffle_note(instruction: &Instruction, matrix: Matrix) -> Option<String> {
    let shuffles = [(Matrix::A, Role::Cbsz, "cbsz"), (Matrix::B, Role::Blgp, "blgp")];
    let (_, role, name) = shuffles.into_iter().find(|(shuffled, ..)| *shuffled == matrix)?;
    (instruction.number(role)? != 0).then(|| format!("This is the layout without `{name}`."))
}

/// Such as `8 * (i / 4) + 4 * (lane / 32) + i % 4`.
fn formula(layout: &MatrixLayout, axis: Axis) -> String {
    let source = |position: &Position| match *position {
        Position::Lane(bit) => ("lane", bit),
        Position::Offset(bit) => ("i", bit - layout.lowest_offset_bit()),
    };
    let all: Vec<_> =
        [Axis::Block, Axis::Row, Axis::Column].iter().flat_map(|&axis| layout.positions(axis)).map(source).collect();
    let bits: Vec<_> = layout.positions(axis).iter().map(source).collect();
    let (mut terms, mut weight) = (Vec::new(), 1);
    for run in bits.chunk_by(|low, high| *high == (low.0, low.1 + 1)) {
        let ((variable, lowest), size) = (run[0], 1 << run.len());
        let has_higher_bits = all.iter().any(|&(other, bit)| other == variable && bit >= lowest + run.len() as u32)
            || variable == "lane" && layout.copy_distance().is_some();
        let quotient = if lowest > 0 { format!(" / {}", 1 << lowest) } else { String::new() };
        let remainder = if has_higher_bits { format!(" % {size}") } else { String::new() };
        let term = format!("{variable}{quotient}{remainder}");
        terms.push(match weight {
            1 => term,
            _ if term == variable => format!("{weight} * {term}"),
            _ => format!("{weight} * ({term})"),
        });
        weight *= size;
    }
    terms.reverse();
    if terms.is_empty() { "0".into() } else { terms.join(" + ") }
}

/// Registers against groups of lanes. Each cell is a tile of the matrix.
fn picture(layout: &MatrixLayout, file: &str, first: u32) -> Vec<[String; LANE_GROUPS + 2]> {
    let (outer, inner) = if layout.matrix == Matrix::A { (Axis::Row, Axis::Column) } else { (Axis::Column, Axis::Row) };
    let (lanes, elements) = (layout.size(outer), layout.elements());
    let adjacent =
        layout.positions(inner).iter().take_while(|position| matches!(position, Position::Offset(_))).count();
    let registers = (1_u32 << (layout.lowest_offset_bit() + adjacent as u32)).div_ceil(32);
    let last = elements.last().expect("a matrix has elements");
    let (lane_groups, register_groups) = (last.lane / lanes + 1, last.register / registers + 1);
    let row = |heading: String, cell: &dyn Fn(u32) -> String| {
        std::array::from_fn(|column| match column as u32 {
            0 => heading.clone(),
            group if group > lane_groups => String::new(),
            _ if column > LANE_GROUPS => "…".into(),
            group => cell(group - 1),
        })
    };
    let mut rows = vec![row(String::new(), &|group| format!("lanes {}-{}", group * lanes, (group + 1) * lanes - 1))];
    for group in (0..register_groups).take(REGISTER_GROUPS) {
        let start = first + group * registers;
        let heading =
            if registers > 1 { format!("{file}[{start}:{}]", start + registers - 1) } else { format!("{file}{start}") };
        rows.push(row(heading, &|lane_group| {
            let is_in_cell = |it: &&Element| (it.lane / lanes, it.register / registers) == (lane_group, group);
            tile(layout, &Vec::from_iter(elements.iter().filter(is_in_cell)))
        }));
    }
    if register_groups as usize > REGISTER_GROUPS {
        rows.push(row("…".into(), &|_| String::new()));
    }
    rows
}

/// Such as `D[4:7][0:31]`, after its block's number if there are several.
fn tile(layout: &MatrixLayout, elements: &[&Element]) -> String {
    let (Some(first), Some(last)) = (elements.first(), elements.last()) else { return String::new() };
    let range = |low: u32, high: u32| if low == high { low.to_string() } else { format!("{low}:{high}") };
    let block = if layout.size(Axis::Block) > 1 { first.block.to_string() } else { String::new() };
    format!("{}{block}[{}][{}]", layout.matrix.name(), range(first.row, last.row), range(first.column, last.column))
}

#[cfg(test)]
mod tests {
    use amdgcn_isa::{Processor, Target};

    use super::*;

    #[test]
    fn a_result_is_given_as_formulas_and_tiles() {
        let target = Target::new(Processor::all().find(|processor| processor.name() == "gfx942").unwrap());
        let layout = MatrixLayout::of("v_mfma_f32_32x32x8_f16", &target, Matrix::D).unwrap();
        let expected = "\
D is 32x32 elements of 32 bits. Element i of a lane, counted from the operand's start, is at:

row     = 8 * (i / 4) + 4 * (lane / 32) + i % 4
column  = lane % 32

          lanes 0-31      lanes 32-63
a[16:19]  D[0:3][0:31]    D[4:7][0:31]
a[20:23]  D[8:11][0:31]   D[12:15][0:31]
a[24:27]  D[16:19][0:31]  D[20:23][0:31]
a[28:31]  D[24:27][0:31]  D[28:31][0:31]";
        assert_eq!(layout_page(&layout, "a", 16).plain_text(), expected);
    }
}
