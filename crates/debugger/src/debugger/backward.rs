//! Going backwards: a step, to the previous stop, and to the instruction that wrote a value.

use amdgcn_emulator::{Region, Wave, WaveId};
use amdgcn_isa::Register;

use super::Debugger;
use super::forward::Granularity;
use crate::breakpoints::Breakpoints;
use crate::code::{Code, is_vector, singles};
use crate::event::Reason;
use crate::goal::Passed;
use crate::scene::{Bits, Formats, Scene, Storage};
use crate::stack::Viewpoint;
use crate::timeline::{Interrupted, Timeline};

impl Debugger {
    /// Undoes the wave's last line, as a step over it would have run it.
    pub fn step_back(&mut self, id: WaveId, granularity: Granularity) -> Result<(), String> {
        let wave = self.wave(id)?;
        let entered = self.code.entered_expansions(wave, self.depth_of(id));
        let passed = Passed { calls: wave.calls().len() + 1, expansion: None };
        self.previous_stop = Some(self.machine().clone());
        let found = match granularity {
            Granularity::Instruction => {
                self.back_to_instruction(id, |_| true).map(|is_found| is_found.then_some(usize::MAX))
            }
            Granularity::Line => self.back_to_line(id, passed, &entered),
        };
        match found {
            Ok(Some(depth)) => self.stop(Reason::Step, id, depth),
            Ok(None) => self.stop(Reason::Entry, id, self.depth_of(id)),
            Err(Interrupted) => self.stop_where_it_is(Reason::Pause),
        }
        Ok(())
    }

    /// Goes to just before the latest instruction of a wave that is wanted, and tells whether there is one.
    pub(super) fn back_to_instruction(
        &mut self,
        id: WaveId,
        is_wanted: impl Fn(&Wave) -> bool,
    ) -> Result<bool, Interrupted> {
        let found = self.timeline.go_back_to(Some(id), &self.interrupt, |timeline| {
            let is_found = timeline.machine().current().is_some_and(|wave| wave.id() == id && is_wanted(wave));
            timeline.step().filter(|_| is_found)
        });
        found.map(|found| found.is_some())
    }

    /// Gives the depth of the line.
    fn back_to_line(
        &mut self,
        id: WaveId,
        passed: Passed,
        entered: &[amdgcn_assembler::FrameId],
    ) -> Result<Option<usize>, Interrupted> {
        let code = self.code.clone();
        if !self.back_to_instruction(id, |wave| !passed.contains(wave, &code))? {
            return Ok(None);
        }
        let Ok(wave) = self.wave(id) else { return Ok(None) };
        let depth = code.depth_within(wave.pc(), entered);
        let Some(closed) = code.levels(wave.pc()).get(depth).copied() else { return Ok(Some(depth)) };
        // That instruction was the last of a macro call, which starts after the latest one outside it.
        let call = Passed { calls: wave.calls().len() + 1, expansion: Some(closed.expansion) };
        self.back_to_instruction(id, |wave| wave.steps() == 0 || !call.contains(wave, &code))?;
        let is_at_start = |wave: &Wave| wave.id() == id && call.contains(wave, &code);
        while !self.machine().current().is_some_and(is_at_start) && self.timeline.step().is_some() {}
        Ok(Some(depth))
    }

    /// Goes back to the latest breakpoint or finding, or else to the start.
    pub fn reverse(&mut self) {
        self.previous_stop = Some(self.machine().clone());
        let Debugger { timeline, breakpoints, code, formats, findings, interrupt, .. } = self;
        let finding = findings.latest_before(timeline.now());
        let found = match breakpoints.is_empty() {
            true => Ok(None),
            false => {
                timeline.go_back_to(None, interrupt, |timeline| stop_at_next(timeline, breakpoints, code, formats))
            }
        };
        match (found, finding) {
            (Err(Interrupted), _) => self.stop_where_it_is(Reason::Pause),
            (Ok(found), Some((moment, stop))) if found.is_none() || moment >= self.timeline.now() => {
                self.timeline.seek(moment);
                self.stop(stop.reason, stop.wave, usize::MAX);
            }
            (Ok(Some((reason, wave, depth))), _) => self.stop(reason, wave, depth),
            (Ok(None), _) => {
                self.timeline.seek(0);
                let (wave, entry) = self.machine().current().map_or((self.focus, 0), |wave| (wave.id(), wave.pc()));
                self.stop(Reason::Entry, wave, self.code.depth_within(entry, &self.code.entry_expansions()));
            }
        }
    }

