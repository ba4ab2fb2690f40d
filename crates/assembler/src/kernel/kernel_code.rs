//! `.amd_kernel_code_t`: the 256 bytes that stood before a kernel's code up to code object version 2.

use amdgcn_isa::launch::{LaunchRequest, LaunchValue};
use amdgcn_isa::{Feature, Target, hardware};
use amdgcn_syntax::{Cursor, TokenKind};

use super::codes::INVALID_DESCRIPTOR;
use super::declared::Declared;
use super::value::Written;
use crate::finding::{Change, Finding};
use crate::wording;
use crate::{Block, Definition, DefinitionKind, Expansion, Origin};

const RSRC1: usize = 8 * 48;
const RSRC2: usize = 8 * 52;
const PROPERTIES: usize = 8 * 56;

/// A field's names, its first bit and its width.
type Field = (&'static [&'static str], usize, usize);

#[rustfmt::skip]
const FIELDS: &[Field] = &[
    (&["amd_code_version_major", "kernel_code_version_major"], 0, 32),
    (&["amd_code_version_minor", "kernel_code_version_minor"], 8 * 4, 32),
    (&["amd_machine_kind", "machine_kind"], 8 * 8, 16),
    (&["amd_machine_version_major", "machine_version_major"], 8 * 10, 16),
    (&["amd_machine_version_minor", "machine_version_minor"], 8 * 12, 16),
    (&["amd_machine_version_stepping", "machine_version_stepping"], 8 * 14, 16),
    (&["kernel_code_entry_byte_offset"], 8 * 16, 64),
    (&["kernel_code_prefetch_byte_size"], 8 * 32, 64),
    (&["max_scratch_backing_memory_byte_size"], 8 * 40, 0),
    (&["granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs"], RSRC1, 6),
    (&["granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs"], RSRC1 + 6, 4),
    (&["priority", "compute_pgm_rsrc1_priority"], RSRC1 + 10, 2),
    (&["float_mode", "compute_pgm_rsrc1_float_mode"], RSRC1 + 12, 8),
    (&["priv", "compute_pgm_rsrc1_priv"], RSRC1 + 20, 1),
    (&["enable_dx10_clamp", "compute_pgm_rsrc1_dx10_clamp"], RSRC1 + 21, 1),
    (&["debug_mode", "compute_pgm_rsrc1_debug_mode"], RSRC1 + 22, 1),
    (&["enable_ieee_mode", "compute_pgm_rsrc1_ieee_mode"], RSRC1 + 23, 1),
    (&["enable_wgp_mode", "compute_pgm_rsrc1_wgp_mode"], RSRC1 + 29, 1),
    (&["enable_mem_ordered", "compute_pgm_rsrc1_mem_ordered"], RSRC1 + 30, 1),
    (&["enable_fwd_progress", "compute_pgm_rsrc1_fwd_progress"], RSRC1 + 31, 1),
    (&["enable_sgpr_private_segment_wave_byte_offset", "compute_pgm_rsrc2_scratch_en"], RSRC2, 1),
    (&["user_sgpr_count", "compute_pgm_rsrc2_user_sgpr"], RSRC2 + 1, 5),
    (&["enable_trap_handler", "compute_pgm_rsrc2_trap_handler"], RSRC2 + 6, 1),
    (&["enable_sgpr_workgroup_id_x", "compute_pgm_rsrc2_tgid_x_en"], RSRC2 + 7, 1),
    (&["enable_sgpr_workgroup_id_y", "compute_pgm_rsrc2_tgid_y_en"], RSRC2 + 8, 1),
    (&["enable_sgpr_workgroup_id_z", "compute_pgm_rsrc2_tgid_z_en"], RSRC2 + 9, 1),
    (&["enable_sgpr_workgroup_info", "compute_pgm_rsrc2_tg_size_en"], RSRC2 + 10, 1),
    (&["enable_vgpr_workitem_id", "compute_pgm_rsrc2_tidig_comp_cnt"], RSRC2 + 11, 2),
    (&["enable_exception_msb", "compute_pgm_rsrc2_excp_en_msb"], RSRC2 + 13, 2),
    (&["granulated_lds_size", "compute_pgm_rsrc2_lds_size"], RSRC2 + 15, 9),
    (&["enable_exception", "compute_pgm_rsrc2_excp_en"], RSRC2 + 24, 7),
    (&["enable_sgpr_private_segment_buffer"], PROPERTIES, 1),
    (&["enable_sgpr_dispatch_ptr"], PROPERTIES + 1, 1),
    (&["enable_sgpr_queue_ptr"], PROPERTIES + 2, 1),
    (&["enable_sgpr_kernarg_segment_ptr"], PROPERTIES + 3, 1),
    (&["enable_sgpr_dispatch_id"], PROPERTIES + 4, 1),
    (&["enable_sgpr_flat_scratch_init"], PROPERTIES + 5, 1),
    (&["enable_sgpr_private_segment_size"], PROPERTIES + 6, 1),
    (&["enable_sgpr_grid_workgroup_count_x"], PROPERTIES + 7, 1),
    (&["enable_sgpr_grid_workgroup_count_y"], PROPERTIES + 8, 1),
    (&["enable_sgpr_grid_workgroup_count_z"], PROPERTIES + 9, 1),
    (&["enable_wavefront_size32"], PROPERTIES + 10, 1),
    (&["enable_ordered_append_gds"], PROPERTIES + 16, 1),
    (&["private_element_size"], PROPERTIES + 17, 2),
    (&["is_ptr64"], PROPERTIES + 19, 1),
    (&["is_dynamic_callstack"], PROPERTIES + 20, 1),
    (&["is_debug_enabled"], PROPERTIES + 21, 1),
    (&["is_xnack_enabled"], PROPERTIES + 22, 1),
    (&["workitem_private_segment_byte_size"], 8 * 60, 32),
    (&["workgroup_group_segment_byte_size"], 8 * 64, 32),
    (&["gds_segment_byte_size"], 8 * 68, 32),
    (&["kernarg_segment_byte_size"], 8 * 72, 64),
    (&["workgroup_fbarrier_count"], 8 * 80, 32),
    (&["wavefront_sgpr_count"], 8 * 84, 16),
    (&["workitem_vgpr_count"], 8 * 86, 16),
    (&["reserved_vgpr_first"], 8 * 88, 16),
    (&["reserved_vgpr_count"], 8 * 90, 16),
    (&["reserved_sgpr_first"], 8 * 92, 16),
    (&["reserved_sgpr_count"], 8 * 94, 16),
    (&["debug_wavefront_private_segment_offset_sgpr"], 8 * 96, 16),
    (&["debug_private_segment_buffer_sgpr"], 8 * 98, 16),
    (&["kernarg_segment_alignment"], 8 * 100, 8),
    (&["group_segment_alignment"], 8 * 101, 8),
    (&["private_segment_alignment"], 8 * 102, 8),
    (&["wavefront_size"], 8 * 103, 8),
    (&["call_convention"], 8 * 104, 32),
    (&["runtime_loader_kernel_symbol"], 8 * 120, 64),
];

