// Asks LLVM 22's AMDGPU back end for facts and prints them as JSON, one object a line.
// Standard input holds candidate names, which it tries as mnemonic aliases and as named values.
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/TargetParser.h"
#include <bitset>
#include <iostream>
#include <map>
#include <set>

using namespace llvm;
using Subtarget = const MCSubtargetInfo &;
using Bits = std::bitset<192>;

// Debian ships no headers for the back end, so what we call of it is declared here.
extern "C" void LLVMInitializeAMDGPUTargetInfo(), LLVMInitializeAMDGPUTargetMC(), LLVMInitializeAMDGPUDisassembler(),
    LLVMInitializeAMDGPUAsmParser();
struct MatchEntry { uint16_t mnemonic, opcode, conversion, features, classes[26]; };
extern const MatchEntry matchTable0[], matchTable1[], matchTable2[], matchTable3[], matchTable4[], matchTable5[];
extern const char mnemonicTable[];
extern const FeatureBitset featureBitsets[];
extern "C" void applyMnemonicAliases(StringRef &, const FeatureBitset &, unsigned);
uint8_t operandName(uint16_t, int16_t) asm("_ZN4llvm6AMDGPU17getOperandIdxNameEts");
namespace llvm::AMDGPU {
struct MIMGBaseOpcodeInfo {
  uint32_t opcode;
  uint8_t store, atomic, atomicX2, sampler, gather, extraArguments, gradients, g16, coordinates, lod, d16, msaa, bvh, a16;
};
const MIMGBaseOpcodeInfo *getMIMGBaseOpcode(unsigned);
bool getSMEMIsBuffer(unsigned), supportsScaleOffset(const MCInstrInfo &, unsigned);
bool isDPALU_DPP(const MCInstrDesc &, const MCInstrInfo &, Subtarget);
unsigned getTemporalHintType(MCInstrDesc);
namespace Hwreg { int64_t getHwregId(StringRef, Subtarget); StringRef getHwreg(uint64_t, Subtarget); }
namespace SendMsg { int64_t getMsgId(StringRef, Subtarget); StringRef getMsgName(uint64_t, Subtarget); }
namespace MTBUFFormat { StringRef getUnifiedFormatName(unsigned, Subtarget); }
}

const Triple triple("amdgcn-amd-amdhsa");
const Target *target;
const MCInstrInfo *instructions;
const MCRegisterInfo *registers;
const MCAsmInfo *assembly;
std::map<std::string, MCRegister> registerNamed;

void emit(StringRef kind, json::Object record) { outs() << json::Value(json::Object{{kind, std::move(record)}}) << "\n"; }

struct Processor {
  std::string name;
  unsigned generation;
  MCSubtargetInfo *subtarget;
  // By mode: 1 for wave32, plus 2 for true16. A mode that the processor lacks is absent.
  std::map<unsigned, FeatureBitset> available;
  MCCodeEmitter *emitter;
  // Without and with true16; none before gfx8.
  std::vector<MCDisassembler *> disassemblers;
  MCInstPrinter *printer;
};
std::vector<Processor> processors;

// The conditions of the match tables that hold for a subtarget.
FeatureBitset availableFeatures(Subtarget subtarget) {
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(""), SMLoc());
  MCContext context(triple, assembly, registers, &subtarget);
  MCAsmParser *parser = createMCAsmParser(sources, context, *createNullStreamer(context), *assembly);
  return target->createMCAsmParser(subtarget, *parser, *instructions, MCTargetOptions())->getAvailableFeatures();
}

