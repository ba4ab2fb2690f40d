//! Cuts code into instructions, and finds for each a text that assembles to its very bytes.

use std::rc::Rc;

use amdgcn_isa::{FixupKind, Instruction, MICROCODE_VERSIONS, Property, RegisterFile, Target, assemble, decode};
use amdgcn_syntax::{LexState, Scope, Span, Token, Value, lex_line};
use rustc_hash::FxHashMap;

use crate::addresses::Tracker;
use crate::image::{Base, Image, Place, RelocationKind};
use crate::reference::{Form, Reference};

/// What stands for the reference in the text of a [`Statement::Symbolic`].
pub(crate) const HOLE: &str = "?";

#[derive(Debug)]
pub(crate) struct DecodedLine {
    pub(crate) offset: u64,
    pub(crate) size: u64,
    pub(crate) statement: Statement,
}

#[derive(Debug)]
pub(crate) enum Statement {
    Instruction(Rc<str>),
    Symbolic(Box<(String, Reference)>),
    /// With the text of the instruction that they hold, if they hold one.
    Words(Option<Rc<str>>),
}

/// The code of one function.
#[derive(Debug, Default)]
pub(crate) struct DecodedCode {
    pub(crate) lines: Vec<DecodedLine>,
    /// Where the last instruction ends that control does not pass. Padding can only follow it.
    pub(crate) last_stop: Option<u64>,
    /// One more than the highest that it names.
    pub(crate) sgprs: u64,
}

pub(crate) struct Sweeper<'a> {
    image: &'a Image<'a>,
    target: Target,
    /// The tables are those of the object's own processor, so a text that assembles back can be believed.
    is_known: bool,
    /// By an instruction's bytes: its text, and whether that assembles to them. Kernels repeat most of theirs.
    texts: FxHashMap<&'a [u8], (Rc<str>, bool)>,
    tokens: Vec<Token>,
}

