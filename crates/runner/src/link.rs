//! Does the work of the linker and the loader: it puts the sections that a kernel needs into one image, and fills in
//! the addresses that the assembler has left open.

use amdgcn_assembler::finding::Site;
use amdgcn_assembler::{Definition, DefinitionKind, Origin, Place, Program, Relocation, SectionId};
use amdgcn_emulator::{IMAGE_ADDRESS, Refusal, limits};
use amdgcn_isa::FixupKind;
use amdgcn_syntax::{Cursor, Scope, Span, Token, TokenKind, Value, evaluate};
use rustc_hash::FxHashMap;

use crate::layout::Layout;

/// Each section starts on a page, which is more than code and data ask for.
const SECTION_ALIGNMENT: u64 = 4096;
const COMMON_ALIGNMENT: u64 = 256;
/// No instruction starts with these bytes, so a wave that runs past the end of its section stops there.
const PADDING_BYTE: u8 = 0xff;
const LEAST_PADDING: usize = 16;
/// Symbols that are set to one another are followed this deep, which also ends a cycle.
const DEEPEST_ALIAS: usize = 32;

pub(crate) struct Linked {
    pub(crate) image: Vec<u8>,
    pub(crate) layout: Layout,
    /// The kernel's own LDS, with that of the `.amdgpu_lds` symbols after it.
    pub(crate) lds_bytes: u32,
}

pub(crate) enum LinkError {
    TooLarge(Refusal),
    Unresolved(Site, String),
}

struct Linker<'a> {
    program: &'a Program,
    image: Vec<u8>,
    section_starts: FxHashMap<SectionId, u32>,
    /// Sections that are in the image, and whose relocations are still open.
    unlinked: Vec<SectionId>,
    /// The addresses of the symbols that have none in the program, by their definition.
    symbols: FxHashMap<u32, i64>,
    /// The global offset table: for an address, the address of the word that holds it.
    table_entries: FxHashMap<i64, i64>,
    lds_bytes: u32,
}

/// Loads the section of `entry`, and all that it refers to. The kernel itself has `lds_bytes` of LDS.
pub(crate) fn link(program: &Program, entry: Place, lds_bytes: u32) -> Result<Linked, LinkError> {
    let mut relocations: FxHashMap<SectionId, Vec<&Relocation>> = FxHashMap::default();
    for relocation in program.relocations() {
        relocations.entry(program.whole_section(relocation.place.section)).or_default().push(relocation);
    }
    let mut linker = Linker {
        program,
        image: Vec::new(),
        section_starts: FxHashMap::default(),
        unlinked: Vec::new(),
        symbols: FxHashMap::default(),
        table_entries: FxHashMap::default(),
        lds_bytes,
    };
    linker.address_of(entry)?;
    while let Some(section) = linker.unlinked.pop() {
        relocations.get(&section).into_iter().flatten().try_for_each(|relocation| linker.apply(relocation))?;
    }
    let sections = 0..program.sections().len() as SectionId;
    let starts = sections.map(|section| linker.section_starts.get(&program.whole_section(section)).copied()).collect();
    Ok(Linked { image: linker.image, layout: Layout::new(program, starts), lds_bytes: linker.lds_bytes })
}