fn field(name: &str) -> Option<&'static Field> {
    FIELDS.iter().find(|(names, ..)| names.contains(&name))
}

#[derive(Debug)]
pub(super) struct KernelCode<'a> {
    pub(super) header: Origin,
    /// The label that the block stands at.
    pub(super) label: Option<&'a Definition>,
    pub(super) bytes: [u8; 256],
    is_known: bool,
}

impl<'a> KernelCode<'a> {
    pub(super) fn read(program: &'a Expansion, block: &Block, findings: &mut Vec<Finding>) -> KernelCode<'a> {
        let earlier = program.definitions()[..block.header.moment as usize].iter().rev();
        let here = earlier.take_while(|definition| definition.next_item == block.next_item);
        let label = here
            .filter(|definition| definition.kind == DefinitionKind::Label && definition.place == block.place)
            .last();
        let mut code = KernelCode { header: block.header, label, bytes: [0; 256], is_known: true };
        code.set_defaults(program.target());
        for line in &block.body {
            code.is_known &= code.read_line(program, line.origin, findings).is_some();
        }
        code
    }

    fn set_defaults(&mut self, target: &Target) {
        let (major, minor, stepping) = target.processor().version();
        let (is_rdna, is_wave32) = (major >= 10, target.wave_size() == 32);
        let defaults: [(&str, i64); 16] = [
            ("amd_code_version_major", 1),
            ("amd_code_version_minor", 2),
            ("amd_machine_kind", 1),
            ("amd_machine_version_major", major.into()),
            ("amd_machine_version_minor", minor.into()),
            ("amd_machine_version_stepping", stepping.into()),
            ("kernel_code_entry_byte_offset", 256),
            ("enable_wgp_mode", (is_rdna && !target.has(Feature::Cumode)).into()),
            ("enable_mem_ordered", is_rdna.into()),
            ("enable_fwd_progress", is_rdna.into()),
            ("enable_wavefront_size32", is_wave32.into()),
            ("kernarg_segment_alignment", 4),
            ("group_segment_alignment", 4),
            ("private_segment_alignment", 4),
            ("wavefront_size", target.wave_size().ilog2().into()),
            ("call_convention", -1),
        ];
        defaults
            .into_iter()
            .filter_map(|(name, value)| Some((field(name)?, value)))
            .for_each(|(field, value)| self.set(field, value));
    }

    fn read_line(&mut self, program: &Expansion, origin: Origin, findings: &mut Vec<Finding>) -> Option<()> {
        let tokens = program.tokens(origin);
        let mut cursor = Cursor::new(program.text(origin), &tokens);
        let span = cursor.advance().span;
        let (name, site) = (cursor.text_of(span), origin.at(span));
        let Some(field) = field(name) else {
            let finding =
                Finding::new(INVALID_DESCRIPTOR, site, format!("`{name}` is not a field of `.amd_kernel_code_t`"));
            findings.push(match wording::nearest(name, FIELDS.iter().flat_map(|(names, ..)| names.iter().copied())) {
                Some(meant) => {
                    finding.remedy(format!("Change to `{meant}`"), true, Change::Replace(site, meant.into()))
                }
                None => finding,
            });
            return None;
        };
        if !cursor.eat(TokenKind::Equal) {
            findings.push(Finding::new(INVALID_DESCRIPTOR, site, format!("expected `{name} = VALUE`")));
            return None;
        }
        let written = Written::read(program, origin, cursor, findings);
        let (value, target) = (written.number?, program.target());
        let is_lacking = match field.0[0] {
            "enable_dx10_clamp" | "enable_ieee_mode" => value & 1 == 1 && !hardware::has_ieee_mode(target),
            "enable_wgp_mode" | "enable_mem_ordered" | "enable_fwd_progress" | "enable_wavefront_size32" => {
                value & 1 == 1 && !hardware::has_wave32(target)
            }
            "wavefront_size" => value == 5 && !hardware::has_wave32(target),
            _ => false,
        };
        if is_lacking {
            let message = format!("`{name}` cannot be {value} on {}", program.target().processor().name());
            findings.push(Finding::new(INVALID_DESCRIPTOR, written.site, message));
        }
        self.set(field, value);
        Some(())
    }

    fn set(&mut self, &(_, first, width): &Field, value: i64) {
        for index in 0..width {
            let (byte, bit) = (&mut self.bytes[(first + index) / 8], (first + index) % 8);
            *byte = *byte & !(1 << bit) | ((value >> index) as u8 & 1) << bit;
        }
    }

    fn get(&self, name: &str) -> Option<u32> {
        let &(_, first, width) = field(name).filter(|_| self.is_known)?;
        Some(
            (first..first + width)
                .rev()
                .fold(0, |value, bit| value << 1 | u32::from(self.bytes[bit / 8] >> (bit % 8) & 1)),
        )
    }

    pub(super) fn declared(&self, target: &Target) -> Declared {
        let registers = |name: &str, granule: u64| Some((self.get(name)? + 1) * granule as u32);
        Declared {
            vgprs: registers(
                "granulated_workitem_vgpr_count",
                hardware::vgpr_encoding_granule(target, target.wave_size()),
            ),
            sgprs: registers("granulated_wavefront_sgpr_count", hardware::SGPR_ENCODING_GRANULE),
            lds_bytes: self.get("workgroup_group_segment_byte_size"),
            wave_size: target.wave_size(),
            wgp_mode: self.get("enable_wgp_mode") != Some(0),
            scratch_bytes: self.get("workitem_private_segment_byte_size"),
            argument_bytes: self.get("kernarg_segment_byte_size"),
            request: self.request(),
        }
    }

    fn request(&self) -> Option<LaunchRequest> {
        let is_on = |name: &str| Some(self.get(&format!("enable_sgpr_{name}"))? != 0);
        // Each value in user SGPRs is enabled by one bit of the code properties, in the order of the SGPRs.
        let user = (PROPERTIES..).zip(LaunchValue::USER).filter(|(bit, _)| self.bytes[bit / 8] >> (bit % 8) & 1 != 0);
        Some(LaunchRequest {
            user_values: user.map(|(_, value)| value).collect(),
            preloaded: 0..0,
            user_sgprs: self.get("user_sgpr_count")?,
            workgroup_ids: [is_on("workgroup_id_x")?, is_on("workgroup_id_y")?, is_on("workgroup_id_z")?],
            workgroup_info: is_on("workgroup_info")?,
            scratch: is_on("private_segment_wave_byte_offset")?,
            work_item_axes: self.get("enable_vgpr_workitem_id")?.min(2) as u8 + 1,
        })
    }

    /// How far the first instruction lies from the label.
    pub(super) fn entry_offset(&self) -> u32 {
        self.get("kernel_code_entry_byte_offset").unwrap_or(self.bytes.len() as u32)
    }
}