void addProcessor(StringRef name, ArrayRef<StringRef> allNames) {
  auto version = AMDGPU::getIsaVersion(name);
  Processor processor{name.str(), version.Major, target->createMCSubtargetInfo(triple, name, "")};
  Subtarget subtarget = *processor.subtarget;
  bool wave32Only = subtarget.checkFeatures("+gfx1250-insts");
  for (unsigned mode = 0; mode < 4; ++mode) {
    if ((mode & 1 ? version.Major < 10 : wave32Only) || (mode & 2 && !subtarget.checkFeatures("+true16"))) continue;
    std::string features = std::string(mode & 1 ? "+wavefrontsize32," : "+wavefrontsize64,") + (mode & 2 ? "+" : "-") + "real-true16";
    processor.available[mode] = availableFeatures(*target->createMCSubtargetInfo(triple, name, features));
  }
  auto *context = new MCContext(triple, assembly, registers, &subtarget);
  processor.emitter = target->createMCCodeEmitter(*instructions, *context);
  for (StringRef mode : {"-real-true16", "+real-true16"})
    if (version.Major >= 8)
      processor.disassemblers.push_back(target->createMCDisassembler(*target->createMCSubtargetInfo(triple, name, mode), *context));
  processor.printer = target->createMCInstPrinter(triple, 0, *assembly, *instructions, *registers);
  json::Array aliases, features, modes;
  for (StringRef alias : allNames)
    if (alias != name && AMDGPU::parseArchAMDGCN(alias) == AMDGPU::parseArchAMDGCN(name)) aliases.push_back(alias);
  for (auto &feature : subtarget.getEnabledProcessorFeatures()) features.push_back(feature.Key);
  for (auto &mode : processor.available) modes.push_back(mode.first);
  emit("Processor", json::Object{{"name", name}, {"version", {version.Major, version.Minor, version.Stepping}},
    {"aliases", std::move(aliases)}, {"features", std::move(features)}, {"modes", std::move(modes)}});
  processors.push_back(processor);
}

struct Encoded { Bits bits; SmallString<24> bytes; };

Encoded encode(const Processor &processor, const MCInst &instruction) {
  Encoded encoded;
  SmallVector<MCFixup> fixups;
  processor.emitter->encodeInstruction(instruction, encoded.bytes, fixups, *processor.subtarget);
  for (unsigned index = encoded.bytes.size(); index--;) encoded.bits = encoded.bits << 8 | Bits(uint8_t(encoded.bytes[index]));
  return encoded;
}

// Where each bit of an operand's value lands, as runs of [value bit, instruction bit, width]. A register's value is its
// index, then one bit each for vector, accumulator, high half and, in an SDWA comparison, vcc.
json::Array probeFields(const Processor &processor, MCInst instruction, unsigned index, StringRef registerClass, bool vccBit) {
  auto with = [&](MCOperand operand) { instruction.getOperand(index) = operand; return encode(processor, instruction).bits; };
  auto named = [&](const std::string &name) { return with(MCOperand::createReg(registerNamed.at(name))); };
  std::vector<Bits> changes;
  if (registerClass.empty()) {
    Bits zero = with(MCOperand::createImm(0));
    for (unsigned bit = 0; bit < 64; ++bit) changes.push_back(with(MCOperand::createImm(1ull << bit)) ^ zero);
  } else {
    Bits first = named("VGPR0");
    for (unsigned bit = 0; bit < 8; ++bit) changes.push_back(named("VGPR" + std::to_string(1 << bit)) ^ first);
    changes.push_back(named("SGPR0") ^ first);
    changes.push_back(named("AGPR0") ^ first);
    changes.push_back(registerClass.contains("_16") && !registerClass.contains("_160") ? named("VGPR0_HI16") ^ first : Bits());
    changes.push_back(vccBit ? named("VCC") ^ first : Bits());
  }
  std::vector<std::array<unsigned, 3>> runs;
  for (unsigned bit = 0; bit < changes.size(); ++bit)
    for (unsigned place = changes[bit]._Find_first(); place < Bits().size(); place = changes[bit]._Find_next(place)) {
      auto run = find_if(runs, [&](auto &run) { return run[0] + run[2] == bit && run[1] + run[2] == place; });
      if (run == runs.end()) runs.push_back({bit, place, 1}); else ++(*run)[2];
    }
  json::Array fields;
  for (auto &run : runs) fields.push_back({run[0], run[1], run[2]});
  return fields;
}

std::string disassemble(const MCDisassembler &disassembler, StringRef bytes) {
  MCInst instruction;
  uint64_t size;
  std::string text;
  raw_string_ostream stream(text);
  if (disassembler.getInstruction(instruction, size, arrayRefFromStringRef(bytes), 0, nulls()) != MCDisassembler::Fail)
    instruction.print(stream << size);
  return text;
}

