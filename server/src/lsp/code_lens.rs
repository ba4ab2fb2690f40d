//! A kernel's resources above its label, with the ways to run and draw it, each loop's cost above its start, and what a
//! trace says of both.

use amdgcn_assembler::Origin;
use amdgcn_assembler::wording::count;
use amdgcn_ide::performance::{Profile, loops_in};
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{CodeLens, Command, Range};

use super::context::Context;
use super::extensions::client_command;

const PICTURES_COMMAND: &str = "amdgcn.showPictures";
const GO_TO_LINE_COMMAND: &str = "amdgcn.goToLine";
const LAUNCH_COMMANDS: [(&str, &str); 2] = [("Run", "amdgcn.run"), ("Debug", "amdgcn.debug")];

struct Lenses<'a> {
    context: &'a Context,
    lenses: Vec<CodeLens>,
}

/// On one line, the short lenses come first, because a narrow editor cuts off the end.
pub(super) fn answer(context: &Context) -> Option<Vec<CodeLens>> {
    let mut lenses = Lenses { context, lenses: Vec::new() };
    lenses.add_kernels();
    match context.profile() {
        Some(Ok(profile)) => lenses.add_profile(&profile),
        Some(Err(message)) => {
            lenses.add_text(Some(Range::default()), format!("No times: {}", message.replace('`', "'")))
        }
        None => {}
    }
    lenses.add_loops();
    lenses.lenses.sort_by_key(|lens| lens.range.start.line);
    Some(lenses.lenses)
}

impl Lenses<'_> {
    fn range_of(&self, origin: Origin) -> Option<Range> {
        let Context { analysis, file, .. } = self.context;
        Some(self.context.range(analysis.locate(analysis.anchor(origin, *file)?, None)))
    }

    fn range_of_item(&self, item: u32) -> Option<Range> {
        self.range_of(self.context.analysis.items()[item as usize].origin)
    }

    /// `None` unless the client knows the command.
    fn command(&self, title: &str, name: &str, arguments: Vec<Value>) -> Option<Command> {
        Some(Command { arguments: Some(arguments), ..client_command(&self.context.client, title, name)? })
    }

    fn add(&mut self, range: Option<Range>, command: Option<Command>) {
        self.lenses.extend(range.zip(command).map(|(range, it)| CodeLens { range, command: Some(it), data: None }));
    }

    fn add_text(&mut self, range: Option<Range>, title: String) {
        self.add(range, Some(plain_text(title)));
    }

    fn add_kernels(&mut self) {
        let context = self.context;
        for kernel in context.analysis.kernels() {
            if let Some(range) = kernel.label.and_then(|label| self.range_of(label)) {
                for (title, name) in LAUNCH_COMMANDS {
                    self.add(
                        Some(range),
                        self.command(title, name, vec![json!(context.uri(context.file)), json!(kernel.name)]),
                    );
                }
                self.add(Some(range), self.command("Pictures", PICTURES_COMMAND, vec![json!(range.start.line)]));
            }
            self.add_text(self.range_of(kernel.label.unwrap_or(kernel.descriptor)), kernel.summary());
        }
    }

    fn add_loops(&mut self) {
        let analysis = &self.context.analysis;
        let mut latest = None;
        for one in loops_in(analysis, 0..analysis.items().len() as u32, self.context.settings.timeline.assumptions()) {
            // A macro call may hold many loops. The first is the outermost.
            let Some(range) = self.range_of_item(one.item(one.cost().header)).filter(|&range| latest != Some(range))
            else {
                continue;
            };
            latest = Some(range);
            let title = amdgcn_ide::loop_summary(&one);
            let chart = one
                .prediction()
                .ok()
                .and_then(|_| self.command(&title, PICTURES_COMMAND, vec![json!(range.start.line)]));
            self.add(Some(range), chart.or(Some(plain_text(title))));
        }
    }

    fn add_profile(&mut self, profile: &Profile) {
        let top = profile.first_item().and_then(|item| self.range_of_item(item));
        if let Some((range, times)) =
            profile.hottest_item().and_then(|(item, times)| Some((self.range_of_item(item)?, times)))
        {
            let line = range.start.line;
            let title = format!(
                "Hottest in the trace: line {}, with {:.1}% of the time",
                line + 1,
                100.0 * profile.share(times)
            );
            self.add(top, self.command(&title, GO_TO_LINE_COMMAND, vec![json!(line)]).or(Some(plain_text(title))));
        }
        self.add(top, profile.changes_text().map(plain_text));
        let mut taken = Vec::new();
        for one in profile.hot_loops(&self.context.analysis) {
            let range = self.range_of_item(one.header).filter(|range| !taken.contains(range));
            taken.extend(range);
            let (cycles, share) = (count(one.cycles_per_round(), "cycle"), 100.0 * profile.share(one.times));
            self.add_text(range, format!("traced: {cycles} a round, {share:.0}% of the time"));
        }
    }
}

/// Editors show a lens with an empty command as plain text.
fn plain_text(title: String) -> Command {
    Command::new(title, String::new(), None)
}
