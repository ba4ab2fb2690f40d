use amdgcn_assembler::{BuildOptions, MemoryFiles, Program, assemble};

use crate::{FunctionId, Graph, GraphBuilder, Loop};

fn build(text: &str) -> (Program, Graph) {
    let text = format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n{text}");
    let program = assemble(&text, &BuildOptions::default(), &MemoryFiles::default());
    let graph = GraphBuilder::default().build(&program);
    (program, graph)
}

#[test]
fn loops_nest() {
    let (program, graph) =
        build("s_nop 0\nouter:\ns_nop 0\ninner:\ns_cbranch_scc0 inner\ns_cbranch_vccz outer\ns_endpgm");
    let function = graph.function(&program, FunctionId(0));
    let outer = Loop { header: 1, latches: vec![3], blocks: vec![1, 2, 3], parent: None };
    let inner = Loop { header: 2, latches: vec![2], blocks: vec![2], parent: Some(0) };
    assert_eq!(function.loops(), [outer, inner]);
    assert_eq!([0, 1, 2, 3, 4].map(|block| function.innermost_loop(block)), [None, Some(0), Some(1), Some(0), None]);
    assert_eq!(function.predecessors(1), [0, 3]);
}

#[test]
fn a_backward_branch_need_not_be_a_loop() {
    let (program, graph) = build("s_branch later\nearlier:\ns_endpgm\nlater:\ns_branch earlier");
    let function = graph.function(&program, FunctionId(0));
    assert_eq!((function.loops(), function.reverse_postorder()), (&[][..], &[0, 2, 1][..]));
}

#[test]
fn a_call_is_followed_through_copies_unless_paths_disagree() {
    let address = |label: &str| {
        format!("s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, {label}@rel32@lo+4\ns_addc_u32 s5, s5, {label}@rel32@hi+12")
    };
    let (program, graph) = build(&format!(
        "{}\ns_mov_b64 s[6:7], s[4:5]\nagain:\ns_swappc_b64 s[30:31], s[6:7]\ns_cbranch_scc0 again\ns_call_b64 s[30:31], g\n\
         s_cbranch_scc0 either\n{}\neither:\ns_swappc_b64 s[30:31], s[4:5]\ns_endpgm\n\
         f:\ns_setpc_b64 s[30:31]\ng:\ns_setpc_b64 s[30:31]",
        address("f"),
        address("g")
    ));
    let callees = graph.calls(&program).iter().map(|call| call.callee.map(|callee| callee.function.index()));
    assert_eq!(Vec::from_iter(callees), [Some(1), Some(2), None]);
}

#[test]
fn a_key_follows_late_values_and_the_descriptor_but_not_the_address() {
    let mut builder = GraphBuilder::default();
    let mut assembler = amdgcn_assembler::Assembler::default();
    let mut key = |padding: u32, value: u32, has_y: u32| {
        let text = format!(
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n.fill {padding}, 4, 0xbf810000\nk:\ns_mov_b32 s0, late\ns_endpgm\n\
             late = {value}\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 8\n\
             .amdhsa_system_sgpr_workgroup_id_y {has_y}\n.end_amdhsa_kernel"
        );
        let (document, options) = (amdgcn_assembler::Document::new(&text), BuildOptions::default());
        let program = assembler.assemble(&document, &options, &MemoryFiles::default(), &Default::default()).unwrap();
        let graph = builder.build(&program);
        graph.key(&program, graph.kernels(&program)[0].entry.function)
    };
    let first = key(1, 100, 0);
    assert_eq!([key(64, 100, 0), key(1, 101, 0), key(1, 100, 1)].map(|other| other == first), [true, false, false]);
}

#[test]
fn a_branch_to_the_end_of_a_function_does_not_enter_the_next() {
    let functions =
        |label: &str| build(&format!("s_branch {label}\nend:\n.type next,@function\nnext:\ns_endpgm")).1.extents.len();
    assert_eq!([functions("end"), functions("next")], [2, 1]);
}
