//! The codes of the assembler language. A code's documentation sits on the code.

use crate::{FindingCode, Severity};

macro_rules! codes {
    ($($constant:ident, $name:literal, $severity:ident, $documentation:literal;)*) => {
        $(pub(crate) const $constant: FindingCode =
            FindingCode { name: $name, severity: Severity::$severity, documentation: $documentation };)*
        pub(crate) const LANGUAGE: &[FindingCode] = &[$($constant),*];
    };
}

codes! {
    BINARY_FILE, "binary-file", Error,
    "The file is not text, and no code object or offload bundle either. An editor shows a code object as source if its \
     name ends in `.co`, `.hsaco` or `.hipfb`.";

    BRANCH_RANGE, "branch-range", Error,
    "A branch cannot reach its label. The offset is a signed 16-bit count of 4-byte words, so a label must lie within \
     128 KiB. For a longer jump, use `s_getpc_b64`, add the distance, and `s_setpc_b64`.";

    BUNDLE_PART, "bundle-part", Info,
    "The file holds assembly for several GPUs, and one part of it is checked. The target chooses which. The host's \
     part is left alone.";

    INFERRED_TARGET, "inferred-target", Hint,
    "The file is checked with a feature that nothing states, or no single target takes all of it. llvm-mc infers nothing, \
     so it refuses the file unless the build passes that feature. State it with `--mattr`, in `.amdgcn-ls.toml`, or in \
     a comment such as `; amdgcn-ls: features=+wavefrontsize64`.";

    INVALID_DIRECTIVE, "invalid-directive", Error,
    "A directive's arguments are missing, malformed or out of range, or a line is no statement at all.";

    INVALID_EXPRESSION, "invalid-expression", Error,
    "An expression is malformed, or is not a number where one is needed. `.if`, `.rept` and register indices cannot \
     wait for a symbol that is defined further down.";

    LIMIT_EXCEEDED, "limit-exceeded", Error,
    "The file goes past a limit on nesting, expansion or size. The usual cause is a macro that calls itself without \
     end. The expansion is dropped, and the rest of the file is still checked.";

    MACRO_ARGUMENTS, "macro-arguments", Error,
    "A macro call does not fit the macro's parameters. White space separates arguments as a comma does, except inside \
     parentheses and next to an operator.";

    MISSING_HEADER, "missing-header", Warning,
    "A header that `#include` names is not found. The compiler may have it in a folder of its own, so this is no error, \
     but the lines below that may use its macros are not checked. Add its folder with `-I` or in `.amdgcn-ls.toml`.";

    MISSING_INCLUDE, "missing-include", Error,
    "An included file cannot be found or read. Add its folder with `-I` or in `.amdgcn-ls.toml`. Until then, unknown \
     names after this line are taken for macros and symbols of that file.";

    MISSPELT_REGISTER, "misspelt-register", Warning,
    "A name is nearly a register's, and nothing defines it. llvm-mc takes it for an external symbol and assembles a \
     literal. Register names are lower-case. If it is an external symbol, declare it with `.globl`.";

    NEWER_PROCESSOR, "newer-processor", Info,
    "The file is for a processor that is newer than the instruction tables. Macros, symbols and directives are checked, \
     and instructions and descriptors are not.";

    NEWER_SYNTAX, "newer-syntax", Info,
    "The file is from an LLVM after 22, and has a name that LLVM 22 does not take on this processor. It may be new, or \
     a slip. The line is not checked.";

    OBSOLETE, "obsolete", Warning,
    "Older ROCm releases accepted this, and LLVM 22 does not. It is read the old way, and reported once.";

    OTHER_DIALECT, "other-dialect", Info,
    "The file is AMD GPU assembly in the SP3 or CLRX dialect. Only LLVM's syntax is checked.";

    REDEFINITION, "redefinition", Error,
    "A label or macro is defined twice. In a macro, make a label unique with `\\@`, or use a numeric label. Remove a \
     macro with `.purgem` before defining it again.";

    TARGET_CONFLICT, "target-conflict", Error,
    "`.amdgcn_target` disagrees with the command line, or with another `.amdgcn_target`, about the processor or a \
     feature. llvm-mc refuses such a file.";

    TARGET_OVERRIDDEN, "target-overridden", Warning,
    "A comment, metadata or a setting disagrees with a source of higher precedence about the processor or a feature.";

    UNBALANCED_BLOCK, "unbalanced-block", Error,
    "A block such as `.if`, `.macro`, `.rept` or `/*` is not closed, or a closing directive has nothing to close.";

    UNDEFINED_LABEL, "undefined-label", Error,
    "A branch, or a reference to a local `.L` or numeric label, names a label that the file does not define.";

    UNDEFINED_SYMBOL, "undefined-symbol", Warning,
    "A symbol's value is needed, and the file does not define it. If the build passes it with `-defsym`, give it with \
     `-D NAME=VALUE` or in `.amdgcn-ls.toml`. Until then, whatever depends on it is not checked.";

    UNKNOWN_DIRECTIVE, "unknown-directive", Error,
    "A name that starts with a dot is neither a directive nor a macro defined above it.";

    UNKNOWN_TARGET, "unknown-target", Error,
    "A processor, feature or triple is not known. `amdgcn-ls targets` lists the processors.";

    USER_ERROR, "user-error", Error,
    "The file's own `.error`, `.err` or `.abort` directive is reached.";

    USER_WARNING, "user-warning", Warning,
    "The file's own `.warning` directive is reached.";
}

/// What to do about [`UNDEFINED_SYMBOL`].
pub(crate) fn how_to_define(name: &str) -> String {
    format!("if the build defines it, pass `-D {name}=VALUE` or list it under `defines` in `.amdgcn-ls.toml`")
}
