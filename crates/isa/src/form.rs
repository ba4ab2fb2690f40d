//! A form is one way to write and encode an instruction: a row of the tables.

pub use crate::slot::{Constants, Immediate, Presence, Slot, SourceModifiers, Syntax, ValueSlot};
pub use crate::tables::Mnemonic;
use crate::tables::row::{BitField, Row, SUFFIXES};
use crate::tables::{self, ENCODINGS, IMPLICIT, Implicit, MNEMONICS, PROPERTY_BITS, SLOTS, SPELLINGS};
use crate::target::PerTarget;
use crate::{Encoding, Processor, ProcessorSet, Property, RegisterFile, Role, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form(pub(crate) u16);

impl Form {
    pub fn all() -> impl Iterator<Item = Form> {
        (0..tables::rows().len() as u16).map(Form)
    }

    #[inline]
    pub(crate) fn row(self) -> &'static Row {
        &tables::rows()[usize::from(self.0)]
    }

    /// The name that is printed.
    #[inline]
    pub fn mnemonic(self) -> &'static Mnemonic {
        &MNEMONICS[usize::from(self.row().mnemonic)]
    }

    pub fn printed_suffix(self) -> &'static str {
        SUFFIXES.get(usize::from(self.row().printed_suffix)).unwrap_or(&"")
    }

    #[inline]
    pub fn encoding(self) -> Encoding {
        ENCODINGS[usize::from(self.row().encoding)]
    }

    #[inline]
    pub fn is(self, property: Property) -> bool {
        self.row().properties & PROPERTY_BITS[property as usize] != 0
    }

    /// In bytes, without a literal.
    pub fn size(self) -> u8 {
        self.row().size
    }

    /// How many of an offset, a bias and a reference depth lead the address of an image instruction.
    pub fn extra_addresses(self) -> u8 {
        self.row().extra_addresses
    }

    /// llvm-mc also takes some instructions without the `vcc` that they are printed with.
    pub fn leaves_out_vcc(self) -> bool {
        matches!(self.encoding(), Encoding::Vop2 | Encoding::Vopc)
            && self.implicit().iter().any(|implicit| implicit.file == RegisterFile::Vcc)
            && self.slots().all(|slot| !matches!(slot.role, Role::CarryIn | Role::CarryOut | Role::Sdst))
    }

    pub fn processors(self) -> ProcessorSet {
        ProcessorSet(self.row().processors)
    }

    #[inline]
    pub(crate) fn is_on(self, target: &Target) -> bool {
        self.processors().contains(target.processor()) && self.row().modes & target.mode_bit() != 0
    }

    #[inline]
    pub fn slots(self) -> impl DoubleEndedIterator<Item = &'static Slot> + ExactSizeIterator + Clone {
        let row = self.row();
        let list = &tables::slot_lists()[row.first_slot as usize..][..usize::from(row.slot_count)];
        list.iter().map(|&index| &SLOTS[usize::from(index)])
    }

    pub fn slot(self, role: Role) -> Option<&'static Slot> {
        self.slots().find(|slot| slot.role == role)
    }

    #[inline]
    pub(crate) fn fields(self) -> &'static [BitField] {
        let row = self.row();
        &tables::fields()[usize::from(row.first_field)..][..usize::from(row.field_count)]
    }

    /// The bits of a role's value that the encoding holds.
    pub fn encoded_bits(self, role: Role) -> u64 {
        self.fields()
            .iter()
            .filter(|field| field.role() == role)
            .fold(0, |bits, field| bits | field.mask() << field.shift)
    }

    #[inline]
    pub(crate) fn implicit(self) -> &'static [Implicit] {
        IMPLICIT[usize::from(self.row().implicit)]
    }
}

/// A mnemonic as it is written: which instruction it names on a target, and which encoding its suffix asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub(crate) mnemonic: &'static Mnemonic,
    /// An index into `SUFFIXES`.
    pub(crate) suffix: Option<u8>,
}

/// Longer than any mnemonic with its suffix.
const LONGEST_NAME: usize = 64;

