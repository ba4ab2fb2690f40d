//! What a panel beside the code draws for the cursor: LDS banks, matrix layouts, a loop's timeline and live registers. Captions are plain
//! text.

use amdgcn_assembler::wording;
use amdgcn_flow::Live;
use amdgcn_isa::banks::{BANK_BYTES, BankRule};
use amdgcn_isa::semantics::matrix_layout::{Axis, Element, Matrix, MatrixLayout};
use amdgcn_isa::{Instruction, Register, Role};

use crate::LdsQueries;
use crate::layout_page::{caveats, shuffle_note};
use crate::performance::{Assumptions, TimelinePicture};
use crate::view::live_text;
use crate::{Point, View};

/// How far into a macro call an LDS access or a matrix instruction is looked for.
const ITEMS_SEARCHED: usize = 256;
/// How far from a line without code the nearest line with code is looked for.
const LINES_SEARCHED: u32 = 256;
/// In a longer function, each bar stands for the fullest of several instructions.
const MOST_BARS: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Pictures {
    /// The instruction that is drawn.
    pub source: String,
    /// Why it has no picture, where one would be expected.
    pub note: Option<String>,
    pub banks: Option<BankPicture>,
    pub layouts: Vec<LayoutPicture>,
    pub live: Option<LivePicture>,
    /// The timeline of the loop that the cursor is in.
    pub timeline: Option<TimelinePicture>,
}

/// One wave's access.
#[derive(Clone, Debug)]
pub struct BankPicture {
    pub caption: String,
    pub bank_count: u32,
    /// Sorted by group.
    pub lanes: Vec<LaneBanks>,
}

#[derive(Clone, Debug)]
pub struct LaneBanks {
    pub lane: usize,
    /// The lanes of a group are served together.
    pub group: usize,
    /// `None` if the lane is off.
    pub address: Option<u32>,
    pub banks: Vec<u32>,
    /// The banks among `banks` that the lane's group also asks for another word.
    pub colliding_banks: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct LayoutPicture {
    pub matrix: &'static str,
    pub operand: String,
    pub caption: String,
    pub rows: u32,
    pub columns: u32,
    /// The names of the operand's registers.
    pub registers: Vec<String>,
    /// The elements of the first block, each in the lowest lane that holds it.
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug)]
pub struct LivePicture {
    pub name: String,
    pub caption: String,
    /// Each with its line.
    pub bars: Vec<(u32, Live)>,
    /// The bar that the cursor is in.
    pub cursor: Option<usize>,
}

impl View<'_> {
    pub fn pictures(self, point: Point, assumptions: Assumptions) -> Pictures {
        let Some(line) = self.assembly_line(point.line) else { return Pictures::default() };
        let distances = 0..LINES_SEARCHED;
        let near = distances.flat_map(|distance| [point.line + distance, point.line.saturating_sub(distance)]);
        let nearest = near.filter_map(|line| self.instructions_from(line).next()).next();
        let mut pictures = Pictures {
            live: nearest.and_then(|(item, _)| self.live_picture(item)),
            timeline: nearest.and_then(|(item, _)| self.timeline_picture(item, assumptions)),
            ..Pictures::default()
        };
        let is_drawn =
            |instruction: &Instruction| instruction.lds_access().is_some() || instruction.matrix_product().is_some();
        let Some((item, instruction)) = self.instructions_from(point.line).find(|(_, it)| is_drawn(it)) else {
            return pictures;
        };
        pictures.source = self.item_text(item);
        let drawn = if instruction.lds_access().is_some() {
            self.bank_picture(item).map(|banks| pictures.banks = Some(banks))
        } else {
            let role = self.run(&line).and_then(|run| Some(run.operand_at(&line, point.column)?.0.role));
            layout_pictures(instruction, role).map(|layouts| pictures.layouts = layouts)
        };
        Pictures { note: drawn.err(), ..pictures }
    }

    /// The first instructions that a line leads to, directly or through a call.
    fn instructions_from(&self, line: u32) -> impl Iterator<Item = (u32, &Instruction)> {
        let is_from_line =
            move |item: &u32| self.program.chain(self.item(*item).origin).any(|link| self.is_on_line(link, line));
        let items = self.reach(line).take(ITEMS_SEARCHED).filter(is_from_line);
        items.filter_map(|item| Some((item, self.program.instruction(self.item(item).instruction()?))))
    }

    /// Along the function that the item is in.
    fn live_picture(self, at: u32) -> Option<LivePicture> {
        let function = self.function_around(at);
        let labels = self.function_labels().iter().map(|&label| &self.program.definitions()[label as usize]);
        let label = labels.take_while(|label| label.next_item <= function.start).last();
        let steps = function.filter_map(|item| {
            let line = self.program.anchor(self.item(item).origin, self.file)?.line;
            Some((item, line, self.item(item).instruction().and_then(|_| self.analysis.live_registers(item))?))
        });
        let steps: Vec<(u32, u32, Live)> = steps.collect();
        let fullest = |steps: &[(u32, u32, Live)]| {
            steps.iter().rev().max_by_key(|(.., live)| live.vgprs + live.agprs).map(|&(_, line, live)| (line, live))
        };
        let (peak_line, peak) = fullest(&steps)?;
        let here = steps.iter().position(|(item, ..)| *item == at);
        let at_cursor = here.map(|here| format!(" At line {}: {}.", steps[here].1 + 1, live_text(steps[here].2)));
        let share = steps.len().div_ceil(MOST_BARS);
        Some(LivePicture {
            name: label.map_or("this code", |label| self.program.name(label.name)).to_owned(),
            caption: format!(
                "The peak is {}, on line {}.{}",
                live_text(peak),
                peak_line + 1,
                at_cursor.unwrap_or_default()
            ),
            bars: steps.chunks(share).filter_map(fullest).collect(),
            cursor: here.map(|here| here / share),
        })
    }

    /// The error says why there is none.
    fn bank_picture(self, item: u32) -> Result<BankPicture, String> {
        let view = self.analysis.lds_view(item, None).ok_or("Banks are known only in code that a kernel reaches.")?;
        let words = view.page().plain_text().replace("\n\n", " ");
        let Some(grid) = view.grid() else { return Err(words) };
        let lanes = lanes_against_banks(&grid.rule, &grid.addresses);
        Ok(BankPicture { caption: words, bank_count: grid.rule.banks, lanes })
    }
}

