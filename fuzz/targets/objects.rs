//! Any bytes are refused or disassembled without a panic, and no name or string in them becomes a line of its own.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for object in amdgcn_object::code_objects(input).unwrap_or_default() {
        for kernel in [None, object.kernels.first().map(String::as_str)] {
            let Ok(source) = object.disassemble(kernel) else { continue };
            assert!(source.text.bytes().all(|byte| matches!(byte, b'\t' | b'\n' | b' '..=b'~')));
            assert_eq!(source.text.lines().count(), source.line_count());
        }
    }
});
