use super::class::*;
use super::declaration::{BARRIERS, CLASSES, COMPLETIONS, CONTROL, RELATIVE, WAITS, is_among, rows};
use super::*;
use crate::form::{Form, Immediate, Syntax};
use crate::testing::{assembled, target};
use crate::{Instruction, Property, Role};

fn on(processor: &str, line: &str) -> Instruction {
    assembled(line, &target(processor)).unwrap_or_else(|problem| panic!("{line}: {problem:?}"))
}

/// Scalar instructions that write no register, and change only what no check follows.
const UNFOLLOWED: &str = "s_clause s_delay_alu s_version s_wait_event s_wakeup s_sleep s_sleep_var s_monitor_sleep \
    s_sethalt s_setkill s_setprio_inc_wg s_incperflevel s_decperflevel s_ttracedata_imm s_icache_inv s_inst_prefetch \
    s_set_inst_prefetch_distance s_cbranch_g_fork";

/// A plain calculation needs no row, since its operands say what it touches. Every other form does.
fn is_declared(form: Form) -> bool {
    let semantics = form.semantics();
    let has_label = form.slots().any(|slot| slot.syntax == Syntax::Immediate(Immediate::Branch));
    if has_label || [Property::Branch, Property::Call, Property::NoFallThrough].into_iter().any(|it| form.is(it)) {
        return semantics.control != Control::Next && semantics.control.has_label() == has_label;
    }
    let is_counted = rows(COMPLETIONS, form).next().is_some();
    match semantics.unit {
        Unit::Smem | Unit::Vmem | Unit::Lds => semantics.memory.is_some() || is_counted,
        Unit::Salu | Unit::Sequencer => {
            form.has_result_operand()
                || form.implicit().iter().any(|implicit| implicit.writes)
                || is_counted
                || semantics.control != Control::Next
                || semantics.wait.is_some()
                || semantics.barrier.is_some()
                || rows(CLASSES, form).next().is_some()
                || is_among(UNFOLLOWED, form.mnemonic().name)
        }
        // A matrix product whose name could not be read would land here.
        Unit::Valu | Unit::Trans => form.row().latency <= 1 || form.slot(Role::Vdst).is_none(),
        Unit::Matrix | Unit::Export => true,
    }
}

/// To take a kept half for an input would make `unset-register` warn of every packing conversion.
#[test]
fn every_destination_that_is_read_is_an_input_or_is_kept() {
    let is_undecided = |form: &Form| {
        let semantics = form.semantics();
        form.slot(Role::Vdst).and_then(|slot| slot.value()).is_some_and(|value| value.reads && value.writes)
            && matches!(semantics.unit, Unit::Valu | Unit::Trans)
            && !semantics.classes.intersects(ACCUMULATES | KEEPS_DESTINATION | DPP)
            && !form.is(Property::Sdwa)
    };
    let names =
        std::collections::BTreeSet::from_iter(Form::all().filter(is_undecided).map(|form| form.mnemonic().name));
    assert!(names.is_empty(), "declare these in semantics/declaration.rs: {names:?}");
}

#[test]
fn every_form_has_a_meaning() {
    let mut lacking = Vec::from_iter(Form::all().filter(|&form| !is_declared(form)).map(|form| form.mnemonic().name));
    lacking.dedup();
    assert_eq!(lacking, [""; 0], "declare these in semantics/declaration.rs or semantics/memory.rs");
}

