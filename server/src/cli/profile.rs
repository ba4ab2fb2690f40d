//! `amdgcn-ls profile`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::wording::{count, list};
use amdgcn_assembler::{BuildOptions, Document, FileId};
use amdgcn_ide::View;
use amdgcn_ide::performance::{Change, Mismatch, Profile};
use amdgcn_object::trace::Trace;
use annotate_snippets::normalize_untrusted_str;
use serde_json::{Value, json};

use super::binary::Unit;
use super::input::{self, Flags, Lints};
use super::report::{short_text, shortened};
use super::{Failure, Format, Status, snippet};
use crate::traces;

const LOOPS_LISTED: usize = 5;
const LOADS_LISTED: usize = 4;
const CHANGES_LISTED: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What `rocprofv3 --att` wrote: a dispatch's folder, its `code.json`, or its CSV file
    trace: PathBuf,
    /// The source or the code object that was traced [default: the trace's own listing]
    file: Option<PathBuf>,
    /// Print the trace's instructions as source, to open in an editor
    #[arg(long, conflicts_with_all = ["file", "format", "top"])]
    listing: bool,
    /// How many of the instructions that stall most are listed
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    top: usize,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let trace = traces::rows_file(&args.trace).and_then(|file| traces::read(&file));
    let trace = Arc::new(trace.map_err(|message| Failure::new(&message))?);
    if args.listing {
        out.write_all(trace.listing().as_bytes())?;
        return Ok(Status::Clean);
    }
    let mut outcomes = match &args.file {
        Some(file) => args.flags.analyse_units(file, Lints::Skip, |unit| Outcome::of(&unit, &trace, args))?,
        None => {
            let options = BuildOptions { skip_lints: true, ..args.flags.options_for(Path::new(input::STDIN))? };
            let unit = Unit { analysis: input::analyse(&Document::new(&trace.listing()), &options), object: None };
            vec![Outcome { errors: String::new(), ..Outcome::of(&unit, &trace, args) }]
        }
    };
    // Of the code objects in a bundle, the one that is nearest to the trace counts.
    outcomes.sort_by(|left, right| left.distance.total_cmp(&right.distance));
    let Some(Outcome { report, errors, .. }) = outcomes.into_iter().next() else { return Ok(Status::Clean) };
    super::print_to_stderr(&errors);
    match report {
        Ok(text) => out.write_all(&text?)?,
        Err(mismatch) => {
            let file = args.file.as_ref().unwrap_or(&args.trace).display();
            super::print_to_stderr(&snippet::plain_error(&format!("cannot match `{file}`: {mismatch}")));
            return Ok(Status::Errors);
        }
    }
    Ok(if errors.is_empty() { Status::Clean } else { Status::Errors })
}

/// What comes of laying the trace over a source file or one code object.
struct Outcome {
    report: Result<io::Result<Vec<u8>>, Mismatch>,
    /// Under 1 where the trace matches, and 0 where nothing has changed.
    distance: f64,
    errors: String,
}

impl Outcome {
    fn of(unit: &Unit, trace: &Arc<Trace>, args: &Args) -> Outcome {
        let errors = input::first_errors(&unit.analysis);
        let profile = match Profile::of(&unit.analysis, trace.clone()) {
            Ok(profile) => profile,
            Err(mismatch) => return Outcome { distance: 2.0 - mismatch.share, report: Err(mismatch), errors },
        };
        let report = Report { analysis: &unit.analysis, profile: &profile };
        let mut text = Vec::new();
        let written = match args.format {
            Format::Text => report.write_text(args, &mut text),
            Format::Json => report.records().try_for_each(|record| writeln!(text, "{record}")),
        };
        let distance = 1.0 - 1.0 / (1.0 + profile.changes.len() as f64);
        Outcome { report: Ok(written.map(|()| text)), distance, errors }
    }
}

struct Report<'a> {
    analysis: &'a Analysis,
    profile: &'a Profile,
}

