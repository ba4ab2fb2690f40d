//! Targets and instructions, one instruction at a time: matching, rules, encoding, decoding and explanations.
//! Nothing here reads a file or knows a macro.

pub mod banks;
mod complete;
mod decode;
mod describe;
pub mod descriptor;
mod encode;
mod explain;
mod form;
pub mod hardware;
mod instruction;
pub mod launch;
mod matching;
mod modifier;
mod newer;
mod operand;
mod operand_reading;
mod parse;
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
mod violation;
mod vocabulary;

pub use complete::{Completion, CompletionKind, Completions, SignatureHelp, complete, signature_help};
pub use decode::{Field, decode, longest_opcode};
pub use describe::build_indices;
pub use describe::{
    Description, Fact, Meaning, Parameter, Signature, describe, describe_instruction, describe_word, meaning_at,
    summary,
};
pub use explain::{Explanation, FindingCode, Fix, Severity, codes, explain};
pub use form::{mnemonics, processors_with};
pub use instruction::{Access, Fixup, FixupKind, Instruction, Operand, OperandValue};
pub use matching::assemble;
pub use newer::NewerProcessor;
pub use operand::system::MICROCODE_VERSIONS;
pub use operand_reading::split_buffer_format;
pub use parse::is_register_name;
pub use problem::Problem;
pub use processor_names::processor_name_in_elf;
pub use register::{Half, Register, RegisterFile};
pub use role::{Encoding, Property, Role};
pub use symbolic::Addition;
pub use target::{Feature, Processor, ProcessorSet, Target, UnknownFeature};
