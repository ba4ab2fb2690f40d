//! Reads the lines of a metadata block into a flat tree. Aliases are never followed, and nothing recurses.

use amdgcn_syntax::Span;
use saphyr_parser::{Event, Marker, Parser};

/// One line of a block, without its indentation.
#[derive(Clone, Copy, Debug)]
pub(super) struct YamlLine<'a> {
    pub(super) indent: usize,
    pub(super) text: &'a str,
}

/// A span of one line's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub(super) line: usize,
    pub(super) span: Span,
}

#[derive(Clone, Debug)]
pub(super) struct Mistake {
    pub(super) position: Position,
    pub(super) message: String,
    /// What was probably meant at the position.
    pub(super) replacement: Option<String>,
}

impl Mistake {
    pub(super) fn new(position: Position, message: impl Into<String>) -> Mistake {
        Mistake { position, message: message.into(), replacement: None }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Content {
    /// Tagged `!str`, so that it is text even where it looks like a number.
    Text(String),
    Scalar(String),
    List,
    Map,
}

#[derive(Debug)]
struct Entry {
    content: Content,
    position: Position,
    /// How many entries it and all below it take.
    length: usize,
}

#[derive(Debug)]
pub(super) struct Tree(Vec<Entry>);

#[derive(Clone, Copy, Debug)]
pub(super) struct Node<'a>(&'a [Entry]);

impl Tree {
    /// Reads the first document, as llvm-mc does.
    pub(super) fn parse(lines: &[YamlLine]) -> Result<Tree, Mistake> {
        let indents = indents_within_brackets(lines)?;
        let mut source = String::new();
        for (line, &indent) in lines.iter().zip(&indents) {
            source.extend(std::iter::repeat_n(' ', indent));
            source.extend(line.text.chars().map(|character| if character == '\t' { ' ' } else { character }));
            source.push('\n');
        }
        // The parser counts characters, and spans count bytes.
        let offsets: Vec<Vec<usize>> =
            lines
                .iter()
                .map(|line| {
                    if line.text.is_ascii() { Vec::new() } else { line.text.char_indices().map(|(at, _)| at).collect() }
                })
                .collect();
        let position = |start: Marker, end: Marker| {
            let line = start.line().clamp(1, lines.len().max(1)) - 1;
            let text = lines.get(line).map_or("", |line| line.text);
            let byte = |marker: Marker| {
                let column = marker.col().saturating_sub(indents.get(line).copied().unwrap_or(0));
                match offsets.get(line).filter(|offsets| !offsets.is_empty()) {
                    Some(offsets) => offsets.get(column).copied().unwrap_or(text.len()),
                    None => column.min(text.len()),
                }
            };
            let to_line_end = end.line() != start.line() || end.col() <= start.col();
            Position { line, span: Span::new(byte(start), if to_line_end { text.len() } else { byte(end) }) }
        };

        let mut entries: Vec<Entry> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        for event in Parser::new_from_str(&source) {
            let (event, span) = event.map_err(|error| {
                Mistake::new(position(*error.marker(), *error.marker()), format!("this is not YAML: {}", error.info()))
            })?;
            let position = position(span.start, span.end);
            let content = match event {
                Event::Scalar(text, ..) if text.is_empty() && open.is_empty() => continue,
                Event::Scalar(text, _, _, Some(tag)) if tag.suffix == "str" => Content::Text(text.into_owned()),
                Event::Scalar(text, ..) => Content::Scalar(text.into_owned()),
                Event::SequenceStart(..) => Content::List,
                Event::MappingStart(..) => Content::Map,
                Event::SequenceEnd | Event::MappingEnd => {
                    if let Some(start) = open.pop() {
                        entries[start].length = entries.len() - start;
                    }
                    continue;
                }
                Event::Alias(_) => {
                    return Err(Mistake::new(position, "llvm-mc does not take YAML aliases; write the value out"));
                }
                Event::DocumentEnd if !entries.is_empty() => break,
                _ => continue,
            };
            if matches!(content, Content::List | Content::Map) {
                open.push(entries.len());
            }
            entries.push(Entry { content, position, length: 1 });
        }
        Ok(Tree(entries))
    }

    pub(super) fn root(&self) -> Option<Node<'_>> {
        (!self.0.is_empty()).then_some(Node(&self.0))
    }

    /// Every node, parents first.
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.0.iter().enumerate().map(|(index, entry)| Node(&self.0[index..index + entry.length]))
    }
}

/// LLVM lets the lines inside `[...]` and `{...}` start in any column, and YAML does not: this moves them right.
fn indents_within_brackets(lines: &[YamlLine]) -> Result<Vec<usize>, Mistake> {
    /// Deeper than real metadata is indented, and small enough to add to every line.
    const MAX_SHIFT: usize = 64;
    let mut indents = Vec::with_capacity(lines.len());
    let mut open: Vec<Position> = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        let shifted = |first: &Position| (lines[first.line].indent + first.span.end as usize).min(MAX_SHIFT);
        indents.push(line.indent.max(open.first().map_or(0, shifted)));
        let (mut quote, mut starts_value, mut after_space) = (None, true, true);
        for (column, byte) in line.text.bytes().enumerate() {
            match byte {
                _ if quote == Some(byte) => quote = None,
                _ if quote.is_some() => {}
                b'#' if after_space => break,
                b'"' | b'\'' if starts_value => quote = Some(byte),
                b'[' | b'{' if starts_value => {
                    open.push(Position { line: number, span: Span::new(column, column + 1) })
                }
                b']' | b'}' => drop(open.pop()),
                _ => {}
            }
            after_space = byte.is_ascii_whitespace();
            let ends_word = line.text.as_bytes().get(column + 1).is_none_or(u8::is_ascii_whitespace);
            starts_value = match byte {
                b':' => ends_word,
                b'-' => ends_word && starts_value,
                b',' | b'[' | b'{' => !open.is_empty(),
                _ => after_space && starts_value,
            };
        }
    }
    open.last().map_or(Ok(indents), |&bracket| Err(Mistake::new(bracket, "this bracket is never closed")))
}

impl<'a> Node<'a> {
    pub(super) fn content(self) -> &'a Content {
        &self.0[0].content
    }

    pub(super) fn position(self) -> Position {
        self.0[0].position
    }

    pub(super) fn text(self) -> Option<&'a str> {
        match self.content() {
            Content::Text(text) | Content::Scalar(text) => Some(text),
            _ => None,
        }
    }

    /// Quotes make no difference to llvm-mc.
    pub(super) fn integer(self) -> Option<i128> {
        let Content::Scalar(text) = self.content() else { return None };
        let (sign, digits) = text.strip_prefix('-').map_or((1, text.as_str()), |digits| (-1, digits));
        let (radix, digits) = match digits.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
            [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
            [b'0', b'o', ..] => (8, &digits[2..]),
            [b'0', ..] => (8, digits),
            _ => (10, digits),
        };
        u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+')).map(|n| sign * i128::from(n))
    }

    pub(super) fn children(self) -> impl Iterator<Item = Node<'a>> {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || rest.split_off(..rest.first()?.length).map(Node))
    }

    /// The keys and values of a map.
    pub(super) fn pairs(self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> {
        let mut children = self.children().filter(move |_| *self.content() == Content::Map);
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    pub(super) fn get(self, key: &str) -> Option<Node<'a>> {
        self.pairs().find(|(name, _)| name.text() == Some(key)).map(|(_, value)| value)
    }
}
