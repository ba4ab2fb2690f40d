//! What a register holds at an instruction, and where that comes from or goes.

use amdgcn_assembler::wording::list;
use amdgcn_assembler::{Cancellation, FrameId, FrameKind};
use amdgcn_flow::dry_run::{Change, Held, Question};
use amdgcn_flow::launch::{KernelEntry, Launch};
use amdgcn_flow::registers::Links;
use amdgcn_flow::{Function, RegisterAccess, Registers, VECTORS};
use amdgcn_isa::hardware::buffer_resource::{BufferResource, ResourceField};
use amdgcn_isa::semantics::{Purpose, Space};
use amdgcn_lints::wording::{Wording, number};

use super::launch::describe_size;
use super::mask;
use super::navigation::readers;
use super::subject::Subject;
use crate::line::SourceLine;
use crate::page::code;
use crate::{Page, View};

/// Of a macro call, this many instructions are reported.
const MOST_INSTRUCTIONS: usize = 16;
const LANES_SHOWN: usize = 8;
const MOST_LINES: usize = 6;

/// One register of one instruction, as it is read or as it is written.
#[derive(Clone, Debug)]
pub struct RegisterReport {
    /// An index among the items.
    pub item: u32,
    pub register: String,
    pub is_write: bool,
    /// The parts of it of which something is known, each with a phrase that has code spans.
    pub values: Vec<(String, String)>,
    /// For a single register that the dry run knows: a number for each work-item, or `None` where its lane is off.
    pub numbers: Option<Vec<Option<u32>>>,
    /// The items that write what is read, or that read what is written.
    pub linked_items: Vec<u32>,
    pub page: Page,
}

impl<'a> View<'a> {
    /// For a hover. Empty unless a register is at the column.
    pub(crate) fn register_page(self, line: &SourceLine<'a>, column: u32) -> Page {
        let mut page = Page::default();
        if self.knows_flow() {
            let subjects = self.operand_subjects(line, column);
            let reports = subjects.first().map(|subject| self.reports(&[*subject]));
            reports.into_iter().flatten().for_each(|report| page.append(report.page));
            if subjects.len() > 1 && !page.is_empty() {
                page.prose("This line is assembled more than once. This is its first run.");
            }
        }
        page
    }

    /// Every register of the line's instruction, or of the first instructions of its macro call.
    pub fn register_reports(self, line: u32) -> Vec<RegisterReport> {
        let own = self.own_items(line).next();
        let items = own.map_or_else(|| self.reach(line), |item| item..item + 1).take(MOST_INSTRUCTIONS);
        items.flat_map(|item| self.reports(&self.subjects_of(item, |_| true))).collect()
    }

    /// The launch of the kernel whose label is on the line.
    pub fn launch_on(self, line: u32) -> Option<Page> {
        let is_here = |origin| self.program.chain(origin).any(|link| self.is_on_line(link, line));
        let kernel = self.program.kernels().iter().position(|kernel| kernel.label.is_some_and(is_here))?;
        Some(self.launch_page(kernel)).filter(|page| !page.is_empty())
    }

    /// Words the dry run's values. `active` says for each work-item whether its lane is on.
    pub(crate) fn wording<'w>(self, launch: &'w Launch, active: Option<&'w [bool]>) -> Wording<'w>
    where
        'a: 'w,
    {
        Wording {
            launch,
            active,
            line: Box::new(move |position| self.describe_item(self.analysis.graph().item_at(position))),
        }
    }

    /// Such as "line 12", or "line 12, in `load_tile`".
    pub(super) fn describe_item(self, item: u32) -> String {
        let origin = self.item(item).origin;
        let place = self.describe_origin(self.shown_origin(origin, FrameId(0)));
        let mut frames = self.program.chain(origin).map(|link| self.program.frame(link.frame).kind);
        match frames.find_map(|kind| if let FrameKind::Macro(index) = kind { Some(index) } else { None }) {
            Some(index) => {
                format!("{place} (in {})", code(self.program.name(self.program.macros()[index as usize].name)))
            }
            None => place,
        }
    }

