//! What the directives, the predefined symbols and the words of expressions mean.

use super::Page;

/// Each row has the names of a directive, the syntax of its arguments, and what it does.
#[rustfmt::skip]
const DIRECTIVES: &[(&str, &str, &str)] = &[
    (".if .ifne", "expression", "Assembles the branch if the value is not zero."),
    (".ifeq", "expression", "Assembles the branch if the value is zero."),
    (".ifge", "expression", "Assembles the branch if the value is zero or more."),
    (".ifgt", "expression", "Assembles the branch if the value is above zero."),
    (".ifle", "expression", "Assembles the branch if the value is zero or less."),
    (".iflt", "expression", "Assembles the branch if the value is below zero."),
    (".ifdef", "symbol", "Assembles the branch if the symbol has been defined by this point."),
    (".ifndef .ifnotdef", "symbol", "Assembles the branch if the symbol has not been defined by this point."),
    (".ifb", "text", "Assembles the branch if no text follows, as when a macro's argument is left out."),
    (".ifnb", "text", "Assembles the branch if any text follows, as when a macro's argument is given."),
    (".ifc", "text, text", "Assembles the branch if the two texts are the same."),
    (".ifnc", "text, text", "Assembles the branch if the two texts differ."),
    (".ifeqs", "\"text\", \"text\"", "Assembles the branch if the two quoted strings are the same."),
    (".ifnes", "\"text\", \"text\"", "Assembles the branch if the two quoted strings differ."),
    (".elseif", "expression", "Starts a branch that is taken if no earlier one was and the value is not zero."),
    (".else", "", "Starts the branch that is taken if no earlier one was."),
    (".endif", "", "Closes the innermost `.if`."),
    (".macro", "name parameter[:req|:vararg][=default], ...", "Defines a macro, up to `.endm`. In its body, `\\parameter` stands for an argument, `\\()` ends such a name, and `\\@` is a number that differs in each call."),
    (".endm .endmacro", "", "Closes the body of a `.macro`."),
    (".exitm", "", "Leaves the current macro at once."),
    (".purgem", "name", "Removes a macro, so that its name can be defined again."),
    (".altmacro", "", "Turns on the alternate macro syntax: `%expression` passes a value as digits, `<text>` quotes an argument, and parameters need no backslash."),
    (".noaltmacro", "", "Turns off the syntax of `.altmacro`."),
    (".rept .rep", "count", "Assembles the lines up to `.endr` this many times."),
    (".irp", "parameter, value, ...", "Assembles the lines up to `.endr` once for each value, which `\\parameter` stands for."),
    (".irpc", "parameter, characters", "Assembles the lines up to `.endr` once for each character, which `\\parameter` stands for."),
    (".endr", "", "Closes a `.rept`, `.irp` or `.irpc`."),
    (".include", "\"file\"", "Assembles another file here."),
    (".end", "", "Ends the assembly: nothing after it is read."),
    (".error", "[\"message\"]", "Fails the assembly with this message."),
    (".err .abort", "", "Fails the assembly."),
    (".warning", "[\"message\"]", "Prints a warning and goes on."),
    (".print", "\"message\"", "Prints the message while assembling."),
    (".set .equ", "symbol, expression", "Gives a symbol a value, like `symbol = expression`. A later assignment changes it from there on."),
    (".equiv", "symbol, expression", "Gives a symbol a value, and fails if it already has one."),
    (".comm .common", "symbol, size[, alignment]", "Asks the linker for zeroed bytes, shared by all files that name the symbol."),
    (".lcomm", "symbol, size[, alignment]", "Reserves zeroed bytes under a symbol that is local to this file."),
    (".amdgpu_lds", "symbol, size[, alignment]", "Declares a variable in the local data share, which the linker places."),
    (".byte .dc.b", "expression, ...", "Emits each value as 1 byte."),
    (".short .value .2byte .dc .dc.w", "expression, ...", "Emits each value as 2 bytes, the low one first."),
    (".long .int .4byte .dc.l", "expression, ...", "Emits each value as a 32-bit word. In code, the words run as instructions."),
    (".quad .8byte .dc.a", "expression, ...", "Emits each value as 8 bytes, the low one first."),
    (".octa", "number, ...", "Emits each number as 16 bytes, the low one first."),
    (".float .single .dc.s", "number, ...", "Emits each number as a 32-bit float."),
    (".double .dc.d", "number, ...", "Emits each number as a 64-bit float."),
    (".ascii", "\"text\", ...", "Emits the bytes of each string, with no zero after them."),
    (".asciz .string", "\"text\", ...", "Emits the bytes of each string and a closing zero."),
    (".base64", "\"text\", ...", "Emits the bytes that each Base64 string stands for."),
    (".uleb128", "expression, ...", "Emits each unsigned value in as many bytes as it needs, 7 bits to a byte."),
    (".sleb128", "expression, ...", "Emits each signed value in as many bytes as it needs, 7 bits to a byte."),
    (".fill", "count[, size[, value]]", "Emits `count` copies of a value of `size` bytes. The size defaults to 1 and the value to 0."),
    (".space .skip .zero", "size[, byte]", "Emits this many bytes, zeros unless another byte is given."),
    (".dcb .dcb.b .dcb.w .dcb.l .dcb.s .dcb.d", "count, value", "Emits `count` copies of a value, of the size that the suffix names."),
    (".ds .ds.b .ds.w .ds.l .ds.s .ds.d .ds.p .ds.x", "count", "Emits `count` zeroed elements, of the size that the suffix names."),
    (".org", "offset[, byte]", "Pads the section up to this offset. It cannot move backwards."),
    (".align .balign", "bytes[, fill[, most]]", "Pads to a multiple of this many bytes, unless that takes more than `most`. Code is padded with `s_nop 0`."),
    (".balignw", "bytes[, fill[, most]]", "Pads to a multiple of this many bytes with a 2-byte pattern."),
    (".balignl .align32", "bytes[, fill[, most]]", "Pads to a multiple of this many bytes with a 4-byte pattern."),
    (".p2align", "power[, fill[, most]]", "Pads to a multiple of 2 to this power, unless that takes more than `most` bytes. A kernel's entry needs `.p2align 8`, and its descriptor `.p2align 6`."),
    (".p2alignw", "power[, fill[, most]]", "Pads to a multiple of 2 to this power with a 2-byte pattern."),
    (".p2alignl", "power[, fill[, most]]", "Pads to a multiple of 2 to this power with a 4-byte pattern, such as the word of `s_code_end`."),
    (".incbin", "\"file\"[, skip[, count]]", "Emits the bytes of a file as they are."),
    (".text .hsatext", "", "Switches to the section for code."),
    (".data", "", "Switches to the section for writable data."),
    (".rodata", "", "Switches to the section for read-only data, where kernel descriptors go."),
    (".bss", "", "Switches to the section for data that starts as zeros and takes no room in the file."),
    (".tdata .tbss", "", "Switches to a section for thread-local data."),
    (".eh_frame", "", "Switches to the section for stack unwinding tables."),
    (".data.rel .data.rel.ro", "", "Switches to a section for data that the loader relocates."),
    (".section", "name[, \"flags\"[, @type]]", "Switches to a section by name. Among the flags, `a` is loaded, `w` writable and `x` executable."),
    (".pushsection", "name[, \"flags\"[, @type]]", "Switches to a section, and remembers the current one for `.popsection`."),
    (".popsection", "", "Returns to the section that the last `.pushsection` left."),
    (".previous", "", "Returns to the section that was current before the last switch."),
    (".subsection", "number", "Switches to a numbered part of the current section. The parts are joined in order."),
    (".globl .global", "symbol, ...", "Makes a symbol visible outside this file. The runtime needs that to find a kernel."),
    (".weak", "symbol, ...", "Makes a symbol visible outside this file, and lets another definition replace it."),
    (".weakref", "alias, symbol", "Defines an alias through which a symbol may be used even if nothing defines it."),
    (".local", "symbol, ...", "Keeps a symbol within this file."),
    (".hidden .internal", "symbol, ...", "Keeps a symbol within the linked code object."),
    (".protected", "symbol, ...", "Exports a symbol from the code object, while uses inside it always mean this definition."),
    (".extern", "symbol", "Has no effect: any undefined symbol is left to the linker."),
    (".type", "symbol, @function|@object", "Says whether a symbol names code or data."),
    (".size", "symbol, expression", "Records how many bytes a symbol covers, usually as its end label minus itself."),
    (".symver", "symbol, name@version", "Gives a symbol a versioned name."),
    (".reloc", "offset, type[, expression]", "Adds a relocation of this type at an offset."),
    (".file", "[number] \"name\"", "Names a source file, with a number for `.loc` to use."),
    (".loc", "file line [column]", "Ties the next instruction to a source position, for debuggers."),
    (".loc_label", "name", "Defines a label at the current place in the table of source positions."),
    (".line", "number", "An old way to give a source line. It has no effect."),
    (".ident", "\"text\"", "Stores a string, usually the compiler's version, in the `.comment` section."),
    (".version", "\"text\"", "Stores a version string in a note."),
    (".prefalign", "log2, end, fill", "Aligns the code up to the label `end` by its size, to at most 2^`log2` bytes. It came after LLVM 22."),
    (".amdgpu_info .end_amdgpu_info", "function", "Enclose what the linker is told about a function's resources. They came after LLVM 22."),
    (".amdgpu_flags .amdgpu_num_sgpr .amdgpu_num_vgpr .amdgpu_num_agpr .amdgpu_private_segment_size", "number", "Inside `.amdgpu_info`, states one of the function's own figures."),
    (".amdgpu_use .amdgpu_call", "symbol", "Inside `.amdgpu_info`, names a resource that the function uses, or a function that it calls."),
    (".amdgpu_indirect_call .amdgpu_typeid", "\"type\"", "Inside `.amdgpu_info`, gives the type of a function that is called through a pointer, or the function's own."),
    (".addrsig", "", "Emits the table of symbols whose addresses matter, which lets the linker merge identical code elsewhere."),
    (".addrsig_sym", "symbol", "Lists a symbol in the table of `.addrsig`."),
    (".cg_profile", "caller, callee, count", "Records how often one function calls another, for the linker to order them by."),
    (".pseudoprobe", "guid index type attributes", "Marks a point in the code for sampling profilers."),
    (".lto_discard", "symbol, ...", "Drops later definitions of these symbols, for link-time optimization."),
    (".lto_set_conditional", "alias, symbol", "Defines an alias only if the symbol is emitted, for link-time optimization."),
    (".memtag", "symbol", "Marks a symbol for memory tagging, which AMD GPUs do not use."),
    (".no_dead_strip", "symbol", "Asks the linker to keep a symbol that nothing uses."),
    (".macros_on .macros_off", "", "Turns the expansion of macro calls on or off."),
    (".amdgcn_target", "\"amdgcn-amd-amdhsa--gfx942:xnack-\"", "States the triple, processor and features that the file is for. The assembler's flags must agree."),
    (".amdhsa_code_object_version", "version", "Selects the layout of the code object and of its metadata."),
    (".amdhsa_kernel", "name", "Starts the 64-byte descriptor `name.kd`, which tells the hardware what registers, memory and initial values a kernel needs. It belongs in `.rodata`, aligned to 64 bytes."),
    (".end_amdhsa_kernel", "", "Closes a kernel descriptor, and emits it."),
    (".amdgpu_metadata", "", "Starts the YAML from which the runtime learns each kernel's arguments and limits."),
    (".end_amdgpu_metadata", "", "Closes the YAML of `.amdgpu_metadata`."),
    (".amdgpu_pal_metadata", "", "Starts the YAML that describes a pipeline and its register settings to the PAL driver."),
    (".end_amdgpu_pal_metadata", "", "Closes the YAML of `.amdgpu_pal_metadata`."),
    (".amd_amdgpu_pal_metadata", "key, value, ...", "Gives the PAL driver's register settings in the older form, as pairs of numbers."),
    (".amd_kernel_code_t", "", "Starts the 256-byte header that precedes a kernel's code in code object version 2 and in Mesa. `.amdhsa_kernel` replaces it."),
    (".end_amd_kernel_code_t", "", "Closes the header of `.amd_kernel_code_t`, and emits it."),
    (".amd_amdgpu_hsa_metadata .amdgpu_code_object_metadata .amdgpu_runtime_metadata", "", "Starts the YAML metadata of an obsolete code object version. `.amdgpu_metadata` replaces it."),
    (".end_amd_amdgpu_hsa_metadata .end_amdgpu_code_object_metadata .end_amdgpu_runtime_metadata", "", "Closes the YAML metadata of an obsolete code object version."),
    (".hsa_code_object_version", "major, minor", "States an obsolete code object version. `.amdhsa_code_object_version` replaces it."),
    (".hsa_code_object_isa", "[major, minor, stepping, \"AMD\", \"AMDGPU\"]", "States the processor in code object version 2. `.amdgcn_target` replaces it."),
    (".amd_amdgpu_isa", "\"target\"", "States the triple and processor outside the amdhsa OS, as for Mesa and PAL."),
    (".amdgpu_hsa_kernel", "name", "Marks a symbol as a kernel's entry in code object version 2."),
    (".amdgpu_hsa_module_global .amdgpu_hsa_program_global", "symbol", "Marks a symbol as a variable of the module or of the program, in an obsolete code object version."),
    (".hsadata_global_agent .hsadata_global_program .hsarodata_readonly_agent", "", "Switches to a data section of an obsolete code object version."),
];

