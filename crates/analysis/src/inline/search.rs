//! Finds a file's statements for an AMD GPU, each with the processors for which it may be compiled.

use std::sync::Arc;

use amdgcn_assembler::preprocess::{define_build_macros, define_target, target_macros};
use amdgcn_assembler::{BuildOptions, Cancellation, Cancelled};
use amdgcn_isa::Processor;
use amdgcn_syntax::c::asm::{AsmStatement, find_statements};
use amdgcn_syntax::c::{Language, Limits, Preprocessor};
use rustc_hash::FxHashMap;

use crate::inline::recognition::is_for_amd_gpu;
use crate::inline::template::Template;

/// A line past these is not expanded, and its statements are not checked.
const LIMITS: Limits = Limits { bytes: 16 << 20, line_bytes: 1 << 20, nesting: 100 };

#[derive(Debug)]
pub(crate) struct Reached {
    pub(crate) statement: AsmStatement,
    /// The processors whose `#if`s may lead here.
    pub(crate) possibly_on: Vec<Processor>,
    /// The processors for which the statement is sure to be compiled.
    pub(crate) surely_on: Vec<Processor>,
}

#[derive(Debug, Default)]
pub(crate) struct Search {
    pub(crate) reached: Vec<Reached>,
    pub(crate) declared_names: Vec<String>,
    /// The templates of the other statements, which may define macros and labels for ours.
    pub(crate) others: Vec<String>,
}

/// Groups the processors that the file's conditions cannot tell apart. Most files make one group.
fn groups(text: &str) -> Vec<Vec<Processor>> {
    let is_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let starts = ["__gfx", "__GFX", "__amdgcn_", "__AMDGCN_"].into_iter().flat_map(|start| text.match_indices(start));
    let mentioned: rustc_hash::FxHashSet<&str> =
        starts.filter_map(|(at, _)| text[at..].split(|c| !is_name(c)).next()).collect();
    let mut groups: Vec<(_, Vec<Processor>)> = Vec::new();
    for processor in Processor::all() {
        let mut seen = target_macros(processor);
        seen.retain(|(name, _)| mentioned.contains(&**name));
        match groups.iter_mut().find(|group| group.0 == seen) {
            Some(group) => group.1.push(processor),
            None => groups.push((seen, vec![processor])),
        }
    }
    groups.into_iter().map(|group| group.1).collect()
}

pub(crate) fn search(
    text: &Arc<str>,
    options: &BuildOptions,
    cancellation: &Cancellation,
) -> Result<Search, Cancelled> {
    let mut search = Search::default();
    let mut known = FxHashMap::default();
    for group in groups(text) {
        cancellation.check()?;
        let mut preprocessor = Preprocessor::new(text.clone(), Language::Cpp, LIMITS);
        define_target(&mut preprocessor, group[0]);
        define_build_macros(&mut preprocessor, options);
        let found = find_statements(&mut preprocessor);
        search.declared_names.extend(found.declared_names);
        for statement in found.statements {
            let is_sure = statement.is_surely_compiled;
            let index = *known.entry((statement.head, statement.asm.clone())).or_insert_with(|| {
                if !is_for_amd_gpu(&Template::new(&statement.asm)) {
                    search.others.push(statement.asm.template);
                    return None;
                }
                search.reached.push(Reached { statement, possibly_on: Vec::new(), surely_on: Vec::new() });
                Some(search.reached.len() - 1)
            });
            // One macro may give the same statement twice.
            let reached = index.map(|index| &mut search.reached[index]);
            if let Some(reached) = reached.filter(|reached| !reached.possibly_on.contains(&group[0])) {
                reached.possibly_on.extend(&group);
                reached.surely_on.extend(group.iter().filter(|_| is_sure));
            }
        }
    }
    search.reached.sort_by_key(|reached| (reached.statement.is_expanded, reached.statement.head.start));
    Ok(search)
}
