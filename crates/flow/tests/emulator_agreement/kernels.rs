//! Draws kernels with branches, masks, loops, calls and spills, which always end and access no buffer.
//!
//! They compute in `v1` to `v7` and `s8` to `s15`. Other registers count rounds and save masks.

use amdgcn_isa::sample::sample;
use amdgcn_isa::semantics::Control;
use amdgcn_isa::semantics::class::{SOPP, WRITES_EXEC};
use amdgcn_isa::{Instruction, Register, RegisterFile, Target};
use amdgcn_semantics::{Formula, Modes};
use amdgcn_syntax::{LexState, NoSymbols, lex_line};
use fastrand::Rng;

pub(crate) const WORK_ITEMS: u32 = 128;
pub(crate) const ARGUMENT_WORDS: usize = 4;
pub(crate) const SCRATCH_BYTES: u32 = 16;
/// The SGPRs that count the rounds of an outer and an inner loop from 0.
pub(crate) const ROUND_COUNTERS: [u16; 2] = [20, 21];
const DEEPEST_NESTING: usize = 3;
const POOL_SIZE: usize = 300;

/// The instructions that addresses and masks are made of. [`fill`] explains the placeholders.
const COMMON: &str = "s_mov_b32 $s, $x | s_mov_b32 $s, $w | s_add_u32 $s, $s, $x | s_addc_u32 $s, $s, $x
    s_sub_i32 $s, $x, $s | s_mul_i32 $s, $s, $x | s_lshl_b32 $s, $s, $k | s_lshr_b32 $s, $s, $k | s_ashr_i32 $s, $s, $k
    s_and_b32 $s, $s, $w | s_or_b32 $s, $s, $x | s_xor_b32 $s, $s, $x | s_min_u32 $s, $s, $x | s_max_i32 $s, $s, $x
    s_cselect_b32 $s, $x, $x | s_lshl_b64 $S, $S, $x | s_ashr_i64 $S, $S, $x | s_and_b64 $S, $S, $S | s_mov_b32 $s, s2
    s_cmp_lt_u32 $s, $x | s_load_dword $s, s[0:1], $o | s_and_$b $vcc, $exec, $M | s_cselect_$b $vcc, -1, 0
    v_mov_b32 $v, $x | v_mov_b32 $v, v0 | v_add_u32 $v, $x, $u | v_add_u32 $v, $vcc, $u, $u | v_sub_u32 $v, $u, $u
    v_add_co_u32 $v, $vcc, $x, $u | v_addc_co_u32 $v, $vcc, $u, $u, $vcc | v_lshlrev_b32 $v, $k, $u
    v_lshrrev_b32 $v, $k, $u | v_ashrrev_i32 $v, $k, $u | v_and_b32 $v, $w, $u | v_or_b32 $v, $x, $u
    v_or_b32 $v, $u, $u | v_xor_b32 $v, $x, $u | v_mul_lo_u32 $v, $u, $x | v_mad_u32_u24 $v, $u, $k, $u
    v_bfe_u32 $v, $u, $k, $k | v_lshl_add_u32 $v, $u, $k, $s | v_lshlrev_b64 $V, $k, $V | v_min_i32 $v, $x, $u
    v_cndmask_b32 $v, $u, $u, $vcc | v_cmp_lt_u32 $vcc, $x, $u | v_cmp_eq_u32 $M, $k, $u | v_mbcnt_lo_u32_b32 $v, -1, 0
    v_readfirstlane_b32 $s, $u | v_readlane_b32 $s, $u, $k | v_writelane_b32 $v, $s, $k | ds_bpermute_b32 $v, $u, $u
    ds_permute_b32 $v, $u, $u | ds_swizzle_b32 $v, $u offset:0x41f | v_mov_b32_dpp $v, $u row_shr:1
    v_mov_b32_dpp $v, $u quad_perm:[1,0,3,2] bound_ctrl:1 | v_cvt_f32_u32 $v, $u | v_cvt_u32_f32 $v, $u
    scratch_store_dword off, $u, off offset:$o | scratch_load_dword $v, off, off offset:$o";