    /// The subjects belong to one instruction. What it reads comes first.
    fn reports(self, subjects: &[Subject]) -> Vec<RegisterReport> {
        let Some(position) = subjects.first().map(|subject| subject.position) else { return Vec::new() };
        let graph = self.analysis.graph();
        let function = &graph.function(self.program, position.function);
        let accesses = Vec::from_iter(subjects.iter().filter_map(|subject| subject.access_in(function)));
        let kernel = graph.kernel_around(self.program, position);
        let reads = accesses.iter().filter(|access| access.reads && !access.keeps).map(|&access| (access, false));
        let uses =
            Vec::from_iter(reads.chain(accesses.iter().filter(|access| access.writes).map(|&access| (access, true))));
        let questions = uses.iter().flat_map(|&(access, is_after)| {
            let words = access.registers.numbers().filter_map(|first| Registers { first, count: 1 }.register());
            words.map(move |register| Question { position, register, is_after })
        });
        let ask = |kernel| {
            graph.values_at(self.program, kernel, &questions.collect::<Vec<_>>(), &Cancellation::default()).ok()
        };
        let mut answers = kernel.and_then(ask).map(|answers| answers.held).unwrap_or_default().into_iter();
        let report = |(access, is_write): (RegisterAccess, bool)| {
            let words = Vec::from_iter(answers.by_ref().take(access.registers.count.into()));
            let words = &words.into_iter().collect::<Option<Vec<Held>>>().unwrap_or_default();
            let active = words.first().filter(|_| access.registers.are_in(VECTORS)).map(|word| &word.lanes[..]);
            Sighting { view: self, function, kernel, step: position.step, access, is_write, words, active }.report()
        };
        uses.into_iter().map(report).collect()
    }
}

struct Sighting<'a> {
    view: View<'a>,
    function: &'a Function<'a>,
    kernel: Option<&'a KernelEntry>,
    step: usize,
    access: RegisterAccess,
    is_write: bool,
    /// Empty if the dry run did not get here.
    words: &'a [Held],
    active: Option<&'a [bool]>,
}

