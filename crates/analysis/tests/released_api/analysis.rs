//! The items of `amdgcn-analysis` 0.1.0.

use std::fmt::Debug;
use std::hash::Hash;

use amdgcn_analysis::*;

use crate::any;

fn functions() {
    returns! {
        Analysis::target(&Analysis) -> &amdgcn_isa::Target;
        Analysis::target_choice(&Analysis) -> &TargetChoice;
        Analysis::dialect(&Analysis) -> Dialect;
        Analysis::file(&Analysis, FileId) -> &SourceFile;
        Analysis::file_at(&Analysis, &std::path::Path) -> Option<FileId>;
        Analysis::text(&Analysis, Origin) -> &str;
        Analysis::items(&Analysis) -> &[Item];
        Analysis::instruction(&Analysis, InstructionId) -> &amdgcn_isa::Instruction;
        Analysis::sections(&Analysis) -> &[Section];
        Analysis::item_bytes(&Analysis, &Item) -> Vec<u8>;
        Analysis::section_bytes(&Analysis, SectionId) -> Vec<u8>;
        Analysis::live_registers(&Analysis, u32) -> Option<Live>;
        Analysis::peak_of_live_registers(&Analysis, std::ops::Range<u32>) -> Option<(u32, Live)>;
        Analysis::kernels(&Analysis) -> Vec<kernel::KernelResources>;
        Analysis::anchor(&Analysis, Origin, FileId) -> Option<Origin>;
        Analysis::main_line(&Analysis, Origin) -> u32;
        Analysis::locate(&Analysis, Origin, Option<amdgcn_syntax::Span>) -> Location;
        Analysis::diagnostics(&Analysis) -> Vec<Diagnostic>;
        Analysis::report(&Analysis, FileId, usize) -> Report;
        Analyzer::analyze(&mut Analyzer, &Document, &Options, &dyn Files, &Cancellation) -> Result<Analysis,
            Cancelled>;
        Analyzer::recycle(&mut Analyzer, Analysis) -> ();
        Cancellation::cancel(&Cancellation) -> ();
        Cancellation::check(&Cancellation) -> Result<(), Cancelled>;
        Code::summary(&Code) -> &'static str;
        Code::all() -> Vec<Code>;
        Code::named(&str) -> Option<Code>;
        Document::new(&str) -> Document;
        Document::replace_lines(&mut Document, std::ops::Range<u32>, Vec<&str>) -> ();
        Document::line_count(&Document) -> u32;
        Document::line(&Document, u32) -> &str;
        Files::read(&dyn Files, &std::path::Path) -> std::io::Result<Document>;
        Files::read_bytes(&dyn Files, &std::path::Path) -> std::io::Result<Vec<u8>>;
        InstructionId::index(InstructionId) -> usize;
        Item::instruction(&Item) -> Option<InstructionId>;
        Severity::name(Severity) -> &'static str;
        TargetSetting::validate(&TargetSetting) -> Result<(), String>;
        TargetSetting::to_target(&TargetSetting) -> Option<amdgcn_isa::Target>;
        TargetSource::name(TargetSource) -> &'static str;
        analyze(&str, &Options, &dyn Files) -> Analysis;
        ide::Page::of(&str) -> ide::Page;
        ide::Page::is_empty(&ide::Page) -> bool;
        ide::Page::markdown(&ide::Page) -> String;
        ide::Page::plain_text(&ide::Page) -> String;
        ide::View::colours(ide::View, std::ops::Range<u32>) -> Vec<(Location, ide::Colour)>;
        ide::View::complete(ide::View, ide::Point) -> Option<ide::Completions>;
        ide::View::describe_candidate(ide::View, &str, ide::CandidateKind) -> Option<ide::Page>;
        ide::View::highlights(ide::View, ide::Point) -> Vec<ide::Highlight>;
        ide::View::hints(ide::View, std::ops::Range<u32>, ide::HintKinds) -> Vec<ide::Hint>;
        ide::View::hover(ide::View, ide::Point) -> Option<ide::Hover>;
        ide::View::definition(ide::View, ide::Point) -> Option<Location>;
        ide::View::references(ide::View, ide::Point) -> Vec<ide::Occurrence>;
        ide::View::links(ide::View) -> Vec<ide::Link>;
        ide::View::outline(ide::View) -> Vec<ide::OutlineEntry>;
        ide::View::folds(ide::View) -> Vec<ide::Fold>;
        ide::View::prepare_rename(ide::View, ide::Point) -> Result<Location, ide::Refusal>;
        ide::View::rename(ide::View, ide::Point, &str) -> Result<Vec<Location>, ide::Refusal>;
        ide::View::signature_help(ide::View, ide::Point) -> Option<amdgcn_isa::SignatureHelp>;
        ide::View::new(&Analysis, FileId) -> ide::View;
        ide::fits(&str, &str) -> bool;
        kernel::KernelResources::items(&kernel::KernelResources) -> std::ops::Range<u32>;
        kernel::KernelResources::summary(&kernel::KernelResources) -> String;
        kernel::KernelResources::explanation(&kernel::KernelResources) -> Vec<String>;
        kernel::Limit::name(kernel::Limit) -> &'static str;
    }
    iterates! {
        Analysis::files(&Analysis) -> (FileId, &SourceFile);
        Document::lines(&Document) -> &str;
    }
}

