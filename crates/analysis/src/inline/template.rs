//! A template as lines of assembly, in which only the register operands are still to be filled in.

use amdgcn_isa::{Register, RegisterFile, Target};
use amdgcn_syntax::c::asm::{Asm, PieceKind};
use amdgcn_syntax::{LexState, LineTree, MappedText, Scope, Span, Value};

/// Starts the names of the symbols that stand for what is not known. No C program may use such a name.
pub const STAND_IN_PREFIX: &str = "__inline_";
pub(crate) const HOLE_NAME: &str = "__inline_hole";
/// What `%=` becomes.
const UNIQUE_NUMBER: &str = "900";

/// What a constraint asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Register(RegisterFile),
    /// `{v5}` or `{vcc}`
    Fixed(String),
    /// An input in the register of this output.
    Tied(usize),
    Constant,
    /// Such as `r`, which may be a scalar or a vector register.
    Other,
}

impl OperandKind {
    pub fn of(asm: &Asm, operand: usize) -> OperandKind {
        let letters = asm.operands[operand].constraint.trim_start_matches(['=', '+', '&', '%']);
        let inside = |open: char, close: char| letters.strip_prefix(open)?.strip_suffix(close);
        let named =
            inside('[', ']').and_then(|name| asm.operands.iter().position(|one| one.name.as_deref() == Some(name)));
        let tied = named.or(letters.parse().ok()).filter(|&output| output < operand && asm.operands[output].is_output);
        match letters {
            "v" => OperandKind::Register(RegisterFile::Vgpr),
            "s" => OperandKind::Register(RegisterFile::Sgpr),
            "a" => OperandKind::Register(RegisterFile::Agpr),
            "n" | "i" | "I" | "J" | "A" | "B" | "C" | "DA" | "DB" => OperandKind::Constant,
            _ => match (tied, inside('{', '}')) {
                (Some(output), _) => OperandKind::Tied(output),
                (_, Some(name)) => OperandKind::Fixed(name.into()),
                _ => OperandKind::Other,
            },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Filling {
    Copy,
    Text(String),
    /// An operand in registers. A tied input is given as the output that it is tied to.
    Register(usize, RegisterFile),
    Hole,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct TemplateLine {
    /// The line's text in the template, without its line break.
    pub(crate) span: Span,
    parts: Vec<(Span, Filling)>,
}

#[derive(Debug)]
pub(crate) struct Template<'a> {
    pub(crate) asm: &'a Asm,
    pub(crate) lines: Vec<TemplateLine>,
}

pub(crate) fn stand_in(operand: usize) -> String {
    format!("{STAND_IN_PREFIX}{operand}_")
}

/// A range of registers whose place and length are unknown, so that it fits any operand of its file.
fn any_register(operand: usize, file: RegisterFile) -> String {
    let name = stand_in(operand);
    Register::new(file, 0, 1).to_string().replace('0', &format!("[{name}:{name}]"))
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '$' | '%')
}

fn operand_filling(asm: &Asm, span: Span, index: usize, modifier: Option<char>) -> Filling {
    let (before, after) = (&asm.template[..span.start as usize], &asm.template[span.end as usize..]);
    let pasted_to = &before[before.trim_end_matches(is_name_character).len()..];
    let is_followed = after.starts_with(is_name_character);
    let stands_alone = pasted_to.is_empty() && !is_followed;
    let index = if let OperandKind::Tied(output) = OperandKind::of(asm, index) { output } else { index };
    match (OperandKind::of(asm, index), asm.operands[index].value, modifier) {
        (OperandKind::Register(file), _, None | Some('r')) if stands_alone => Filling::Register(index, file),
        (OperandKind::Fixed(name), _, None | Some('r')) => Filling::Text(name),
        (OperandKind::Constant, Some(value), None | Some('c')) => Filling::Text(value.to_string()),
        (OperandKind::Constant, Some(value), Some('n')) => Filling::Text(value.wrapping_neg().to_string()),
        (OperandKind::Constant, ..) if stands_alone => Filling::Text(stand_in(index)),
        (OperandKind::Constant, ..) if matches!(pasted_to, "v" | "s" | "a") && !is_followed => {
            Filling::Text(format!("[{}]", stand_in(index)))
        }
        _ => Filling::Hole,
    }
}

impl<'a> Template<'a> {
    pub(crate) fn new(asm: &'a Asm) -> Template<'a> {
        let (mut lines, mut line) = (Vec::new(), TemplateLine::default());
        for piece in asm.pieces() {
            let text = piece.span.text(&asm.template);
            let filling = match piece.kind {
                PieceKind::Text => {
                    let mut start = piece.span.start;
                    for (offset, _) in text.match_indices(['\n', '\r']) {
                        let end = piece.span.start + offset as u32;
                        line.push(Span { start, end }, Filling::Copy);
                        start = end + 1;
                        lines.push(std::mem::take(&mut line));
                        line.span.start = start;
                    }
                    line.push(Span { start, ..piece.span }, Filling::Copy);
                    continue;
                }
                PieceKind::Escaped => Filling::Text(text[1..].into()),
                PieceKind::Unique => Filling::Text(UNIQUE_NUMBER.into()),
                PieceKind::Operand { index, modifier } => operand_filling(asm, piece.span, index, modifier),
                PieceKind::NoSuchOperand | PieceKind::Hole => Filling::Hole,
            };
            line.push(piece.span, filling);
        }
        lines.push(line);
        Template { asm, lines }
    }

    pub(crate) fn has_hole(&self) -> bool {
        self.lines.iter().any(TemplateLine::has_hole)
    }

    /// `register` gives an operand's register, or `None` for one that fits anywhere.
    pub(crate) fn write_line(
        &self,
        line: &TemplateLine,
        out: &mut MappedText,
        register: impl Fn(usize) -> Option<Register>,
    ) {
        for (span, filling) in &line.parts {
            match filling {
                Filling::Copy => out.push_copy(span.text(&self.asm.template), span.start as usize),
                Filling::Text(text) => out.push_replacement(text, *span),
                Filling::Hole => out.push_replacement(HOLE_NAME, *span),
                &Filling::Register(operand, file) => {
                    let text = register(operand).map_or_else(|| any_register(operand, file), |known| known.to_string());
                    out.push_replacement(&text, *span);
                }
            }
        }
    }

    pub(crate) fn line_text(&self, line: &TemplateLine, register: impl Fn(usize) -> Option<Register>) -> String {
        let mut out = MappedText::default();
        self.write_line(line, &mut out, register);
        out.text
    }

    /// The first word of a line, after its labels.
    pub(crate) fn operation(&self, line: &TemplateLine) -> String {
        LineTree::parse(&self.line_text(line, |_| None), LexState::Code).operation().to_owned()
    }

    pub(crate) fn operations(&self) -> impl Iterator<Item = String> {
        self.lines.iter().map(|line| self.operation(line)).filter(|word| !word.is_empty())
    }

    /// The line on which a span of the template starts.
    pub(crate) fn line_at(&self, span: Span) -> Option<&TemplateLine> {
        self.lines.get(self.lines.partition_point(|line| line.span.end < span.start))
    }

    /// How the template refers to an operand, such as `%0` or `%[sum]`.
    pub(crate) fn operand_name(&self, operand: usize) -> String {
        self.asm.operands[operand].name.as_ref().map_or_else(|| format!("%{operand}"), |name| format!("%[{name}]"))
    }

    /// A message about the filled-in text, in the template's own words.
    pub(crate) fn reworded(&self, message: &str) -> String {
        let mut message = message.to_owned();
        for operand in (0..self.asm.operands.len()).take_while(|_| self.asm.is_extended) {
            if let OperandKind::Register(file) = OperandKind::of(self.asm, operand) {
                message = message.replace(&any_register(operand, file), &self.operand_name(operand));
            }
            message = message.replace(&stand_in(operand), &self.operand_name(operand));
        }
        message
    }
}

impl TemplateLine {
    fn push(&mut self, span: Span, filling: Filling) {
        self.span.end = span.end;
        self.parts.push((span, filling));
    }

    pub(crate) fn has_hole(&self) -> bool {
        self.parts.iter().any(|(_, filling)| *filling == Filling::Hole)
    }

    /// Where the line first names an operand as a register.
    pub(crate) fn span_of_register(&self, operand: usize) -> Option<Span> {
        let is_operand = |filling: &Filling| matches!(filling, Filling::Register(index, _) if *index == operand);
        self.parts.iter().find(|(_, filling)| is_operand(filling)).map(|(span, _)| *span)
    }

    pub(crate) fn register_operands(&self) -> impl Iterator<Item = (usize, RegisterFile)> {
        self.parts.iter().filter_map(|(_, filling)| match *filling {
            Filling::Register(operand, file) => Some((operand, file)),
            _ => None,
        })
    }
}

/// Every name has some value that fits.
struct AnyValues;

impl Scope for AnyValues {
    fn symbol(&mut self, _: &str, _: Span) -> Value {
        Value::Unknown
    }
}

/// The instruction on a line by itself. `None` if the line has no mnemonic of any processor.
pub(crate) fn assemble_line(
    line: &str,
    target: &Target,
) -> Option<Result<amdgcn_isa::Instruction, amdgcn_isa::Problem>> {
    let tree = LineTree::parse(line, LexState::Code);
    let text =
        Some(tree.statement().text(line)).filter(|_| !amdgcn_isa::processors_with(tree.operation()).is_empty())?;
    Some(amdgcn_isa::assemble(text, &amdgcn_assembler::tokens_of(text), target, &mut AnyValues))
}