/// Each row has the names of predefined symbols, and what they stand for.
#[rustfmt::skip]
const PREDEFINED: &[(&str, &str)] = &[
    (".amdgcn.gfx_generation_number .option.machine_version_major", "The processor's major version: 9 for gfx942."),
    (".amdgcn.gfx_generation_minor .option.machine_version_minor", "The processor's minor version: 4 for gfx942."),
    (".amdgcn.gfx_generation_stepping .option.machine_version_stepping", "The processor's stepping: 2 for gfx942, 10 for gfx90a."),
    (".amdgcn.next_free_vgpr", "One more than the highest VGPR that instructions have named so far. Set it to 0 between kernels."),
    (".amdgcn.next_free_sgpr", "One more than the highest SGPR that instructions have named so far. Set it to 0 between kernels."),
    (".kernel.vgpr_count", "How many VGPRs the current kernel has used so far."),
    (".kernel.sgpr_count", "How many SGPRs the current kernel has used so far."),
    (".kernel.agpr_count", "How many AGPRs the current kernel has used so far."),
    ("UC_VERSION_GFX7 UC_VERSION_GFX10 UC_VERSION_GFX11 UC_VERSION_GFX12", "The number by which `s_version` names this generation."),
    ("UC_VERSION_W64_BIT UC_VERSION_W32_BIT UC_VERSION_MDP_BIT", "A flag to combine with a generation's number in `s_version`."),
];