impl<'a> Sweeper<'a> {
    pub(crate) fn new(image: &'a Image<'a>, target: Target, is_known: bool) -> Sweeper<'a> {
        Sweeper { image, target, is_known, texts: FxHashMap::default(), tokens: Vec::new() }
    }

    /// `stops` are the offsets that no instruction may span, in order. The last is the end.
    pub(crate) fn sweep(&mut self, start: Place, stops: impl Iterator<Item = u64>) -> DecodedCode {
        let (mut code, mut tracker, mut place) = (DecodedCode::default(), Tracker::default(), start);
        let mut stop_word: &[u8] = &[];
        for stop in stops {
            while place.offset < stop {
                let bytes = &self.image.bytes_from(place)[..(stop - place.offset) as usize];
                let is_aligned = place.offset.is_multiple_of(4);
                let Some(instruction) =
                    Instruction::from_machine_code(bytes, &self.target).filter(|_| self.is_known && is_aligned)
                else {
                    let size = (4 - place.offset % 4).min(bytes.len() as u64);
                    code.lines.push(DecodedLine { offset: place.offset, size, statement: Statement::Words(None) });
                    place.offset += size;
                    continue;
                };
                let bytes = &bytes[..instruction.bytes().len()];
                let size = bytes.len() as u64;
                let statement = self.statement(&instruction, bytes, place, &tracker);
                code.lines.push(DecodedLine { offset: place.offset, size, statement });
                for (line, reference) in tracker.step(&instruction, place, code.lines.len() - 1, self.image) {
                    self.make_symbolic(&mut code.lines[line], start, reference);
                }
                let sgprs = instruction.operands().iter().filter_map(|operand| operand.register());
                let ends = sgprs.filter(|register| register.file == RegisterFile::Sgpr);
                code.sgprs = ends
                    .map(|register| u64::from(register.first) + u64::from(register.count))
                    .fold(code.sgprs, u64::max);
                place.offset += size;
                // A run of `s_code_end` is padding itself.
                if instruction.is(Property::NoFallThrough) && !(bytes == stop_word && code.last_stop.is_some()) {
                    code.last_stop = Some(place.offset);
                }
                stop_word = bytes;
            }
        }
        code
    }

    fn statement(&mut self, instruction: &Instruction, bytes: &'a [u8], place: Place, tracker: &Tracker) -> Statement {
        let (text, is_exact) = self.text(instruction, bytes);
        let end = place.at(place.offset + bytes.len() as u64);
        let mut relocations = self.image.relocations.range(place..end);
        let symbolic = match (relocations.next(), relocations.next()) {
            (Some((&at, &relocation)), None) => {
                let reference = Reference::of(relocation, tracker.bias_at(at), self.image);
                let hole = self.hole(instruction).filter(|hole| place.offset + hole.offset == at.offset);
                let Some(hole) = hole.filter(|hole| hole.size == relocation.kind.bytes()) else {
                    return Statement::Words(Some(text));
                };
                Some((hole.text, reference))
            }
            (Some(_), Some(_)) => return Statement::Words(Some(text)),
            _ => instruction.branch_distance().and_then(|distance| {
                let target = self.image.place_in(place.section, end.offset.checked_add_signed(distance)?)?;
                let form = Form::Relocated(RelocationKind::Branch);
                Some((self.hole(instruction)?.text, Reference { base: Base::Place(target), addend: 0, form }))
            }),
        };
        match symbolic {
            Some(symbolic) => Statement::Symbolic(Box::new(symbolic)),
            None if is_exact => Statement::Instruction(text),
            None => Statement::Words(Some(text)),
        }
    }

    fn text(&mut self, instruction: &Instruction, bytes: &'a [u8]) -> (Rc<str>, bool) {
        if let Some(known) = self.texts.get(bytes) {
            return known.clone();
        }
        let text = instruction.text();
        let is_exact = self.assemble(&text).is_some_and(|again| again.bytes() == bytes && again.fixup().is_none());
        self.texts.entry(bytes).or_insert((text.into(), is_exact)).clone()
    }

    fn assemble(&mut self, text: &str) -> Option<Instruction> {
        self.tokens.clear();
        lex_line(text, LexState::Code, &mut self.tokens);
        assemble(text, &self.tokens, &self.target, &mut Predefined).ok()
    }

    /// `None` unless a symbol in place of the literal or the branch distance leaves all other bits as they are.
    fn hole(&mut self, instruction: &Instruction) -> Option<Hole> {
        let text = instruction.text_with_hole()?;
        let again = self.assemble(&text.replace(HOLE, "symbol"))?;
        let fixup = again.fixup()?;
        let size = match fixup.kind {
            FixupKind::Branch => 2,
            FixupKind::Data32 => 4,
            FixupKind::Data64 => 8,
        };
        let mut bytes = instruction.bytes().to_vec();
        bytes.get_mut(usize::from(fixup.offset)..)?.get_mut(..size)?.fill(0);
        (again.bytes() == bytes).then_some(Hole { text, offset: fixup.offset.into(), size: size as u64 })
    }

    /// A line with a relocation of its own stays as it is.
    fn make_symbolic(&mut self, line: &mut DecodedLine, section: Place, reference: Reference) {
        let (place, end) = (section.at(line.offset), section.at(line.offset + line.size));
        let instruction = decode(&self.image.bytes_from(place)[..line.size as usize], &self.target);
        if self.image.relocations.range(place..end).next().is_none()
            && let Some(hole) = instruction.and_then(|instruction| self.hole(&instruction))
        {
            line.statement = Statement::Symbolic(Box::new((hole.text, reference)));
        }
    }
}

/// The text of `s_version` names symbols that the assembler defines.
struct Predefined;

impl Scope for Predefined {
    fn symbol(&mut self, name: &str, _: Span) -> Value {
        MICROCODE_VERSIONS.iter().find(|known| known.0 == name).map_or(Value::Deferred, |known| Value::Number(known.1))
    }
}

struct Hole {
    text: String,
    offset: u64,
    size: u64,
}