fn types() {
    let _: Cancelled = Cancelled;
    literal!(Code { name: &'static str, severity: Severity, documentation: &'static str });
    literal!(Diagnostic { code: Code, severity: Severity, location: Location, message: String, related: Vec<Related>,
        fixes: Vec<Fix> });
    exhaustive! { Dialect: Llvm | Listing | Sp3 | Clrx | Foreign }
    literal!(Edit { location: Location, text: String });
    let _: FileId = FileId::MAIN;
    literal!(Fix { title: String, preferred: bool, edits: Vec<Edit> });
    literal!(Item { kind: ItemKind, place: Place, origin: Origin });
    let _ = ItemKind::Instruction(any::<InstructionId>());
    let _ = ItemKind::Decoded(any::<InstructionId>());
    let _ = ItemKind::Padding(any::<u32>());
    exhaustive! { ItemKind: Instruction(_) | Decoded(_) | Padding(_) | Data | Gap }
    literal!(Live { vgprs: u16, agprs: u16 });
    literal!(Location { file: FileId, line: u32, span: amdgcn_syntax::Span });
    let _ = MemoryFiles(any::<std::collections::HashMap<std::path::PathBuf, String>>());
    literal!(Options { path: Option<std::path::PathBuf>, command_line: TargetSetting, configuration: TargetSetting,
        editor: TargetSetting, include_folders: Vec<std::path::PathBuf>, defines: Vec<(String, i64)>, severities:
        Vec<(String, Option<Severity>)>, skip_lints: bool });
    fields!(Origin { line: u32 });
    literal!(Place { section: SectionId, offset: u32 });
    literal!(Related { location: Location, message: String });
    literal!(Report { diagnostics: Vec<Diagnostic>, omitted: usize });
    literal!(Section { name: String, executable: bool, size: u32 });
    let _: SectionId = any::<u32>();
    exhaustive! { Severity: Error | Warning | Info | Hint }
    literal!(SourceFile { path: Option<std::path::PathBuf>, document: Document });
    literal!(TargetChoice { target: amdgcn_isa::Target, source: TargetSource, reason: String, alternatives:
        Vec<amdgcn_isa::Target>, is_hsa: bool, wave_size: Option<u8>, xnack: Option<bool>, sramecc: Option<bool> });
    literal!(TargetSetting { target: Option<String>, features: Option<String>, triple: Option<String> });
    exhaustive! { TargetSource: CommandLine | Comment | File | Configuration | Editor | RunLine | Inferred }
    literal!(ide::Candidate { label: String, kind: ide::CandidateKind, text: Option<String>, snippet: Option<String>,
        detail: String, page: ide::Page });
    exhaustive! { ide::CandidateKind: Mnemonic | Modifier | Value | Register | Function | Directive | Field | Label |
    Symbol | Macro | Parameter | Template }
    exhaustive! { ide::Colour: Mnemonic | Directive | Register | Modifier | Label | Symbol | Macro | Parameter |
    Inactive }
    literal!(ide::Completions { replaced: Location, candidates: Vec<ide::Candidate> });
    literal!(ide::Fold { lines: std::ops::RangeInclusive<u32>, is_comment: bool });
    literal!(ide::Highlight { location: Location, is_write: bool });
    literal!(ide::Hint { point: ide::Point, label: String, leads: bool });
    literal!(ide::HintKinds {
        resolved_registers: bool,
        decoded_words: bool,
        offsets: bool,
        bytes: bool,
        live_registers: bool
    });
    literal!(ide::Hover { location: Location, page: ide::Page });
    literal!(ide::Link { location: Location, file: FileId });
    literal!(ide::Occurrence { location: Location, is_definition: bool });
    literal!(ide::OutlineEntry { name: String, kind: ide::OutlineKind, detail: String, location: Location, last_line:
        u32, children: Vec<ide::OutlineEntry> });
    exhaustive! { ide::OutlineKind: Function | Label | Symbol | Macro }
    literal!(ide::Point { line: u32, column: u32 });
    let _: ide::Refusal = any::<String>();
    fields!(kernel::KernelResources { name: String, label: Option<Origin>, descriptor: Origin, vgprs: u32, agprs: u32,
        sgprs: u32, lds_bytes: Option<u32>, code_bytes: u32, waves_per_simd: Option<u32>, max_waves_per_simd: u32,
        wave_size: u8, limits: Vec<kernel::Limit>, complete: bool });
    let _ = kernel::Limit::Vgprs { allocated: any::<u32>(), goal: any::<u32>() };
    let _ = kernel::Limit::Sgprs { allocated: any::<u32>(), goal: any::<u32>() };
    let _ = kernel::Limit::Lds { allocated: any::<u32>(), goal: any::<u32>() };
    variants! { kernel::Limit: Vgprs { .. } | Sgprs { .. } | Lds { .. } | WorkgroupSize }
    let _: u64 = limits::FILE_BYTES;
}

