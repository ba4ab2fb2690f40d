//! Compiles the image into blocks of steps, each when it is first reached.

mod chain;
mod common_ops;
mod compile;
mod step;
mod tidy;

use std::sync::{Arc, OnceLock};

use amdgcn_isa::{Instruction, RegisterFile, Target};
use amdgcn_semantics::{Control, Formula, Modes};

pub(crate) use chain::Chain;
pub(crate) use common_ops::{CommonOp, OpUser};
use compile::{Compiler, Setting};
pub(crate) use step::{Access, Apply, Destination, NanSearch, Reading, Space, Step, TensorCopy};

use crate::checks::{Issue, Usage};
use crate::registers::{Value, Word};
use crate::{Fault, IMAGE_ADDRESS, Launch, Options};

const LONGEST_BLOCK: u32 = 512;
/// Code that runs under more modes than this is compiled anew each time, so that no kernel fills the memory with blocks.
const MOST_MODES: usize = 16;

/// Instructions that run one after another under the same modes.
pub(crate) struct Block {
    pub(crate) steps: Vec<Step>,
    pub(crate) instructions: u32,
    pub(crate) rows_needed: usize,
    /// The offsets of its last instruction, and of what follows that.
    pub(crate) last: u32,
    pub(crate) next: u32,
    pub(crate) exit: Exit,
    /// The mnemonics of the instructions whose results may differ from a GPU's in their last bits.
    pub(crate) approximations: Vec<&'static str>,
}

/// What happens after a block's steps.
pub(crate) enum Exit {
    Next,
    Branch { condition: Word, address: u64, is_call: bool },
    Jump { address: Value, is_call: bool },
    End,
    Barrier { signals: bool, waits: bool },
    Sleep,
    Fence { writes_back: bool, invalidates: bool },
    Stop(Fault),
}

/// The blocks that start at one offset.
struct Variant {
    modes: Modes,
    is_single: bool,
    block: Block,
    other: OnceLock<Box<Variant>>,
}

pub(crate) struct Code {
    image: Arc<[u8]>,
    target: Target,
    first_agpr: u16,
    options: Options,
    /// By offset, in words.
    variants: Vec<OnceLock<Box<Variant>>>,
}

/// One instruction's part of a block.
struct Compiled {
    steps: Vec<Step>,
    rows_needed: u16,
    exit: Exit,
    control_value: Value,
}

impl Code {
    pub(crate) fn new(launch: &Launch, options: &Options) -> Code {
        Code {
            image: launch.image.clone(),
            target: launch.target,
            first_agpr: launch.first_agpr(),
            options: options.clone(),
            variants: Vec::from_iter((0..launch.image.len() / 4).map(|_| OnceLock::new())),
        }
    }

    /// The offset of an address at which an instruction could stand.
    #[inline]
    pub(crate) fn offset_of(&self, address: u64) -> Option<u32> {
        let offset = address.wrapping_sub(IMAGE_ADDRESS);
        (offset.is_multiple_of(4) && offset < self.image.len() as u64).then_some(offset as u32)
    }