// The bits whose value makes no difference to the disassembler.
json::Array ignoredBits(const Processor &processor, bool true16, SmallString<24> bytes, const Bits &inFields) {
  json::Array ignored;
  if (processor.disassemblers.empty()) return ignored;
  const MCDisassembler &disassembler = *processor.disassemblers[true16];
  std::string plain = disassemble(disassembler, bytes);
  for (unsigned bit = 0; !plain.empty() && bit < bytes.size() * 8; ++bit) {
    if (inFields[bit]) continue;
    bytes[bit / 8] ^= 1 << bit % 8;
    if (disassemble(disassembler, bytes) == plain) ignored.push_back(bit);
    bytes[bit / 8] ^= 1 << bit % 8;
  }
  return ignored;
}

json::Array registerNames(ArrayRef<MCPhysReg> list) {
  json::Array names;
  for (MCPhysReg reg : list) names.push_back(registers->getName(reg));
  return names;
}

json::Object probeOpcode(const Processor &processor, unsigned opcode) {
  constexpr unsigned barrierId = 37, sdwaCompareResult = 46, dpp8Name = 120, fetchInactiveName = 85, dpp8Marker = 0xe9;
  const MCInstrDesc &description = instructions->get(opcode);
  Subtarget subtarget = *processor.subtarget;
  MCInst zeroed, plausible;
  zeroed.setOpcode(opcode), plausible.setOpcode(opcode);
  std::vector<StringRef> classes;
  bool dpp8 = false;
  for (auto &operand : description.operands()) {
    int id = instructions->getOpRegClassID(operand, subtarget.getHwMode(MCSubtargetInfo::HwMode_RegInfo));
    unsigned name = operandName(opcode, classes.size());
    dpp8 |= name == dpp8Name;
    // A barrier's number is an inline constant, in a field that is laid out like a register's.
    classes.push_back(id >= 0 ? registers->getRegClassName(&registers->getRegClass(id)) : operand.OperandType == barrierId ? "NoRegister" : "");
    zeroed.addOperand(classes.back().empty() ? MCOperand::createImm(0) : MCOperand::createReg(registerNamed.at("SGPR0")));
    plausible.addOperand(id < 0 ? MCOperand::createImm(dpp8 && name == fetchInactiveName ? dpp8Marker : 0)
                                : MCOperand::createReg(registerNamed.at(classes.back()[0] == 'S' ? "SGPR0" : "VGPR0")));
  }
  json::Array operands, bytes, image;
  Bits inFields;
  for (unsigned index = 0; index < classes.size(); ++index) {
    unsigned type = description.operands()[index].OperandType;
    json::Array fields = probeFields(processor, zeroed, index, classes[index], type == sdwaCompareResult);
    for (auto &field : fields)
      for (int bit = 0; bit < *(*field.getAsArray())[2].getAsInteger(); ++bit) inFields.set(*(*field.getAsArray())[1].getAsInteger() + bit);
    operands.push_back(json::Object{{"name", operandName(opcode, index)}, {"class", classes[index]}, {"kind", type},
      {"tied", description.getOperandConstraint(index, MCOI::TIED_TO)}, {"defines", index < description.getNumDefs()}, {"fields", std::move(fields)}});
  }
  for (uint8_t byte : encode(processor, zeroed).bytes) bytes.push_back(byte);
  if (instructions->getName(opcode).starts_with("IMAGE_")) {
    auto *info = AMDGPU::getMIMGBaseOpcode(opcode);
    image = json::Array{info->extraArguments, info->gradients, info->g16, info->coordinates, info->lod, info->msaa, info->bvh, info->a16};
  }
  std::string printed;
  raw_string_ostream stream(printed);
  processor.printer->printInst(&plausible, 0, "", subtarget, stream);
  auto &model = subtarget.getSchedModel();
  auto *schedule = model.getSchedClassDesc(description.getSchedClass());
  return json::Object{{"name", instructions->getName(opcode)}, {"printed", StringRef(printed).trim().split(' ').first.str()},
    {"bytes", std::move(bytes)}, {"ignored", ignoredBits(processor, instructions->getName(opcode).contains("_t16"), encode(processor, plausible).bytes, inFields)},
    {"target_flags", description.TSFlags}, {"operands", std::move(operands)}, {"image", std::move(image)},
    {"reads", registerNames(description.implicit_uses())}, {"writes", registerNames(description.implicit_defs())},
    {"latency", schedule->isValid() && !schedule->isVariant() ? model.computeInstrLatency(subtarget, *schedule) : 0},
    {"hint_type", AMDGPU::getTemporalHintType(description)},
    {"flags", json::Object{{"Load", description.mayLoad()}, {"Store", description.mayStore()}, {"Branch", description.isBranch()},
      {"IndirectBranch", description.isIndirectBranch()}, {"Call", description.isCall()}, {"Return", description.isReturn()},
      {"NoFallThrough", description.isBarrier()}, {"ScalarBuffer", AMDGPU::getSMEMIsBuffer(opcode)},
      {"ScalableOffset", AMDGPU::supportsScaleOffset(*instructions, opcode)},
      {"DoublePrecisionAlu", AMDGPU::isDPALU_DPP(description, *instructions, subtarget)}}}};
}

