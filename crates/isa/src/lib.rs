//! Targets and instructions, one instruction at a time: matching, rules, encoding, decoding and explanations.
//! Nothing here reads a file or knows a macro.

pub mod banks;
mod decode;
pub mod descriptor;
mod encode;
mod explain;
pub mod form;
pub mod hardware;
mod instruction;
pub mod launch;
mod matching;
pub mod modifier;
mod newer;
pub mod operand;
mod operand_reading;
mod parse;
pub mod partial;
pub mod port;
mod print;
mod problem;
mod processor_names;
mod register;
mod role;
mod rules;
pub mod sample;
pub mod semantics;
mod slot;
mod symbolic;
mod tables;
mod target;
#[cfg(test)]
mod testing;
pub mod trial;
pub mod violation;
pub mod vocabulary;

pub use decode::{Field, decode, longest_opcode};
pub use explain::renames::names_elsewhere;
pub use explain::words::{counted, expectation, joined};
pub use explain::{Explanation, FindingCode, Fix, Severity, codes, explain};
pub use form::{mnemonics, processors_with};
pub use instruction::{Access, Fixup, FixupKind, Instruction, Operand, OperandValue};
pub use matching::{ParsedLine, assemble};
pub use newer::NewerProcessor;
pub use operand::system::MICROCODE_VERSIONS;
pub use operand_reading::split_buffer_format;
pub use parse::{Item, ItemKind, is_register_name};
pub use problem::Problem;
pub use processor_names::processor_name_in_elf;
pub use register::{Half, Register, RegisterClass, RegisterFile, SPECIAL_REGISTERS, special_register};
pub use role::{Encoding, Property, Role};
pub use rules::memory::takes_only_null;
pub use symbolic::Addition;
pub use target::{Feature, Processor, ProcessorSet, Target, UnknownFeature};
