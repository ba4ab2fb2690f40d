//! The summary of each distinct instruction, kept from one analysis to the next.

use std::sync::{Mutex, PoisonError};

use amdgcn_assembler::shared_vec::SharedVec;
use amdgcn_isa::Instruction;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::block::{Content, Step};
use crate::summary::Exit;
use crate::{Kind, Machine, Summary};

/// Fewer instructions are not worth another core.
const LEAST_SHARE: usize = 4096;

/// A summary of every instruction that has been assembled, by id. It grows from one analysis to the next.
#[derive(Clone, Debug)]
pub struct Summaries {
    pub machine: Machine,
    pub kinds: Vec<Kind>,
    kind_indices: FxHashMap<Kind, u32>,
    summaries: SharedVec<Summary>,
    /// Apart from the summaries, since every keystroke reads them all.
    pub(crate) exits: Vec<Exit>,
}

impl Summaries {
    pub fn new(machine: Machine) -> Summaries {
        let (kind_indices, summaries, exits) = Default::default();
        Summaries { machine, kinds: Kind::FIXED.to_vec(), kind_indices, summaries, exits }
    }

    /// Adds those of the instructions with ids below `count` that it lacks.
    pub(crate) fn update<'a>(&mut self, count: usize, instruction: impl Fn(u32) -> &'a Instruction + Sync) {
        let instruction = |id: usize| instruction(id as u32);
        let kinds = Mutex::new((&mut self.kind_indices, &mut self.kinds));
        let kind_index = |kind: Kind| {
            let (indices, kinds) = &mut *kinds.lock().unwrap_or_else(PoisonError::into_inner);
            *indices.entry(kind).or_insert_with(|| {
                kinds.push(kind);
                kinds.len() as u32 - 1
            })
        };
        // Each core remembers the kinds that it has met, since waiting for the lock would take longer than the work.
        self.summaries.fill_to(count, |met: &mut FxHashMap<Kind, u32>, id| {
            Summary::new(instruction(id), &self.machine, |kind| *met.entry(kind).or_insert_with(|| kind_index(kind)))
        });
        let new = (self.exits.len()..count).into_par_iter().with_min_len(LEAST_SHARE);
        self.exits.par_extend(new.map(|id| Exit::of(instruction(id))));
    }

    pub(crate) fn of(&self, step: &Step) -> &Summary {
        match step.content() {
            Content::Instruction(id) => &self.summaries[id.0],
            Content::Padding(nops) => Summary::padding(nops),
            Content::Unknown => Summary::opaque(),
        }
    }
}