void emitMatchTable(unsigned variant, ArrayRef<MatchEntry> table, std::set<std::string> &candidates) {
  static std::map<std::array<unsigned, 3>, unsigned> probed;
  for (auto &entry : table) {
    std::string mnemonic(mnemonicTable + entry.mnemonic + 1, mnemonicTable[entry.mnemonic]);
    candidates.insert(mnemonic);
    json::Array classes, uses;
    for (unsigned id : entry.classes) if (id) classes.push_back(id);
    for (auto [index, processor] : enumerate(processors)) {
      unsigned modes = 0;
      for (auto &[mode, features] : processor.available)
        modes |= ((features & featureBitsets[entry.features]) == featureBitsets[entry.features]) << mode;
      if (!modes) continue;
      // Processors of one generation encode alike, except that each CDNA has its own latencies and register classes.
      bool own = processor.subtarget->checkFeatures("+mai-insts") || processor.subtarget->checkFeatures("+gfx1250-insts");
      auto [place, fresh] = probed.insert({{entry.opcode, processor.generation, own ? unsigned(index) : ~0u}, unsigned(probed.size())});
      if (fresh) emit("Opcode", probeOpcode(processor, entry.opcode));
      uses.push_back({index, modes, place->second});
    }
    emit("Entry", json::Object{{"variant", variant}, {"mnemonic", mnemonic}, {"classes", std::move(classes)}, {"uses", std::move(uses)}});
  }
}

// Old spellings live on in the names of pseudo instructions.
void addPseudoNames(std::set<std::string> &candidates) {
  for (unsigned opcode = 0; opcode < instructions->getNumOpcodes(); ++opcode) {
    std::string name = instructions->getName(opcode).lower() + "_";
    for (size_t end = name.find('_'); end != name.npos; end = name.find('_', end + 1)) candidates.insert(name.substr(0, end));
  }
}

bool isAlias(StringRef name) {
  static const FeatureBitset everything = FeatureBitset().set();
  StringRef meant = name;
  applyMnemonicAliases(meant, everything, 0);
  return meant != name;
}

// The aliases are compiled into comparisons and cannot be listed, so this tries every name one word away from a known one.
void addNearbyAliases(std::set<std::string> &candidates, std::vector<std::string> seeds) {
  std::set<std::string> words;
  for (StringRef name : candidates)
    for (StringRef word : split(name, '_')) words.insert("_" + word.str());
  words.insert("");
  while (!seeds.empty()) {
    std::string seed = "_" + seeds.back() + "_", name;
    // Matrix instructions also go by their names with the last words joined.
    for (name = seeds.back(); name.rfind('_') != name.npos;)
      if (isAlias(name.erase(name.rfind('_'), 1))) candidates.insert(name);
    seeds.pop_back();
    for (size_t start = 0; start != seed.npos; start = seed.find('_', start + 1))
      // Insert a word, replace the underscore, or replace the word.
      for (size_t end : {start, start + 1, std::min(seed.find('_', start + 1), seed.size() - 1)})
        for (auto &word : words) {
          name.assign(seed, 0, start).append(word).append(seed, end);
          StringRef trimmed = StringRef(name).trim('_');
          if (isAlias(trimmed) && candidates.insert(trimmed.str()).second) seeds.push_back(trimmed.str());
        }
  }
}

