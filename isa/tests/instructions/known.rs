//! Lines whose answers come from llvm-mc.

use amdgcn_isa::decode;

use crate::{assembled, known_lines, target};

#[test]
fn every_family_of_encodings_gives_the_bytes_and_the_text_of_llvm_mc() {
    for (target, line, expected) in known_lines() {
        let instruction = assembled(line, &target).unwrap_or_else(|problem| panic!("{line}: {problem:?}"));
        let bytes: String = instruction.bytes().iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(bytes, expected, "{line}");
        let decoded = decode(instruction.bytes(), &target).unwrap_or_else(|| panic!("{line} does not decode"));
        // The words of an image instruction before gfx10 do not say how long its address is.
        let shortened = if target.generation() < 10 { line.replace("v[24:25]", "v24") } else { line.to_owned() };
        assert_eq!(decoded.text(), shortened);
    }
}

#[test]
fn half_of_a_format_may_be_unknown() {
    for format in ["BUF_DATA_FORMAT_OWN", "BUF_DATA_FORMAT_32, BUF_NUM_FORMAT_OWN"] {
        let line = format!("tbuffer_load_format_x v1, off, s[4:7], 0 format:[{format}]");
        assert!(assembled(&line, &target("gfx1030")).unwrap().has_unknown());
    }
}