impl Linker<'_> {
    /// Adds zeros to the image, and gives their offset.
    fn allocate(&mut self, size: u64, alignment: u64) -> Result<usize, LinkError> {
        let start = (self.image.len() as u64).next_multiple_of(alignment);
        let end = start.saturating_add(size);
        if end > limits::IMAGE_BYTES {
            return Err(LinkError::TooLarge(Refusal::ImageBytes(end, limits::IMAGE_BYTES)));
        }
        self.image.resize(start as usize, PADDING_BYTE);
        self.image.resize(end as usize, 0);
        Ok(start as usize)
    }

    /// Loads the place's section, if this is the first reference to it.
    fn address_of(&mut self, place: Place) -> Result<i64, LinkError> {
        let section = self.program.whole_section(place.section);
        if !self.section_starts.contains_key(&section) {
            let start = self.allocate(self.program.sections()[section as usize].size.into(), SECTION_ALIGNMENT)?;
            self.image[start..].copy_from_slice(&self.program.section_bytes(section));
            self.image.extend([PADDING_BYTE; LEAST_PADDING]);
            self.section_starts.insert(section, start as u32);
            self.unlinked.push(section);
        }
        Ok(IMAGE_ADDRESS as i64 + i64::from(self.section_starts[&section]) + i64::from(place.offset))
    }

    fn table_entry(&mut self, address: i64) -> Result<i64, LinkError> {
        if !self.table_entries.contains_key(&address) {
            let start = self.allocate(8, 8)?;
            self.image[start..].copy_from_slice(&address.to_le_bytes());
            self.table_entries.insert(address, IMAGE_ADDRESS as i64 + start as i64);
        }
        Ok(self.table_entries[&address])
    }

    fn apply(&mut self, relocation: &Relocation) -> Result<(), LinkError> {
        let Relocation { origin, span, .. } = *relocation;
        let unresolved = |message: &str| LinkError::Unresolved(origin.at(span), message.into());
        let mut tokens = self.program.tokens(origin);
        tokens.retain(|token| span.start <= token.span.start && token.span.end <= span.end);
        let text = self.program.text(origin);
        let specifiers = tokens.windows(2).filter(|pair| pair[0].kind == TokenKind::At);
        let specifier = String::from_iter(specifiers.map(|pair| pair[1].span.text(text))).to_ascii_lowercase();

        let uses_table = specifier.starts_with("gotpcrel");
        let mut scope =
            Addresses { linker: self, origin, here: relocation.here, uses_table, count: 0, depth: 0, failure: None };
        let (value, addresses) = (scope.evaluate(&tokens)?, scope.count);
        let address = self.address_of(relocation.place)?;
        let distance = value.wrapping_sub(address);
        let value = match relocation.kind {
            FixupKind::Branch => i16::try_from(distance.wrapping_sub(4) / 4)
                .map_err(|_| unresolved("the label is in another section, too far away for a branch"))?
                .into(),
            _ if uses_table || specifier.starts_with("rel") => distance,
            _ if relocation.is_data || !specifier.is_empty() || addresses > 1 => value,
            // llvm-mc takes a bare symbol in a literal as its distance from that literal.
            _ if addresses == 1 => distance,
            _ => {
                return Err(unresolved(
                    "this is defined only further down, so llvm-mc takes it for an address; define it above this line",
                ));
            }
        };
        let value = if specifier.ends_with("hi") { value >> 32 } else { value };
        let size = match relocation.kind {
            FixupKind::Branch => 2,
            FixupKind::Data32 => 4,
            FixupKind::Data64 => 8,
        };
        let bytes = self.image.iter_mut().skip((address - IMAGE_ADDRESS as i64) as usize).take(size);
        bytes.zip(value.to_le_bytes()).for_each(|(byte, new)| *byte = new);
        Ok(())
    }

    /// Makes room for a symbol of `.comm`, `.lcomm` or `.amdgpu_lds`.
    fn place_common(&mut self, index: u32, origin: Origin) -> Result<i64, LinkError> {
        let program = self.program;
        let common = Common::read(program, origin);
        if !common.is_in_lds {
            return Ok(IMAGE_ADDRESS as i64 + self.allocate(common.size, COMMON_ALIGNMENT)? as i64);
        }
        // A symbol of no size stands for the LDS that the launch adds, so all are placed at once, and those come last.
        let mut in_lds = Vec::new();
        for (index, definition) in (0..).zip(program.definitions()) {
            if let Definition { kind: DefinitionKind::Common, origin: Some(origin), .. } = *definition {
                in_lds.extend(Some((index, Common::read(program, origin))).filter(|(_, common)| common.is_in_lds));
            }
        }
        in_lds.sort_by_key(|(_, common)| (common.size == 0, std::cmp::Reverse(common.alignment)));
        for (index, common) in in_lds {
            let start = u64::from(self.lds_bytes).next_multiple_of(common.alignment);
            self.symbols.insert(index, start as i64);
            self.lds_bytes = u32::try_from(start + common.size).unwrap_or(u32::MAX);
        }
        Ok(self.symbols[&index])
    }
}

/// What a directive such as `.comm name, size, alignment` asks for.
struct Common {
    is_in_lds: bool,
    size: u64,
    alignment: u64,
}

