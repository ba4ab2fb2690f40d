//! End-to-end tests of the real binary, over LSP and on the command line.

mod code_objects;
mod command_line;
mod configuration;
mod continuous_integration;
mod debugger;
mod documentation;
mod edits;
mod examples;
mod features;
mod harness;
mod includes;
mod inline_asm;
mod lds;
mod limits;
mod lit;
mod load;
mod paths;
mod performance;
mod protocol;
mod run;
mod stray_characters;
mod tiers;
