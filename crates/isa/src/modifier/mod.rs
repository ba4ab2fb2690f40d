//! Modifiers such as `offset:16` and `glc`. Each is declared once, in `declarations`.

pub mod declarations;
pub mod format;
pub mod swizzle;

use crate::form::Form;
use crate::{Encoding, Property, Role, Target};
use declarations::{DIMENSIONS, HINTS, MODIFIERS};
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

#[derive(Debug)]
pub struct Modifier {
    pub name: &'static str,
    pub role: Role,
    pub syntax: ValueSyntax,
    /// Whether the target has it at all. A form's slots say which instructions do.
    pub(crate) is_on: fn(&Target) -> bool,
    pub description: &'static str,
}

impl PartialEq for Modifier {
    fn eq(&self, other: &Modifier) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Modifier {}

impl Hash for Modifier {
    fn hash<State: Hasher>(&self, state: &mut State) {
        self.name.hash(state);
    }
}

/// How a modifier is written, and what it adds to its role's value.
#[derive(Debug)]
pub enum ValueSyntax {
    /// `name` sets these bits, and `noname` does not.
    Flag(i64),
    /// `name` alone, with this value.
    Keyword(i64),
    /// `name:n` has the value `base + n`.
    Integer {
        min: i64,
        max: i64,
        base: i64,
    },
    /// `name:n` for any `n`; the instruction decides what fits.
    AnyInteger,
    /// `name:n`, as pairs of `n` and its value.
    Choice(&'static [(i64, i64)]),
    /// `name:NAME` or `name:index`; the value is the index, shifted.
    Names {
        names: &'static [&'static str],
        shift: u8,
    },
    /// `name:[a,b,...]`, each entry of `bits` bits, the first lowest.
    List {
        shortest: u8,
        longest: u8,
        bits: u8,
    },
    Dimension,
    TemporalHint,
    Format,
}

/// Which instructions a `th:` name is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HintKind {
    Load,
    Store,
    Atomic,
}

pub struct Hint {
    pub name: &'static str,
    /// `None` for the name that fits all.
    pub kind: Option<HintKind>,
    pub value: i64,
}

impl Hint {
    /// The value 3 means this with `scope:SCOPE_SYS`, and something else in other scopes.
    pub(crate) fn bypasses(&self) -> bool {
        self.name.ends_with("_BYPASS")
    }
}

impl HintKind {
    pub fn of(form: Form) -> HintKind {
        match (form.is(Property::AtomicHint), form.is(Property::StoreHint)) {
            (true, _) => HintKind::Atomic,
            (_, true) => HintKind::Store,
            _ => HintKind::Load,
        }
    }
}

pub struct Dimension {
    pub name: &'static str,
    pub(crate) coordinates: u8,
    pub gradients: u8,
    pub multisampled: bool,
}

pub const DIMENSION_PREFIX: &str = "SQ_RSRC_IMG_";

/// A written modifier's contribution to its role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    pub value: i64,
    /// For `th:`, an index into `HINTS`; for `format:`, 1 if it is given by names.
    pub spelling: u8,
}

