//! Merges all that is said about the target, in order of precedence, and finds where it disagrees.

use amdgcn_isa::{Processor, ProcessorSet, Target};

use crate::TargetSource;
use crate::declaration::{Declaration, Novelty, with_features};
use crate::finding::Finding;
use crate::lines::{COMMENT_PREFIX, InternedLine, LineFlags};
use crate::model::line_origin;
use crate::statements::Tables;
use crate::{BuildOptions, Document, Origin, codes};

#[derive(Clone, Debug)]
pub(crate) struct Claim {
    source: TargetSource,
    /// Settings have none, and are reported on the first line.
    origin: Option<Origin>,
    declaration: Declaration,
}

impl Claim {
    /// A claim from a declaration that only hints at the target, and names no processor and no feature.
    pub(crate) fn hinting(declaration: Declaration) -> Claim {
        Claim { source: TargetSource::Inferred, origin: None, declaration }
    }

    fn describe(&self) -> String {
        match self.source {
            TargetSource::CommandLine => "the command line".into(),
            TargetSource::Comment => format!("the `{COMMENT_PREFIX}` comment"),
            TargetSource::File => format!("`{}`", self.declaration.keyword),
            TargetSource::Configuration => "`.amdgcn-ls.toml`".into(),
            TargetSource::Editor => "the editor's setting".into(),
            TargetSource::RunLine | TargetSource::Inferred => "the `RUN:` line".into(),
        }
    }

    /// llvm-mc checks these against its flags.
    fn is_binding(&self) -> bool {
        self.source == TargetSource::CommandLine
            || matches!(self.declaration.keyword, ".amdgcn_target" | ".amd_amdgpu_isa")
    }
}

/// What settings and the main file's comments say.
pub(crate) fn outer_claims(options: &BuildOptions, document: &Document, lines: &[InternedLine]) -> Vec<Claim> {
    let settings = [
        (TargetSource::CommandLine, &options.command_line),
        (TargetSource::Configuration, &options.configuration),
        (TargetSource::Editor, &options.editor),
    ];
    let mut claims = Vec::from(settings.map(|(source, setting)| Claim {
        source,
        origin: None,
        declaration: Declaration::of_setting(setting),
    }));
    let mut has_run_line = false;
    for (number, _) in (0..).zip(lines).filter(|(_, line)| line.has(LineFlags::HAS_HINT)) {
        let (text, origin) = (document.line(number), Some(line_origin(number)));
        if let Some((_, comment)) = text.split_once(COMMENT_PREFIX) {
            claims.push(Claim { source: TargetSource::Comment, origin, declaration: Declaration::of_comment(comment) });
        } else if let Some((_, command)) = text.split_once("RUN:").filter(|_| !has_run_line) {
            let declaration = Declaration { error: None, obsolete: None, ..Declaration::of_comment(command) };
            has_run_line = declaration.processor.is_some();
            claims.extend(has_run_line.then_some(Claim { source: TargetSource::RunLine, origin, declaration }));
        }
    }
    claims
}

/// What the pass will probably find, so that one pass is usually enough.
pub(crate) fn guess_declarations(lines: &[InternedLine], tables: &Tables) -> Vec<(Origin, Declaration)> {
    let declaring =
        (0..).zip(lines).filter(|(_, line)| line.has(LineFlags::DECLARES) && !line.has(LineFlags::HAS_BACKSLASH));
    let parse = |(number, line): (u32, &InternedLine)| {
        Some((line_origin(number), Declaration::parse(tables.text(line.statement))?))
    };
    let mut declarations: Vec<(Origin, Declaration)> = declaring.filter_map(parse).collect();
    let mut processors = declarations.iter().filter_map(|(_, declaration)| declaration.processor);
    // Several processors stand in the branches of an `.if`, and the choice among them is made elsewhere.
    if processors.next().is_some_and(|first| processors.any(|other| other != first)) {
        declarations.retain(|(_, declaration)| declaration.processor.is_none());
    }
    declarations
}

/// All that decides which passes are run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stated {
    pub(crate) processor: Option<Processor>,
    pub(crate) features: Vec<(String, bool)>,
    pub(crate) is_hsa: bool,
    pub(crate) wave_hint: Option<u8>,
    pub(crate) processor_hint: ProcessorSet,
    pub(crate) novelty: Novelty,
}

impl Stated {
    /// The processor with the stated features, and llvm-mc's defaults for the others.
    pub(crate) fn target(&self, processor: Processor) -> Target {
        with_features(processor, &self.features).with_newer_assembler(self.novelty.is_from_newer_llvm)
    }

    pub(crate) fn feature(&self, name: &str) -> Option<bool> {
        self.features.iter().find(|(other, _)| other == name).map(|feature| feature.1)
    }
}

