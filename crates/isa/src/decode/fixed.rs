//! The bits that an opcode fixes, and that the generated layouts therefore lack.

use crate::{Encoding, Feature, Property, Role, Target, form::Form};

/// A name, the first bit, the width, and what the bits say.
pub(super) type Run = (&'static str, u8, u8, Says);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Says {
    Family,
    Opcode,
    SecondOpcode,
    /// Whether the modifier with this role is present.
    Presence(Role),
    /// Marks that DPP or SDWA supplies the first source.
    Extension,
    /// The meaning of 0, and that of any other value.
    Either(&'static str, &'static str),
    Text(&'static str),
}

const fn family(low: u8) -> Run {
    ("ENCODING", low, 32 - low, Says::Family)
}

const fn opcode(low: u8, width: u8) -> Run {
    ("OP", low, width, Says::Opcode)
}

const fn flag(name: &'static str, low: u8, role: Role) -> Run {
    (name, low, 1, Says::Presence(role))
}

const fn returns(name: &'static str, low: u8) -> Run {
    (name, low, 1, Says::Either("returns nothing", "returns the old value"))
}

const fn accumulator(name: &'static str, low: u8) -> Run {
    (name, low, 1, Says::Either("the data is in VGPRs", "the data is in AGPRs"))
}

const fn segment(low: u8) -> Run {
    ("SEG", low, 2, Says::Family)
}

const fn no_base(low: u8) -> Run {
    ("SADDR", low, 7, Says::Text("no scalar base"))
}

const fn scratch_vector(low: u8) -> Run {
    ("SVE", low, 1, Says::Either("no vector offset", "a vector offset is added"))
}

const fn scalar_immediate(low: u8) -> Run {
    ("IMM", low, 1, Says::Either("the offset is in a register", "the offset is a number"))
}

const fn address_words(low: u8, width: u8) -> Run {
    ("NSA", low, width, Says::Either("the addresses are in a row", "this many words of addresses follow"))
}

/// A run gives way to any generated field, or earlier run, that it overlaps.
pub(super) fn runs(form: Form, target: &Target) -> Vec<Run> {
    let mut runs = base_runs(form, target);
    if form.is(Property::Dpp) || form.is(Property::Sdwa) {
        runs.push(("SRC0", if form.row().size == 12 { 32 } else { 0 }, 9, Says::Extension));
    }
    // A scaled matrix product is two instructions in one, and the first loads the scales.
    if form.slot(Role::ScaleSrc0).is_some() {
        let prefix =
            runs.iter().take(2).map(|&(name, low, width, _)| (name, low, width, Says::Text("loads the scales")));
        let product = runs.iter().map(|&(name, low, width, says)| (name, low + 64, width, says));
        return prefix.chain(product).collect();
    }
    runs
}

#[rustfmt::skip]
fn base_runs(form: Form, target: &Target) -> Vec<Run> {
    use Encoding::*;
    let has_accumulators = target.has(Feature::Gfx90aInsts);
    let (offen, idxen) = (|low| flag("OFFEN", low, Role::Offen), |low| flag("IDXEN", low, Role::Idxen));
    let (lds, gds) = (|low| flag("LDS", low, Role::Lds), |low| flag("GDS", low, Role::Gds));
    let tfe = |low| if has_accumulators { accumulator("ACC", low) } else { flag("TFE", low, Role::Tfe) };
    let addr64 = flag("ADDR64", 15, Role::Addr64);
    let glc = |low| returns(if target.has(Feature::Gfx940Insts) { "SC0" } else { "GLC" }, low);
    let no_register_offset = ("SOFFSET", 57, 7, Says::Text("no register offset"));
    let high_opcode = |low| ("OP", low, 1, Says::Text("the opcode's top bit"));
    match (form.encoding(), target.generation()) {
        (Sop1, _) => vec![family(23), opcode(8, 8), ("SSRC0", 0, 8, Says::Either("unused", "m0"))],
        (Sop2, _) => vec![family(30), opcode(23, 7)],
        (Sopk, _) => vec![family(28), opcode(23, 5)],
        (Sopc | Sopp, _) => vec![family(23), opcode(16, 7)],
        (Smrd, _) => vec![family(27), opcode(22, 5), scalar_immediate(8), ("OFFSET", 0, 8, Says::Either("unused", "a literal follows"))],
        (Smem, 8) => vec![family(26), opcode(18, 8), scalar_immediate(17), returns("GLC", 16)],
        (Smem, 9) => vec![
            family(26), opcode(18, 8), scalar_immediate(17), returns("GLC", 16),
            ("SOE", 14, 1, Says::Either("one offset", "SOFFSET holds a register offset")),
        ],
        (Smem, 10) => vec![family(26), opcode(18, 8), returns("GLC", 16), no_register_offset],
        (Smem, 11) => vec![family(26), opcode(18, 8), no_register_offset],
        (Smem, _) => vec![family(26), opcode(13, 6), no_register_offset],
        (Vop1, _) => vec![family(25), opcode(9, 8)],
        (Vop2, _) => vec![family(31), opcode(25, 6)],
        (Vopc, _) => vec![family(25), opcode(17, 8)],
        (Vop3, ..=7) => vec![family(26), opcode(17, 9)],
        (Vop3, _) => vec![family(26), opcode(16, 10)],
        (Vop3p, ..=9) if has_accumulators => vec![family(23), opcode(16, 7), accumulator("ACC_CD", 15)],
        (Vop3p, ..=9) => vec![family(23), opcode(16, 7)],
        (Vop3p, _) => vec![family(24), opcode(16, 8)],
        (Vopd, _) => vec![family(26), ("OPX", 22, 4, Says::Opcode), ("OPY", 17, 5, Says::SecondOpcode)],
        (Vopd3, _) => vec![family(24), ("OPX", 18, 6, Says::Opcode), ("OPY", 12, 6, Says::SecondOpcode)],
        (Vintrp, _) => vec![family(26), opcode(16, 2)],
        (Vinterp, _) => vec![family(24), opcode(16, 7)],
        (Ldsdir, _) => vec![family(24), opcode(20, 2)],
        (Ds, 9) if has_accumulators => vec![family(26), opcode(17, 8), gds(16), accumulator("ACC", 25)],
        (Ds, 8 | 9) => vec![family(26), opcode(17, 8), gds(16)],
        (Ds, 12..) => vec![family(26), opcode(18, 8)],
        (Ds, _) => vec![family(26), opcode(18, 8), gds(17)],
        (Mubuf, ..=7) => vec![family(26), opcode(18, 7), offen(12), idxen(13), glc(14), addr64, lds(16), tfe(55)],
        (Mubuf, 8 | 9) => vec![family(26), opcode(18, 7), offen(12), idxen(13), glc(14), lds(16), tfe(55)],
        (Mubuf, 10) => vec![family(26), opcode(18, 8), offen(12), idxen(13), glc(14), lds(16), tfe(55)],
        (Mubuf, _) => vec![family(26), opcode(18, 8), glc(14), tfe(53), offen(54), idxen(55)],
        (Mtbuf, ..=7) => vec![family(26), opcode(16, 3), offen(12), idxen(13), addr64, tfe(55)],
        (Mtbuf, 8 | 9) => vec![family(26), opcode(15, 4), offen(12), idxen(13), tfe(55)],
        (Mtbuf, 10) => vec![family(26), opcode(16, 3), high_opcode(53), offen(12), idxen(13), tfe(55)],
        (Mtbuf, _) => vec![family(26), opcode(15, 4), tfe(53), offen(54), idxen(55)],
        (Vbuffer, _) => vec![
            family(26), opcode(14, 8), tfe(22), returns("TH", 52), offen(62), idxen(63),
            ("FORMAT", 55, 7, Says::Text("the descriptor's format applies")),
        ],
        (Mimg, ..=9) => vec![family(26), opcode(18, 7), high_opcode(0)],
        (Mimg, 10) => vec![family(26), opcode(18, 7), high_opcode(0), address_words(1, 2), flag("A16", 62, Role::A16)],
        (Mimg, _) => vec![family(26), opcode(18, 8), address_words(0, 1), flag("A16", 16, Role::A16)],
        (Vimage | Vsample, _) => vec![family(26), opcode(14, 8), flag("A16", 6, Role::A16)],
        (Flat | Global | Scratch, ..=8) => vec![family(26), opcode(18, 7), glc(16)],
        (Scratch, 9) if target.has(Feature::Gfx940Insts) => {
            vec![family(26), opcode(18, 7), segment(14), scratch_vector(13), no_base(48)]
        }
        (Flat | Global | Scratch, 9) if has_accumulators => {
            vec![family(26), opcode(18, 7), segment(14), lds(13), glc(16), no_base(48), accumulator("ACC", 55)]
        }
        (Flat | Global | Scratch, 9 | 10) => vec![family(26), opcode(18, 7), segment(14), lds(13), glc(16), no_base(48)],
        (Flat | Global | Scratch, 11) => vec![family(26), opcode(18, 7), segment(16), glc(14), no_base(48), scratch_vector(55)],
        (Flat | Global | Scratch, _) => {
            vec![family(26), segment(24), opcode(14, 8), no_base(0), scratch_vector(49), returns("TH", 52)]
        }
        (Exp, ..=10) => vec![family(26), flag("DONE", 11, Role::Done)],
        (Exp, _) => vec![family(26), flag("DONE", 11, Role::Done), flag("ROW_EN", 13, Role::RowEn)],
    }
}
