//! `kernarg-mismatch` in the code: loads that do not fit the arguments.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::Registers;
use amdgcn_flow::launch::{ArgumentKind, Launch};
use amdgcn_flow::registers::{ArgumentLoad, ArgumentPointer, EffectTracer};

use crate::listing::Listing;
use crate::wording::describe_argument_bytes;

pub(crate) const KERNARG_MISMATCH: FindingCode = FindingCode {
    name: "kernarg-mismatch",
    severity: Severity::Warning,
    documentation: "A kernel's code, descriptor and metadata disagree about its arguments. The code uses a word from \
        past their end, loads from an offset that is no multiple of 4, or makes an address from halves of two \
        arguments or from a 32-bit argument that is passed by value; arguments overlap or lie outside their segment; or \
        the 256 bytes that firmware skips when it preloads arguments do something other than load them.",
};

#[derive(Clone, Debug)]
pub(crate) struct BadLoad {
    pub(super) step: usize,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    /// These registers get the word at `offset` and those after it, and their value shows at `effect`.
    PastTheEnd {
        registers: Registers,
        offset: i64,
        effect: usize,
    },
    Misaligned {
        offset: i64,
    },
    /// The step `access` takes the two words from `offset` as an address.
    Torn {
        registers: Registers,
        offset: u32,
        access: usize,
    },
    /// The step takes the 32-bit argument at `offset`, with the word after it, as an address.
    ValueAsPointer {
        registers: Registers,
        offset: u32,
        load: Option<usize>,
    },
}

impl BadLoad {
    /// Compilers round a load up, so a word past the end counts only if it is used.
    pub(super) fn of(step: usize, load: ArgumentLoad, launch: &Launch, tracer: &mut EffectTracer) -> Option<BadLoad> {
        let ArgumentLoad { bytes, destination } = load;
        if bytes.end - bytes.start >= 4 && bytes.start % 4 != 0 {
            return Some(BadLoad { step, kind: Kind::Misaligned { offset: bytes.start } });
        }
        let end = i64::from(launch.argument_bytes?);
        let (first, offset) = destination.numbers().zip(bytes.step_by(4)).find(|(_, offset)| *offset >= end)?;
        let registers = Registers { first, count: (destination.numbers().end - first) as u8 };
        let effect = tracer.effect_of_result(step, registers)?.step;
        Some(BadLoad { step, kind: Kind::PastTheEnd { registers, offset, effect } })
    }

    pub(super) fn is_past_the_end(&self) -> bool {
        matches!(self.kind, Kind::PastTheEnd { .. })
    }

    /// Code may load a pointer's halves apart, or only one, so a tear shows where an address is used.
    pub(super) fn torn(access: usize, pointer: &ArgumentPointer, launch: &Launch) -> Option<BadLoad> {
        let ArgumentPointer { registers, offset, load, .. } = *pointer;
        let starts_pointer = |offset: u32| {
            launch
                .argument_at(offset)
                .is_some_and(|at| at.kind == ArgumentKind::Pointer && at.size == 8 && at.offset == offset)
        };
        let is_torn = starts_pointer(offset + 4) || offset.checked_sub(4).is_some_and(starts_pointer);
        // Code that does arithmetic on the pair has its own idea of the layout, as generators with stale metadata do.
        (is_torn && pointer.is_unchanged)
            .then(|| BadLoad { step: load.unwrap_or(access), kind: Kind::Torn { registers, offset, access } })
    }

    /// An argument of 8 bytes or more may be a pointer in all but name, such as a `uintptr_t` or a struct's member.
    pub(super) fn value_as_pointer(access: usize, pointer: &ArgumentPointer, launch: &Launch) -> Option<BadLoad> {
        let ArgumentPointer { registers, offset, load, .. } = *pointer;
        let argument = launch.argument_at(offset)?;
        let is_word = argument.kind == ArgumentKind::Value && argument.offset == offset && argument.size <= 4;
        // Metadata that declares no pointer at all only reserves room, and says nothing of what the words mean.
        let declares_pointers = launch.arguments.iter().any(|argument| argument.kind == ArgumentKind::Pointer);
        let is_torn = launch.argument_at(offset + 4).is_some_and(|next| next.kind == ArgumentKind::Pointer);
        (is_word && declares_pointers && !is_torn && pointer.is_unchanged)
            .then_some(BadLoad { step: access, kind: Kind::ValueAsPointer { registers, offset, load } })
    }

    /// A compiler does this only where its source joins two integers into a pointer on purpose.
    pub(super) fn is_value_as_pointer(&self) -> bool {
        matches!(self.kind, Kind::ValueAsPointer { .. })
    }

    /// The step that uses a word from past the end of the arguments.
    pub(super) fn use_of_garbage(&self) -> Option<usize> {
        match self.kind {
            Kind::PastTheEnd { effect, .. } => Some(effect),
            _ => None,
        }
    }

    /// A key that is the same for all accesses through one value.
    pub(super) fn cause(&self) -> usize {
        match self.kind {
            Kind::ValueAsPointer { load: Some(load), .. } => load,
            _ => self.step,
        }
    }

    pub(super) fn finding(&self, launch: &Launch, listing: &Listing) -> Finding {
        let (message, related) = match self.kind {
            Kind::PastTheEnd { registers, offset, effect } => {
                let end = launch.argument_bytes.unwrap_or(0);
                let message =
                    format!("`{registers}` is loaded from byte {offset} and used, but the arguments end at byte {end}");
                (message, Some((effect, "the value has an effect here")))
            }
            Kind::Misaligned { offset } => {
                let taken = offset & !3;
                (
                    format!(
                        "a scalar load drops the two low bits of its address, so this reads from byte {taken}, not {offset}"
                    ),
                    None,
                )
            }
            Kind::Torn { registers, offset, access } => {
                let [low, high] =
                    [offset, offset + 4].map(|offset| describe_argument_bytes(launch, offset..offset + 4));
                let message = format!("`{registers}` is used as an address, but it is made of {low} and {high}");
                (message, Some((access, "it is used here")).filter(|_| access != self.step))
            }
            Kind::ValueAsPointer { registers, offset, load } => {
                let argument = describe_argument_bytes(launch, offset..offset + 4);
                let message = format!(
                    "`{registers}` is used as an address, but its low half is {argument}, which is passed by value"
                );
                (message, load.map(|load| (load, "it is loaded here")))
            }
        };
        let mut finding = Finding::new(KERNARG_MISMATCH, listing.site(self.step, None), message);
        finding.related.extend(related.map(|(step, note)| (listing.site(step, None), note.to_owned())));
        finding
    }
}