fn lanes_against_banks(rule: &BankRule, addresses: &[Option<u32>]) -> Vec<LaneBanks> {
    let requests = |lane: usize| {
        addresses[lane].into_iter().flat_map(|address| rule.banks_at(address).zip(address / BANK_BYTES..))
    };
    let has_conflict = rule.conflicts(addresses).ways > 1;
    let lanes = (0..addresses.len()).map(|lane| {
        let group = rule.group_of(lane);
        let rivals = || (0..addresses.len()).filter(|&other| rule.group_of(other) == group).flat_map(requests);
        let colliding =
            requests(lane).filter(|&(bank, word)| has_conflict && rivals().any(|it| it.0 == bank && it.1 != word));
        LaneBanks {
            lane,
            group,
            address: addresses[lane],
            banks: requests(lane).map(|(bank, _)| bank).collect(),
            colliding_banks: colliding.map(|(bank, _)| bank).collect(),
        }
    });
    let mut lanes: Vec<LaneBanks> = lanes.collect();
    lanes.sort_by_key(|lane| lane.group);
    lanes
}

/// The layout of the operand in this role, or else of the factors and the result.
fn layout_pictures(instruction: &Instruction, role: Option<Role>) -> Result<Vec<LayoutPicture>, String> {
    let is_chosen =
        |matrix: &Matrix| Some(matrix.role()) == role && MatrixLayout::of_operand(instruction, *matrix).is_ok();
    let chosen = Matrix::ALL.into_iter().find(is_chosen).filter(|matrix| instruction.register(matrix.role()).is_some());
    let matrices = chosen.map_or(vec![Matrix::A, Matrix::B, Matrix::D], |matrix| vec![matrix]);
    let operands = matrices.into_iter().filter_map(|matrix| Some((matrix, instruction.register(matrix.role())?)));
    let pictures = operands.map(|(matrix, operand)| match MatrixLayout::of_operand(instruction, matrix) {
        Ok(layout) => Ok(layout_picture(&layout, operand, shuffle_note(instruction, matrix))),
        Err(reason) => Err(format!("The layout is not shown: {reason}.")),
    });
    pictures.collect()
}

fn layout_picture(layout: &MatrixLayout, operand: Register, shuffle: Option<String>) -> LayoutPicture {
    let [blocks, rows, columns] = [Axis::Block, Axis::Row, Axis::Column].map(|axis| layout.size(axis));
    let mut elements = layout.elements();
    elements.retain(|element| element.block == 0);
    elements.sort_by_key(|element| (element.row, element.column));
    elements.dedup_by_key(|element| (element.row, element.column));
    let block =
        if blocks > 1 { format!("The first of {} has ", wording::count(blocks, "block")) } else { String::new() };
    let caption = format!(
        "{block}{rows}x{columns} elements of {} bits. The number is the lane, and the tint the register. {} {}",
        layout.element_bits,
        caveats(layout),
        shuffle.unwrap_or_default().replace('`', "")
    );
    let register = |index: u8| Register { first: operand.first + u16::from(index), count: 1, ..operand }.to_string();
    LayoutPicture {
        matrix: layout.matrix.name(),
        operand: operand.to_string(),
        caption: caption.trim_end().to_owned(),
        rows,
        columns,
        registers: (0..operand.count).map(register).collect(),
        elements,
    }
}