    pub(crate) fn mnemonic_at(&self, offset: u32) -> &'static str {
        Instruction::from_machine_code(&self.image[offset as usize..], &self.target)
            .map_or("", |instruction| instruction.mnemonic())
    }

    /// With `is_single`, the block has one instruction. `None` if there is no room to keep the block.
    #[inline]
    pub(crate) fn kept_block(&self, start: u32, modes: Modes, is_single: bool) -> Option<&Block> {
        let mut slot = self.variants.get(start as usize / 4)?;
        for _ in 0..MOST_MODES {
            let variant = slot.get_or_init(|| {
                let block = self.new_block(start, modes, is_single);
                Box::new(Variant { modes, is_single, block, other: OnceLock::new() })
            });
            if variant.modes == modes && variant.is_single == is_single {
                return Some(&variant.block);
            }
            slot = &variant.other;
        }
        None
    }

    pub(crate) fn new_block(&self, start: u32, modes: Modes, is_single: bool) -> Block {
        let mut block = Block {
            steps: Vec::new(),
            instructions: 0,
            rows_needed: 0,
            last: start,
            next: start,
            exit: Exit::Next,
            approximations: Vec::new(),
        };
        let (mut steps, mut control_value) = (Vec::new(), [Word::ZERO; 2]);
        while matches!(block.exit, Exit::Next) && block.instructions < if is_single { 1 } else { LONGEST_BLOCK } {
            let (offset, position) = (block.next, block.instructions);
            (block.last, block.instructions) = (offset, position + 1);
            let bytes = self.image.get(offset as usize..).unwrap_or_default();
            let Some(instruction) = Instruction::from_machine_code(bytes, &self.target) else {
                block.exit = Exit::Stop(Fault::NoInstruction { address: IMAGE_ADDRESS + u64::from(offset) });
                break;
            };
            block.next += instruction.bytes().len() as u32;
            let setting = Setting {
                instruction: offset,
                next_address: IMAGE_ADDRESS + u64::from(block.next),
                position,
                wave_size: self.target.wave_size().into(),
                first_agpr: self.first_agpr,
                finds_first_nan: self.options.finds_first_nan,
            };
            let formula = Formula::of(&instruction, modes);
            let compiled = formula.as_ref().and_then(|formula| self.compile(&instruction, formula, modes, setting));
            let Some((formula, compiled)) = formula.zip(compiled) else {
                block.exit = Exit::Stop(Fault::Unsupported { mnemonic: instruction.mnemonic() });
                break;
            };
            if formula.is_approximate && !block.approximations.contains(&instruction.mnemonic()) {
                block.approximations.push(instruction.mnemonic());
            }
            block.rows_needed = block.rows_needed.max(compiled.rows_needed.into());
            (block.exit, control_value) = (compiled.exit, compiled.control_value);
            steps.push(compiled.steps);
            // A copy of a tensor may stop the run, and nothing after it may then have happened.
            if may_change(modes, &formula) || formula.tensor_copy.is_some() {
                break;
            }
        }
        Block { steps: tidy::joined(steps, control_value), ..block }
    }

    fn compile(
        &self,
        instruction: &Instruction,
        formula: &Formula,
        modes: Modes,
        setting: Setting,
    ) -> Option<Compiled> {
        let mut compiler = Compiler::new(formula, setting);
        if self.options.checks {
            let waits = instruction.waits();
            if waits.limits().any(|(counter, _)| !counter.is_dependency()) {
                compiler.steps.push(Step::Wait(waits));
            }
            let usage = Usage::of(instruction, formula, modes, setting.instruction, self.first_agpr);
            compiler.steps.extend(usage.map(|usage| Step::Use(Box::new(usage))));
        }
        let control_value = compiler.compile(match formula.control {
            Some(Control::Branch { condition: id, .. } | Control::Jump(id)) => Some(id),
            _ => None,
        })?;
        if self.options.checks {
            let issue = Issue::of(instruction, formula, modes, setting.instruction, self.first_agpr);
            compiler.steps.extend(issue.map(|issue| Step::Issue(Box::new(issue))));
        }
        let is_call = instruction.control().is_call();
        let exit = match formula.control {
            None => Exit::Next,
            Some(Control::Branch { distance, .. }) => {
                let address = setting.next_address.wrapping_add_signed(distance?.into());
                Exit::Branch { condition: control_value[0], address, is_call }
            }
            Some(Control::Jump(_)) => Exit::Jump { address: control_value, is_call },
            Some(Control::End) => Exit::End,
            Some(Control::Trap) => Exit::Stop(Fault::Trap { mnemonic: instruction.mnemonic() }),
            Some(Control::Barrier { signals, waits }) => Exit::Barrier { signals, waits },
            Some(Control::Sleep) => Exit::Sleep,
            Some(Control::WriteBack) => Exit::Fence { writes_back: true, invalidates: false },
            Some(Control::Invalidate) => Exit::Fence { writes_back: false, invalidates: true },
            Some(Control::WriteBackAndInvalidate) => Exit::Fence { writes_back: true, invalidates: true },
        };
        Some(Compiled { steps: compiler.steps, rows_needed: compiler.rows_needed, exit, control_value })
    }
}

/// Whether the instructions after this one may run under other modes.
fn may_change(modes: Modes, formula: &Formula) -> bool {
    let depends_on_m0 = Modes::of(modes.register, 0) != Modes::of(modes.register, u32::MAX);
    let changes = |file: RegisterFile| file == RegisterFile::Mode || file == RegisterFile::M0 && depends_on_m0;
    formula.writes.iter().any(|write| changes(write.location.file))
}
