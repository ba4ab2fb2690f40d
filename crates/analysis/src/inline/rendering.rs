//! A statement as a file of assembly of its own, and the way between that file and the template.

use amdgcn_assembler::finding::{Change, Finding, Remedy, Site};
use amdgcn_assembler::{BuildOptions, Location, MemoryFiles, Program, TargetSetting};
use amdgcn_isa::Target;
use amdgcn_syntax::c::LineIndex;
use amdgcn_syntax::c::asm::Repair;
use amdgcn_syntax::{MappedText, Span};

use crate::inline::allocation::Allocation;
use crate::inline::problem::{AsmFix, AsmProblem, Spot};
use crate::inline::template::{HOLE_NAME, Template, stand_in};

#[derive(Clone, Debug)]
pub struct Rendering {
    /// The template's lines, with a map to the template.
    body: MappedText,
    body_lines: LineIndex,
    options: BuildOptions,
}

impl Rendering {
    /// Without an allocation, each register operand fits anywhere.
    pub(crate) fn new(
        template: &Template,
        allocation: Option<&Allocation>,
        target: &Target,
        xnack: Option<bool>,
    ) -> Rendering {
        let mut body = MappedText::default();
        for (number, line) in template.lines.iter().enumerate() {
            if number > 0 {
                body.push_copy("\n", line.span.start as usize - 1);
            }
            template.write_line(line, &mut body, |operand| allocation?.register_on_line(number, operand));
        }
        let names = (0..template.asm.operands.len()).map(stand_in).chain([HOLE_NAME.into()]);
        let unknown_symbols = names.filter(|name| body.text.contains(name)).collect();
        let switches = [
            ("wavefrontsize64", Some(target.wave_size() == 64)),
            ("real-true16", Some(target.uses_true16())),
            ("xnack", xnack),
        ];
        let features =
            switches.iter().filter_map(|&(name, is_on)| Some(format!("{}{name}", if is_on? { '+' } else { '-' })));
        let features = Some(features.collect::<Vec<_>>().join(","));
        let command_line = TargetSetting { target: Some(target.processor().name().into()), features, triple: None };
        let options = BuildOptions {
            path: Some("statement.amdgcn".into()),
            command_line,
            unknown_symbols,
            ..BuildOptions::default()
        };
        Rendering { body_lines: LineIndex::new(&body.text), body, options }
    }

    pub fn assemble(&self) -> Program {
        amdgcn_assembler::assemble(&format!("{}\n", self.body.text), &self.options, &MemoryFiles::default())
    }

    /// The number of the template's line that a line of the file is.
    pub(crate) fn template_line(&self, line: u32) -> Option<usize> {
        self.body_lines.span_of(line).map(|_| line as usize)
    }

    fn body_span(&self, Location { line, span, .. }: Location) -> Option<Span> {
        let start = self.body_lines.span_of(line)?.start;
        Some(Span { start: start + span.start, end: start + span.end })
    }

    /// `None` outside the statement.
    pub fn template_span(&self, location: Location) -> Option<Span> {
        Some(self.body.map.source_of(self.body_span(location)?))
    }

    /// `None` unless the text is the template's own.
    pub fn verbatim_template_span(&self, location: Location) -> Option<Span> {
        self.body.map.verbatim_source_of(self.body_span(location)?)
    }

    /// The line and the column in the file of an offset into the template.
    pub fn position(&self, offset: u32) -> Option<(u32, u32)> {
        let (line, span) = self.body_lines.place(Span { start: self.body.map.offset_of(offset)?, end: 0 });
        Some((line, span.start))
    }

    /// A site in a macro's body is shown at the call.
    pub(crate) fn spot(&self, program: &Program, site: Site) -> Option<Spot> {
        let anchor = program.anchor(site.origin, amdgcn_assembler::FileId::MAIN)?;
        self.template_span(program.locate(anchor, site.span.filter(|_| anchor == site.origin))).map(Spot::Template)
    }

    /// `None` if the finding lies outside the statement. `reword` takes the made-up names out of its words.
    pub(crate) fn problem(
        &self,
        program: &Program,
        finding: &Finding,
        reword: &dyn Fn(&str) -> String,
    ) -> Option<AsmProblem> {
        let related =
            finding.related.iter().filter_map(|(site, note)| Some((self.spot(program, *site)?, reword(note))));
        Some(AsmProblem {
            related: related.collect(),
            fixes: finding.remedies.iter().filter_map(|remedy| self.fix(program, remedy, reword)).collect(),
            ..AsmProblem::new(finding.code, self.spot(program, finding.site)?, reword(&finding.message))
        })
    }

    fn fix(&self, program: &Program, remedy: &Remedy, reword: &dyn Fn(&str) -> String) -> Option<AsmFix> {
        let repair = |change: &Change| {
            let (site, text) = match change {
                Change::Replace(site, text) => (*site, text),
                Change::InsertBefore(origin, text) => (origin.whole(), text),
            };
            let quoted = format!("`{text}`");
            if reword(&quoted) != quoted || !program.is_verbatim(site.origin) {
                return None;
            }
            let location = program.locate(site.origin, site.span);
            Some(match change {
                Change::Replace(..) => Repair::Replace(self.verbatim_template_span(location)?, text.clone()),
                Change::InsertBefore(..) => Repair::InsertLine(self.template_span(location)?.start, text.clone()),
            })
        };
        let repairs = remedy.changes.iter().map(repair).collect::<Option<_>>()?;
        Some(AsmFix { title: reword(&remedy.title), preferred: remedy.preferred, repairs })
    }
}
