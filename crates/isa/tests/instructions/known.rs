//! Lines whose answers come from llvm-mc.

use amdgcn_isa::decode;

use crate::{assembled, hex, known_lines, target};

#[test]
fn every_family_of_encodings_gives_the_bytes_and_the_text_of_llvm_mc() {
    for (target, line, bytes, disassembly) in known_lines() {
        let instruction = assembled(line, &target).unwrap_or_else(|problem| panic!("{line}: {problem:?}"));
        assert_eq!(hex(instruction.bytes()), bytes, "{line}");
        let decoded = decode(instruction.bytes(), &target).unwrap_or_else(|| panic!("{line} does not decode"));
        assert_eq!(decoded.text(), disassembly);
    }
}

#[test]
fn half_of_a_format_may_be_unknown() {
    for format in ["BUF_DATA_FORMAT_OWN", "BUF_DATA_FORMAT_32, BUF_NUM_FORMAT_OWN"] {
        let line = format!("tbuffer_load_format_x v1, off, s[4:7], 0 format:[{format}]");
        assert!(assembled(&line, &target("gfx1030")).unwrap().has_unknown());
    }
}
