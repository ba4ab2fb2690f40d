use super::*;
use crate::testing::{assembled, target};
use amdgcn_isa::SPECIAL_REGISTERS;
use amdgcn_isa::modifier::declarations::MODIFIERS;
use amdgcn_isa::vocabulary::Vocabulary;
use amdgcn_isa::{Processor, mnemonics};

fn assert_is_sentence(text: Option<String>, about: &str) {
    let text = text.unwrap_or_else(|| panic!("{about} has no description"));
    let starts_well =
        text.starts_with(|first: char| first.is_ascii_uppercase() || first.is_ascii_digit() || first == '`');
    assert!(starts_well && text.ends_with('.') && !text.contains(['{', '}', '#']), "{about}: {text}");
    assert!(!text.contains("  ") && !text.contains(",,") && !text.contains(" ."), "{about}: {text}");
    assert_eq!(text.matches('`').count() % 2, 0, "{about}: {text}");
}

#[test]
fn every_mnemonic_has_a_sentence_on_every_target() {
    for target in Processor::all().map(Target::new) {
        for mnemonic in mnemonics(&target) {
            let sentence = summary(mnemonic, &target);
            let words = sentence.as_ref().map_or(0, |sentence| sentence.split(' ').count());
            assert_is_sentence(sentence, &format!("{mnemonic} on {target:?}"));
            assert!(words >= 4, "the sentence of {mnemonic} can say no more than its name");
        }
    }
}

#[test]
fn every_form_describes_its_operation_and_operands() {
    for form in Form::all() {
        let target = Target::new(form.processors().iter().next().unwrap());
        let name = form.mnemonic().name;
        assert_is_sentence(operation::describe(name, form, &target), name);
        let signature = Signature::of(form, &target, true);
        assert!(signature.label.is_ascii());
        for parameter in signature.parameters {
            assert_is_sentence(Some(parameter.description), &signature.label);
        }
        for slot in form.slots() {
            if let Syntax::Second(second) = slot.syntax {
                assert_is_sentence(operation::describe(second, form, &target), second);
            }
        }
    }
}

#[test]
fn every_modifier_named_value_and_special_register_has_a_sentence() {
    use Vocabulary::*;
    let fixed = [
        Counter,
        DependencyCounter,
        DelayField,
        DelayDependency,
        DelaySkip,
        HardwareRegister,
        HardwareRegisterField,
        Message,
        IndexMode,
        ExportTarget,
        InterpolationSlot,
        Format,
        SwizzleMode,
    ];
    for target in Processor::all().map(Target::new) {
        let vocabularies = fixed.into_iter().chain((0..16).map(MessageOperation)).chain(MODIFIERS.iter().map(ValuesOf));
        let values = vocabularies.flat_map(|vocabulary| vocabulary.entries(&target)).map(|(name, _)| name);
        let registers = SPECIAL_REGISTERS.iter().map(|(name, _)| *name);
        for word in values.chain(registers).chain(MODIFIERS.iter().map(|modifier| modifier.name)) {
            assert_is_sentence(describe_word(word, &target), word);
        }
    }
    assert_eq!(describe_word("HW_REG_NONE", &target("gfx900")), None);
    assert_eq!(describe_word("my_label_sat", &target("gfx900")), None);
    assert_eq!(describe_word("param99", &target("gfx900")), None);
}

#[test]
fn sentences_are_composed_from_the_parts_of_the_name() {
    for (name, mnemonic, part) in [
        ("gfx900", "buffer_load_format_d16_x", "into the low half of a VGPR"),
        ("gfx900", "buffer_store_format_d16_x", "from the low end of a VGPR"),
        ("gfx900", "global_load_sbyte_d16_hi", "high half of a VGPR, sign-extended to 16 bits"),
        ("gfx900", "ds_read_u16_d16_hi", "into the high half of a VGPR."),
        ("gfx900", "s_buffer_atomic_cmpswap_x2", "if it equals the second, once for the wave;"),
        ("gfx900", "ds_read2st64_b64", "in steps of 512 bytes"),
        ("gfx900", "flat_atomic_smin_x2", "lowers a signed 64-bit integer"),
        ("gfx942", "global_atomic_add", "`sc0` returns"),
        ("gfx950", "ds_read_b96_tr_b6", "96 bits from LDS for each lane, transposing a matrix of 6-bit"),
        ("gfx1200", "global_load_tr_b128", "a matrix of 16-bit elements"),
        ("gfx1030", "image_sample_c_d_o_g16", "an offset in texels, that depth and the 16-bit gradients."),
        ("gfx1200", "v_max_num_f16", "a number wins over any NaN"),
        ("gfx1200", "v_cvt_sr_fp8_f32", "only the selected part of the destination is written"),
        ("gfx950", "v_cvt_scalef32_pk32_f32_bf6", "thirty-two BF6 (E3M2) values to packed 32-bit floats, multiplying"),
        ("gfx1250", "v_pk_add_max_i16", "saturating"),
    ] {
        let sentence = summary(mnemonic, &target(name)).unwrap();
        assert!(sentence.contains(part), "{mnemonic}: {sentence}");
    }
}

