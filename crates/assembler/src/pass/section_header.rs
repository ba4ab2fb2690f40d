//! The arguments of `.section` and `.pushsection`.

use amdgcn_syntax::{TokenKind, parse_integer};

use super::context::Pass;
use super::state::{SectionAttributes, SectionFlags, SectionKey};
use super::statement::{DirectiveError, DirectiveResult, Statement};

const FLAG_LETTERS: [(char, SectionFlags); 10] = [
    ('a', SectionFlags::ALLOC),
    ('w', SectionFlags::WRITE),
    ('x', SectionFlags::EXECUTE),
    ('e', SectionFlags::EXCLUDE),
    ('o', SectionFlags::LINK_ORDER),
    ('M', SectionFlags::MERGE),
    ('S', SectionFlags::STRINGS),
    ('T', SectionFlags::THREAD_LOCAL),
    ('G', SectionFlags::GROUP),
    ('R', SectionFlags::RETAIN),
];
const KINDS: [&str; 7] = ["progbits", "nobits", "note", "init_array", "fini_array", "preinit_array", "unwind"];

pub(super) struct SectionHeader {
    pub(super) key: SectionKey,
    pub(super) attributes: SectionAttributes,
    /// Whether the directive states the flags or the kind. What it states must agree with what the section has already.
    pub(super) states_flags: bool,
    pub(super) states_kind: bool,
}

impl SectionHeader {
    /// A header with the flags and the kind that the section's name implies.
    pub(super) fn named(name: &str) -> SectionHeader {
        let family = name.strip_prefix('.').and_then(|name| name.split('.').next()).unwrap_or("");
        let writable = SectionFlags::ALLOC | SectionFlags::WRITE;
        let (flags, kind) = match family {
            "text" | "hsatext" => (SectionFlags::ALLOC | SectionFlags::EXECUTE, "progbits"),
            "init" | "fini" if name == format!(".{family}") => {
                (SectionFlags::ALLOC | SectionFlags::EXECUTE, "progbits")
            }
            "rodata" | "rodata1" => (SectionFlags::ALLOC, "progbits"),
            "data" | "data1" => (writable, "progbits"),
            "bss" => (writable, "nobits"),
            "tdata" => (writable | SectionFlags::THREAD_LOCAL, "progbits"),
            "tbss" => (writable | SectionFlags::THREAD_LOCAL, "nobits"),
            "init_array" | "fini_array" | "preinit_array" => (writable, family),
            _ => (SectionFlags::empty(), if family.starts_with("note") { "note" } else { "progbits" }),
        };
        SectionHeader {
            key: SectionKey { name: name.into(), ..SectionKey::default() },
            attributes: SectionAttributes { flags, kind: kind.into(), entry_size: 0 },
            states_flags: false,
            states_kind: false,
        }
    }

    /// llvm-mc makes the section before it reads the file, so a directive can only repeat its attributes.
    pub(super) fn is_built_in(&self) -> bool {
        let SectionKey { name, group, linked_to, unique, .. } = &self.key;
        [".text", ".data", ".bss", ".rodata", ".tdata", ".tbss"].contains(&name.as_str())
            && group.is_empty()
            && linked_to.is_empty()
            && unique.is_none()
    }
}

pub(super) fn flag_letters(flags: SectionFlags) -> String {
    FLAG_LETTERS.iter().filter(|(_, flag)| flags.contains(*flag)).map(|(letter, _)| letter).collect()
}

/// A string, or all tokens up to a comma or white space.
pub(super) fn section_name<'a>(statement: &mut Statement<'a>) -> DirectiveResult<&'a str> {
    let mut span = statement.cursor.peek().span;
    if statement.cursor.eat(TokenKind::String) {
        return Ok(span.text(statement.text).trim_matches('"'));
    }
    span.end = span.start;
    while !statement.cursor.at_end() && !statement.cursor.at(TokenKind::Comma) && statement.rest().start == span.end {
        span = span.to(statement.cursor.advance().span);
    }
    if span.is_empty() { Err(statement.expected("a name")) } else { Ok(span.text(statement.text)) }
}