#[derive(Default)]
pub(crate) struct Merged {
    pub(crate) stated: Stated,
    /// The source that gives the processor, a phrase that describes it, and the statement that names the processor.
    pub(crate) source: Option<(TargetSource, String, Option<Origin>)>,
    pub(crate) findings: Vec<Finding>,
}

pub(crate) fn is_claimed_for_this_file(claims: &[Claim]) -> bool {
    claims.iter().any(|claim| claim.source <= TargetSource::Comment && claim.declaration.processor.is_some())
}

pub(crate) fn merge(outer: &[Claim], declarations: &[(Origin, Declaration)]) -> Merged {
    let mut claims = outer.to_vec();
    for (origin, declaration) in declarations {
        // Every kernel repeats its hints, and a repeat may repeat anything.
        if claims.len() < 256 && claims.iter().all(|claim| claim.declaration != *declaration) {
            claims.push(Claim { source: TargetSource::File, origin: Some(*origin), declaration: declaration.clone() });
        }
    }
    claims.sort_by_key(|claim| (claim.source, !claim.is_binding()));
    let mut merged = Merged::default();
    let winner = claims.iter().find(|claim| claim.declaration.processor.is_some());
    merged.stated.processor = winner.and_then(|claim| claim.declaration.processor);
    merged.stated.novelty = Novelty {
        processor: winner.and_then(|claim| claim.declaration.newer.clone()),
        is_from_newer_llvm: claims.iter().any(|claim| claim.declaration.has_newer_triple),
    };
    let chosen = winner.and_then(|claim| claim.declaration.processor_name());
    merged.source = winner.map(|claim| (claim.source, format!("from {}", claim.describe()), claim.origin));
    let mut feature_claims: Vec<&Claim> = Vec::new();
    let (mut is_hsa, mut has_obsolete) = (None, false);
    for claim in &claims {
        let declaration = &claim.declaration;
        let site = claim.origin.unwrap_or(line_origin(0)).whole();
        if let Some(error) = &declaration.error {
            merged.findings.push(Finding::new(
                codes::UNKNOWN_TARGET,
                site,
                format!("in {}: {error}", claim.describe()),
            ));
        }
        if let Some(note) = declaration
            .obsolete
            .as_ref()
            .filter(|_| claim.origin.is_some() && !std::mem::replace(&mut has_obsolete, true))
        {
            merged.findings.push(Finding::new(codes::OBSOLETE, site, note.clone()));
        }
        if let Some((winner, own)) = winner.zip(declaration.processor_name()).filter(|(_, own)| Some(*own) != chosen) {
            // A setting is only a default, and its features belong to its own processor.
            if claim.source <= TargetSource::File {
                merged.findings.push(conflict(winner, claim, chosen.unwrap_or(own), own));
            }
            continue;
        }
        is_hsa = is_hsa.or(declaration.is_hsa);
        for (name, is_on) in &declaration.features {
            match merged.stated.features.iter().position(|(other, _)| other == name) {
                None => {
                    merged.stated.features.push((name.clone(), *is_on));
                    feature_claims.push(claim);
                }
                Some(index) if merged.stated.features[index].1 != *is_on && claim.source != TargetSource::RunLine => {
                    merged.findings.push(conflict(
                        feature_claims[index],
                        claim,
                        &feature_text(name, !is_on),
                        &feature_text(name, *is_on),
                    ));
                }
                Some(_) => {}
            }
        }
    }
    let hsa_hint = claims.iter().filter_map(|claim| claim.declaration.hsa_hint).max();
    merged.stated.is_hsa = is_hsa.or(hsa_hint).unwrap_or(true);
    merged.stated.wave_hint = claims.iter().find_map(|claim| claim.declaration.wave_hint);
    merged.stated.processor_hint = claims.iter().flat_map(|claim| claim.declaration.processor_hint.iter()).collect();
    merged
}

fn feature_text(name: &str, is_on: bool) -> String {
    match (name, is_on) {
        ("wavefrontsize64", _) => format!("wave{}", if is_on { 64 } else { 32 }),
        _ => format!("`{name}{}`", if is_on { '+' } else { '-' }),
    }
}

fn conflict(winner: &Claim, loser: &Claim, won: &str, lost: &str) -> Finding {
    let code =
        if winner.is_binding() && loser.is_binding() { codes::TARGET_CONFLICT } else { codes::TARGET_OVERRIDDEN };
    let site = loser.origin.or(winner.origin).unwrap_or(line_origin(0)).whole();
    Finding::new(
        code,
        site,
        format!("{} says {lost}, but {} says {won}, which is used", loser.describe(), winner.describe()),
    )
}
