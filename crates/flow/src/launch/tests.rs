use amdgcn_assembler::{BuildOptions, LaunchSetting, MemoryFiles, assemble};

use super::*;
use crate::GraphBuilder;

fn kernel(name: &str, code: &str) -> String {
    format!(
        ".text\n.p2align 8\n{name}:\n{code}\ns_endpgm\n.rodata\n.amdhsa_kernel {name}\n.amdhsa_next_free_vgpr 4\n\
         .amdhsa_next_free_sgpr 8\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.end_amdhsa_kernel\n"
    )
}

fn metadata(keys: &str) -> String {
    format!(
        ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n- {{ .name: a, .symbol: a.kd, {keys}, .args: [\
         {{ .offset: 0, .size: 8, .value_kind: global_buffer }}, {{ .name: K, .offset: 8, .size: 4, .value_kind: by_value }}, \
         {{ .offset: 12, .size: 2, .value_kind: hidden_group_size_y }}] }}\n.end_amdgpu_metadata\n"
    )
}

fn launches(text: &str, options: &BuildOptions) -> Vec<Arc<Launch>> {
    let text = format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n{text}");
    let program = assemble(&text, options, &MemoryFiles::default());
    GraphBuilder::default().build(&program).kernels(&program).iter().map(|kernel| kernel.launch.clone()).collect()
}

#[test]
fn the_size_comes_from_the_first_source_that_has_one() {
    let mut configured = BuildOptions::default();
    configured.launch.configuration.workgroup_size = Some([8, 4, 4]);
    let (plain, comment) = (BuildOptions::default(), "; amdgcn-ls: workgroup-size=16x16");
    for (code, keys, options, expected) in [
        (comment, ".reqd_workgroup_size: [32, 2, 1]", &configured, ([32, 2, 1], SizeSource::Required)),
        (comment, ".max_flat_workgroup_size: 512", &configured, ([16, 16, 1], SizeSource::Comment)),
        ("", ".max_flat_workgroup_size: 512", &configured, ([8, 4, 4], SizeSource::Configuration)),
        ("", ".max_flat_workgroup_size: 512", &plain, ([512, 1, 1], SizeSource::Maximum)),
        ("", ".max_flat_workgroup_size: 1024", &plain, ([1024, 1, 1], SizeSource::Default)),
    ] {
        let launch = &launches(&(kernel("a", code) + &metadata(keys)), options)[0];
        assert_eq!((launch.workgroup_size, launch.size_source), expected);
    }
}

#[test]
fn the_metadata_of_code_object_version_2_gives_a_size_too() {
    for (keys, expected) in [
        ("Name: a, Attrs: { ReqdWorkGroupSize: [32, 2, 1] }", ([32, 2, 1], SizeSource::Required)),
        ("Name: a, CodeProps: { MaxFlatWorkGroupSize: 128 }", ([128, 1, 1], SizeSource::Maximum)),
        ("Name: b, CodeProps: { MaxFlatWorkGroupSize: 128 }", ([1024, 1, 1], SizeSource::Default)),
    ] {
        let text = format!(
            "a:\n.amd_kernel_code_t\n.end_amd_kernel_code_t\ns_endpgm\n\
             .amd_amdgpu_hsa_metadata\nKernels:\n  - {{ {keys} }}\n.end_amd_amdgpu_hsa_metadata"
        );
        let launch = &launches(&text, &BuildOptions::default())[0];
        assert_eq!((launch.workgroup_size, launch.size_source), expected);
    }
}

#[test]
fn a_comment_holds_for_its_own_kernel_or_those_below() {
    let size = |side: u32| format!("; amdgcn-ls: workgroup-size={side}\n");
    let text = [size(64), kernel("a", &size(128)), kernel("b", ""), size(256), kernel("c", "")].concat();
    let sides = Vec::from_iter(launches(&text, &BuildOptions::default()).iter().map(|launch| launch.work_items()));
    assert_eq!(sides, [128, 64, 256]);
}

#[test]
fn arguments_are_named_and_given_values() {
    let mut options = BuildOptions::default();
    options.launch.command_line = LaunchSetting { workgroup_size: None, arguments: vec![("K".into(), 7)] };
    let comment = "; amdgcn-ls: workgroup-size=16x4 arg K=4096 arg 0x20=-1";
    let launch = &launches(&(kernel("a", comment) + &metadata(".kernarg_segment_size: 40")), &options)[0];
    let at = |offset: u32| launch.argument_at(offset).map(|argument| (argument.name.as_str(), argument.value));
    let expected = [("arg0", None), ("K", Some(7)), ("group_size_y", Some(4)), ("arg@32", Some(-1))];
    assert_eq!([4, 8, 12, 32].map(at), expected.map(Some));
    assert_eq!((at(16), launch.argument_bytes), (None, Some(40)));
}

#[test]
fn an_old_descriptor_gives_a_launch_too() {
    let text = "k:\n.amd_kernel_code_t\nenable_sgpr_kernarg_segment_ptr = 1\nenable_sgpr_private_segment_buffer = 1\n\
                user_sgpr_count = 6\nenable_sgpr_workgroup_id_x = 1\n.end_amd_kernel_code_t\ns_endpgm";
    let launch = &launches(text, &BuildOptions::default())[0];
    let register = |value: LaunchValue| launch.register_of(value).unwrap().to_string();
    let id = LaunchValue::WorkgroupId(amdgcn_isa::launch::Axis::X);
    assert_eq!([LaunchValue::KernargPointer, id].map(register), ["s[4:5]", "s6"]);
}