/// Relocation specifiers, and functions.
#[rustfmt::skip]
const EXPRESSION_WORDS: &[(&str, &str)] = &[
    ("@rel32 @rel64", "The distance from this literal to the symbol, filled in by the linker."),
    ("@abs32 @abs64", "The symbol's address, filled in by the linker or loader."),
    ("@gotpcrel @gotpcrel32", "The distance from this literal to the entry of the global offset table that holds the symbol's address."),
    ("@lo", "The low 32 bits of the relocated value."),
    ("@hi", "The high 32 bits of the relocated value."),
    ("max(", "The largest of its arguments."),
    ("or(", "The bitwise or of its arguments."),
    ("alignto(", "Its first argument, rounded up to a multiple of the second."),
    ("extrasgprs(", "How many SGPRs this processor sets aside, given whether `vcc`, flat scratch and XNACK are used."),
    ("totalnumvgprs(", "How many vector registers are allocated, given the counts of AGPRs and VGPRs."),
    ("occupancy(", "How many waves fit on a SIMD, given the processor's limits and the counts of SGPRs and VGPRs."),
];

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

/// What follows the directive, and what it does.
pub(super) fn directive(name: &str) -> Option<(&'static str, &'static str)> {
    let call_frame = ("...", "Tells debuggers how to unwind the stack from this point of a function.");
    let row = DIRECTIVES.iter().find(|row| lists(row.0, name));
    row.map(|row| (row.1, row.2)).or(name.starts_with(".cfi_").then_some(call_frame))
}