void emitNames(unsigned index, const std::set<std::string> &candidates) {
  Processor &processor = processors[index];
  Subtarget subtarget = *processor.subtarget;
  auto emitValue = [&](StringRef kind, StringRef name, int64_t value, bool printed) {
    if (value >= 0 && !name.empty())
      emit("Name", json::Object{{"kind", kind}, {"name", name}, {"value", value}, {"printed", printed}, {"processor", index}});
  };
  for (StringRef name : candidates) {
    if (isUpper(name[0])) {
      int64_t id = AMDGPU::Hwreg::getHwregId(name, subtarget), message = AMDGPU::SendMsg::getMsgId(name, subtarget);
      emitValue("HardwareRegister", name, id, id >= 0 && AMDGPU::Hwreg::getHwreg(id, subtarget) == name);
      emitValue("Message", name, message, message >= 0 && AMDGPU::SendMsg::getMsgName(message, subtarget) == name);
      continue;
    }
    StringRef meant = name;
    // The parser applies aliases once and the matcher again.
    for (unsigned round = 0; round < 2; ++round) applyMnemonicAliases(meant, processor.available.begin()->second, 0);
    if (meant != name) emit("Alias", json::Object{{"name", name}, {"mnemonic", meant}, {"processor", index}});
  }
  for (unsigned format = 0; processor.generation >= 10 && format < 128; ++format)
    emitValue("Format", AMDGPU::MTBUFFormat::getUnifiedFormatName(format, subtarget), format, true);
}

// The arguments are the sizes in bytes of the six match tables.
int main(int, char **arguments) {
  LLVMInitializeAMDGPUTargetInfo(), LLVMInitializeAMDGPUTargetMC(), LLVMInitializeAMDGPUDisassembler(),
    LLVMInitializeAMDGPUAsmParser();
  std::string error;
  target = TargetRegistry::lookupTarget(triple, error);
  instructions = target->createMCInstrInfo();
  registers = target->createMCRegInfo(triple);
  assembly = target->createMCAsmInfo(*registers, triple, MCTargetOptions());
  for (unsigned reg = 1; reg < registers->getNumRegs(); ++reg) registerNamed[registers->getName(reg)] = reg;
  for (auto &registerClass : registers->regclasses())
    if (!StringRef(registers->getRegClassName(&registerClass)).contains("_with_"))
      emit("RegisterClass", json::Object{{"name", registers->getRegClassName(&registerClass)}, {"bits", registerClass.getSizeInBits()},
      {"members", registerNames({registerClass.begin(), registerClass.end()})}});
  SmallVector<StringRef> names;
  AMDGPU::fillValidArchListAMDGCN(names);
  for (StringRef name : names)
    if (AMDGPU::getArchNameAMDGCN(AMDGPU::parseArchAMDGCN(name)) == name) addProcessor(name, names);
  for (auto &feature : processors[0].subtarget->getAllProcessorFeatures()) emit("Feature", json::Object{{"name", feature.Key}});

  std::set<std::string> candidates;
  const MatchEntry *tables[] = {matchTable0, matchTable1, matchTable2, matchTable3, matchTable4, matchTable5};
  for (unsigned variant = 0; variant < 6; ++variant)
    emitMatchTable(variant, {tables[variant], std::stoul(arguments[variant + 1]) / sizeof(MatchEntry)}, candidates);
  std::vector<std::string> mnemonics(candidates.begin(), candidates.end());
  addPseudoNames(candidates);
  for (std::string line; std::getline(std::cin, line);) candidates.insert(line);
  addNearbyAliases(candidates, mnemonics);
  for (unsigned index = 0; index < processors.size(); ++index) emitNames(index, candidates);
}