impl Modifier {
    /// Finds `name` or `noname`, and says which it was.
    pub fn look_up(word: &str) -> Option<(&'static Modifier, bool)> {
        /// The modifiers, grouped by their first letter.
        static BY_INITIAL: LazyLock<[Vec<&'static Modifier>; 26]> = LazyLock::new(|| {
            let starting_with = |letter: u8| MODIFIERS.iter().filter(move |known| known.name.as_bytes()[0] == letter);
            std::array::from_fn(|index| starting_with(b'a' + index as u8).collect())
        });
        let find = |name: &str| {
            let candidates = BY_INITIAL.get(usize::from(name.bytes().next()?.checked_sub(b'a')?))?;
            candidates.iter().copied().find(|modifier| modifier.name == name)
        };
        let negated =
            || find(word.strip_prefix("no")?).filter(|modifier| matches!(modifier.syntax, ValueSyntax::Flag(_)));
        find(word).map(|modifier| (modifier, false)).or_else(|| Some((negated()?, true)))
    }

    /// The modifier's index in `MODIFIERS`.
    pub(crate) fn index(&self) -> u8 {
        ((std::ptr::from_ref(self).addr() - MODIFIERS.as_ptr().addr()) / size_of::<Modifier>()) as u8
    }

    pub fn takes_value(&self) -> bool {
        !matches!(self.syntax, ValueSyntax::Flag(_) | ValueSyntax::Keyword(_))
    }

    /// On gfx9, `a16` took over the bit of `r128`.
    pub fn role_on(&self, target: &Target) -> Role {
        if self.role == Role::A16 && target.generation() == 9 { Role::R128 } else { self.role }
    }

    /// Whether the form has a slot that this spelling of the role may fill.
    pub fn is_for(&self, form: Form, target: &Target) -> bool {
        let role = self.role_on(target);
        (self.is_on)(target)
            && form.slots().any(|slot| slot.role == role && slot.is_modifier())
            && self.suits(form, target)
    }

    /// Where a role has several spellings, whether the form takes this one.
    pub(crate) fn suits(&self, form: Form, target: &Target) -> bool {
        let is_scalar = || form.encoding().is_scalar_memory();
        let has_scope_bits = target.has(crate::Feature::Gfx940Insts) && self.role == Role::Cpol && !is_scalar();
        match self.name {
            "inst_offset" => form.encoding().is_flat(),
            "neg" | "blgp" => form.is(Property::NegatesMatrices) == (self.name == "neg"),
            "glc" => !has_scope_bits,
            "slc" | "scc" => !has_scope_bits && !is_scalar(),
            "sc0" | "sc1" | "nt" => has_scope_bits,
            "scale_offset" => form.is(Property::ScalableOffset),
            _ => true,
        }
    }

    pub fn named_values(&self) -> Vec<(&'static str, i64)> {
        match self.syntax {
            ValueSyntax::Names { names, .. } => names.iter().copied().zip(0..).collect(),
            ValueSyntax::Dimension => DIMENSIONS.iter().map(|dimension| dimension.name).zip(0..).collect(),
            ValueSyntax::TemporalHint => HINTS.iter().map(|hint| hint.name).zip(0..).collect(),
            _ => Vec::new(),
        }
    }
}

/// The value of a modifier that is left out.
pub(crate) fn default_value(role: Role, form: Form) -> i64 {
    match role {
        Role::RowMask | Role::BankMask => 0xf,
        Role::DstSel | Role::Src0Sel | Role::Src1Sel => 6,
        Role::DstUnused => 2,
        Role::Format => 1,
        Role::OpSelHi if form.is(Property::Packed) && !form.is(Property::MixedFormats) => -1,
        _ => 0,
    }
}

/// How many entries llvm-mc prints in a list with one for each source.
pub fn list_length(role: Role, form: Form) -> u32 {
    if form.is(Property::LanePermute) {
        return 2;
    }
    if form.is(Property::Wmma) || form.is(Property::Swmmac) || role == Role::Blgp {
        return 3;
    }
    let sources = [Role::Src0, Role::Src1, Role::Src2].into_iter().filter(|&source| form.slot(source).is_some());
    if role != Role::OpSel || form.encoding() == Encoding::Vop3p {
        return sources.count() as u32;
    }
    let has_destination = form.slot(Role::Vdst).or(form.slot(Role::Sdst)).is_some();
    let destination = u32::from(has_destination && form.is(Property::DestinationSelect));
    // An instruction that adds to its destination has an entry for it as a source too.
    let encoded = if has_destination { u64::BITS - form.encoded_bits(role).leading_zeros() } else { 0 };
    encoded.max(sources.count() as u32 + destination)
}