pub(super) fn directive_page(name: &str) -> Option<Page> {
    let (arguments, description) = directive(name)?;
    let mut page = Page::default();
    page.source(format!("{name} {arguments}").trim_end());
    page.prose(description);
    Some(page)
}

pub(super) fn predefined_symbol(name: &str) -> Option<&'static str> {
    PREDEFINED.iter().find(|row| lists(row.0, name)).map(|row| row.1)
}

/// Describes a relocation specifier given with its `@`, or a function given with its `(`.
pub(super) fn expression_word(word: &str) -> Option<&'static str> {
    EXPRESSION_WORDS.iter().find(|row| lists(row.0, word)).map(|row| row.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use amdgcn_assembler::{BuildOptions, MemoryFiles, assemble, directive_names};

    #[test]
    fn every_directive_is_described() {
        let undescribed: Vec<_> = directive_names().filter(|name| directive(name).is_none()).collect();
        assert_eq!(undescribed, [""; 0]);
    }

    #[test]
    fn every_predefined_symbol_is_described() {
        for triple in ["amdgcn-amd-amdhsa", "amdgcn-amd-amdpal"] {
            let program = assemble(
                &format!("; amdgcn-ls: target=gfx90a triple={triple}"),
                &BuildOptions::default(),
                &MemoryFiles::default(),
            );
            let names: Vec<_> = program.definitions().iter().map(|definition| program.name(definition.name)).collect();
            assert!(names.len() > 5 && names.iter().all(|name| predefined_symbol(name).is_some()), "{names:?}");
        }
    }
}