/// Each ends in a branch that lacks its label.
const TESTS: [&str; 6] = [
    "s_cmp_lt_u32 $s, $x | s_cbranch_scc1",
    "s_cmp_eq_u32 $s, $x | s_cbranch_scc0",
    "s_cmp_gt_i32 $s, $x | s_cbranch_scc1",
    "s_bitcmp1_b32 $s, $k | s_cbranch_scc1",
    "v_cmp_gt_u32 $vcc, $x, $u | s_cbranch_vccz",
    "v_readfirstlane_b32 s16, v0 | s_cmp_lt_u32 s16, 64 | s_cbranch_scc1",
];

/// Small numbers, masks and the edges of ranges come up more often than the rest.
pub(crate) fn word(random: &mut Rng) -> u32 {
    match random.u8(..4) {
        0 => random.u32(..),
        1 => [0xff, 0xff00, 0xffff, 0xffff_0000, 0x7fff_ffff, 1 << 31, !0, !3, !63][random.usize(..9)],
        _ => random.u32(..70) >> random.u32(..4),
    }
}

/// The registers that an instruction writes, of the files that the test compares.
pub(crate) fn written(instruction: &Instruction) -> impl Iterator<Item = Register> {
    use RegisterFile::*;
    let writes = instruction.register_uses().filter(|used| used.writes).map(|used| used.register);
    writes.filter(|register| matches!(register.file, Vgpr | Sgpr | Vcc | Exec | Scc))
}

fn assembled(line: &str, target: &Target) -> Option<Instruction> {
    let mut tokens = Vec::new();
    lex_line(line, LexState::Code, &mut tokens);
    amdgcn_isa::assemble(line, &tokens, target, &mut NoSymbols).ok()
}

fn fill(template: &str, target: &Target, random: &mut Rng) -> String {
    let is_wide = target.wave_size() == 64;
    let mut parts = template.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_at(part.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(part.len()));
        let pair = |file: char, first: u8| format!("{file}[{first}:{}]", first + 1);
        text += &match name {
            // A VGPR to write, and one to read, which may be the work-item's number.
            "v" => format!("v{}", random.u8(1..8)),
            "u" => format!("v{}", random.u8(..8)),
            "V" => pair('v', 2 * random.u8(1..4)),
            // `$x` is an SGPR or a constant, and `$M` a lane mask.
            "x" if random.bool() => random.i8(-2..=64).to_string(),
            "S" | "M" if is_wide || name == "S" => pair('s', 2 * random.u8(4..8)),
            "s" | "x" | "M" => format!("s{}", random.u8(8..16)),
            // A small constant, any word, and the offset of a word.
            "k" => (random.u8(..32) >> random.u8(..3)).to_string(),
            "w" => format!("{:#x}", word(random)),
            "o" => (4 * random.u8(..4)).to_string(),
            "b" => format!("b{}", target.wave_size()),
            "vcc" | "exec" => format!("{name}{}", if is_wide { "" } else { "_lo" }),
            _ => panic!("${name} is no placeholder"),
        };
        text += rest;
    }
    text
}

/// Moves each register of a line among those that the kernels compute in, keeping its width and its bank.
fn renumbered(line: &str) -> String {
    let moved = |word: &str| {
        let (file, numbers) = word.split_at_checked(1).filter(|(file, _)| ["v", "s"].contains(file))?;
        let base = if file == "v" { 4 } else { 8 };
        let Some((first, last)) = numbers.trim_matches(['[', ']']).split_once(':') else {
            return Some(format!("{file}{}", base + numbers.parse::<u16>().ok()? % 4));
        };
        let (first, last): (u16, u16) = first.parse().ok().zip(last.parse().ok())?;
        Some(format!("{file}[{}:{}]", base + first % 4, base + first % 4 + last - first))
    };
    let is_separator = |it: char| " ,|-().".contains(it);
    let pieces = line.split_inclusive(is_separator).map(|piece| {
        let (word, separator) = piece.split_at(piece.trim_end_matches(is_separator).len());
        moved(word).unwrap_or_else(|| word.to_owned()) + separator
    });
    pieces.collect()
}