#[test]
fn facts_follow_the_target() {
    for (name, mnemonic, label, expected) in [
        ("gfx900", "global_store_dword", "Wait on", "`vmcnt`"),
        ("gfx1030", "global_store_dword", "Wait on", "`vscnt`"),
        ("gfx1200", "global_store_dword", "Wait on", "`storecnt`"),
        ("gfx1200", "flat_load_b32", "Wait on", "`loadcnt` and `dscnt`"),
        ("gfx1200", "image_sample", "Wait on", "`samplecnt`"),
        ("gfx1200", "s_load_b32", "Wait on", "`kmcnt`"),
        ("gfx1100", "global_atomic_add_u32", "Wait on", "`vscnt` if it returns nothing; `vmcnt` if it returns a value"),
        ("gfx900", "s_and_saveexec_b64", "Implicitly writes", "`scc`, `exec`"),
        ("gfx1100", "v_dual_mov_b32", "Implicitly reads", "`exec`"),
        ("gfx900", "s_cbranch_vccz", "Implicitly reads", "`vcc`"),
        ("gfx908", "v_mfma_f32_32x32x2bf16", "Shape", "M = 32, N = 32, K = 2; 2 blocks"),
        ("gfx90a", "v_mfma_f32_32x32x4bf16_1k", "Shape", "M = 32, N = 32, K = 4; 2 blocks"),
        ("gfx90a", "v_mfma_f32_32x32x4bf16", "Shape", "M = 32, N = 32, K = 4; 1 block"),
        ("gfx90a", "v_mfma_f32_32x32x8f16", "Cycles", "64 (16 passes of 4)"),
        ("gfx942", "v_mfma_f32_32x32x8f16", "Cycles", "32 (8 passes of 4)"),
        ("gfx1100", "v_wmma_f32_16x16x16_f16", "Cycles", "32"),
        ("gfx1200", "v_wmma_f32_16x16x16_f16", "Cycles", "16"),
        ("gfx1100", "v_mac_f32", "Described for", "gfx1013"),
        ("gfx1200", "v_cvt_pk_f32_fp8", "Targets", "gfx942, gfx950, gfx1200 to gfx1251"),
        ("gfx1100", "ds_load_b32", "Other names", "`ds_read_b32` on gfx600 to gfx1036"),
    ] {
        let facts = describe(mnemonic, &target(name)).unwrap().facts;
        let found = facts.iter().find(|fact| fact.label == label).map(|fact| fact.text.as_str());
        assert_eq!(found, Some(expected), "{mnemonic} on {name}");
    }
}

#[test]
fn a_name_that_gives_its_blocks_agrees_with_the_shape() {
    let target = target("gfx942");
    for mnemonic in mnemonics(&target).filter(|mnemonic| mnemonic.starts_with("v_mfma")) {
        let blocks = mnemonic.split('_').find_map(|word| word.strip_suffix('b')).unwrap_or("1");
        let shape = operation::matrix::shape(&amdgcn_isa::semantics::MatrixProduct::of(mnemonic).unwrap());
        assert!(shape.contains(&format!("; {blocks} block")), "{mnemonic}: {shape}");
    }
}

#[test]
fn a_long_encoding_takes_a_literal_only_from_gfx10() {
    let source = |name| describe("v_fma_f32", &target(name)).unwrap().signatures[0].parameters[1].description.clone();
    assert!(source("gfx900").contains("or an inline constant, read as f32"));
    assert!(source("gfx1010").contains("or a constant, read as f32"));
}

