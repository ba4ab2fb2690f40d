//! The items of `amdgcn-isa` 0.1.0.

use std::error::Error;
use std::fmt::Debug;
use std::fmt::Display;
use std::hash::Hash;

use amdgcn_isa::*;

use crate::any;

fn functions() {
    returns! {
        Encoding::name(Encoding) -> &'static str;
        Encoding::is_buffer(Encoding) -> bool;
        Encoding::is_image(Encoding) -> bool;
        Encoding::is_flat(Encoding) -> bool;
        Encoding::is_dual(Encoding) -> bool;
        Instruction::fields(&Instruction) -> Vec<Field>;
        Instruction::mnemonic(&Instruction) -> &'static str;
        Instruction::second_mnemonic(&Instruction) -> Option<&'static str>;
        Instruction::target(&Instruction) -> &Target;
        Instruction::encoding(&Instruction) -> Encoding;
        Instruction::bytes(&Instruction) -> &[u8];
        Instruction::is(&Instruction, Property) -> bool;
        Instruction::latency(&Instruction) -> Option<u8>;
        Instruction::operands(&Instruction) -> &[Operand];
        Instruction::operand(&Instruction, Role) -> Option<&Operand>;
        Instruction::register(&Instruction, Role) -> Option<Register>;
        Instruction::number(&Instruction, Role) -> Option<i64>;
        Instruction::fixup(&Instruction) -> Option<Fixup>;
        Instruction::has_unknown(&Instruction) -> bool;
        Instruction::warning(&Instruction) -> Option<&Problem>;
        Instruction::text(&Instruction) -> String;
        Operand::register(&Operand) -> Option<Register>;
        Operand::is_modifier(&Operand) -> bool;
        Problem::is_unknown_mnemonic(&Problem) -> bool;
        Processor::from_name(&str) -> Option<Processor>;
        Processor::name(Processor) -> &'static str;
        Processor::aliases(Processor) -> &'static [&'static str];
        Processor::family(Processor) -> &'static str;
        Processor::version(Processor) -> (u8, u8, u8);
        Processor::generation(Processor) -> u8;
        Processor::is_generic(Processor) -> bool;
        Processor::has(Processor, Feature) -> bool;
        ProcessorSet::all() -> ProcessorSet;
        ProcessorSet::contains(ProcessorSet, Processor) -> bool;
        ProcessorSet::is_empty(ProcessorSet) -> bool;
        Register::new(RegisterFile, u16, u8) -> Register;
        Register::end(Register) -> u16;
        Register::overlaps(Register, Register) -> bool;
        Target::new(Processor) -> Target;
        Target::with_attributes(Target, &str) -> Result<Target, UnknownFeature>;
        Target::with(Target, Feature, bool) -> Target;
        Target::with_wave_size(Target, u8) -> Target;
        Target::processor(&Target) -> Processor;
        Target::generation(&Target) -> u8;
        Target::has(&Target, Feature) -> bool;
        Target::wave_size(&Target) -> u8;
        Target::uses_true16(&Target) -> bool;
        assemble(&str, &[amdgcn_syntax::Token], &Target, &mut dyn amdgcn_syntax::Scope) -> Result<Instruction,
            Problem>;
        codes() -> &'static [&'static Code];
        complete(&str, &[amdgcn_syntax::Token], u32, &Target, &mut dyn amdgcn_syntax::Scope) -> Completions;
        decode(&[u8], &Target) -> Option<Instruction>;
        describe(&str, &Target) -> Option<Description>;
        describe_instruction(&Instruction) -> Vec<Description>;
        describe_word(&str, &Target) -> Option<String>;
        explain(&Problem, &str, &[amdgcn_syntax::Token], &Target, &mut dyn amdgcn_syntax::Scope) -> Explanation;
        is_register_name(&str) -> bool;
        meaning_at(&Instruction, &str, u32) -> Option<Meaning>;
        processors_with(&str) -> ProcessorSet;
        signature_help(&str, &[amdgcn_syntax::Token], u32, &Target, &mut dyn amdgcn_syntax::Scope) ->
            Option<SignatureHelp>;
        summary(&str, &Target) -> Option<String>;
    }
    iterates! {
        Instruction::accesses(&Instruction) -> Access;
        Processor::all() -> Processor;
        ProcessorSet::iter(ProcessorSet) -> Processor;
        mnemonics(&Target) -> &'static str;
    }
}