    /// Goes to just before the instruction that last wrote what an expression names. For a buffer's element that
    /// nothing has written yet, it goes forwards to the first store.
    pub fn go_to_writer(&mut self, expression: &str, viewpoint: Viewpoint) -> Result<(), String> {
        let storage = self.subject_of(expression, viewpoint)?.map(|subject| subject.storage);
        let (name, before) = (expression.trim(), self.machine().clone());
        let found = match storage {
            Some(Storage::Register(register, lane)) => self.back_to_register_write(viewpoint.wave, register, lane),
            Some(Storage::Memory(bits)) if bits.region != Region::Arguments => self.go_to_store(viewpoint.wave, bits),
            _ => return Err(format!("`{name}` is no register, lane, LDS word or buffer's element")),
        };
        let found = found.map_err(|Interrupted| "the search was interrupted")?;
        let (wave, lane) = found.ok_or_else(|| match storage {
            Some(Storage::Register(..)) => format!("no instruction of this wave has written `{name}` yet"),
            Some(Storage::Memory(Bits { region: Region::Lds, .. })) => {
                format!("this workgroup has not written `{name}` yet")
            }
            _ => format!("the run does not write `{name}`"),
        })?;
        self.previous_stop = Some(before);
        let lane = lane.map_or(String::new(), |lane| format!(" from lane {lane}"));
        self.stop(Reason::Writer(format!("This instruction writes {name}{lane}")), wave, usize::MAX);
        Ok(())
    }

    fn back_to_register_write(&mut self, id: WaveId, register: Register, lane: Option<usize>) -> Search {
        let code = self.code.clone();
        let lanes = lane.map_or(0..if is_vector(register) { code.lane_count() } else { 1 }, |lane| lane..lane + 1);
        let contents = |wave: &Wave| -> Vec<u32> {
            let of = |single: Register| lanes.clone().map(move |lane| wave.get(single.file, single.first, lane));
            singles(register).flat_map(of).collect()
        };
        self.timeline.go_back_to(Some(id), &self.interrupt, |timeline| {
            let own = timeline.machine().current().filter(|wave| wave.id() == id);
            let before = own.map(|wave| (contents(wave), wave.modes(), wave.exec()));
            let executed = timeline.step()?;
            let (old, modes, exec) = before?;
            // An instruction may write the value that was there, and may change a register that it does not name.
            let has_changed = timeline.machine().wave(id).is_some_and(|wave| contents(wave) != old);
            let is_active = !is_vector(register) || lanes.clone().any(|lane| exec >> lane & 1 == 1);
            let mut destinations = timeline.stepper.destinations(&code, executed.instruction).iter();
            let is_named = destinations.any(|used| {
                modes.register_of(used).overlaps(register) && !used.relative && !(used.keeps && lane.is_some())
            });
            (has_changed || is_named && is_active).then_some((id, None))
        })
    }

    fn go_to_store(&mut self, wave: WaveId, bits: Bits) -> Search {
        let probe = |timeline: &mut Timeline| {
            let executed = timeline.step()?;
            let is_own = bits.region != Region::Lds || executed.wave.workgroup == wave.workgroup;
            let store = timeline.stepper.stores.iter().rfind(|store| is_own && store.touches(bits))?;
            Some((executed.wave, store.actor.lane))
        };
        // Knowing the wave spares the replay of other workgroups. The bytes of one element may have several writers.
        let mut writers = bits.bytes().map(|byte| self.machine().writer(bits.region, wave, byte).map(|it| it.wave));
        let writer = writers.next().flatten().filter(|&first| writers.all(|other| other == Some(first)));
        let found = self.timeline.go_back_to(writer, &self.interrupt, probe)?;
        if found.is_some() || bits.region == Region::Lds {
            return Ok(found);
        }
        self.timeline.go_forwards_to(&self.interrupt, probe)
    }

    /// Goes to the store that last wrote a byte of a buffer, and gives its wave.
    pub(super) fn back_to_store(&mut self, buffer: usize, offset: u64) -> Search {
        self.go_to_store(self.focus, Bits { region: Region::Buffer(buffer), first: offset * 8, width: 8 })
    }
}

/// The wave and the lane of the instruction that was found.
type Search = Result<Option<(WaveId, Option<u8>)>, Interrupted>;

/// Runs one instruction, and tells how a breakpoint before it, or on what it stores, stops a run that goes backwards.
fn stop_at_next(
    timeline: &mut Timeline,
    breakpoints: &Breakpoints,
    code: &Code,
    formats: &Formats,
) -> Option<(Reason, WaveId, usize)> {
    let (state, moment) = (timeline.state(), timeline.now());
    let before = state.machine.current().filter(|wave| breakpoints.is_at(wave.pc())).and_then(|wave| {
        let mut hits = breakpoints.hits_before(Scene { code, state, wave, formats });
        hits.retain(|hit| breakpoints.stops_backwards(hit, moment));
        Some((breakpoints.reason(&hits), wave.id(), hits.iter().map(|hit| hit.depth).min()?))
    });
    let executed = timeline.step()?;
    let (state, stores) = (timeline.state(), &timeline.stepper.stores);
    let by_store = stores.first().and_then(|_| {
        let hits =
            breakpoints.hits_by(Scene { code, state, wave: state.machine.wave(executed.wave)?, formats }, stores);
        let (hit, message) = hits.into_iter().find(|(hit, _)| breakpoints.stops_backwards(hit, moment + 1))?;
        Some((Reason::Data { breakpoint: breakpoints.id_of(&hit), message }, executed.wave, usize::MAX))
    });
    by_store.or(before)
}
