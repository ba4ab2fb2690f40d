//! How the names in a file are spelt in source, so that each is one token, and no two are alike.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::image::{Home, Image, Place};

/// What an operand would take for something else than a symbol, besides the registers.
const OPERAND_WORDS: [&str; 8] = ["off", "abs", "neg", "sext", "lit", "lit64", "max", "or"];
/// The assembler's own symbols.
const PREDEFINED: [&str; 4] = [".amdgcn.", ".kernel.", ".option.", "UC_VERSION_"];

pub(crate) struct Names {
    /// Without quotes. Empty for a symbol that is not written.
    symbols: Vec<String>,
    taken: FxHashSet<String>,
    /// How many numbered variants of a name have been tried.
    variants: FxHashMap<String, u32>,
}

impl Names {
    pub(crate) fn of(image: &Image) -> Names {
        let taken = image.sections.iter().map(|section| printable(section.name)).collect();
        let mut names =
            Names { symbols: vec![String::new(); image.symbols.len()], taken, variants: FxHashMap::default() };
        // A loader looks for the global names, so they choose first.
        let mut order = Vec::from_iter(0..image.symbols.len());
        order.sort_by_key(|&index| image.symbols[index].is_local());
        for index in order.into_iter().filter(|&index| image.symbols[index].home != Home::None) {
            let name = printable(image.symbols[index].name);
            // Quotes do not stop the assembler from taking `".if":` for a directive.
            let is_directive = name.strip_prefix('.').is_some_and(|rest| !rest.starts_with('L') && !rest.contains('.'));
            let is_reserved = is_directive || PREDEFINED.iter().any(|start| name.starts_with(start));
            names.symbols[index] = names.unique(if is_reserved { format!("_{name}") } else { name });
        }
        names
    }

    fn unique(&mut self, name: String) -> String {
        let mut candidate = name.clone();
        while !self.taken.insert(candidate.clone()) {
            let tried = self.variants.entry(name.clone()).or_default();
            *tried += 1;
            candidate = format!("{name}.{tried}");
        }
        candidate
    }

    pub(crate) fn plain(&self, symbol: usize) -> &str {
        &self.symbols[symbol]
    }

    pub(crate) fn spelt(&self, symbol: usize) -> String {
        spelt(&self.symbols[symbol])
    }

    /// Named after the address that `llvm-objdump` shows.
    pub(crate) fn new_label(&mut self, image: &Image, place: Place) -> String {
        self.unique(format!(".L_{:x}", image.address_of(place)))
    }
}

/// With `_` for each byte that a quoted name cannot hold. A backslash would also be substituted in a macro.
pub(crate) fn printable(name: &[u8]) -> String {
    let is_kept = |byte: u8| matches!(byte, b' '..=b'~') && !b"\"\\@".contains(&byte);
    name.iter().map(|&byte| if is_kept(byte) { char::from(byte) } else { '_' }).collect()
}

pub(crate) fn spelt(name: &str) -> String {
    let is_identifier = matches!(name.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] | [b'.', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..])
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
    if is_identifier && !amdgcn_isa::is_register_name(name) && !OPERAND_WORDS.contains(&name) {
        name.to_owned()
    } else {
        format!("\"{name}\"")
    }
}
