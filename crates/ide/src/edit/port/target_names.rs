//! The places where a file names its target.

use amdgcn_analysis::Edit;
use amdgcn_assembler::{COMMENT_PREFIX, FileId, Location, Program, TargetChoice, TargetSetting, TargetSource};
use amdgcn_isa::{Feature, Target, hardware};
use amdgcn_syntax::Span;

use super::{Remark, Round};

const NAMING: [&str; 4] = [".amdgcn_target", ".amd_amdgpu_isa", "amdhsa.target", COMMENT_PREFIX];

/// The target id that was asked for. Unless it has features of its own, it gets those of the old one that it can have.
pub(super) fn new_id(old: &TargetChoice, asked: &str, to: &Target) -> String {
    let asked = asked.rsplit("--").next().unwrap_or(asked);
    if let Some((_, features)) = asked.split_once(':') {
        return format!("{}:{features}", to.processor());
    }
    let features = [("sramecc", old.sramecc, Feature::SrameccSupport), ("xnack", old.xnack, Feature::XnackSupport)];
    let kept = features.into_iter().filter(|(.., support)| to.has(*support));
    let kept = kept.filter_map(|(name, is_on, _)| Some(format!(":{name}{}", if is_on? { '+' } else { '-' })));
    format!("{}{}", to.processor(), String::from_iter(kept))
}

/// The same text may mean something else on each processor that it fits, so a port needs to know the old one.
fn doubt_about_source(choice: &TargetChoice) -> Option<String> {
    let from = choice.target.processor();
    match choice.source {
        TargetSource::Inferred if choice.alternatives.iter().any(|other| other.processor() != from) => Some(format!(
            "the file names no target, and is ported as code for {from}, though it fits other processors too; name the \
             one that it was written for, and port it again"
        )),
        TargetSource::RunLine => Some(format!("the `RUN:` lines still name {from}, and expect its results")),
        _ => None,
    }
}

/// Whether a line names a processor, in a directive, in the metadata or in an `amdgcn-ls:` comment.
pub fn names_target(line: &str) -> bool {
    target_id_in(line).is_some()
}

/// Where a line names a processor, with its features.
fn target_id_in(line: &str) -> Option<(Span, Target)> {
    let after_keyword = NAMING.iter().find_map(|keyword| Some(line.find(keyword)? + keyword.len()))?;
    let start = after_keyword + line[after_keyword..].find("gfx")?;
    let is_in_id = |c: char| c.is_ascii_alphanumeric() || matches!(c, ':' | '+' | '-');
    let span = Span::new(start, line[start..].find(|c| !is_in_id(c)).map_or(line.len(), |length| start + length));
    Some((span, TargetSetting { target: Some(span.text(line).into()), ..TargetSetting::default() }.to_target()?))
}

/// The features that choose the size of a wave and the form of 16-bit operands, for a target that has that choice.
pub(super) fn features_of(to: &Target) -> Option<String> {
    let [wave64, true16] = [to.wave_size() == 64, to.uses_true16()].map(|is_on| if is_on { '+' } else { '-' });
    hardware::has_wave32(to).then(|| format!("{wave64}wavefrontsize64,{true16}real-true16"))
}

/// `has_default` says that a setting gives a target to the files that name none, which would still be the old one.
pub(super) fn port(program: &Program, id: &str, to: &Target, has_default: bool, round: &mut Round) {
    let (from, mut first) = (program.target(), None);
    let inactive = Vec::from_iter(program.inactive_lines(FileId::MAIN));
    for (line, text) in (0..).zip(program.file(FileId::MAIN).document.lines()) {
        let Some((span, named)) = target_id_in(text) else { continue };
        if named.processor() == from.processor() && !inactive.iter().any(|lines| lines.contains(&line)) {
            round.add(Edit { location: Location { file: FileId::MAIN, line, span }, text: id.to_owned() });
            first.get_or_insert(line);
        }
    }
    let (processor, default) = (to.processor(), Target::new(to.processor()));
    if first.is_none() && has_default {
        let is_usual = (to.wave_size(), to.uses_true16()) == (default.wave_size(), default.uses_true16());
        let features = features_of(to).filter(|_| !is_usual).map_or(String::new(), |list| format!(" features={list}"));
        let location = Location { file: FileId::MAIN, line: 0, span: Span::default() };
        // A comment in this form means the same to the assembler and to the C preprocessor.
        round.add_before(Edit { location, text: format!("// {COMMENT_PREFIX} target={id}{features}\n") });
    }
    let mut remarks = Vec::from_iter(doubt_about_source(program.target_choice()).map(Remark::unfinished));
    if from.wave_size() != to.wave_size() {
        remarks.push(Remark::unfinished(format!(
            "waves now have {} lanes: check the masks that are kept in SGPRs, work across lanes, and every use of {}",
            to.wave_size(),
            from.wave_size()
        )));
    }
    if to.wave_size() != default.wave_size() {
        let words = format!("the code is for wave64, so assemble it for {processor} with `-mattr=+wavefrontsize64`");
        remarks.push(Remark::note(words));
    }
    if to.uses_true16() != default.uses_true16() {
        let sign = if to.uses_true16() { '+' } else { '-' };
        let words =
            format!("the code keeps its form of 16-bit operands, so assemble it with `-mattr={sign}real-true16`");
        remarks.push(Remark::note(words));
    }
    let location = Location { file: FileId::MAIN, line: first.unwrap_or(0), span: Span::default() };
    round.remarks.extend(remarks.into_iter().map(|remark| (location, remark)));
}