#[test]
fn a_pair_is_described_half_by_half() {
    let pair = assembled("v_dual_mul_f32 v0, v1, v2 :: v_dual_and_b32 v3, v4, v5", &target("gfx1100")).unwrap();
    let [first, second] = &describe_instruction(&pair)[..] else { panic!("two halves") };
    assert_eq!(first.signatures[0].label, "v_dual_mul_f32 vdstx, src0x, src1x :: v_dual_and_b32 vdsty, src0y, src1y");
    assert_eq!(second.formula.as_deref(), Some("D = S0 & S1"));
    assert_eq!(describe("v_dual_and_b32", &target("gfx1100")).unwrap().summary, second.summary);
}

#[test]
fn plain_text_has_every_part() {
    let text = describe("s_lshl_b32", &target("gfx900")).unwrap().to_string();
    let expected = "s_lshl_b32

Shifts a 32-bit value left, filling with zeros.

    D = S0 << (S1 & 31); scc = D != 0

SOP2: s_lshl_b32 sdst, src0, src1
    sdst  `D`, the destination. An SGPR.
    src0  `S0`, the first source. An SGPR or a constant.
    src1  `S1`, the second source. An SGPR or a constant.

Implicitly writes: `scc`
Targets: gfx600 to gfx1251
";
    assert_eq!(text, expected);
}

#[test]
fn the_operand_under_the_cursor_is_taken_apart() {
    for (name, marked, expected) in [
        ("gfx900", "v_add_f32 v0, ^1.0, v1", "Hex: 0x3f800000 / As f32: 1.0 / Encoded as: an inline constant"),
        ("gfx900", "v_add_f32 v0, ^0x40490fdb, v1", "As f32: 3.1415927 / Encoded as: a literal, in 4 bytes"),
        ("gfx900", "v_mov_b32 v0, ^0x3fc00000", "As f32: 1.5"),
        ("gfx900", "v_mov_b32 v0, ^0xffff", "Hex: 0xffff / Encoded as"),
        ("gfx900", "v_add_f16 v0, ^0.1, v1", "Hex: 0x2e66 / As f16: 0.099975586"),
        ("gfx900", "v_fract_f64 v[0:1], ^1.5", "Hex: 0x3ff8000000000000 / As f64: 1.5"),
        ("gfx1250", "v_fract_f64 v[0:1], ^0.1", "As f64: 0.1 / Encoded as: a literal, in 8 bytes"),
        ("gfx1100", "v_pk_add_f16 v0, ^0x3c004000, v1", "As f16: 2.0 (low), 1.0 (high)"),
        (
            "gfx900",
            "s_mov_b32 s0, ^-1",
            "Decimal: -1, or 4294967295 unsigned / Hex: 0xffffffff / Encoded as: an inline",
        ),
        ("gfx900", "v_madak_f32 v0, v1, v2, ^2.0", "As f32: 2.0 / Encoded as: a literal"),
        ("gfx900", "v_add_f32 v0, -|^v1|, v1", "Access: read, as f32 / Before use: made positive, then negated"),
        ("gfx900", "s_waitcnt ^vmcnt(17)", "vmcnt: Waits until it is at most 17."),
        ("gfx1100", "s_waitcnt ^0xfc07", "lgkmcnt: Waits until it is 0."),
        ("gfx900", "s_getreg_b32 s0, hwreg(^HW_REG_MODE, 4, 2)", "Bits: 4 to 5"),
        ("gfx1200", "s_getreg_b32 s0, hwreg(^1)", "HW_REG_WAVE_MODE: The settings"),
        ("gfx900", "s_sendmsg ^sendmsg(MSG_GS, GS_OP_EMIT, 2)", "GS_OP_EMIT: Emits a vertex. / Stream: 2"),
        (
            "gfx1100",
            "s_delay_alu ^instid0(VALU_DEP_3)",
            "instid0: Needs the result of the vector ALU instruction 3 back.",
        ),
        ("gfx900", "v_mov_b32 v0, v1 ^row_shr:3", "from lane `i - 3`"),
        ("gfx900", "v_mov_b32 v0, v1 row_shr:3 ^row_mask:0xa", "Only lanes 16 to 31 and 48 to 63 are written."),
        ("gfx900", "ds_swizzle_b32 v0, v1 ^offset:swizzle(SWAP, 4)", "reads lane `(i & 31 | 0) ^ 4`"),
        ("gfx900", "image_load v[0:1], v2, s[0:7] ^dmask:0x5", "Red and blue: 2 components."),
        ("gfx900", "v_mad_u16 v0, v1, v2, v3 ^op_sel:[0,1,0,1]", "The high half of `S1` and `D`."),
        ("gfx942", "v_cvt_sr_fp8_f32 v0, v1, v2 ^op_sel:[0,0,0,1]", "Byte 2 of `D` is written."),
        ("gfx900", "global_load_dword v0, v[0:1], off ^offset:-16", "Decimal: -16 / Hex: -0x10"),
        ("gfx1030", "tbuffer_load_format_x v0, off, s[0:3], 0 ^format:22", "One component of 32 bits. Floats"),
        ("gfx900", "tbuffer_load_format_x v0, off, s[0:3], ^dfmt:4, nfmt:7, 0", "One component of 32 bits. Floats"),
        ("gfx900", "tbuffer_load_format_x v0, off, s[0:3], ^nfmt:0, 0", "8 bits. Unsigned integers in memory"),
        ("gfx1200", "global_load_b32 v0, v[0:1], off th:TH_LOAD_NT ^scope:SCOPE_DEV", "across the whole GPU"),
    ] {
        let (line, offset) = (marked.replace('^', ""), marked.find('^').unwrap() as u32);
        let meaning = meaning_at(&assembled(&line, &target(name)).unwrap(), &line, offset).unwrap();
        let facts =
            Vec::from_iter(meaning.facts.iter().map(|fact| format!("{}: {}", fact.label, fact.text))).join(" / ");
        assert!(facts.contains(expected), "{marked}: {facts}");
    }
}