impl Report<'_> {
    fn line_of_row(&self, row: usize) -> Option<u32> {
        self.profile.items[row].map(|item| self.analysis.line_number_of(item))
    }

    fn records(&self) -> impl Iterator<Item = Value> {
        let Report { analysis, profile } = *self;
        let mut is_edited = vec![false; profile.items.len()];
        for change in &profile.changes {
            if let Change::Edited { row, .. } | Change::Removed { row, .. } = *change {
                is_edited[row] = true;
            }
        }
        let rows = profile
            .trace
            .functions
            .iter()
            .flat_map(|function| function.instructions.clone().map(move |row| (function, row)));
        rows.map(move |(function, row)| {
            let traced = &profile.trace.instructions[row];
            let awaited = if traced.times.hits > 0 { profile.awaited_items(analysis, row) } else { Vec::new() };
            json!({
                "symbol": function.symbol,
                "address": traced.address,
                "instruction": traced.text,
                "hits": traced.times.hits,
                "latency": traced.times.latency,
                "stall": traced.times.stall,
                "idle": traced.times.idle,
                "has_stalls": profile.trace.has_stalls,
                "source": Some(&traced.source).filter(|source| !source.is_empty()),
                "line": self.line_of_row(row),
                "changed": is_edited[row],
                "awaited_lines": Vec::from_iter(awaited.into_iter().map(|item| analysis.line_number_of(item))),
            })
        })
    }

    fn write_text(&self, args: &Args, out: &mut impl Write) -> io::Result<()> {
        let (trace, total) = (&self.profile.trace, self.profile.total);
        let ran = |rows: &std::ops::Range<usize>| trace.instructions[rows.clone()].iter().any(|row| row.times.hits > 0);
        let symbols = trace.functions.iter().filter(|it| ran(&it.instructions)).filter_map(|it| it.symbol.as_deref());
        let name = Some(list(symbols.take(LOOPS_LISTED).map(shortened), "and")).filter(|names| !names.is_empty());
        let stalls = match trace.has_stalls {
            true => format!(", of which they stalled for {} and idled for {}", total.stall, total.idle),
            false => ". This older form of trace does not tell stalls apart".to_owned(),
        };
        let (hits, latency) = (count(total.hits, "instruction"), count(total.cycles(), "cycle"));
        writeln!(out, "{}: the traced waves ran {hits} in {latency}{stalls}.", name.as_deref().unwrap_or("Trace"))?;
        if args.file.is_none() {
            writeln!(out, "Lines are those of `amdgcn-ls profile --listing`.")?;
        }
        self.write_changes(out)?;
        self.write_loops(out)?;
        self.write_stalls(args.top, out)
    }

    fn write_changes(&self, out: &mut impl Write) -> io::Result<()> {
        let Some(summary) = self.profile.changes_text() else { return Ok(()) };
        writeln!(out, "\n{summary}:")?;
        let traced = |row: usize| shortened(&self.profile.trace.instructions[row].text);
        for change in self.profile.changes.iter().take(CHANGES_LISTED) {
            let (item, note) = match *change {
                Change::Edited { item, row } => (item, format!("was {}", traced(row))),
                Change::Added { item } => (item, "is not in the trace".to_owned()),
                Change::Removed { row, near } => (near, format!("followed {}, which is gone", traced(row))),
            };
            writeln!(out, "  line {} {note}", self.analysis.line_number_of(item))?;
        }
        match self.profile.changes.len().saturating_sub(CHANGES_LISTED) {
            0 => Ok(()),
            more => writeln!(out, "  and {more} more"),
        }
    }

    fn write_loops(&self, out: &mut impl Write) -> io::Result<()> {
        let loops = self.profile.hot_loops(self.analysis);
        if !loops.is_empty() {
            writeln!(out, "\nHot loops\n  {:>16}  {:>6}  {:>9}  cycles a round", "lines", "time", "rounds")?;
        }
        for one in loops.iter().take(LOOPS_LISTED) {
            let lines =
                format!("{} to {}", self.analysis.line_number_of(one.first), self.analysis.line_number_of(one.last));
            let share = 100.0 * self.profile.share(one.times);
            writeln!(out, "  {lines:>16}  {share:>5.1}%  {:>9}  {:>14}", one.rounds, one.cycles_per_round())?;
        }
        Ok(())
    }

    fn write_stalls(&self, top: usize, out: &mut impl Write) -> io::Result<()> {
        let (trace, view) = (&self.profile.trace, View::new(self.analysis, FileId::MAIN));
        let lost = |row: usize| trace.lost_cycles(&trace.instructions[row]);
        let mut rows = Vec::from_iter((0..trace.instructions.len()).filter(|&row| lost(row) > 0));
        rows.sort_by_key(|&row| std::cmp::Reverse(lost(row)));
        let (heading, column) =
            if trace.has_stalls { ("Longest stalls", "stall a hit") } else { ("Slowest instructions", "cycles a hit") };
        writeln!(
            out,
            "\n{heading}\n  {:>6}  {:>9}  {:>6}  {:>8}  {column:>12}  instruction",
            "line", "address", "time", "hits"
        )?;
        for row in rows.into_iter().take(top) {
            let traced = &trace.instructions[row];
            let line = self.line_of_row(row).map_or("-".to_owned(), |line| line.to_string());
            let address = traced.address.map_or("-".to_owned(), |address| format!("{address:#x}"));
            let (share, hits) = (100.0 * self.profile.share(traced.times), traced.times.hits);
            let place =
                traced.source.split(" -> ").next().and_then(|path| path.rsplit('/').next()).filter(|it| !it.is_empty());
            let source = place.map(|place| format!("  ; {}", normalize_untrusted_str(place))).unwrap_or_default();
            let (each, text) = (lost(row) / hits.max(1), shortened(&traced.text));
            writeln!(out, "  {line:>6}  {address:>9}  {share:>5.1}%  {hits:>8}  {each:>12}  {text}{source}")?;
            let awaited = self.profile.awaited_items(self.analysis, row);
            let skipped = awaited.len().saturating_sub(LOADS_LISTED);
            if skipped > 0 {
                writeln!(out, "{:55}for {}, and", "", count(skipped, "earlier instruction"))?;
            }
            for &item in &awaited[skipped..] {
                writeln!(out, "{:55}for line {}: {}", "", self.analysis.line_number_of(item), short_text(view, item))?;
            }
        }
        Ok(())
    }
}