#[test]
fn every_name_in_the_declarations_is_an_instruction() {
    fn names<Meaning>(table: &[(&'static str, Meaning)]) -> Vec<&'static str> {
        table.iter().map(|row| row.0).collect()
    }
    let tables = [names(CONTROL), names(WAITS), names(BARRIERS), names(COMPLETIONS), names(RELATIVE), names(CLASSES)];
    let patterns = tables.concat().into_iter().chain([UNFOLLOWED]).flat_map(str::split_whitespace);
    let is_used = |pattern: &&str| crate::tables::MNEMONICS.iter().any(|mnemonic| is_among(pattern, mnemonic.name));
    assert_eq!(Vec::from_iter(patterns.filter(|pattern| !is_used(pattern))), [""; 0]);
}

#[test]
fn the_width_that_a_name_gives_is_that_of_the_data_operand() {
    for form in Form::all() {
        let Some(memory) = form.semantics().memory.filter(|memory| memory.direction == Direction::Load) else {
            continue;
        };
        let (Some(bytes), None) = (memory.bytes(), form.slot(Role::Tfe)) else { continue };
        let addresses = if matches!(memory.layout, Layout::Pair { .. }) { 2 } else { 1 };
        let Some(result) = form.slots().filter_map(|slot| slot.value()).find(|value| value.writes) else { continue };
        let registers = result.class.counts.trailing_zeros();
        let name = form.mnemonic().name;
        // A 64-lane wave spreads a transposed matrix over half as many registers.
        let is_spread = matches!(memory.layout, Layout::Transposed { .. }) && registers == bytes / 8;
        assert!(registers == addresses * bytes.div_ceil(4) || is_spread, "{name}: {bytes} bytes in {registers}");
    }
}

#[test]
fn lds_addresses_are_scaled_and_based_as_the_form_says() {
    let m0 = |mask, lane_stride| LdsBase::M0 { mask, lane_stride };
    let address = LdsBase::Register(Role::Addr);
    use Direction::*;
    for (processor, line, direction, base, offsets, bytes) in [
        ("gfx900", "ds_read_u16 v1, v0 offset:6", Load, address, &[6][..], 2),
        ("gfx900", "ds_write2_b64 v0, v[2:3], v[4:5] offset0:1 offset1:3", Store, address, &[8, 24], 8),
        ("gfx1100", "ds_load_2addr_stride64_b32 v[2:3], v0 offset1:2", Load, address, &[0, 512], 4),
        ("gfx942", "ds_pk_add_f16 v0, v1", Atomic, address, &[0], 4),
        ("gfx900", "ds_write_addtid_b32 v0 offset:8", Store, m0(0xffff, 4), &[8], 4),
        ("gfx942", "buffer_load_ubyte v0, s[0:3], 0 offen offset:4 lds", Store, m0(0xffff, 4), &[4], 4),
        ("gfx950", "global_load_lds_dwordx3 v[0:1], off offset:-16", Store, m0(0xfffff, 16), &[-16], 12),
        ("gfx1250", "global_load_async_to_lds_b64 v1, v[2:3], off", Store, LdsBase::Register(Role::Vdst), &[0], 8),
        ("gfx1250", "tensor_load_to_lds s[0:3], s[4:11]", Store, LdsBase::Unknown, &[0], 0),
    ] {
        let access = on(processor, line).lds_access().unwrap();
        assert_eq!(
            (access.direction, access.base, &access.offsets[..], access.bytes),
            (direction, base, offsets, bytes)
        );
    }
    for line in ["ds_add_u32 v0, v1 gds", "ds_bpermute_b32 v0, v1, v2", "flat_load_dword v0, v[0:1]"] {
        assert_eq!(on("gfx900", line).lds_access(), None, "{line}");
    }
}

#[test]
fn offsets_are_in_bytes_and_signed_also_when_decoded() {
    for (processor, line, offset) in [
        ("gfx700", "s_load_dword s0, s[0:1], 3", 12),
        ("gfx900", "s_load_dword s0, s[0:1], -8", -8),
        ("gfx900", "s_load_dword s0, s[0:1], s2", 0),
        ("gfx900", "global_load_dword v0, v[0:1], off offset:-4096", -4096),
        ("gfx1201", "scratch_load_b32 v0, off, s0 offset:-4", -4),
    ] {
        let instruction = on(processor, line);
        let decoded = crate::decode(instruction.bytes(), instruction.target()).unwrap();
        assert_eq!([instruction.memory_offset(), decoded.memory_offset()], [Some(offset); 2], "{line}");
    }
}

#[test]
fn a_wait_that_is_written_out_reads_back_the_same() {
    for processor in ["gfx600", "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1201", "gfx1250"] {
        let target = target(processor);
        for counter in Counter::ALL.into_iter().filter(|counter| counter.is_on(&target)) {
            let mut waits = Waits::NONE;
            waits[counter] = counter.capacity(&target) - 1;
            let [line] = &waits.instructions(&target)[..] else { panic!("one line") };
            assert_eq!(on(processor, line).waits(), waits, "{processor}: {line}");
        }
    }
}

#[test]
fn each_generation_counts_in_its_own_way() {
    for (processor, line, counters) in [
        ("gfx600", "buffer_store_dword v0, off, s[0:3], 0", &["vmcnt", "expcnt"][..]),
        ("gfx900", "buffer_wbinvl1_vol", &["vmcnt"]),
        ("gfx1030", "buffer_gl0_inv", &[]),
        ("gfx1030", "buffer_load_dword v0, s[0:3], 0 offen lds", &["vmcnt"]),
        ("gfx1030", "image_atomic_add v0, v1, s[0:7] dmask:1 dim:1D", &["vscnt"]),
        ("gfx1030", "flat_atomic_add v0, v[0:1], v2 glc", &["vmcnt", "lgkmcnt"]),
        ("gfx1201", "global_inv", &["loadcnt"]),
        ("gfx1201", "global_wb", &["storecnt"]),
        ("gfx1201", "s_prefetch_inst s[0:1], 0, null, 0", &[]),
    ] {
        let instruction = on(processor, line);
        let names = Vec::from_iter(instruction.queues().iter().map(|queue| queue.counter.name(instruction.target())));
        assert_eq!(names, counters, "{processor}: {line}");
    }
}

#[test]
fn implicit_registers_are_those_that_the_hardware_uses() {
    for (processor, line, expected) in [
        ("gfx803", "ds_read_b32 v0, v1", "m0 exec"),
        ("gfx900", "ds_read_b32 v0, v1", "exec"),
        ("gfx900", "ds_read_addtid_b32 v0", "m0 exec"),
        ("gfx1030", "ds_add_u32 v0, v1 gds", "exec_lo m0"),
        ("gfx90a", "scratch_store_dword off, v0, s32", "exec flat_scratch"),
        ("gfx942", "scratch_store_dword off, v0, s32", "exec"),
        ("gfx1100", "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", ""),
    ] {
        let instruction = on(processor, line);
        let implicit = instruction.register_uses().filter(|used| used.role.is_none() && used.reads);
        assert_eq!(Vec::from_iter(implicit.map(|used| used.register.to_string())).join(" "), expected, "{line}");
    }
}

#[test]
fn a_write_that_merges_differs_from_one_that_accumulates() {
    for (line, reads, keeps) in [
        ("v_mov_b32 v0, v1", false, false),
        ("v_mac_f32 v0, v1, v2 row_shr:1", true, false),
        ("v_mov_b32 v0, v1 row_shr:1", true, true),
        ("ds_read_u16_d16_hi v0, v1", false, true),
        ("s_cmov_b32 s0, s1", false, true),
        ("s_movreld_b32 s0, s1", false, false),
    ] {
        let used = on("gfx900", line).register_uses().next().unwrap();
        assert_eq!((used.writes, used.reads, used.keeps), (true, reads, keeps), "{line}");
    }
}

#[test]
fn only_the_low_bits_of_a_nop_count() {
    let states = |processor| on(processor, "s_nop 26").wait_states();
    assert_eq!(["gfx700", "gfx90a", "gfx1201"].map(states), [Some(3), Some(11), Some(27)]);
    assert_eq!(padding(19, &[target("gfx90a")]), ["s_nop 15", "s_nop 2"]);
}

#[test]
fn operands_add_classes() {
    for (processor, line, class) in [
        ("gfx900", "v_cmpx_eq_u32 vcc, v0, v1", COMPARE | WRITES_EXEC | WRITES_SCALAR),
        ("gfx900", "v_mov_b32 v0, vccz", READS_VCCZ),
        ("gfx900", "buffer_store_dwordx4 v[0:3], off, s[0:3], s4", WIDE_STORE | HAS_SGPR_OFFSET),
        ("gfx1100", "s_waitcnt_depctr depctr_va_vdst(0)", DRAINS_VALU_RESULTS),
        ("gfx1250", "s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), s0", SETS_MODE),
    ] {
        assert!(on(processor, line).classes().contains(class), "{line}");
    }
    let single = "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, 0";
    assert_eq!(["gfx90a", "gfx942"].map(|processor| on(processor, single).classes().contains(XDL)), [true, false]);
    let mode = |value| on("gfx1201", &format!("s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), {value}"));
    assert_eq!([2, 0].map(|value| mode(value).sets_expert_scheduling()), [Some(true), Some(false)]);
    assert_eq!(on("gfx1201", "s_barrier_wait -1").barrier_id(), Some(WORKGROUP_BARRIER));
    assert_eq!(on("gfx1201", "s_barrier_signal -1").barrier_id(), Some(WORKGROUP_BARRIER));
}
