//! The dry run ends on any kernel, and every place that its warnings name is in the file.
#![no_main]

mod support;

use amdgcn_analysis::Analyzer;
use amdgcn_assembler::{BuildOptions, Document, FileId};
use support::Choices;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = Choices(bytes);
    let processor = ["gfx942", "gfx950", "gfx90a"][choices.next(3)];
    let size = ["128", "64", "16x16", "8x4x4", "100"][choices.next(5)];
    let lds_bytes = [4096, 0, 65536][choices.next(3)];
    let code = choices.lines("{step}", 48).join("\n");
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{processor}\"
kernel: ; amdgcn-ls: workgroup-size={size}
{code}
0: 1: 2: 3: s_endpgm
.rodata
.amdhsa_kernel kernel
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_vgpr_workitem_id 2
  .amdhsa_group_segment_fixed_size {lds_bytes}
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 8
.end_amdhsa_kernel"
    );
    let analysis = support::analyse(&mut Analyzer::default(), &Document::new(&text), &BuildOptions::default());
    support::check_places(&analysis, FileId::MAIN);
});