/// Whether it does nothing but compute in the kernels' own registers.
fn is_plain_arithmetic(instruction: &Instruction) -> bool {
    let is_own = |register: Register| match register.file {
        RegisterFile::Vgpr => register.first + u16::from(register.count) <= 8,
        RegisterFile::Sgpr => register.first + u16::from(register.count) <= 16,
        RegisterFile::Vcc | RegisterFile::Scc | RegisterFile::Exec => true,
        _ => false,
    };
    instruction.control() == Control::Next
        && !instruction.classes().intersects(SOPP | WRITES_EXEC)
        && instruction.memory().is_none()
        && instruction.hardware_register().is_none()
        && written(instruction).next().is_some()
        && instruction.register_uses().all(|used| is_own(used.register) && !used.relative)
        && Formula::of(instruction, Modes::COMPILED).is_some()
}

pub(crate) struct Source {
    pub(crate) text: String,
    /// For each line up to the kernel's `s_endpgm`, how many loops lie around it.
    pub(crate) loop_depths: Vec<usize>,
}

impl Source {
    pub(crate) fn numbered(&self) -> String {
        self.text.lines().zip(1..).map(|(line, number)| format!("{number:4} {line}\n")).collect()
    }
}

pub(crate) struct Generator {
    target: Target,
    /// The templates of [`COMMON`] that the target has.
    common: Vec<&'static str>,
    /// Arithmetic from all over the target's tables, with any modifiers.
    rare: Vec<String>,
}

impl Generator {
    pub(crate) fn new(target: &Target, random: &mut Rng) -> Generator {
        let templates = COMMON.split(['|', '\n']).map(str::trim);
        let common = templates.filter(|it| assembled(&fill(it, target, random), target).is_some()).collect();
        let samples = std::iter::repeat_with(|| renumbered(&sample(target, &mut || random.u64(..)).line));
        let rare = samples.filter(|line| assembled(line, target).as_ref().is_some_and(is_plain_arithmetic));
        Generator { target: *target, common, rare: rare.take(POOL_SIZE).collect() }
    }

    pub(crate) fn kernel(&self, random: &mut Rng) -> Source {
        let source = Source { text: String::new(), loop_depths: Vec::new() };
        let mut writer = Writer { generator: self, random, source, loops: 0 };
        writer.add(&format!(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"", self.target.processor().name()));
        writer.add(&format!("; amdgcn-ls: workgroup-size={WORK_ITEMS} | k: | s_load_dwordx4 s[8:11], s[0:1], 0"));
        writer.add("s_mov_b32 s12, s2 | s_mov_b32 s13, $w | s_mov_b32 s14, $k | s_mov_b32 s15, $w | s_mov_b64 vcc, 0");
        writer.add("s_cmp_eq_u32 s8, 0 | s_mov_b32 m0, -1");
        for register in 1..8 {
            let start = ["v_mov_b32 %, $x", "v_lshlrev_b32 %, $k, v0", "v_xor_b32 %, $s, v0"][register % 3];
            writer.add(&start.replace('%', &format!("v{register}")));
        }
        for _ in 0..3 {
            writer.statements(0);
        }
        writer.add("s_endpgm");
        let loop_depths = writer.source.loop_depths.clone();
        writer.add("routine:");
        (0..3).for_each(|_| writer.instruction());
        writer.add("s_setpc_b64 s[18:19] | .rodata | .amdhsa_kernel k | .amdhsa_user_sgpr_kernarg_segment_ptr 1");
        let denormals = 3 * writer.random.u8(..2);
        writer.add(&format!(".amdhsa_float_denorm_mode_32 {denormals}"));
        if self.target.processor().name() == "gfx942" {
            writer.add(".amdhsa_accum_offset 8");
        }
        writer.add(".amdhsa_next_free_vgpr 8 | .amdhsa_next_free_sgpr 40 | .end_amdhsa_kernel");
        Source { loop_depths, ..writer.source }
    }
}

