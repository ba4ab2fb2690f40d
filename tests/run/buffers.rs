//! Buffers that are made on the spot, read from files, and saved.

use super::{COPY, finding, output, refused, saved_words, succeeds, with_code};

/// An array as NumPy saves it.
fn npy(dtype: &str, is_column_major: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_column_major { "True" } else { "False" };
    let header = format!("{:117}\n", format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': {shape}, }}"));
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

const COPY_TWO: &str = "k.s --workgroup-size 2 --arg out=u32[2]";

#[test]
fn each_type_has_its_own_bits() {
    let project = with_code(COPY);
    for (value, words) in [
        ("i8[8]:-1,2", [0x02ff_02ff, 0x02ff_02ff]),
        ("f64[1]:-2", [0, 0xc000_0000]),
        ("f16[4]:index", [0x3c00_0000, 0x4200_4000]),
        ("bf16[2x2]:index", [0x3f80_0000, 0x4040_4000]),
        ("e4m3[8]:1,448", [0x7e38_7e38, 0x7e38_7e38]),
        ("e4m3fnuz[8]:1,240", [0x7f40_7f40, 0x7f40_7f40]),
        ("e2m1[16]:0.5,-6", [0xf1f1_f1f1, 0xf1f1_f1f1]),
    ] {
        assert_eq!(output(&project, &format!("{COPY_TWO} --arg in={value}")), words, "{value}");
    }
}

#[test]
fn random_numbers_depend_on_the_seed_alone_and_keep_to_their_range() {
    let project = with_code(COPY);
    let drawn = |flags: &str| output(&project, &format!("k.s --arg out=u32[64] --arg in={flags}"));
    let small = drawn("f32[64]:random");
    assert!(small.iter().all(|&bits| f32::from_bits(bits).abs() <= 1.0));
    // So large a buffer is made only where it is read.
    assert_eq!(small, drawn("f32[0x80000000]:random"));
    assert_ne!(small, drawn("f32[64]:random --seed 1"));
    let mut choices = drawn("i32[64]:random:-1..1");
    choices.sort_unstable();
    choices.dedup();
    assert_eq!(choices, [0, 1, u32::MAX]);
}

#[test]
fn a_buffer_of_8_gib_is_read_at_its_end() {
    let code = format!("s_add_u32 s4, s4, -8\n s_addc_u32 s5, s5, 1\n {COPY}");
    let copied = output(&with_code(&code), &format!("{COPY_TWO} --arg in=u32[0x80000000]:index"));
    assert_eq!(copied, [0x7fff_fffe, 0x7fff_ffff]);
}

#[test]
fn numpy_s_orders_and_types_are_brought_to_the_gpu_s() {
    let project = with_code(COPY);
    let doubles = [1.0f64.to_le_bytes(), (-2.0f64).to_le_bytes()].concat();
    for (file, value, words) in [
        (npy("<u2", false, "(2, 2)", &[1, 0, 2, 0, 3, 0, 4, 0]), "@in.npy", [0x2_0001, 0x4_0003]),
        (npy("<u2", true, "(2, 2)", &[1, 0, 2, 0, 3, 0, 4, 0]), "@in.npy", [0x3_0001, 0x4_0002]),
        (npy(">i4", false, "(2,)", &[0, 0, 0, 1, 0, 0, 1, 0]), "@in.npy", [1, 256]),
        (npy("<f8", false, "(2,)", &doubles), "f32:@in.npy", [0x3f80_0000, 0xc000_0000]),
        (npy("<V2", false, "(4,)", &[1, 0, 2, 0, 3, 0, 4, 0]), "bf16:@in.npy", [0x2_0001, 0x4_0003]),
    ] {
        project.write("in.npy", file);
        assert_eq!(output(&project, &format!("{COPY_TWO} --arg in={value}")), words, "{value}");
    }
}

#[test]
fn a_file_that_cannot_be_a_buffer_is_refused_with_the_cause() {
    let project = with_code(COPY).file("short.npy", npy("<f4", false, "(3,)", &[0; 8])).file("odd.bin", [0; 7]);
    let project = project.file("text.npy", "1, 2").file("complex.npy", npy("<c8", false, "(1,)", &[0; 8]));
    for (value, words) in [
        ("@absent.bin", "cannot read `absent.bin`"),
        ("@.", "not a regular file"),
        ("@short.npy", "its header promises 12 bytes, and it has 8"),
        ("@text.npy", "it is not a `.npy` file"),
        ("@complex.npy", "is not an integer or a float"),
        ("f32[2]:@odd.bin", "it has 7 bytes, and f32[2] takes 8"),
        ("u8[8]:256", "256 does not fit in the type u8"),
    ] {
        refused(&project, &format!("{COPY_TWO} --arg in={value}"), words);
    }
}

#[test]
fn a_saved_array_has_its_shape_and_a_type_that_numpy_knows() {
    let project = with_code(COPY);
    succeeds(&project, "k.s --workgroup-size 2 --arg in=bf16[4]:index --arg out=bf16[2x2] --save out=out.npy");
    let saved = std::fs::read(project.path("out.npy")).unwrap();
    let (header, data) = saved.split_at(saved.len() - 16);
    let header = String::from_utf8_lossy(header);
    assert!(header.contains("'<f4'") && header.contains("(2, 2"), "{header}");
    assert_eq!(data, [0.0f32, 1.0, 2.0, 3.0].map(f32::to_le_bytes).concat());
}

#[test]
fn a_buffer_s_own_file_stays_as_it_is_and_a_finding_does_not_stop_the_saving() {
    let project = with_code(COPY).file("first.bin", [0; 8]);
    let flags = "k.s --workgroup-size 3 --arg in=u32[3]:7 --arg out=@first.bin --save out=second.bin";
    finding(&project, flags, "out-of-bounds");
    assert_eq!([saved_words(&project, "first.bin"), saved_words(&project, "second.bin")], [[0, 0], [7, 7]]);
}

#[test]
fn a_saving_that_would_fail_or_destroy_is_refused_before_the_run() {
    let project = with_code(COPY);
    let source = std::fs::read(project.path("k.s")).unwrap();
    std::fs::hard_link(project.path("k.s"), project.path("link.s")).unwrap();
    let mut cases = vec![
        ("out=./k.s", "that file holds the kernel"),
        ("out=absent/out.bin", "its folder does not exist"),
        ("out=.", "that is a folder"),
        ("in=out.bin", "no buffer of that name"),
        ("out=out.bin --save arg1=out.bin", "another buffer is saved there"),
    ];
    if cfg!(unix) {
        cases.push(("out=link.s", "that file holds the kernel"));
    }
    for (saving, words) in cases {
        refused(&project, &format!("{COPY_TWO} --arg in=0 --save {saving}"), words);
    }
    assert_eq!(std::fs::read(project.path("k.s")).unwrap(), source);
}
