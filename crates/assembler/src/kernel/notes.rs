//! Ties the metadata blocks of a file to its statements and its descriptors.

use std::sync::Arc;

use amdgcn_syntax::{Scope, TokenKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::codes::{DESCRIPTOR_MISMATCH, INVALID_METADATA};
use super::descriptor::Descriptor;
use super::metadata::{KernelMetadata, Metadata};
use super::yaml::{Mistake, Position, YamlLine};
use crate::finding::{Change, Finding, Site};
use crate::wording::nearest;
use crate::{Block, BlockKind, Expansion, ItemKind, StatementId};

/// The blocks of the last analysis by their lines, so that an edit elsewhere parses no YAML.
pub(super) type MetadataCache = FxHashMap<(BlockKind, Vec<(StatementId, u32)>), Arc<Metadata>>;

#[derive(Debug)]
pub(super) struct Notes {
    /// The metadata blocks, each with its index among the program's blocks.
    blocks: Vec<(usize, Arc<Metadata>)>,
}

/// What the metadata says about one kernel.
#[derive(Clone, Debug)]
pub struct Entry {
    block: usize,
    metadata: Arc<Metadata>,
    index: usize,
}

impl Entry {
    pub fn kernel(&self) -> &KernelMetadata {
        &self.metadata.kernels[self.index]
    }

    pub fn site(&self, program: &Expansion, position: Position) -> Site {
        site(&program.blocks()[self.block], position)
    }
}

fn site(block: &Block, position: Position) -> Site {
    match block.body.get(position.line) {
        Some(line) if !position.span.is_empty() => line.origin.at(position.span),
        Some(line) => line.origin.whole(),
        None => block.header.whole(),
    }
}

impl Notes {
    pub(super) fn read(program: &Expansion, cache: &mut MetadataCache, findings: &mut Vec<Finding>) -> Notes {
        let mut previous = std::mem::take(cache);
        let mut blocks = Vec::new();
        for (index, block) in program.blocks().iter().enumerate().filter(|(_, block)| block.end.is_some()) {
            let parse = match block.kind {
                BlockKind::Metadata => Metadata::hsa,
                BlockKind::PalMetadata => Metadata::pal,
                BlockKind::LegacyMetadata => Metadata::legacy,
                _ => continue,
            };
            let key = (block.kind, block.body.iter().map(|line| (line.origin.statement, line.indent)).collect());
            let metadata = previous.remove(&key).unwrap_or_else(|| {
                let lines = block
                    .body
                    .iter()
                    .map(|line| YamlLine { indent: line.indent as usize, text: program.text(line.origin) });
                Arc::new(parse(&lines.collect::<Vec<_>>()))
            });
            match metadata.mistakes.first().and_then(|_| tab_in_indentation(program, block)) {
                Some(cause) => findings.push(cause),
                None => {
                    findings.extend(metadata.mistakes.iter().filter_map(|mistake| finding(program, block, mistake)))
                }
            }
            cache.insert(key, metadata.clone());
            blocks.push((index, metadata));
        }
        Notes { blocks }
    }

    fn kernels(&self) -> impl Iterator<Item = (&KernelMetadata, Entry)> {
        self.blocks.iter().flat_map(|(block, metadata)| {
            let entry = |index| Entry { block: *block, metadata: metadata.clone(), index };
            metadata.kernels.iter().enumerate().map(move |(index, kernel)| (kernel, entry(index)))
        })
    }

    fn entries(&self) -> impl Iterator<Item = (&str, Position, Entry)> {
        self.kernels().filter_map(|(kernel, entry)| {
            let (symbol, position) = kernel.symbol.as_ref()?;
            Some((symbol.as_str(), *position, entry))
        })
    }

    /// The metadata's entries, by the name of the kernel's label.
    pub(super) fn entries_by_kernel(&self) -> FxHashMap<&str, Entry> {
        self.entries().filter_map(|(symbol, _, entry)| Some((symbol.strip_suffix(".kd")?, entry))).collect()
    }

    /// The metadata's entry for each kernel with an `.amd_kernel_code_t`.
    pub(super) fn legacy_entries_by_kernel(&self) -> FxHashMap<&str, Entry> {
        self.kernels().filter_map(|(kernel, entry)| Some((kernel.legacy_name.as_deref()?, entry))).collect()
    }

    /// A `.symbol` that names no descriptor, although a descriptor of the file has no entry. Others may be linked in.
    pub(super) fn entries_without_descriptor(&self, program: &Expansion, descriptors: &[Descriptor]) -> Vec<Finding> {
        let names: FxHashSet<&str> = descriptors.iter().map(|descriptor| descriptor.name.as_str()).collect();
        let is_stray = |symbol: &str| !symbol.strip_suffix(".kd").is_some_and(|name| names.contains(name));
        let strays: Vec<_> = self.entries().filter(|(symbol, ..)| is_stray(symbol)).collect();
        if strays.is_empty() || names.contains("") || program.items().iter().any(|item| item.kind == ItemKind::Gap) {
            return Vec::new();
        }
        let described = self.entries_by_kernel();
        let lacking = descriptors.iter().filter(|descriptor| !described.contains_key(descriptor.name.as_str()));
        // Enough to find a slip among, and few enough that the search stays linear.
        let candidates: Vec<String> = lacking.take(16).map(|descriptor| format!("{}.kd", descriptor.name)).collect();
        let Some(first) = candidates.first() else { return Vec::new() };
        let finding = |(symbol, position, entry): (&str, Position, Entry)| {
            let with_suffix = format!("{}.kd", symbol.trim_end_matches(".kd"));
            let meant = nearest(&with_suffix, candidates.iter().map(String::as_str)).unwrap_or(first);
            let site = entry.site(program, position);
            let message = format!("`{symbol}` is not a descriptor of this file, and `{meant}` has no metadata");
            Finding::new(DESCRIPTOR_MISMATCH, site, message).remedy(
                format!("Change to `{meant}`"),
                false,
                Change::Replace(site, meant.into()),
            )
        };
        strays.into_iter().map(finding).collect()
    }
}

/// A tab shifts a line of YAML without showing, and so explains whatever else seems wrong with the block.
fn tab_in_indentation(program: &Expansion, block: &Block) -> Option<Finding> {
    let line = block.body.iter().find(|line| {
        let source = program.file(program.frame(line.origin.frame).file).document.line(line.origin.line);
        source.trim_start_matches(' ').starts_with('\t')
    })?;
    Some(Finding::new(
        INVALID_METADATA,
        line.origin.whole(),
        "this line is indented with a tab, and YAML takes only spaces",
    ))
}

fn finding(program: &Expansion, block: &Block, mistake: &Mistake) -> Option<Finding> {
    let site = site(block, mistake.position);
    if names_something_unknown(program, site) {
        return None;
    }
    let finding = Finding::new(INVALID_METADATA, site, &mistake.message);
    Some(match &mistake.replacement {
        Some(text) => finding.remedy(format!("Change to `{text}`"), true, Change::Replace(site, text.clone())),
        None => finding,
    })
}

/// Such a name stands where a macro argument could not be worked out, or is for the C preprocessor to replace.
fn names_something_unknown(program: &Expansion, site: Site) -> bool {
    let Some(span) = site.span else { return false };
    let text = program.text(site.origin);
    let mut scope = program.scope(site.origin);
    program.tokens(site.origin).iter().any(|token| {
        let name = token.span.text(text);
        let is_value = token.kind == TokenKind::Identifier && span.range().contains(&token.span.range().start);
        is_value
            && !text[token.span.end as usize..].starts_with(':')
            && scope.symbol(name, token.span) == Value::Unknown
    })
}
