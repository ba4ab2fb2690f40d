//! Puts what the emulator found into words, on the statements that did it.

use amdgcn_analysis::{Analysis, Diagnostic, code_named, run_codes};
use amdgcn_assembler::finding::{Finding, Site};
use amdgcn_assembler::wording::count;
use amdgcn_assembler::{FileId, FindingCode, FrameKind, Severity};
use amdgcn_emulator::{AccessKind, Actor, Awaited, Fault, IMAGE_ADDRESS, Machine, Place, RaceCause, Region, WaveId};
use amdgcn_isa::semantics::Waits;
use rustc_hash::FxHashSet;

use crate::compare::WrongResult;
use crate::prepare::Prepared;
use crate::settings::dimensions;

/// An address below this is taken for an offset from a null pointer.
const NULL_REACH: u64 = 1 << 32;

/// A run reports some faults under the code of the lint that looks for them while the user types.
fn lint_code(name: &str) -> FindingCode {
    code_named(name).expect("a lint declares this code")
}

/// The LDS drops a write that is out of range, and gives such a read zeros. Tensile and Triton switch lanes off that way,
/// with a round address such as 0xf00000, 0x7fffffff or 0x80000000, to which the instruction adds an offset of 16 bits.
fn is_parked(Place { region, offset }: Place) -> bool {
    const ROUND: u32 = 1 << 20;
    let next = (offset as u32).wrapping_add(1);
    region == Region::Lds && next >= ROUND && next % ROUND <= 1 << 16
}

fn verb(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Read => "reads",
        AccessKind::Write => "writes",
        AccessKind::Atomic => "updates",
    }
}

impl Prepared {
    /// Such as "workgroup (1, 0), wave 2".
    pub fn wave_name(&self, wave: WaveId) -> String {
        let id = self.launch.workgroup_id(wave.workgroup);
        let id = Vec::from_iter(id[..dimensions(self.launch.workgroups)].iter().map(u32::to_string));
        let workgroup = if id.len() == 1 { id.concat() } else { format!("({})", id.join(", ")) };
        format!("workgroup {workgroup}, wave {}", wave.wave)
    }

    pub(crate) fn actor_name(&self, actor: Actor) -> String {
        self.wave_name(actor.wave) + &actor.lane.map_or(String::new(), |lane| format!(", lane {lane}"))
    }

    /// All that the run has found, with the wrong results last. A line has one finding of each code.
    pub fn findings(&self, analysis: &Analysis, machine: &Machine) -> Vec<Finding> {
        let program = analysis.program();
        let mut seen = FxHashSet::default();
        let wrong_results = self.wrong_results(machine);
        let worded = |found: &amdgcn_emulator::Finding| {
            let mut finding = self.word(analysis, found);
            // Correct kernels let several waves store one value, but in a wrong buffer it is likely to be the cause.
            if let Fault::Race { place, cause: RaceCause::SameValue, .. } = found.fault
                && wrong_results.iter().any(|wrong| place.region == Region::Buffer(wrong.buffer))
            {
                finding.code = run_codes::GLOBAL_RACE;
                finding.message += ". The buffer is wrong, so should they write different elements?";
            }
            finding
        };
        let mut findings = Vec::from_iter(machine.findings().iter().map(worded));
        findings.retain(|Finding { code, site: Site { origin, .. }, .. }| {
            let lines = Vec::from_iter(program.chain(*origin).map(|link| (program.frame(link.frame).file, link.line)));
            seen.insert((code.name, code.severity, lines))
        });
        findings.extend(wrong_results.iter().map(|wrong| self.word_wrong_result(analysis, wrong)));
        findings
    }

    /// It stands on the store that wrote the first wrong element, or else on the kernel's label.
    pub fn word_wrong_result(&self, analysis: &Analysis, wrong: &WrongResult) -> Finding {
        let site = wrong.writer.map_or(self.label(analysis), |writer| self.site(analysis, writer.instruction));
        Finding::new(run_codes::WRONG_RESULT, site, &wrong.message)
    }

    /// The findings that are not silenced, each in the file whose line leads to it, which may be an include.
    pub fn diagnostics(&self, analysis: &Analysis, machine: &Machine) -> Vec<Diagnostic> {
        let program = analysis.program();
        let place = |finding: &Finding| {
            let mut frames = program.chain(finding.site.origin).map(|link| program.frame(link.frame));
            analysis
                .place(finding, frames.find(|frame| frame.kind == FrameKind::File).map_or(FileId::MAIN, |it| it.file))
        };
        self.findings(analysis, machine).iter().filter_map(place).collect()
    }