fn types() {
    literal!(Access { register: Register, reads: bool, writes: bool, role: Option<Role>, span: amdgcn_syntax::Span });
    literal!(Code { name: &'static str, summary: &'static str, documentation: &'static str });
    literal!(Completion { label: String, snippet: Option<String>, kind: CompletionKind, description: String });
    exhaustive! { CompletionKind: Mnemonic | Modifier | Value | Register | Function }
    literal!(Completions { span: amdgcn_syntax::Span, items: Vec<Completion>, takes_expression: bool });
    literal!(Description { mnemonic: &'static str, summary: String, formula: Option<String>, signatures:
        Vec<Signature>, facts: Vec<Fact> });
    exhaustive! { Encoding: Sop1 | Sop2 | Sopc | Sopk | Sopp | Smrd | Smem | Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vopd
    | Vopd3 | Vintrp | Vinterp | Ldsdir | Ds | Mubuf | Mtbuf | Vbuffer | Mimg | Vimage | Vsample | Flat | Global |
    Scratch | Exp }
    literal!(Explanation { code: &'static Code, span: amdgcn_syntax::Span, message: String, fixes: Vec<Fix> });
    literal!(Fact { label: &'static str, text: String });
    exhaustive! { Feature: Has1024AddressableVgprs | Has16BitInsts | Has45BitNumRecordsBufferResource |
    Has64BitLiterals | DumpCode | A16 | AddMinMaxInsts | AddNoCarryInsts | AddSubU64Insts |
    Addressablelocalmemorysize163840 | Addressablelocalmemorysize32768 | Addressablelocalmemorysize327680 |
    Addressablelocalmemorysize65536 | AgentScopeFineGrainedRemoteMemoryAtomics | Allocate1_5xvgprs | ApertureRegs
    | ArchitectedFlatScratch | ArchitectedSgprs | AshrPkInsts | AssemblerPermissiveWavesize |
    AtomicBufferGlobalPkAddF16Insts | AtomicBufferGlobalPkAddF16NoRtnInsts | AtomicBufferPkAddBf16Inst |
    AtomicCsubNoRtnInsts | AtomicDsPkAdd16Insts | AtomicFaddNoRtnInsts | AtomicFaddRtnInsts |
    AtomicFlatPkAdd16Insts | AtomicFminFmaxFlatF32 | AtomicFminFmaxFlatF64 | AtomicFminFmaxGlobalF32 |
    AtomicFminFmaxGlobalF64 | AtomicGlobalPkAddBf16Inst | AutoWaitcntBeforeBarrier | BackOffBarrier | Bf16CvtInsts
    | Bf16PkInsts | Bf16TransInsts | Bf8CvtScaleInsts | Bitop3Insts | BlockVgprCsr | BvhDualBvh8Insts | CiInsts |
    Clusters | CubeInsts | Cumode | CvtFp8Vop1Bug | CvtNormInsts | CvtPkF16F32Inst | CvtPknormVop2Insts |
    CvtPknormVop3Insts | D16WriteVgpr32 | DefaultComponentBroadcast | DefaultComponentZero | DlInsts | Dot1Insts |
    Dot10Insts | Dot11Insts | Dot12Insts | Dot13Insts | Dot2Insts | Dot3Insts | Dot4Insts | Dot5Insts | Dot6Insts
    | Dot7Insts | Dot8Insts | Dot9Insts | Dpp | Dpp64bit | DppSrc1Sgpr | Dpp8 | DsSrc2Insts | Dumpcode |
    EmulatedSystemScopeAtomics | EnableDs128 | EnableFlatScratch | EnablePrtStrictNull | ExtendedImageInsts |
    F16bf16ToFp6bf6CvtScaleInsts | F32ToF16bf16CvtSrInsts | FastDenormalF32 | FastFmaf | FlatAddressSpace |
    FlatAtomicFaddF32Inst | FlatBufferGlobalFaddF64Inst | FlatForGlobal | FlatGlobalInsts | FlatGvsMode |
    FlatInstOffsets | FlatScratchInsts | FlatSegmentOffsetBug | FmaMixBf16Insts | FmaMixInsts | Fmacf64Inst | Fmaf
    | Fp4CvtScaleInsts | Fp64 | Fp6bf6CvtScaleInsts | Fp8ConversionInsts | Fp8CvtScaleInsts | Fp8Insts |
    Fp8e5m3Insts | FullRate64Ops | G16 | Gcn3Encoding | Gds | GetWaveIdInst | Gfx10 | Gfx10_3Insts | Gfx10Insts |
    Gfx10AEncoding | Gfx10BEncoding | Gfx11 | Gfx11Insts | Gfx12 | Gfx12Insts | Gfx1250Insts | Gfx7Gfx8Gfx9Insts |
    Gfx8Insts | Gfx9 | Gfx9Insts | Gfx90aInsts | Gfx940Insts | Gfx950Insts | GloballyAddressableScratch | Gws |
    HalfRate64Ops | IeeeMinimumMaximumInsts | ImageGather4D16Bug | ImageInsts | ImageStoreD16Bug |
    InstFwdPrefetchBug | IntClampInsts | Inv2piInlineImm | KernargPreload | LdsBarrierArriveAtomic |
    LdsBranchVmemWarHazard | LdsMisalignedBug | Ldsbankcount16 | Ldsbankcount32 | LerpInst | LoadStoreOpt |
    LshlAddU64Inst | MadIntraFwdBug | MadMacF32Insts | MadMixInsts | MadU32Inst | MaiInsts | MaxHardClauseLength32
    | MaxHardClauseLength63 | MaxPrivateElementSize16 | MaxPrivateElementSize4 | MaxPrivateElementSize8 |
    McastLoadInsts | MemoryAtomicFaddF32DenormalSupport | MfmaInlineLiteralBug | MimgR128 | Min3Max3Pkf16 |
    Minimum3Maximum3F16 | Minimum3Maximum3F32 | Minimum3Maximum3Pkf16 | Movrel | MsaaLoadDstSelBug |
    NegativeScratchOffsetBug | NegativeUnalignedScratchOffsetBug | NoDataDepHazard | NoSdstCmpx | NsaClauseBug |
    NsaEncoding | NsaToVmemBug | Offset3fBug | PackedFp32Ops | PackedTid | PartialNsaEncoding | Permlane16Swap |
    Permlane32Swap | PkAddMinMaxInsts | PkFmacF16Inst | PointSampleAccel | PreciseMemory | PrivEnabledTrap2NopBug
    | PrngInst | PromoteAlloca | PseudoScalarTrans | QsadInsts | R128A16 | RealTrue16 | RelaxedBufferOobMode |
    RequiredExportPriority | RequiresCov6 | RestrictedSoffset | SMemrealtime | SMemtimeInst | SWakeupBarrierInst |
    SadInsts | SafeCuPrefetch | SafeSmemPrefetch | SaluFloat | ScalarAtomics | ScalarDwordx3Loads |
    ScalarFlatScratchInsts | ScalarStores | Sdwa | SdwaMav | SdwaOmod | SdwaOutModsVopc | SdwaScalar | SdwaSdst |
    SeaIslands | SetprioIncWgInst | SetregVgprMsbFixup | SgprInitBug | ShaderCyclesHiLoRegisters |
    ShaderCyclesRegister | SiScheduler | SmemToVectorWriteHazard | SouthernIslands | Sramecc | SrameccSupport |
    TanhInsts | TensorCvtLutInsts | Tgsplit | TransposeLoadF4f6Insts | TrapHandler | TrigReducedRange | True16 |
    UnalignedAccessMode | UnalignedBufferAccess | UnalignedDsAccess | UnalignedScratchAccess | UnpackedD16Vmem |
    UnsafeDsOffsetFolding | UserSgprInit16Bug | ValuTransUseHazard | VcmpxExecWarHazard | VcmpxPermlaneHazard |
    VgprAlign2 | VgprIndexMode | VmemPrefInsts | VmemToLdsLoadInsts | VmemToScalarWriteHazard |
    VmemWriteVgprInOrder | VolcanicIslands | Vop3Literal | Vop3p | Vopd | Vscnt | WaitXcnt |
    WaitsBeforeSystemScopeStores | Wavefrontsize16 | Wavefrontsize32 | Wavefrontsize64 | Xf32Insts | Xnack |
    XnackSupport }
    literal!(Field { name: &'static str, low: u8, width: u8, value: u64, role: Option<Role>, meaning: String });
    literal!(Fix { title: String, edits: Vec<(amdgcn_syntax::Span, String)>, preferred: bool });
    literal!(Fixup { kind: FixupKind, offset: u8, expression: amdgcn_syntax::Span });
    exhaustive! { FixupKind: Branch | Data32 | Data64 }
    exhaustive! { Half: Low | High }
    let _: [(&str, i64); 7] = MICROCODE_VERSIONS;
    literal!(Meaning { span: amdgcn_syntax::Span, role: Role, summary: String, facts: Vec<Fact> });
    fields!(Operand { role: Role, value: OperandValue, span: amdgcn_syntax::Span });
    let _ = OperandValue::Register(any::<Register>());
    let _ = OperandValue::Number(any::<i64>());
    let _ = OperandValue::Inline(any::<i64>());
    let _ = OperandValue::Literal(any::<i64>());
    exhaustive! { OperandValue: Register(_) | Number(_) | Inline(_) | Literal(_) | Off | Deferred | Unknown }
    literal!(Parameter { span: amdgcn_syntax::Span, description: String });
    fields!(Problem { span: amdgcn_syntax::Span });
    exhaustive! { Property: Salu | Valu | Trans | Dpp | Dpp8 | Sdwa | Packed | Matrix | Dot | Wmma | Swmmac | Load |
    Store | AtomicReturn | AtomicNoReturn | Gather | Gws | Typed | VmCnt | ExpCnt | LgkmCnt | TensorCnt | AsyncCnt
    | Branch | IndirectBranch | Call | Return | NoFallThrough | DestinationSelect | IntegerClamp |
    DoublePrecisionAlu | Reversed | WideShift | LanePermute | LaneWrite | RelativeSource | DivisionScale |
    UnalignedResult | MixedFormats | NegatesMatrices | ScalarBuffer | ScalableOffset | StoreHint | AtomicHint |
    Gradients | G16 | Coordinates | LevelOfDetail | Multisample | RayTracing | HalfRay }
    literal!(Register { file: RegisterFile, first: u16, count: u8, half: Option<Half>, known: bool });
    exhaustive! { RegisterFile: Vgpr | Agpr | Sgpr | Ttmp | Vcc | Exec | FlatScratch | XnackMask | Tba | Tma | M0 |
    Null | Scc | Vccz | Execz | SharedBase | SharedLimit | PrivateBase | PrivateLimit | PopsExitingWaveId |
    FlatScratchBase | LdsDirect | Pc | Mode }
    exhaustive! { Role: Vdst | Sdst | Src0 | Src1 | Src2 | Src3 | CarryOut | CarryIn | Imm | Simm16 | VdstX | Src0X |
    Src1X | Src2X | ImmX | VdstY | Src0Y | Src1Y | Src2Y | Index | ScaleSrc0 | ScaleSrc1 | Vaddr | Vaddr1 | Vaddr2
    | Vaddr3 | Vaddr4 | Vaddr5 | Vaddr6 | Vaddr7 | Vaddr8 | Vaddr9 | Vaddr10 | Vaddr11 | Saddr | Srsrc | Ssamp |
    Soffset | Vdata | Sdata | Sbase | Addr | Data0 | Data1 | Off | Punctuation | Attribute | Slot | ExportTarget |
    ExportEnable | Done | RowEn | Compr | Vm | Offset | Offset0 | Offset1 | Offen | Idxen | Addr64 | Lds | Gds |
    Format | Cpol | Dmask | Dim | Unorm | R128 | A16 | Tfe | Lwe | Da | D16 | Clamp | Omod | High | OpSel |
    OpSelHi | NegLo | NegHi | Sext | DstSel | DstUnused | Src0Sel | Src1Sel | DppCtrl | Dpp8 | RowMask | BankMask
    | BoundCtrl | Fi | Cbsz | Abid | Blgp | IndexKey | ByteSel | Bitop3 | ScaleSel | MatrixAFmt | MatrixBFmt |
    MatrixAScale | MatrixBScale | MatrixAScaleFmt | MatrixBScaleFmt | MatrixAReuse | MatrixBReuse | WaitVdst |
    WaitExp | WaitVaVdst | WaitVmVsrc }
    literal!(Signature { label: String, encoding: String, parameters: Vec<Parameter> });
    literal!(SignatureHelp { signatures: Vec<Signature>, active_signature: usize, active_parameter: Option<usize> });
    let _ = UnknownFeature(any::<String>());
}

fn traits() {
    implements! {
        Access: Copy, Debug, Eq, Hash, Send, Sync;
        Code: Debug, Eq, Hash, Send, Sync;
        Completion: Clone, Debug, Eq, Send, Sync;
        CompletionKind: Copy, Debug, Eq, Hash, Send, Sync;
        Completions: Clone, Debug, Default, Eq, Send, Sync;
        Description: Clone, Debug, Display, Eq, Send, Sync;
        Encoding: Copy, Debug, Eq, Hash, Send, Sync;
        Explanation: Clone, Debug, Eq, Send, Sync;
        Fact: Clone, Debug, Eq, Send, Sync;
        Feature: Copy, Debug, Eq, Hash, Send, Sync;
        Field: Clone, Debug, Eq, Send, Sync;
        Fix: Clone, Debug, Eq, Send, Sync;
        Fixup: Copy, Debug, Eq, Hash, Send, Sync;
        FixupKind: Copy, Debug, Eq, Hash, Send, Sync;
        Half: Copy, Debug, Eq, Hash, Send, Sync;
        Instruction: Clone, Debug, Eq, Hash, Send, Sync;
        Meaning: Clone, Debug, Eq, Send, Sync;
        Operand: Copy, Debug, Eq, Hash, Send, Sync;
        OperandValue: Copy, Debug, Eq, Hash, Send, Sync;
        Parameter: Clone, Debug, Eq, Send, Sync;
        Problem: Clone, Debug, Eq, From<amdgcn_syntax::ExpressionError>, Hash, Send, Sync;
        Processor: Copy, Debug, Display, Hash, Ord, Send, Sync;
        ProcessorSet: std::ops::BitAnd, std::ops::BitOr, Copy, Debug, Default, Display, Eq, FromIterator<Processor>, Hash, Send, Sync;
        Property: Copy, Debug, Eq, Hash, Send, Sync;
        Register: Copy, Debug, Display, Eq, Hash, Send, Sync;
        RegisterFile: Copy, Debug, Hash, Ord, Send, Sync;
        Role: Copy, Debug, Hash, Ord, Send, Sync;
        Signature: Clone, Debug, Eq, Send, Sync;
        SignatureHelp: Clone, Debug, Eq, Send, Sync;
        Target: Copy, Debug, Eq, Hash, Send, Sync;
        UnknownFeature: Clone, Debug, Display, Eq, Error, Send, Sync;
    }
}