fn with_spelling<T>(written: &str, use_it: impl FnOnce(&'static tables::Spelling, Option<u8>) -> T) -> Option<T> {
    let mut buffer;
    let mut lower = written;
    if written.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase()) {
        buffer = [0; LONGEST_NAME];
        let copy = buffer.get_mut(..written.len())?;
        copy.copy_from_slice(written.as_bytes());
        copy.make_ascii_lowercase();
        lower = std::str::from_utf8(copy).ok()?;
    }
    let suffixed = (0..).zip(SUFFIXES).find_map(|(index, suffix)| Some((lower.strip_suffix(suffix)?, Some(index))));
    let (stem, suffix) = suffixed.unwrap_or((lower, None));
    Some(use_it(SPELLINGS.get(stem)?, suffix))
}

impl Name {
    /// `None` only if no target has the name; otherwise it may have no form on this one.
    pub fn look_up(written: &str, target: &Target) -> Option<Name> {
        with_spelling(written, |spelling, suffix| {
            let here =
                spelling.aliases.iter().find(|(processors, _)| ProcessorSet(*processors).contains(target.processor()));
            let index =
                here.map(|(_, index)| *index).or(spelling.own).or(spelling.aliases.first().map(|(_, index)| *index))?;
            let is_foreign_alias = here.is_none() && spelling.own.is_none();
            let suffix = if is_foreign_alias { Some(FOREIGN_ALIAS) } else { suffix };
            Some(Name { mnemonic: &MNEMONICS[usize::from(index)], suffix })
        })?
    }

    /// The mnemonic's forms on the target, in the order in which llvm-mc tries them.
    #[inline]
    pub fn forms(self, target: &Target) -> impl Iterator<Item = Form> + Clone {
        let selects = move |form: &Form| self.suffix.is_none_or(|suffix| form.row().suffixes >> suffix & 1 != 0);
        self.mnemonic.forms().filter(move |form| form.is_on(target) && selects(form))
    }
}

/// A suffix that selects no form, for a name that is an alias on other targets only.
const FOREIGN_ALIAS: u8 = SUFFIXES.len() as u8;

impl Mnemonic {
    pub(crate) fn known_to(processor: Processor) -> impl Iterator<Item = &'static Mnemonic> + Clone {
        MNEMONICS.iter().filter(move |mnemonic| ProcessorSet(mnemonic.processors).contains(processor))
    }

    #[inline]
    pub(crate) fn forms(&self) -> impl Iterator<Item = Form> + Clone + use<> {
        self.rows.clone().map(Form)
    }
}

/// The processors that have this mnemonic, in any case, with or without a suffix such as `_e32`, or as an alias.
pub fn processors_with(mnemonic: &str) -> ProcessorSet {
    let processors = with_spelling(mnemonic, |spelling, _| {
        let of = |index: u16| MNEMONICS[usize::from(index)].processors;
        spelling
            .aliases
            .iter()
            .fold(spelling.own.map_or(0, of), |all, &(processors, index)| all | processors & of(index))
    });
    ProcessorSet(processors.unwrap_or(0))
}

/// The target's own mnemonics, in alphabetical order, without suffixes and aliases.
pub fn mnemonics(target: &Target) -> impl Iterator<Item = &'static str> + use<> {
    static NAMES: PerTarget<Vec<&str>> = PerTarget::new();
    let is_own = |mnemonic: &&Mnemonic| mnemonic.forms().any(|form| form.is_on(target) && form.mnemonic() == *mnemonic);
    let list = || Mnemonic::known_to(target.processor()).filter(is_own).map(|mnemonic| mnemonic.name).collect();
    NAMES.get_or_init(target, list).iter().copied()
}

impl Target {
    /// The suffixes that choose among a mnemonic's encodings here, such as `_e32` and `_dpp`, in alphabetical order.
    pub fn encoding_suffixes(&self, mnemonic: &str) -> Vec<&'static str> {
        let forms = Name::look_up(mnemonic, self).into_iter().flat_map(|name| name.forms(self));
        let mut suffixes = Vec::from_iter(forms.map(Form::printed_suffix).filter(|suffix| !suffix.is_empty()));
        suffixes.sort_unstable();
        suffixes.dedup();
        suffixes
    }
}

/// The tables' own spelling of a mnemonic that can follow the `::` of a dual-issue pair.
pub fn second_half_named(written: &str) -> Option<&'static str> {
    SLOTS.iter().find_map(|slot| match slot.syntax {
        Syntax::Second(name) if name.eq_ignore_ascii_case(written) => Some(name),
        _ => None,
    })
}
