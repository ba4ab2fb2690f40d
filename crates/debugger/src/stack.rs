//! A wave's stack: its calls, and within each the macro calls and includes that lead to the instruction.

use amdgcn_assembler::{DefinitionKind, FrameId, FrameKind, Location, Origin};
use amdgcn_emulator::{IMAGE_ADDRESS, Wave, WaveId};

use crate::code::Code;

/// One statement on the way to an instruction: a macro call, an `.include`, or the instruction itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    pub(crate) origin: Origin,
    /// The file or the macro's expansion that holds the statement. A `.rept` is no level of its own.
    pub(crate) expansion: FrameId,
}

/// The wave whose registers an expression means, and the statement whose symbols it sees.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    pub wave: WaveId,
    pub(crate) instruction: u32,
    /// `None` where the wave has left the program's instructions.
    pub(crate) statement: Option<Origin>,
}

impl Viewpoint {
    /// That of the instruction.
    pub fn address(&self) -> u64 {
        IMAGE_ADDRESS + u64::from(self.instruction)
    }
}

#[derive(Clone, Debug)]
pub struct StackFrame {
    pub name: String,
    pub location: Option<Location>,
    pub viewpoint: Viewpoint,
}

impl Code {
    /// Outermost first.
    pub(crate) fn levels(&self, instruction: u32) -> Vec<Level> {
        self.origin(instruction).map_or(Vec::new(), |origin| self.levels_of(origin))
    }

    pub(crate) fn levels_of(&self, origin: Origin) -> Vec<Level> {
        let (mut levels, mut statement) = (Vec::new(), None);
        for link in self.program().chain(origin) {
            let origin = *statement.get_or_insert(link);
            if self.program().frame(link.frame).kind != FrameKind::Repeat {
                levels.push(Level { origin, expansion: link.frame });
                statement = None;
            }
        }
        levels.reverse();
        levels
    }

    pub(crate) fn is_inside(&self, instruction: u32, expansion: FrameId) -> bool {
        self.origin(instruction).is_some_and(|origin| self.program().chain(origin).any(|link| link.frame == expansion))
    }

    /// How many levels of an instruction the user sees on stepping to it from within the expansions `entered`. The
    /// others stay closed until the user steps into them.
    pub(crate) fn depth_within(&self, instruction: u32, entered: &[FrameId]) -> usize {
        self.levels(instruction).iter().take_while(|level| entered.contains(&level.expansion)).count().max(1)
    }

    /// The expansions on a wave's stack, when `depth` levels of its instruction are open.
    pub(crate) fn entered_expansions(&self, wave: &Wave, depth: usize) -> Vec<FrameId> {
        let of_calls = wave.calls().iter().flat_map(|&call| self.levels(call));
        of_calls.chain(self.levels(wave.pc()).into_iter().take(depth)).map(|level| level.expansion).collect()
    }

    /// The expansions around the kernel's label, in which every wave starts.
    pub(crate) fn entry_expansions(&self) -> Vec<FrameId> {
        let label = self.program().kernels()[self.prepared.kernel].label;
        label.into_iter().flat_map(|label| self.levels_of(label)).map(|level| level.expansion).collect()
    }

    pub(crate) fn viewpoint(&self, wave: &Wave, depth: usize) -> Viewpoint {
        let statement = self.levels(wave.pc()).into_iter().take(depth).next_back().map(|level| level.origin);
        Viewpoint { wave: wave.id(), instruction: wave.pc(), statement }
    }

    /// Innermost first.
    pub(crate) fn stack(&self, wave: &Wave, depth: usize) -> Vec<StackFrame> {
        let calls = wave.calls().iter().map(|&call| (call, usize::MAX));
        let mut frames = Vec::new();
        for (position, (instruction, depth)) in calls.chain([(wave.pc(), depth)]).enumerate() {
            let function = if position == 0 { &self.prepared.name } else { self.function_at(instruction) };
            let frame = |name: String, statement: Option<Origin>| StackFrame {
                name,
                location: statement.map(|origin| self.program().locate(origin, None)),
                viewpoint: Viewpoint { wave: wave.id(), instruction, statement },
            };
            let levels = self.levels(instruction);
            if levels.is_empty() {
                frames.push(frame(format!("offset {instruction:#x}"), None));
            }
            for level in levels.into_iter().take(depth) {
                let name = self.expansion_name(level.expansion).unwrap_or_else(|| function.to_owned());
                frames.push(frame(name, Some(level.origin)));
            }
        }
        frames.reverse();
        frames
    }

    /// `None` for the main file.
    fn expansion_name(&self, expansion: FrameId) -> Option<String> {
        let (program, frame) = (self.program(), self.program().frame(expansion));
        frame.caller.map(|_| match frame.kind {
            FrameKind::Macro(index) => format!("{} (macro)", program.name(program.macros()[index as usize].name)),
            _ => format!("{} (include)", self.file_name(frame.file)),
        })
    }

    /// The name of the called function that holds an instruction. Without a `.type` for it, the nearest label serves.
    fn function_at(&self, instruction: u32) -> &str {
        let program = self.program();
        let Some(place) = self.item(instruction).map(|item| item.place) else { return "" };
        let earlier = program.definitions().iter().rev().filter(|label| {
            label.kind == DefinitionKind::Label && label.place.section == place.section && label.place <= place
        });
        let is_kernel = |name: &str| program.kernels().iter().any(|kernel| kernel.name == name);
        let is_local = |name: &str| name.starts_with(".L") || name.starts_with(|letter: char| letter.is_ascii_digit());
        let typed = earlier.clone().find(|label| program.functions().contains(&label.name));
        let typed = typed.map(|label| program.name(label.name)).filter(|name| !is_kernel(name));
        typed.or_else(|| earlier.map(|label| program.name(label.name)).find(|name| !is_local(name))).unwrap_or("")
    }
}