#[test]
fn a_description_has_only_what_holds_for_the_target() {
    for (name, mnemonic, wanted, unwanted) in [
        ("gfx942", "ds_read_b128", "addr [offset:]\n", &["gds", "m0"][..]),
        ("gfx803", "ds_read_b128", "[offset:] [gds]", &[]),
        ("gfx1100", "s_waitcnt_vscnt", "s_waitcnt_vscnt null, simm16", &["SGPR"]),
        ("gfx1030", "s_waitcnt_vscnt", "An SGPR", &["null"]),
        ("gfx942", "v_mfma_f32_16x16x32_fp8_bf8", "E5M2 FNUZ", &["(E4M3)"]),
        ("gfx950", "v_cvt_f32_fp8", "(E4M3)", &["FNUZ"]),
        ("gfx1100", "v_permlane16_b32", "inactive lanes", &["half"]),
        ("gfx942", "v_cvt_sr_fp8_f32", "number the byte", &["half"]),
        ("gfx1030", "image_sample", "says.\n\nMIMG: image_sample vdata, vaddr,", &["bias"]),
        ("gfx1030", "v_mullit_f32", "not above zero", &[]),
        ("gfx900", "v_perm_b32", "12 gives 0x00", &[]),
    ] {
        let text = describe(mnemonic, &target(name)).unwrap().to_string();
        assert!(text.contains(wanted) && !unwanted.iter().any(|word| text.contains(word)), "on {name}: {text}");
    }
}

#[test]
fn a_line_with_any_value_in_it_is_described() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut described = 0;
    for target in Processor::all().map(Target::new) {
        let line = amdgcn_isa::sample::sample(&target, &mut || random.u64(..)).line;
        for token in amdgcn_assembler::tokens_of(&line) {
            for other in ["", "-1", "256", "1<<32", "1<<63", "1.5", "later", "v255", "s[0:1]", "off"] {
                let mut changed = line.clone();
                changed.replace_range(token.span.range(), other);
                let Ok(instruction) = assembled(&changed, &target) else { continue };
                assert!(!describe_instruction(&instruction)[0].summary.is_empty(), "{changed}");
                for operand in instruction.operands() {
                    let meaning = meaning_at(&instruction, &changed, operand.span.start);
                    assert!(meaning.is_none_or(|meaning| !meaning.summary.is_empty()), "{changed}");
                }
                described += 1;
            }
        }
    }
    assert!(described > 100, "only {described} lines were described");
}
