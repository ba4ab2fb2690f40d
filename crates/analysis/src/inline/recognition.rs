//! Tells a statement for an AMD GPU from one for x86, Arm or PTX, even if its only mnemonic is misspelt.

use std::sync::OnceLock;

use amdgcn_isa::{Processor, Target};

use crate::inline::template::Template;

/// Every processor's mnemonics.
fn mnemonics() -> &'static [&'static str] {
    static MNEMONICS: OnceLock<Vec<&str>> = OnceLock::new();
    MNEMONICS.get_or_init(|| {
        let mut names = Vec::from_iter(Processor::all().flat_map(|one| amdgcn_isa::mnemonics(&Target::new(one))));
        names.sort_unstable();
        names.dedup();
        names
    })
}

fn is_amd_word(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    if word.contains('_') && !amdgcn_isa::processors_with(&word).is_empty() {
        return true;
    }
    // PTX joins the parts of a name with dots, and a directive starts with one.
    if word.contains('.') || word.len() < 2 {
        return false;
    }
    let stem = ["_dpp", "_sdwa", "_e32", "_e64"].iter().fold(&*word, |stem, suffix| stem.trim_end_matches(suffix));
    let family = word.find('_').map(|underscore| &word[..=underscore]);
    // No other architecture's mnemonic is this near to one of ours.
    let slips = (stem.len() / 4).min(2);
    let known = || mnemonics().iter().copied().filter(|known| known.contains('_'));
    family.is_some_and(|family| known().any(|known| known.starts_with(family)))
        || !amdgcn_syntax::near_names(stem, known(), slips).is_empty()
}

pub(crate) fn is_for_amd_gpu(template: &Template) -> bool {
    template.operations().any(|word| is_amd_word(&word))
}

#[cfg(test)]
mod tests {
    use super::is_amd_word;

    #[test]
    fn slips_are_ours_and_other_architectures_are_not() {
        for word in
            ["v_", "S_NOP", "snop", "x_waitcnt", "sd_read_b64", "v_frobnicate", "vmov_b32_e32", "vs_ub_f32_e64_dpp"]
        {
            assert!(is_amd_word(word), "{word}");
        }
        for word in
            ["nop", "vmovaps", "vaddps", "sleep", "exp", "ld.global.f32", "cvt.rn.f16", "rdtsc", "dsb", "sfence"]
        {
            assert!(!is_amd_word(word), "{word}");
        }
    }
}
