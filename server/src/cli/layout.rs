//! `amdgcn-ls layout`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use amdgcn_isa::semantics::MatrixProduct;
use amdgcn_isa::semantics::matrix_layout::{Axis, Element, Matrix, MatrixLayout, NoLayout};
use amdgcn_isa::{Processor, Target};
use clap::builder::styling::{AnsiColor, Style};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::explain::{newest_with, stated_target};
use super::input::Flags;
use super::{Failure, Format, Status};
use crate::config::values::unknown;

/// Neighbouring groups of lanes get different colours.
const COLOURS: [AnsiColor; 4] = [AnsiColor::Cyan, AnsiColor::Yellow, AnsiColor::Green, AnsiColor::Magenta];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An MFMA or WMMA instruction, such as v_mfma_f32_32x32x8_f16
    mnemonic: String,
    /// One operand of D = A * B + C [default: all]
    #[arg(long, ignore_case = true, value_parser = matrix_parser())]
    matrix: Option<Matrix>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

fn matrix_parser() -> impl TypedValueParser<Value = Matrix> {
    let named = |name: String| Matrix::ALL.into_iter().find(|matrix| matrix.name().eq_ignore_ascii_case(&name));
    PossibleValuesParser::new(Matrix::ALL.map(Matrix::name)).map(move |name| named(name).expect("clap checked it"))
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let mnemonic = args.mnemonic.to_ascii_lowercase();
    let Some(newest) = newest_with(&mnemonic) else {
        let known = Processor::all().flat_map(|processor| amdgcn_isa::mnemonics(&Target::new(processor)));
        let products = BTreeSet::from_iter(known.filter(|name| MatrixProduct::of(name).is_some()));
        return Err(Failure::new(&unknown("matrix instruction", &mnemonic, products.into_iter())));
    };
    let target = stated_target(&args.flags)?.unwrap_or(newest);
    let refusal =
        |what: &str, reason: NoLayout| format!("no layout for {what}`{mnemonic}` on {}: {reason}", target.processor());
    let matrices = Matrix::ALL.into_iter().filter(|matrix| args.matrix.is_none_or(|wanted| wanted == *matrix));
    let layouts: Vec<_> = matrices.map(|matrix| (matrix, MatrixLayout::of(&mnemonic, &target, matrix))).collect();
    if let (_, Err(reason)) = layouts[0]
        && layouts.iter().all(|(_, layout)| layout.is_err())
    {
        return Err(Failure::new(&refusal("", reason)));
    }
    if args.format == Format::Text {
        writeln!(out, "{mnemonic} on {}, wave{}", target.processor(), target.wave_size())?;
    }
    for (matrix, layout) in layouts {
        match layout {
            Err(NoLayout::NoSuchOperand) => {}
            Err(reason) => super::print_to_stderr(&(refusal(&format!("{} of ", matrix.name()), reason) + "\n")),
            Ok(layout) if args.format == Format::Json => write_records(&layout, out)?,
            Ok(layout) => {
                writeln!(out, "\n{}", amdgcn_ide::layout_page(&layout, "v", 0).plain_text())?;
                write_grids(&layout, out)?;
            }
        }
    }
    Ok(Status::Clean)
}

fn write_records(layout: &MatrixLayout, out: &mut impl Write) -> io::Result<()> {
    layout.elements().into_iter().try_for_each(|Element { lane, register, bit, block, row, column }| {
        let record = json!({
            "matrix": layout.matrix.name(),
            "lane": lane,
            "register": register,
            "bit": bit,
            "block": block,
            "row": row,
            "column": column,
        });
        writeln!(out, "{record}")
    })
}

/// The matrix itself, block by block, with each element's place in its cell.
fn write_grids(layout: &MatrixLayout, out: &mut impl Write) -> io::Result<()> {
    let mut elements = layout.elements();
    elements.sort_by_key(|element| (element.block, element.row, element.column, element.lane));
    elements.dedup_by_key(|element| (element.block, element.row, element.column));
    let is_packed = layout.element_bits < 32;
    let cell = |Element { lane, register, bit, .. }: &Element| {
        if is_packed { format!("{lane}:{register}.{bit}") } else { format!("{lane}:{register}") }
    };
    let width = elements.iter().map(|element| cell(element).len()).max().unwrap_or(0);
    let lanes_in_group = layout.size(if layout.matrix == Matrix::A { Axis::Row } else { Axis::Column });
    let legend = if is_packed { "lane:register.bit" } else { "lane:register" };
    for block in elements.chunk_by(|one, other| one.block == other.block) {
        let number = if layout.size(Axis::Block) > 1 { format!(", block {}", block[0].block) } else { String::new() };
        write!(out, "\n{}{number}, as {legend}\n   ", layout.matrix.name())?;
        (0..layout.size(Axis::Column)).try_for_each(|column| write!(out, " {column:>width$}"))?;
        for element in block {
            if element.column == 0 {
                write!(out, "\n{:>3}", element.row)?;
            }
            let colour = COLOURS[(element.lane / lanes_in_group) as usize % COLOURS.len()];
            let style = Style::new().fg_color(Some(colour.into()));
            write!(out, " {style}{:>width$}{style:#}", cell(element))?;
        }
        writeln!(out)?;
    }
    Ok(())
}