fn traits() {
    implements! {
        Analysis: Clone, Debug, Send, Sync;
        Analyzer: Debug, Default, Send, Sync;
        Cancellation: Clone, Debug, Default, Send, Sync;
        Cancelled: Copy, Debug, Eq, Send, Sync;
        Code: Copy, Debug, Eq, Send, Sync;
        Diagnostic: Clone, Debug, Eq, Send, Sync;
        Dialect: Copy, Debug, Eq, Send, Sync;
        Document: Clone, Debug, Send, Sync;
        Edit: Clone, Debug, Eq, Send, Sync;
        FileId: Copy, Debug, Hash, Ord, Send, Sync;
        Fix: Clone, Debug, Eq, Send, Sync;
        InstructionId: Copy, Debug, Eq, Hash, Send, Sync;
        Item: Copy, Debug, Eq, Send, Sync;
        ItemKind: Copy, Debug, Eq, Hash, Send, Sync;
        Live: Copy, Debug, Default, Eq, Send, Sync;
        Location: Copy, Debug, Eq, Hash, Send, Sync;
        MemoryFiles: Clone, Debug, Default, Files, Send, Sync;
        Options: Clone, Debug, Default, Eq, Send, Sync;
        Origin: Copy, Debug, Eq, Hash, Send, Sync;
        Place: Copy, Debug, Default, Hash, Ord, Send, Sync;
        Related: Clone, Debug, Eq, Send, Sync;
        Report: Clone, Debug, Default, Eq, Send, Sync;
        Section: Clone, Debug, Eq, Send, Sync;
        Severity: Copy, Debug, Hash, Ord, Send, Sync;
        SourceFile: Clone, Debug, Send, Sync;
        TargetChoice: Clone, Debug, PartialEq, Send, Sync;
        TargetSetting: Clone, Debug, Default, Eq, Send, Sync;
        TargetSource: Copy, Debug, Ord, Send, Sync;
        ide::Candidate: Clone, Debug, Eq, Send, Sync;
        ide::CandidateKind: Copy, Debug, Eq, Send, Sync;
        ide::Colour: Copy, Debug, Eq, Send, Sync;
        ide::Completions: Clone, Debug, Eq, Send, Sync;
        ide::Fold: Clone, Debug, Eq, Send, Sync;
        ide::Highlight: Copy, Debug, Eq, Send, Sync;
        ide::Hint: Clone, Debug, Eq, Send, Sync;
        ide::HintKinds: Copy, Debug, Default, Eq, Send, Sync;
        ide::Hover: Clone, Debug, Eq, Send, Sync;
        ide::Link: Copy, Debug, Eq, Send, Sync;
        ide::Occurrence: Copy, Debug, Eq, Send, Sync;
        ide::OutlineEntry: Clone, Debug, Eq, Send, Sync;
        ide::OutlineKind: Copy, Debug, Eq, Send, Sync;
        ide::Page: Clone, Debug, Default, Eq, Send, Sync;
        ide::Point: Copy, Debug, Eq, Send, Sync;
        ide::View: Copy, Debug, Send, Sync;
        kernel::KernelResources: Clone, Debug, Eq, Send, Sync;
        kernel::Limit: Copy, Debug, Eq, Send, Sync;
    }
}