struct Writer<'a> {
    generator: &'a Generator,
    random: &'a mut Rng,
    source: Source,
    /// How many loops are open.
    loops: usize,
}

impl Writer<'_> {
    fn add_line(&mut self, line: &str) {
        self.source.text.extend([line, "\n"]);
        self.source.loop_depths.push(self.loops);
    }

    /// Lines are parted by `|`.
    fn add(&mut self, template: &str) {
        for line in fill(template, &self.generator.target, self.random).split('|') {
            self.add_line(line.trim());
        }
    }

    fn instruction(&mut self) {
        let Generator { common, rare, .. } = self.generator;
        if self.random.u8(..4) == 0 {
            let line = &rare[self.random.usize(..rare.len())];
            self.add_line(line);
        } else {
            let template = common[self.random.usize(..common.len())];
            self.add(template);
        }
    }

    fn statements(&mut self, nesting: usize) {
        for _ in 0..self.random.u8(2..7) {
            // The number of the next line makes a label unique.
            let label = format!("label{}", self.source.loop_depths.len());
            match self.random.u8(..16) {
                0 if nesting < DEEPEST_NESTING => self.branch(&label, nesting),
                1 if nesting < DEEPEST_NESTING => self.masked(&label, nesting),
                2 if nesting < DEEPEST_NESTING && self.loops < ROUND_COUNTERS.len() => self.repeat(&label, nesting),
                3 if self.generator.target.generation() >= 9 => self.add("s_call_b64 s[18:19], routine"),
                _ => self.instruction(),
            }
        }
    }

    fn branch(&mut self, label: &str, nesting: usize) {
        let test = TESTS[self.random.usize(..TESTS.len())];
        self.add(&format!("{test} {label}_else"));
        self.statements(nesting + 1);
        self.add(&format!("s_branch {label}_end | {label}_else:"));
        if self.random.bool() {
            self.statements(nesting + 1);
        }
        self.add(&format!("{label}_end:"));
    }

    fn masked(&mut self, label: &str, nesting: usize) {
        let (first, is_wide) = (24 + 2 * nesting, self.generator.target.wave_size() == 64);
        let saved = if is_wide { format!("s[{first}:{}]", first + 1) } else { format!("s{first}") };
        let relation = ["lt", "gt", "ne"][self.random.usize(..3)];
        self.add(&format!("v_cmp_{relation}_u32 $vcc, $x, $u | s_and_saveexec_$b {saved}, $vcc"));
        if self.random.bool() {
            self.add(&format!("s_cbranch_execz {label}"));
        }
        self.statements(nesting + 1);
        self.add(&format!("{label}:"));
        if self.random.bool() {
            self.add(&format!("s_xor_$b $exec, $exec, {saved}"));
            self.statements(nesting + 1);
        }
        self.add(&format!("s_or_$b $exec, $exec, {saved}"));
    }

    /// A loop of a few rounds, of more than the dry run goes through one by one, or of as many as a register says.
    fn repeat(&mut self, label: &str, nesting: usize) {
        let (counter, limit) = (ROUND_COUNTERS[self.loops], ROUND_COUNTERS[self.loops] + 2);
        let kinds = ["s_mov_b32 %, 3", "s_and_b32 %, $s, 7", "s_and_b32 %, $s, 3", "s_mov_b32 %, 20"];
        let kind = kinds[self.random.usize(..kinds.len() - self.loops)];
        self.add(&format!("{} | s_mov_b32 s{counter}, 0 | {label}:", kind.replace('%', &format!("s{limit}"))));
        self.loops += 1;
        let step = ["s_add_u32 s13, s13, $x", "v_add_co_u32 v3, $vcc, $x, v3"][self.random.usize(..2)];
        self.add(if self.generator.target.generation() >= 9 { step } else { "s_add_u32 s13, s13, $x" });
        self.statements(nesting + 1);
        self.add(&format!("s_add_u32 s{counter}, s{counter}, 1 | s_cmp_lt_u32 s{counter}, s{limit}"));
        self.add(&format!("s_cbranch_scc1 {label}"));
        self.loops -= 1;
    }
}
