//! Breakpoints on lines, on labels and on memory, with their conditions, hit counts and log messages.

use amdgcn_assembler::{FileId, Origin};
use amdgcn_syntax::parse_integer;
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::event::{Event, Reason};
use crate::scene::{Bits, Scene, Storage, Subject};
use crate::sites::Site;
use crate::state::Store;

/// An editor replaces all breakpoints of one group at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BreakpointGroup {
    File(FileId),
    Labels,
    Addresses,
    Data,
    /// Those of the console's `watch`, of which the editor knows nothing.
    Console,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    Line(FileId, u32),
    Label(String),
    Address(u64),
    /// A store to what this expression names.
    Data(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BreakpointRequest {
    pub trigger: Trigger,
    pub condition: Option<String>,
    pub hit_condition: Option<String>,
    /// It is printed in place of stopping. Expressions stand between braces.
    pub log_message: Option<String>,
}

struct Breakpoint {
    /// The caller's name for it. Those of the console have none.
    id: Option<u32>,
    group: BreakpointGroup,
    request: BreakpointRequest,
    sites: Vec<Site>,
    watched: Option<Bits>,
    hit_rule: Option<HitRule>,
    /// With a hit rule, the moments of its hits so far. Going back forgets the later ones.
    hits: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum HitRule {
    Only(u64),
    From(u64),
    UpTo(u64),
    Every(u64),
}

impl HitRule {
    fn parse(text: &str) -> Result<HitRule, String> {
        let text = text.trim();
        let (operator, digits) = text.split_at(text.find(|letter: char| letter.is_ascii_digit()).unwrap_or(0));
        match (operator.trim(), parse_integer(digits).and_then(|number| u64::try_from(number).ok())) {
            ("" | "=" | "==", Some(number @ 1..)) => Ok(HitRule::Only(number)),
            (">=", Some(number)) => Ok(HitRule::From(number)),
            (">", Some(number)) => Ok(HitRule::From(number + 1)),
            ("<=", Some(number)) => Ok(HitRule::UpTo(number)),
            ("<", Some(number @ 1..)) => Ok(HitRule::UpTo(number - 1)),
            ("%", Some(number @ 1..)) => Ok(HitRule::Every(number)),
            _ => Err(format!("a hit count is written as `5`, `>= 5`, `< 5` or `% 5`, not `{text}`")),
        }
    }

    /// Hits count from 1.
    fn accepts(self, hit: u64) -> bool {
        match self {
            HitRule::Only(number) => hit == number,
            HitRule::From(number) => hit >= number,
            HitRule::UpTo(number) => hit <= number,
            HitRule::Every(number) => hit.is_multiple_of(number),
        }
    }
}

#[derive(Default)]
pub(crate) struct Breakpoints {
    all: Vec<Breakpoint>,
    /// For each instruction, positions in `all`.
    by_instruction: FxHashMap<u32, Vec<(usize, Site)>>,
}

/// A breakpoint whose condition holds.
pub(crate) struct Hit {
    position: usize,
    statement: Option<Origin>,
    pub(crate) depth: usize,
    /// Why the condition could not be worked out. The run then stops, so that the user can mend it.
    mistake: Option<String>,
}

impl Breakpoint {
    fn new(
        code: &Code,
        group: BreakpointGroup,
        request: BreakpointRequest,
        locate: Locate,
    ) -> Result<Breakpoint, String> {
        let (sites, watched) = match &request.trigger {
            Trigger::Line(file, line) => (code.sites_from(*file, *line)?, None),
            Trigger::Label(name) => (vec![code.site_of_label(name)?], None),
            Trigger::Address(address) => (vec![code.site_at(*address)?], None),
            Trigger::Data(expression) => (Vec::new(), Some(locate(expression)?)),
        };
        let statement = sites.first().map(|site| site.statement);
        let check = |text: &str| code.parse(text, statement).map(|_| String::new());
        request.condition.as_deref().map(check).transpose()?;
        request.log_message.as_deref().map(|message| interpolate(message, check)).transpose()?;
        let hit_rule = request.hit_condition.as_deref().map(HitRule::parse).transpose()?;
        Ok(Breakpoint { id: None, group, request, sites, watched, hit_rule, hits: Vec::new() })
    }
}

/// Finds the memory that the expression of a [`Trigger::Data`] names.
type Locate<'a> = &'a dyn Fn(&str) -> Result<Bits, String>;

impl Breakpoints {
    /// As [`crate::Debugger::set_breakpoints`].
    pub(crate) fn set(
        &mut self,
        code: &Code,
        group: BreakpointGroup,
        requests: Vec<(Option<u32>, BreakpointRequest)>,
        locate: Locate,
    ) -> Vec<Result<Option<u32>, String>> {
        let mut earlier = Vec::from_iter(self.all.extract_if(.., |it| it.group == group));
        let mut results = Vec::new();
        for (id, request) in requests {
            let kept =
                earlier.iter().position(|it| it.request == request).map(|position| earlier.swap_remove(position));
            results.push(kept.map_or_else(|| Breakpoint::new(code, group, request, locate), Ok).map(|breakpoint| {
                let line = breakpoint.sites.first().map(|site| site.statement.line);
                self.all.push(Breakpoint { id, ..breakpoint });
                line
            }));
        }
        self.by_instruction.clear();
        for (position, breakpoint) in self.all.iter().enumerate() {
            for site in &breakpoint.sites {
                self.by_instruction.entry(site.instruction).or_default().push((position, *site));
            }
        }
        results
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(crate) fn forget_hits_after(&mut self, moment: u64) {
        for Breakpoint { hits, .. } in &mut self.all {
            hits.truncate(hits.partition_point(|&hit| hit <= moment));
        }
    }

    pub(crate) fn requests(&self, group: BreakpointGroup) -> Vec<(Option<u32>, BreakpointRequest)> {
        self.all.iter().filter(|it| it.group == group).map(|it| (it.id, it.request.clone())).collect()
    }

    pub(crate) fn is_at(&self, instruction: u32) -> bool {
        self.by_instruction.contains_key(&instruction)
    }

    /// Those before the next instruction of the scene's wave.
    pub(crate) fn hits_before(&self, scene: Scene) -> Vec<Hit> {
        let previous = scene.state.previous_instruction(scene.wave.id());
        // A loop inside a macro may lead back to its first instruction, which is no new call.
        let is_again =
            |site: &Site| previous.zip(site.opened).is_some_and(|(it, frame)| scene.code.is_inside(it, frame));
        let sites = self.by_instruction.get(&scene.wave.pc()).into_iter().flatten();
        let entered = sites.filter(|(_, site)| !is_again(site));
        entered.filter_map(|(position, site)| self.hit(scene, *position, Some(site.statement), site.depth)).collect()
    }

    /// Those on what the scene's wave has just stored, each with a sentence that says what happened.
    pub(crate) fn hits_by(&self, scene: Scene, stores: &[Store]) -> Vec<(Hit, String)> {
        let mut hits = Vec::new();
        for (position, breakpoint) in self.all.iter().enumerate() {
            let Some(watched) = breakpoint.watched else { continue };
            let Some(Store { actor, .. }) = stores.iter().rfind(|store| store.touches(watched)) else { continue };
            let hit = self.hit(scene, position, scene.code.origin(actor.instruction), usize::MAX);
            hits.extend(hit.map(|hit| {
                let subject = Subject { storage: Storage::Memory(watched), cast: None };
                let lane = actor.lane.map_or(String::new(), |lane| format!(" in lane {lane}"));
                let (name, line) = (scene.expression_of(subject.storage), scene.code.line_name(actor.instruction));
                (hit, format!("{line} stores {} to {name}{lane}", scene.text(subject)))
            }));
        }
        hits
    }

    fn hit(&self, scene: Scene, position: usize, statement: Option<Origin>, depth: usize) -> Option<Hit> {
        let condition = self.all[position].request.condition.as_ref();
        let holds = condition.map_or(Ok(true), |text| scene.holds(&scene.code.parse(text, statement)?));
        (holds != Ok(false)).then(|| Hit { position, statement, depth, mistake: holds.err() })
    }

    pub(crate) fn id_of(&self, hit: &Hit) -> Option<u32> {
        self.all[hit.position].id
    }

    /// Counts a hit on the way forwards, and tells whether the hit rule lets it take effect.
    pub(crate) fn count(&mut self, hit: &Hit, moment: u64) -> bool {
        let Breakpoint { hit_rule: Some(rule), hits, .. } = &mut self.all[hit.position] else { return true };
        hits.push(moment);
        rule.accepts(hits.len() as u64)
    }

    /// Whether the run stops at a hit that it passes on the way back.
    pub(crate) fn stops_backwards(&self, hit: &Hit, moment: u64) -> bool {
        let Breakpoint { hit_rule, hits, request, .. } = &self.all[hit.position];
        let accepts = |rule: HitRule| hits.binary_search(&moment).is_ok_and(|index| rule.accepts(index as u64 + 1));
        request.log_message.is_none() && hit_rule.is_none_or(accepts)
    }

    /// Prints what the hit has to say, and tells whether the run stops there.
    pub(crate) fn take_effect(&self, hit: &Hit, scene: Scene, events: &mut Vec<Event>) -> bool {
        let location = hit.statement.map(|statement| scene.code.program().locate(statement, None));
        if let Some(mistake) = &hit.mistake {
            events.push(Event::Output(format!("The breakpoint's condition cannot be worked out: {mistake}"), location));
            return true;
        }
        let Some(message) = &self.all[hit.position].request.log_message else { return true };
        let value = |text: &str| scene.code.parse(text, hit.statement).and_then(|it| scene.expression_text(&it));
        let line = interpolate(message, |text| Ok(value(text).unwrap_or_else(|mistake| format!("<{mistake}>"))));
        events.push(Event::Output(line.unwrap_or_default(), location));
        false
    }

    pub(crate) fn reason(&self, hits: &[Hit]) -> Reason {
        Reason::Breakpoint(hits.iter().filter_map(|hit| self.id_of(hit)).collect())
    }
}

impl Store {
    pub(crate) fn touches(&self, bits: Bits) -> bool {
        let (start, bytes) = (self.place.offset, bits.bytes());
        self.place.region == bits.region
            && start < bytes.end as i64
            && start + i64::from(self.bytes) > bytes.start as i64
    }
}

fn interpolate(message: &str, value: impl Fn(&str) -> Result<String, String>) -> Result<String, String> {
    let (mut line, mut rest) = (String::new(), message);
    while let Some((before, (expression, after))) =
        rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    {
        line += before;
        line += &value(expression)?;
        rest = after;
    }
    Ok(line + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hit_rules_count_from_one() {
        let accepted = |text: &str| Vec::from_iter((1..=6).filter(|&hit| HitRule::parse(text).unwrap().accepts(hit)));
        assert_eq!(
            ["3", "== 3", ">4", ">= 5", "<3", "% 3"].map(accepted),
            [&[3][..], &[3], &[5, 6], &[5, 6], &[1, 2], &[3, 6]]
        );
        assert!(["", "0", "%0", "-1", "three", "3 times"].iter().all(|text| HitRule::parse(text).is_err()));
    }

    #[test]
    fn a_brace_that_is_not_closed_is_text() {
        assert_eq!(interpolate("a {x}, {y} {z", |name| Ok(name.to_uppercase())), Ok("a X, Y {z".into()));
    }
}
