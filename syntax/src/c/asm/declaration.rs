//! Finds the declaration of a variable that an asm statement names, to tell its size and whether it may be assigned.
//!
//! This is no parser of C++. It reads the plain declarations of locals and parameters in the function around the
//! statement, and gives no answer for anything else.

use std::collections::HashMap;
use std::ops::Range;

use super::parser::SEAM;
use crate::c::lexer::{CToken, CTokenKind};
use crate::c::texts::Texts;

/// How many tokens back from a statement its variables are looked for.
const REACH: usize = 20_000;
/// These words start statements that look like declarations, as `return x;` does.
const STATEMENT_WORDS: [&str; 10] =
    ["return", "else", "case", "goto", "delete", "throw", "do", "sizeof", "using", "typedef"];
/// These words say nothing of a type's size.
const QUALIFIERS: [&str; 11] = [
    "const",
    "constexpr",
    "volatile",
    "static",
    "register",
    "restrict",
    "__restrict",
    "__restrict__",
    "__shared__",
    "std",
    "::",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Declared {
    /// `None` for a type that the file does not spell out.
    pub size: Option<TypeSize>,
    /// False for a constant or an array, and where that cannot be ruled out.
    pub is_assignable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeSize {
    Bytes(u32),
    /// A pointer that names no address space.
    Pointer,
}

pub(super) struct Declarations<'a> {
    tokens: &'a [CToken],
    texts: &'a Texts,
    /// Whether the token with this index stands under an undecided `#if`.
    is_in_doubt: &'a dyn Fn(usize) -> bool,
    /// The sizes of the file's own type names. `None` for a name that has several meanings, or an unknown one.
    aliases: HashMap<&'a str, Option<u32>>,
}

/// The words of a declaration, without the brackets of its attributes.
#[derive(Default)]
struct Words<'a> {
    words: Vec<&'a str>,
    /// The name of each attribute that changes a type, with its argument if that is a number.
    attributes: Vec<(&'a str, Option<u32>)>,
}

impl<'a> Declarations<'a> {
    pub(super) fn new(tokens: &'a [CToken], texts: &'a Texts, is_in_doubt: &'a dyn Fn(usize) -> bool) -> Self {
        let mut declarations = Declarations { tokens, texts, is_in_doubt, aliases: HashMap::new() };
        for index in 0..tokens.len() {
            if let Some((name, size)) = declarations.alias_at(index) {
                let known = declarations.aliases.entry(name).or_insert(size);
                *known = known.filter(|_| *known == size);
            }
        }
        declarations
    }

    fn word(&self, index: usize) -> &'a str {
        self.texts.at(self.tokens, index)
    }

    /// The type name that a `typedef`, a `using` or a template's parameter at this index introduces.
    fn alias_at(&self, index: usize) -> Option<(&'a str, Option<u32>)> {
        let end = || (index..self.tokens.len().min(index + 100)).find(|&end| self.word(end) == ";");
        match self.word(index) {
            "typename" | "class" => Some((self.word(index + 1), None)),
            "using" if self.word(index + 2) == "=" => {
                Some((self.word(index + 1), self.bytes_of(&self.words(index + 3..end()?))))
            }
            "typedef" => {
                let mut words = self.words(index + 1..end()?);
                Some((words.words.pop()?, self.bytes_of(&words)))
            }
            _ => None,
        }
    }

    /// What is declared of `name`, as the asm statement whose first token has the index `statement` sees it.
    pub(super) fn of(&self, name: &str, statement: usize) -> Option<Declared> {
        if !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
            return None;
        }
        let (mut index, mut has_crossed_branches) = (statement, false);
        while statement - index < REACH {
            index = index.checked_sub(1)?;
            let mut found = None;
            match self.word(index) {
                "}" | ")" | "]" => index = self.opener(index)?,
                SEAM => has_crossed_branches = true,
                "{" => {
                    let (header, is_function) = self.header_of_block(index)?;
                    index = header.start;
                    found = header.filter(|&at| self.word(at) == name).find_map(|at| self.declaration_at(at));
                    if found.is_none() && is_function {
                        return None;
                    }
                }
                word if word == name => found = self.declaration_at(index),
                _ => {}
            }
            if found.is_some() {
                // Another branch of an `#if` may declare it otherwise.
                return found.filter(|_| !(has_crossed_branches && (self.is_in_doubt)(index)));
            }
        }
        None
    }

    /// The bracket that the one at `close` belongs to.
    fn opener(&self, close: usize) -> Option<usize> {
        let mut depth = 0;
        (close.saturating_sub(REACH)..=close).rev().find(|&index| {
            depth += i32::from(matches!(self.word(index), ")" | "]" | "}"));
            depth -= i32::from(matches!(self.word(index), "(" | "[" | "{"));
            depth == 0
        })
    }

    /// The parentheses before the `{` at this index, which may declare variables for the block, and whether the block is
    /// a body beyond which no local is visible unchanged. `None` for the block of a class or a namespace.
    fn header_of_block(&self, brace: usize) -> Option<(Range<usize>, bool)> {
        let last = (0..brace).rev().find(|&index| !matches!(self.word(index), "const" | "noexcept" | "mutable"))?;
        match self.word(last) {
            "else" | "do" | ";" | "{" | "}" | ":" | SEAM => Some((brace..brace, false)),
            ")" => {
                let open = self.opener(last)?;
                let before = |count: usize| self.word(open.wrapping_sub(count));
                let captures_by_reference = [before(3), before(2), before(1)] == ["[", "&", "]"];
                let is_statement = matches!(before(1), "for" | "if" | "while" | "switch" | "constexpr");
                Some((open..last, !is_statement && !captures_by_reference))
            }
            _ => None,
        }
    }

    /// `None` unless the name at this index is being declared.
    fn declaration_at(&self, name: usize) -> Option<Declared> {
        if !matches!(self.word(name + 1), "=" | ";" | "," | ")" | "{" | "[" | ":") {
            return None;
        }
        let is_modifier = |word: &str| matches!(word, "*" | "&" | "&&") || QUALIFIERS.contains(&word);
        let own_start = (0..name).rev().find(|&index| !is_modifier(self.word(index)))? + 1;
        let follows_another = self.word(own_start - 1) == ",";
        let mut specifiers = self.words(self.start_of_declaration(name, follows_another)?..name);
        let is_part_of_type =
            |word: &&str| is_modifier(word) || word.starts_with(|c: char| c.is_alphabetic() || c == '_');
        let length = specifiers.words.iter().take_while(|word| is_part_of_type(word)).count();
        if follows_another {
            // In `int *a = 0, b`, the last word before the `=` and the stars before that belong to `a` alone.
            specifiers.words.truncate(length.checked_sub(1)?);
        } else if length < specifiers.words.len() {
            return None;
        }
        let first_star = specifiers.words.iter().position(|word| matches!(*word, "*" | "&" | "&&"));
        let mut declarator = specifiers.words.split_off(first_star.unwrap_or(specifiers.words.len()));
        if follows_another {
            declarator = (own_start..name).map(|index| self.word(index)).collect();
        }
        let names_a_type = specifiers.words.iter().any(|word| !QUALIFIERS.contains(word));
        if !names_a_type || STATEMENT_WORDS.contains(&specifiers.words[0]) || self.word(name - 1) == "::" {
            return None;
        }
        Some(self.declared(&specifiers, &declarator, self.word(name + 1) == "["))
    }

    /// The first token of the declaration that holds `name`. A comma ends a parameter's declaration, but not a list
    /// such as `int a, b`.
    fn start_of_declaration(&self, name: usize, passes_commas: bool) -> Option<usize> {
        let mut index = name;
        loop {
            index = index.checked_sub(1)?;
            match self.word(index) {
                ")" | "]" => index = self.opener(index)?,
                "(" if passes_commas && self.word(index.wrapping_sub(1)) != "for" => return None,
                ";" | "{" | "}" | "(" | SEAM => return Some(index + 1),
                "," if !passes_commas => return Some(index + 1),
                _ => {}
            }
        }
    }

    fn declared(&self, specifiers: &Words, declarator: &[&str], is_array: bool) -> Declared {
        let has = |word: &str| specifiers.words.contains(&word);
        let bytes = self.bytes_of(specifiers);
        let last_star = declarator.iter().rposition(|word| *word == "*");
        let is_constant =
            has("constexpr") || last_star.map_or(has("const"), |star| declarator[star..].contains(&"const"));
        // `auto &` and `T &` take the constness of what they refer to.
        let may_refer_to_constant = declarator.iter().any(|word| word.starts_with('&')) && bytes.is_none();
        let size = match last_star {
            _ if is_array => None,
            // A word that is not known may stand for an address space, and a pointer into LDS has 4 bytes.
            Some(_) => {
                let is_plain = declarator.iter().all(|word| matches!(*word, "*" | "&") || QUALIFIERS.contains(word));
                let is_void = specifiers.words.iter().all(|word| *word == "void" || QUALIFIERS.contains(word));
                (is_plain && specifiers.attributes.is_empty() && (bytes.is_some() || is_void))
                    .then_some(TypeSize::Pointer)
            }
            None => bytes.map(TypeSize::Bytes),
        };
        Declared { size, is_assignable: !is_constant && !is_array && !may_refer_to_constant }
    }

    fn words(&self, range: Range<usize>) -> Words<'a> {
        let (mut found, mut attribute_depth) = (Words::default(), None);
        for index in range {
            match (self.word(index), &mut attribute_depth) {
                ("__attribute__" | "__attribute", None) => attribute_depth = Some(0),
                (word, None) => found.words.push(word),
                ("(", Some(depth)) => *depth += 1,
                (")", Some(1)) => attribute_depth = None,
                (")", Some(depth)) => *depth -= 1,
                (word, Some(2)) if self.tokens[index].kind == CTokenKind::Identifier => {
                    let name = word.trim_matches('_');
                    let number = self.word(index + 2).parse().ok().filter(|_| self.word(index + 3) == ")");
                    found
                        .attributes
                        .extend((!matches!(name, "aligned" | "shared" | "unused")).then_some((name, number)));
                }
                _ => {}
            }
        }
        found
    }

    fn bytes_of(&self, specifiers: &Words) -> Option<u32> {
        let is_sized = |word: &&&str| !QUALIFIERS.contains(word) && !matches!(**word, "signed" | "unsigned" | "int");
        let words = Vec::from_iter(specifiers.words.iter().filter(is_sized).copied());
        let element = match words[..] {
            [] | ["float" | "uint" | "int32_t" | "uint32_t"] => 4,
            ["char" | "uchar" | "int8_t" | "uint8_t"] => 1,
            ["short" | "ushort" | "_Float16" | "__bf16" | "int16_t" | "uint16_t"] => 2,
            ["long", "long"] | ["long" | "ulong" | "double" | "int64_t" | "uint64_t" | "size_t" | "uintptr_t"] => 8,
            ["__int128" | "__int128_t" | "__uint128_t"] => 16,
            [name] => (*self.aliases.get(name)?)?,
            _ => return None,
        };
        match specifiers.attributes[..] {
            [] => Some(element),
            [("ext_vector_type", count)] => element.checked_mul(count?),
            [("vector_size", bytes)] => bytes,
            _ => None,
        }
    }
}