    fn label(&self, analysis: &Analysis) -> Site {
        let kernel = &analysis.program().kernels()[self.kernel];
        kernel.label.unwrap_or(kernel.header).whole()
    }

    /// The statement of the instruction at this offset of the image.
    pub fn site(&self, analysis: &Analysis, instruction: u32) -> Site {
        let item = self.layout.item_at(instruction);
        item.map_or_else(|| self.label(analysis), |item| analysis.items()[item as usize].origin.whole())
    }

    pub fn word(&self, analysis: &Analysis, finding: &amdgcn_emulator::Finding) -> Finding {
        let (actor, site) = (self.actor_name(finding.actor), self.site(analysis, finding.actor.instruction));
        let new = |code: FindingCode, message: String| Finding::new(code, site, message);
        match finding.fault {
            Fault::OutOfBounds { place, kind, bytes, size } => {
                let mut code =
                    if place.region == Region::Lds { lint_code("lds-out-of-range") } else { run_codes::OUT_OF_BOUNDS };
                if is_parked(place) {
                    code.severity = Severity::Hint;
                }
                let access = format!("{actor} {} {} at {}", verb(kind), count(bytes, "byte"), self.place_name(place));
                new(code, access + &self.bounds(place, size))
            }
            Fault::Misaligned { place, kind, alignment } => new(
                run_codes::MISALIGNED_ACCESS,
                format!(
                    "{actor} {} {}, and the address must be a multiple of {alignment}",
                    verb(kind),
                    self.place_name(place)
                ),
            ),
            Fault::Race { place, kind, other, other_kind, cause } => {
                let mut code = if place.region == Region::Lds { lint_code("lds-race") } else { run_codes::GLOBAL_RACE };
                if cause == RaceCause::SameValue {
                    code.severity = Severity::Hint;
                }
                let (place, rival) = (self.place_name(place), self.actor_name(other));
                let too = if kind == other_kind { " too" } else { "" };
                let reason = self.race_reason(cause, other.wave.workgroup == finding.actor.wave.workgroup);
                let message =
                    format!("{actor} {} {place}, which {rival} {}{too}. {reason}", verb(kind), verb(other_kind));
                new(code, message)
                    .related(self.site(analysis, other.instruction), format!("{rival} {} it here", verb(other_kind)))
            }
            Fault::MissingWait { subject, load, counter, count } => {
                let mut waits = Waits::NONE;
                waits.tighten(counter, count);
                let remedy = waits.instructions(&self.launch.target).join("` and `");
                let subject = match subject {
                    Awaited::Register(register) => format!("`{register}`"),
                    Awaited::Lds(offset) => self.place_name(Place { region: Region::Lds, offset: offset.into() }),
                };
                let message =
                    format!("{actor} uses {subject} while a load may still be writing it: wait with `{remedy}`");
                new(lint_code("missing-wait"), message).related(self.site(analysis, load), "it is in flight from here")
            }
            Fault::UnwrittenMemory { place } => {
                let name = self.place_name(place);
                let mut message =
                    format!("{actor} reads {name}, which nothing has written, and the results depend on it");
                if let Region::Buffer(buffer) = place.region {
                    let own = &self.buffers[buffer];
                    message += &format!(
                        ". Give the buffer the contents that the host does, such as `{}:zeros`",
                        own.type_text()
                    );
                }
                new(run_codes::UNWRITTEN_MEMORY, message)
            }
            Fault::EndlessLoop { is_certain: true } => new(
                run_codes::ENDLESS_LOOP,
                format!("{actor} never leaves this loop: each round is the same, and no other wave can change that"),
            ),
            Fault::EndlessLoop { is_certain: false } => new(
                run_codes::ENDLESS_LOOP,
                format!(
                    "{actor} is still here at the limit of instructions. If the loop does end, raise `--max-steps`"
                ),
            ),
            Fault::ClosedBarrier { absent } => {
                let found =
                    new(lint_code("barrier-mismatch"), format!("{actor} waits at a barrier that can never open"));
                absent.into_iter().fold(found, |found, absent| {
                    let note = format!("{} stays here, and does not arrive", self.wave_name(absent.wave));
                    found.related(self.site(analysis, absent.instruction), note)
                })
            }
            Fault::FirstNan { register, is_infinity } => {
                let what = if is_infinity { "infinity" } else { "NaN" };
                new(run_codes::FIRST_NAN, format!("{actor} makes the run's first {what}, in `{register}`"))
            }
            Fault::Unsupported { mnemonic } => {
                new(run_codes::CANNOT_RUN, format!("the emulator cannot run this `{mnemonic}`, so {actor} stops here"))
            }
            Fault::NoInstruction { address } => {
                let is_inside = address.wrapping_sub(IMAGE_ADDRESS) <= self.launch.image.len() as u64;
                let message = match is_inside {
                    true => {
                        format!("{actor} goes on from here to bytes that are no instruction. Is an `s_endpgm` missing?")
                    }
                    false => format!("{actor} jumps to the address {address:#x}, where there is no code"),
                };
                new(run_codes::KERNEL_ABORT, message)
            }
            Fault::Trap { mnemonic } => {
                new(run_codes::KERNEL_ABORT, format!("{actor} stops the launch with `{mnemonic}`"))
            }
            Fault::MemoryLimit => new(
                run_codes::CANNOT_RUN,
                format!(
                    "the run has reached its limit of memory in {actor}. Raise `--max-memory`, or use `--no-checks`, which needs less"
                ),
            ),
        }
    }

