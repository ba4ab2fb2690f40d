//! The offered options. They are exhaustive, so what is new goes into [`BuildOptions`] alone.

use std::path::PathBuf;

use amdgcn_assembler::{BuildOptions, Severity, TargetSetting};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Where the file is. Includes are looked for beside it, and its name helps to tell its kind and its target.
    pub path: Option<PathBuf>,
    pub command_line: TargetSetting,
    pub configuration: TargetSetting,
    pub editor: TargetSetting,
    pub include_folders: Vec<PathBuf>,
    /// Symbols from the build, as llvm-mc's `-defsym`. Of two with one name, the later counts.
    pub defines: Vec<(String, i64)>,
    /// Severities by code name; `None` turns the code off. Of two for one code, the later counts.
    pub severities: Vec<(String, Option<Severity>)>,
    /// Leaves out the lints, for callers that only want bytes or resources.
    pub skip_lints: bool,
}

impl Options {
    pub(crate) fn to_build_options(&self) -> BuildOptions {
        let Options { path, command_line, configuration, editor, include_folders, defines, severities, skip_lints } =
            self.clone();
        BuildOptions {
            path,
            command_line,
            configuration,
            editor,
            include_folders,
            defines,
            severities,
            skip_lints,
            ..BuildOptions::default()
        }
    }
}
