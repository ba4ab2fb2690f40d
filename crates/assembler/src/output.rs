//! What the pass makes. It only ever adds to it, and a [`Program`](crate::Program) keeps it.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::checkpoint::Checkpoints;
use crate::directive::Binding;
use crate::finding::Finding;
use crate::lines::InternedLine;
use crate::memo::Failure;
use crate::preprocess::Preprocessed;
use crate::symbols::Symbols;
use crate::{
    Block, FileId, Frame, Include, InstructionId, Item, Macro, NameId, Origin, Place, Reference, Section, SourceFile,
};

/// What the pass writes down as it goes.
#[derive(Clone, Debug, Default)]
pub(crate) struct PassOutput {
    pub(crate) files: Vec<SourceFile>,
    /// The lines of each file.
    pub(crate) lines: Vec<Arc<Vec<InternedLine>>>,
    pub(crate) preprocessed: Option<Arc<Preprocessed>>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) items: Vec<Item>,
    pub(crate) references: Vec<Reference>,
    pub(crate) relocations: Vec<crate::Relocation>,
    pub(crate) symbols: Symbols,
    /// What `.globl`, `.weak` and `.local` have said.
    pub(crate) bindings: FxHashMap<NameId, Binding>,
    pub(crate) checkpoints: Checkpoints,
    pub(crate) functions: Vec<NameId>,
    pub(crate) macros: Vec<Macro>,
    /// Each `.altmacro` and `.noaltmacro` that was run, and whether it is the first kind.
    pub(crate) alternate_switches: Vec<(Origin, bool)>,
    pub(crate) includes: Vec<Include>,
    pub(crate) inactive: Vec<(FileId, Range<u32>)>,
    pub(crate) sections: Vec<Section>,
    pub(crate) contents: Contents,
    pub(crate) blocks: Vec<Block>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) failures: Vec<(Origin, Arc<Failure>)>,
    pub(crate) warnings: Vec<(Origin, InstructionId)>,
}

/// Everything in the sections that is not an instruction statement.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Contents {
    pub(crate) data: Vec<u8>,
    pub(crate) pieces: Vec<(Place, Piece)>,
    /// Values that were settled after the pass, sorted by place.
    pub(crate) patches: Vec<Patch>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    /// A range of `Contents::data`.
    Data(Range<usize>),
    Fill {
        count: u32,
        size: u8,
        value: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Patch {
    pub(crate) place: Place,
    pub(crate) size: u8,
    pub(crate) value: u64,
}

impl PassOutput {
    /// Whether the linker may put another definition in the place of the name's.
    pub(crate) fn is_exported(&self, name: NameId) -> bool {
        self.bindings.get(&name).is_some_and(|binding| *binding != Binding::Local)
    }

    /// The file that the statement's line is in.
    pub(crate) fn file_of(&self, origin: Origin) -> FileId {
        self.frames[origin.frame.0 as usize].file
    }
}