/// Reads the flags. Also returns whether the section joins the current section's group.
fn flags(statement: &mut Statement) -> DirectiveResult<(SectionFlags, bool)> {
    let mut flags = SectionFlags::empty();
    let is_hash = |statement: &Statement| statement.cursor.peek().span.text(statement.text) == "#";
    if is_hash(statement) {
        while is_hash(statement) {
            statement.cursor.advance();
            flags |= match statement.cursor.identifier() {
                Some("alloc") => SectionFlags::ALLOC,
                Some("write") => SectionFlags::WRITE,
                Some("execinstr") => SectionFlags::EXECUTE,
                Some("tls") => SectionFlags::THREAD_LOCAL,
                _ => return Err(statement.expected("`alloc`, `write`, `execinstr` or `tls`")),
            };
            statement.cursor.advance();
            statement.cursor.eat(TokenKind::Comma);
        }
        return Ok((flags, false));
    } else if !statement.cursor.at(TokenKind::String) {
        return Err(statement.expected("flags in double quotes, such as `\"ax\"`,"));
    }
    let (letters, span) = statement.text_string()?;
    if let Some(bits) = parse_integer(&letters) {
        return Ok((SectionFlags::from_bits_retain(bits as u32), false));
    }
    for letter in letters.chars().filter(|&letter| letter != '?') {
        let unknown = || {
            let known = flag_letters(SectionFlags::all());
            DirectiveError::invalid(
                span,
                format!("`{letter}` is no flag of a section; those are the letters of `{known}`"),
            )
        };
        flags |= FLAG_LETTERS.iter().find(|(known, _)| *known == letter).ok_or_else(unknown)?.1;
    }
    Ok((flags, letters.contains('?')))
}

fn kind<'a>(statement: &mut Statement<'a>) -> DirectiveResult<&'a str> {
    let cursor = &mut statement.cursor;
    let is_marked = cursor.at(TokenKind::String) || cursor.eat(TokenKind::At) || cursor.eat(TokenKind::Percent);
    let kind = cursor.peek().span.text(statement.text).trim_matches('"');
    if !is_marked || !KINDS.contains(&kind) && !kind.starts_with("llvm_") && parse_integer(kind).is_none() {
        return Err(statement.expected("a type such as `@progbits` or `@nobits`"));
    }
    statement.cursor.advance();
    Ok(kind)
}

/// Reads a name or a number that follows a comma.
fn name_or_number(statement: &mut Statement, what: &str) -> DirectiveResult<String> {
    if !statement.cursor.eat(TokenKind::Comma) {
        return Err(statement.expected(what));
    }
    let span = statement.cursor.peek().span;
    Ok(if statement.cursor.eat(TokenKind::Integer) { span.text(statement.text) } else { statement.symbol()?.0 }.into())
}

impl Pass<'_> {
    /// Reads what follows the name into `header`, which holds as much as was understood if there is an error.
    pub(super) fn section_arguments(
        &mut self,
        header: &mut SectionHeader,
        takes_subsection: bool,
        statement: &mut Statement,
    ) -> DirectiveResult {
        if !statement.cursor.eat(TokenKind::Comma) {
            return statement.end();
        }
        if takes_subsection && !statement.cursor.at(TokenKind::String) {
            header.key.subsection = self.subsection_number(statement)?;
            if !statement.cursor.eat(TokenKind::Comma) {
                return statement.end();
            }
        }
        let (stated, joins_group) = flags(statement)?;
        header.attributes.flags |= stated;
        header.states_flags = !stated.is_empty();
        if joins_group {
            let layout = &self.state.layout;
            header.key.group = layout.sections[layout.place.section as usize].key.group.clone();
            header.attributes.flags.set(SectionFlags::GROUP, !header.key.group.is_empty());
        }
        if !statement.cursor.eat(TokenKind::Comma) {
            let needs_kind = stated.intersects(SectionFlags::MERGE | SectionFlags::GROUP);
            return if needs_kind { Err(statement.expected("a type such as `@progbits`")) } else { statement.end() };
        }
        header.attributes.kind = kind(statement)?.into();
        (header.states_flags, header.states_kind) = (true, true);
        if stated.contains(SectionFlags::MERGE) || header.attributes.kind == "llvm_cfi_jump_table" {
            if !statement.cursor.eat(TokenKind::Comma) {
                return Err(statement.expected("the size of an entry"));
            }
            let size = self.number_where(statement, |size| size > 0, || "a size above 0".into())?;
            header.attributes.entry_size = size.unwrap_or(1);
        }
        if stated.contains(SectionFlags::LINK_ORDER) {
            header.key.linked_to = name_or_number(statement, "the symbol that it is linked to")?;
        }
        if stated.contains(SectionFlags::GROUP) {
            header.key.group = name_or_number(statement, "a group's name")?;
            if statement.cursor.eat(TokenKind::Comma) {
                statement.keyword("comdat")?;
            }
        }
        if statement.cursor.eat(TokenKind::Comma) {
            statement.keyword("unique")?;
            statement.comma()?;
            let is_valid = |id: i64| (0..i64::from(u32::MAX)).contains(&id);
            header.key.unique = self.number_where(statement, is_valid, || "an unsigned 32-bit number".into())?;
        }
        statement.end()
    }

    pub(super) fn subsection_number(&mut self, statement: &mut Statement) -> DirectiveResult<u32> {
        let is_valid = |number: i64| (0..=i64::from(i32::MAX)).contains(&number);
        let number = self.number_where(statement, is_valid, || format!("a subsection from 0 to {}", i32::MAX))?;
        Ok(number.unwrap_or(0) as u32)
    }
}