impl Common {
    fn read(program: &Program, origin: Origin) -> Common {
        let (text, tokens) = (program.text(origin), program.tokens(origin));
        let mut cursor = Cursor::new(text, &tokens);
        let is_in_lds = cursor.advance().span.text(text).eq_ignore_ascii_case(".amdgpu_lds");
        cursor.advance();
        let mut next_number = || match cursor.eat(TokenKind::Comma).then(|| program.evaluate(origin, &mut cursor)) {
            Some(Ok(Value::Number(number))) => u64::try_from(number).ok(),
            _ => None,
        };
        Common { is_in_lds, size: next_number().unwrap_or(0), alignment: next_number().unwrap_or(4).max(1) }
    }
}

/// The scope of one expression, in which every symbol is a plain number.
struct Addresses<'a, 'b> {
    linker: &'a mut Linker<'b>,
    origin: Origin,
    here: Place,
    /// The expression's symbol stands for its entry in the global offset table.
    uses_table: bool,
    /// How many of the expression's symbols were addresses.
    count: usize,
    /// How many symbols have led to this expression.
    depth: usize,
    failure: Option<LinkError>,
}

impl Addresses<'_, '_> {
    fn evaluate(&mut self, tokens: &[Token]) -> Result<i64, LinkError> {
        let value = evaluate(&mut Cursor::new(self.linker.program.text(self.origin), tokens), self);
        match (self.failure.take(), value) {
            (Some(failure), _) => Err(failure),
            (None, Ok(Value::Number(number))) => Ok(number),
            _ => Err(LinkError::Unresolved(self.origin.whole(), "no linker can work this value out".into())),
        }
    }

    fn look_up(&mut self, name: &str, span: Span) -> Result<i64, LinkError> {
        let program = self.linker.program;
        let binding = program.binding(name, self.origin).map(|index| (index, program.value_of(index)));
        let section = || program.sections().iter().position(|section| section.name == name);
        let address = match binding {
            _ if name == "." => self.linker.address_of(self.here)?,
            Some((_, Value::Number(number))) => return Ok(number),
            Some((_, Value::Address { base, offset })) => {
                self.linker.address_of(Place { section: base, offset: 0 })?.wrapping_add(offset)
            }
            Some((index, _)) => self.deferred(index, span)?,
            None if program.find_name(name).is_some_and(|name| program.is_weak(name)) => 0,
            None => {
                let message = format!("`{name}` is not defined in this file, and a run links no other");
                let section = section().ok_or(LinkError::Unresolved(self.origin.at(span), message))?;
                self.linker.address_of(Place { section: section as SectionId, offset: 0 })?
            }
        };
        self.count += 1;
        if std::mem::take(&mut self.uses_table) { self.linker.table_entry(address) } else { Ok(address) }
    }

    /// The address of a common symbol, or of one that is set to an expression that only the linker can work out.
    fn deferred(&mut self, index: u32, span: Span) -> Result<i64, LinkError> {
        if let Some(&address) = self.linker.symbols.get(&index) {
            return Ok(address);
        }
        let program = self.linker.program;
        let address = match program.definitions()[index as usize] {
            Definition { kind: DefinitionKind::Common, origin: Some(origin), .. } => {
                self.linker.place_common(index, origin)?
            }
            Definition { origin: Some(origin), place: here, .. } if self.depth < DEEPEST_ALIAS => {
                let tokens = program.tokens(origin);
                let sign = tokens.iter().position(|token| matches!(token.kind, TokenKind::Comma | TokenKind::Equal));
                let (linker, depth) = (&mut *self.linker, self.depth + 1);
                let mut inner = Addresses { linker, origin, here, uses_table: false, count: 0, depth, failure: None };
                inner.evaluate(&tokens[sign.map_or(0, |sign| sign + 1)..])?
            }
            _ => return Err(LinkError::Unresolved(self.origin.at(span), "this symbol never gets a value".into())),
        };
        self.linker.symbols.insert(index, address);
        Ok(address)
    }
}

impl Scope for Addresses<'_, '_> {
    fn symbol(&mut self, name: &str, span: Span) -> Value {
        if self.failure.is_none() {
            match self.look_up(name, span) {
                Ok(number) => return Value::Number(number),
                Err(failure) => self.failure = Some(failure),
            }
        }
        Value::Unknown
    }

    /// The specifier is applied to the whole expression afterwards.
    fn relocated(&mut self, value: Value) -> Value {
        value
    }
}
