//! Finds the forms whose fixed bits some bytes have.

use crate::form::Form;
use crate::tables::Mnemonic;
use crate::target::PerTarget;
use crate::{Encoding, Role, Target};
use std::cmp::Reverse;

type Words = [u32; 5];

struct Pattern {
    form: Form,
    /// The bits that are neither in a field nor ignored.
    fixed: Words,
    bits: Words,
}

/// A decision tree over the first word.
enum Node {
    /// Chooses a child by the value of the bits that are fixed in every pattern below it.
    Branch {
        mask: u32,
        children: Vec<(u32, Node)>,
    },
    Leaf(Vec<Pattern>),
}

/// The best reading first.
pub(super) fn forms_matching(bytes: &[u8], target: &Target) -> impl Iterator<Item = Form> {
    let mut words: Words = [0; 5];
    for (word, bytes) in words.iter_mut().zip(bytes.as_chunks().0) {
        *word = u32::from_le_bytes(*bytes);
    }
    let matches = move |pattern: &&Pattern| {
        (0..words.len()).all(|index| words[index] & pattern.fixed[index] == pattern.bits[index])
            && usize::from(pattern.form.row().size) <= bytes.len()
    };
    tree(target).patterns_for(words[0]).iter().filter(matches).map(|pattern| pattern.form)
}

/// The size in bytes of the longest form that may start with this word.
pub(super) fn longest_form(first: u32, target: &Target) -> usize {
    let patterns = tree(target).patterns_for(first).iter();
    let matching = patterns.filter(|pattern| first & pattern.fixed[0] == pattern.bits[0]);
    matching.map(|pattern| usize::from(pattern.form.row().size)).max().unwrap_or(0)
}

fn tree(target: &Target) -> &'static Node {
    static TREES: PerTarget<Node> = PerTarget::new();
    TREES.get_or_init(target, || {
        let on_target = Mnemonic::known_to(target.processor());
        let forms = on_target.flat_map(|mnemonic| mnemonic.forms()).filter(|form| form.is_on(target));
        Node::new(forms.map(|form| Pattern::of(form, target)).collect(), 0, target)
    })
}

impl Pattern {
    fn of(form: Form, target: &Target) -> Pattern {
        let row = form.row();
        let mut fixed: Words = [0; 5];
        // Past its second word an image instruction has only addresses, and those that it does not need are unused.
        let length = if form.encoding().is_image() && form.slot(Role::Vdata).is_some() { 2 } else { row.size / 4 };
        for (fixed, ignored) in fixed.iter_mut().zip(row.ignored).take(usize::from(length)) {
            *fixed = !ignored;
        }
        // An untyped buffer access has a format field too, and takes the format from its descriptor.
        if form.encoding() == Encoding::Vbuffer {
            fixed[1] &= !(0x7f << 23);
        }
        // On gfx9, the form with both offsets may switch its number off.
        let has_both_offsets = || form.slot(Role::Soffset).and(form.slot(Role::Offset)).is_some();
        if form.encoding() == Encoding::Smem && target.generation() == 9 && has_both_offsets() {
            fixed[0] &= !(1 << 17);
        }
        for field in form.fields() {
            let bits = u128::from(field.mask()) << (field.low % 32);
            for (index, word) in fixed.iter_mut().skip(usize::from(field.low / 32)).take(3).enumerate() {
                *word &= !(bits >> (32 * index)) as u32;
            }
        }
        Pattern { form, fixed, bits: std::array::from_fn(|index| row.words[index] & fixed[index]) }
    }

    /// Of the forms that share bits, llvm-mc prints the longest, in the target's mode, with `off` for an absent
    /// address and every `vcc` written out.
    fn merit(&self, target: &Target) -> impl Ord + use<> {
        let form = self.form;
        let has_halves = form.slots().any(|slot| slot.value().is_some_and(|value| value.class.halves));
        let is_own_spelling = form.mnemonic().forms().any(|own| own == form);
        let fixed_bits: u32 = self.fixed.iter().map(|word| word.count_ones()).sum();
        let specific = if form.encoding().is_image() { 0 } else { fixed_bits };
        // Where one opcode has two names, the name that more processors have is preferred.
        let reach = form.mnemonic().processors.count_ones();
        (form.row().size, has_halves == target.uses_true16(), is_own_spelling, reach, specific, form.slots().len())
    }
}

impl Node {
    fn new(mut patterns: Vec<Pattern>, decided: u32, target: &Target) -> Node {
        let mask = patterns.iter().fold(!decided, |mask, pattern| mask & pattern.fixed[0]);
        if mask == 0 || patterns.len() == 1 {
            patterns.sort_by_cached_key(|pattern| Reverse(pattern.merit(target)));
            return Node::Leaf(patterns);
        }
        let mut groups = std::collections::BTreeMap::<u32, Vec<Pattern>>::new();
        for pattern in patterns {
            groups.entry(pattern.bits[0] & mask).or_default().push(pattern);
        }
        let children = groups.into_iter().map(|(bits, group)| (bits, Node::new(group, decided | mask, target)));
        Node::Branch { mask, children: children.collect() }
    }

    fn patterns_for(&self, word: u32) -> &[Pattern] {
        match self {
            Node::Leaf(patterns) => patterns,
            Node::Branch { mask, children } => children
                .binary_search_by_key(&(word & mask), |(bits, _)| *bits)
                .map_or(&[], |index| children[index].1.patterns_for(word)),
        }
    }
}
