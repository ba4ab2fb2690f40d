//! Sets breakpoints. Those on data need the present state, to tell which memory an expression names.

use amdgcn_emulator::Region;

use super::Debugger;
use crate::breakpoints::{BreakpointGroup, BreakpointRequest};
use crate::scene::{Bits, Storage};
use crate::stack::Viewpoint;

impl Debugger {
    pub fn has_breakpoints(&self) -> bool {
        !self.breakpoints.is_empty()
    }

    /// Replaces a group's breakpoints. One that is asked for again keeps its hits. The result has the line of each
    /// one's instruction, which may be later than the line that was asked for.
    pub fn set_breakpoints(
        &mut self,
        group: BreakpointGroup,
        requests: Vec<(Option<u32>, BreakpointRequest)>,
    ) -> Vec<Result<Option<u32>, String>> {
        let mut breakpoints = std::mem::take(&mut self.breakpoints);
        let results = breakpoints.set(&self.code, group, requests, &|expression| self.watchable(expression));
        self.breakpoints = breakpoints;
        results
    }

    fn watchable(&self, expression: &str) -> Result<Bits, String> {
        let wave = self.machine().current().map_or(self.focus, |wave| wave.id());
        let viewpoint = self.viewpoint(None).or_else(|_| self.viewpoint(Some(wave)))?;
        match self.subject_of(expression, viewpoint)?.map(|subject| subject.storage) {
            Some(Storage::Memory(bits)) if bits.region != Region::Arguments => Ok(bits),
            _ => Err("a data breakpoint takes a buffer's element or an LDS word, such as `out[5]` or `lds[64]`".into()),
        }
    }

    /// The text of a [`crate::Trigger::Data`] for what an expression names now, if that can be watched.
    pub fn data_trigger(&self, expression: &str, viewpoint: Viewpoint) -> Result<String, String> {
        let storage = self.subject_of(expression, viewpoint)?.map(|subject| subject.storage);
        let scene = self.scene(viewpoint.wave)?;
        let name = storage.map_or(expression.to_owned(), |storage| scene.expression_of(storage));
        self.watchable(&name).map(|_| name)
    }
}