impl Sighting<'_> {
    fn report(&self) -> RegisterReport {
        let Sighting { function, step, access, .. } = *self;
        let (registers, mask) = (access.registers, self.mask());
        let is_mask = mask.is_some();
        let values = mask.map_or_else(|| self.values(), |text| vec![(registers, text)]);
        let verb = if self.is_write { "becomes" } else { "holds" };
        let mut page = Page::default();
        match &values[..] {
            [(part, text)] => page.prose(format!("`{part}` {verb} {text}.")),
            _ => page.prose(
                values.iter().map(|(part, text)| format!("- `{part}` {verb} {text}")).collect::<Vec<_>>().join("\n"),
            ),
        }
        let numbers = self.numbers();
        let varies = self.words.iter().any(|word| word.value.numbers.len() > 1);
        if let Some(numbers) = numbers.as_ref().filter(|_| varies && !is_mask) {
            page.append(self.lanes(numbers));
        }
        page.append(self.resource());
        let links = if self.is_write {
            readers(function, step, registers, access.part)
        } else {
            function.writes_reaching(step, registers, access.part)
        };
        let mut sentences = Vec::from_iter(self.change().filter(|_| !page.is_empty()));
        sentences.push(self.provenance(&links, page.is_empty() || !sentences.is_empty()));
        if let Some(kernel) = self.kernel.filter(|kernel| varies && kernel.launch.size_source.is_guess()) {
            sentences.push(format!("The workgroup is taken to have {}.", describe_size(&kernel.launch)));
        }
        page.prose(sentences.join(" ").trim());
        RegisterReport {
            item: function.item_index(step),
            register: registers.to_string(),
            is_write: self.is_write,
            values: values.into_iter().map(|(part, text)| (part.to_string(), text)).collect(),
            numbers,
            linked_items: links.links.iter().map(|link| function.item_index(link.step)).collect(),
            page,
        }
    }

    fn mask(&self) -> Option<String> {
        let wording = self.wording()?;
        let first_lane = mask::first_lane(self.function, self.step, &self.access, wording.launch.wave_size)?;
        mask::describe(&Vec::from_iter(self.words.iter().map(|word| &word.value)), first_lane, &wording)
    }

    /// Neighbours with one value are joined.
    fn values(&self) -> Vec<(Registers, String)> {
        let Some(wording) = self.wording() else { return Vec::new() };
        let words = Vec::from_iter(self.words.iter().map(|word| &word.value));
        let (mut values, mut index): (Vec<(Registers, String)>, usize) = (Vec::new(), 0);
        while index < self.words.len() {
            let (text, count) = wording.describe(&words[index..]);
            let part = Registers { first: self.access.registers.first + index as u16, count: count as u8 };
            match (values.last_mut(), text) {
                (Some((last, same)), Some(text)) if *same == text && last.numbers().end == part.first => {
                    last.count += part.count
                }
                (_, text) => values.extend(text.map(|text| (part, text))),
            }
            index += count;
        }
        values
    }

    fn numbers(&self) -> Option<Vec<Option<u32>>> {
        let [word] = self.words else { return None };
        let (numbers, work_items) = (&word.value.numbers, self.kernel?.launch.work_items() as usize);
        let number = |item: usize| self.active.is_none_or(|active| active[item]).then(|| numbers[item % numbers.len()]);
        word.value.terms.is_empty().then(|| (0..work_items).map(number).collect())
    }

    fn wording(&self) -> Option<Wording<'_>> {
        Some(self.view.wording(&self.kernel?.launch, self.active))
    }

    /// How the value differs when the instruction runs again.
    fn change(&self) -> Option<String> {
        let changed = self.words.iter().position(|word| word.change != Change::Never)?;
        let is_in_loop = self.function.innermost_loop(self.function.block_of(self.step)).is_some();
        let stride = match &self.words[changed].change {
            Change::Stride(stride) if is_in_loop && changed == 0 => self.wording()?.formula(stride),
            _ => None,
        };
        Some(match stride {
            Some(stride) => format!("That is in the loop's first round, and each round adds {stride}."),
            None if is_in_loop => "That is in the loop's first round.".into(),
            None => "On other paths, it may differ.".into(),
        })
    }

    /// The first lanes of the first waves, or for a scalar the first waves.
    fn lanes(&self, numbers: &[Option<u32>]) -> Page {
        let wave_size = self.kernel.map_or(64, |kernel| kernel.launch.wave_size.into());
        let row = |head: String, cells: &mut dyn Iterator<Item = String>| {
            let mut cells = [head].into_iter().chain(cells);
            std::array::from_fn::<_, { LANES_SHOWN + 1 }, _>(|_| cells.next().unwrap_or_default())
        };
        let cell = |value: &Option<u32>| value.map_or("off".into(), number);
        let indices = |count: usize| (0..count).map(|index| index.to_string());
        let waves = numbers.chunks(wave_size);
        let rows = if self.access.registers.are_in(VECTORS) {
            let of_waves =
                waves.take(2).enumerate().map(|(index, wave)| row(format!("wave {index}"), &mut wave.iter().map(cell)));
            [row("lane".into(), &mut indices(numbers.len()))].into_iter().chain(of_waves).collect()
        } else {
            vec![
                row("wave".into(), &mut indices(waves.len())),
                row("value".into(), &mut waves.map(|wave| cell(&wave[0]))),
            ]
        };
        let mut page = Page::default();
        page.table(&rows);
        page
    }

    /// The fields of a buffer resource that are known.
    fn resource(&self) -> Page {
        let (mut page, registers) = (Page::default(), self.access.registers);
        let space = self.function.instruction(self.step).and_then(|instruction| Some(instruction.memory()?.space));
        let is_resource =
            self.access.purpose == Purpose::Address && registers.count == 4 && space == Some(Space::Buffer);
        let (true, [_, _, _, _]) = (is_resource, self.words) else { return page };
        let words = [0, 1, 2, 3].map(|word| self.words[word].sure_bits);
        let (resource, target) = (BufferResource::new(words), self.view.program.target());
        let rows = ResourceField::all(target).into_iter().filter_map(|field| {
            let value = resource.get(&field)?;
            let shown = if value <= 0x10000 { value.to_string() } else { format!("{value:#x}") };
            Some([field.name.to_owned(), shown, field.meaning(value).to_owned()])
        });
        let rows = Vec::from_iter(rows);
        if !rows.is_empty() {
            page.prose(format!("As a buffer resource on {}:", target.processor()));
            page.table(&rows);
        }
        page
    }

    fn provenance(&self, links: &Links, names_register: bool) -> String {
        let registers = self.access.registers;
        let subject = if names_register { format!("`{registers}`") } else { "It".into() };
        let mut lines =
            Vec::from_iter(links.links.iter().map(|link| self.view.describe_item(self.function.item_index(link.step))));
        lines.dedup();
        if lines.len() > MOST_LINES {
            let others = lines.split_off(MOST_LINES - 1).len();
            lines.push(format!("{others} more"));
        }
        let lines = (!lines.is_empty()).then(|| list(lines, "and"));
        let is_given = |kernel: &KernelEntry| {
            registers.register().is_some_and(|register| kernel.launch.value_of(register).is_some())
        };
        let entry = match self.kernel.filter(|kernel| kernel.entry.function == self.function.id) {
            _ if !links.from_entry || links.passes_unknown => None,
            Some(kernel) if is_given(kernel) => Some("is set by the launch"),
            Some(_) => Some("is not set"),
            None => Some("comes from before this code"),
        };
        match (lines, entry) {
            (Some(lines), _) if self.is_write => format!("{subject} is read on {lines}."),
            (Some(lines), None) => format!("{subject} is written on {lines}."),
            (Some(lines), Some(entry)) => format!("{subject} is written on {lines}; on some path, it {entry}."),
            (None, Some(entry)) => format!("{subject} {entry}."),
            (None, None) if self.is_write && !links.passes_unknown => {
                format!("{subject} is not read afterwards in this code.")
            }
            (None, None) => String::new(),
        }
    }
}