    /// Such as "offset 160 of `in` (`in[40]`)".
    fn place_name(&self, place @ Place { region, offset }: Place) -> String {
        let whole = match region {
            Region::Buffer(buffer) => {
                let own = &self.buffers[buffer];
                let byte = u64::try_from(offset).ok().filter(|_| !own.is_raw);
                let element =
                    byte.map(|byte| format!(" (`{}`)", own.element_name(own.elements_in(&(byte..byte)).start)));
                format!("`{}`{}", own.name, element.unwrap_or_default())
            }
            Region::Arguments => "the arguments".into(),
            Region::Packet => "the dispatch packet".into(),
            Region::Image => "the kernel's code and data".into(),
            Region::Lds if is_parked(place) => return format!("offset {:#x} of the LDS", offset as u32),
            Region::Lds => "the LDS".into(),
            Region::Scratch => "its scratch memory".into(),
            Region::Unmapped => return format!("the address {offset:#x}"),
        };
        format!("offset {offset} of {whole}")
    }

    /// Ends the sentence about an access that lies outside its region, which has `size` bytes.
    fn bounds(&self, place @ Place { region, offset }: Place, size: u64) -> String {
        let is_far = offset.unsigned_abs().saturating_sub(size) >= 1 << 30;
        let advice = match region {
            _ if is_parked(place) => {
                return ", far beyond its end, as kernels do on purpose to switch a lane off".into();
            }
            Region::Unmapped if (offset as u64) < NULL_REACH => {
                return ", which is in no buffer. Is the pointer null, or has it lost its high half?".into();
            }
            Region::Unmapped => return ", which is in no buffer".into(),
            Region::Lds if size == 0 => ". If the launch adds LDS, give its size with `--dynamic-lds`",
            Region::Buffer(_) if is_far && offset < 0 => ". Has a 32-bit offset been widened with its sign?",
            Region::Buffer(_) if is_far => {
                ". Has a 32-bit offset wrapped, or a negative one been widened without its sign?"
            }
            _ => "",
        };
        let side =
            if offset < 0 { "before its start".into() } else { format!("but there are only {}", count(size, "byte")) };
        format!(", {side}{advice}")
    }

    fn race_reason(&self, cause: RaceCause, is_one_workgroup: bool) -> &'static str {
        match cause {
            RaceCause::Unordered if is_one_workgroup => "No barrier lies between the two",
            RaceCause::Unordered => "Nothing orders the two workgroups",
            RaceCause::SameValue => "Nothing orders the two, but both write the same value",
            RaceCause::StoreInFlight => "The writer does not wait for its store before it signals the other wave",
            RaceCause::NotWrittenBack => {
                "The store may stay in the writer's cache: it needs the scope of the device, or a write-back before the flag"
            }
            RaceCause::NotInvalidated => {
                "The load may come from a stale cache: it needs the scope of the device, or an invalidation after the flag"
            }
        }
    }
}
