//! What one source of options says, and how the sources stack.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use amdgcn_assembler::{BuildOptions, TargetSetting};

use super::values::{
    CodeName, Features, Level, RegisterNames, SymbolName, SymbolValue, TargetName, Triple, WorkgroupSize,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layer {
    pub(crate) target: Option<TargetName>,
    pub(crate) features: Option<Features>,
    pub(crate) triple: Option<Triple>,
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(crate) defines: BTreeMap<SymbolName, SymbolValue>,
    pub(crate) severity: BTreeMap<CodeName, Level>,
    pub(crate) preprocess: Option<bool>,
    pub(crate) reserved_registers: Vec<RegisterNames>,
    pub(crate) workgroup_size: Option<WorkgroupSize>,
    pub(crate) arguments: BTreeMap<SymbolName, SymbolValue>,
}

impl Layer {
    /// Puts this layer over what `options` has so far, with relative folders taken from `base`. The target goes to
    /// `slot`, because the file's own directives rank above some sources and below others.
    pub(crate) fn apply(
        &self,
        base: &Path,
        options: &mut BuildOptions,
        slot: fn(&mut BuildOptions) -> &mut TargetSetting,
    ) {
        let layer = self.clone();
        options.include_folders.splice(..0, layer.include_dirs.iter().map(|folder| base.join(folder)));
        options.defines.extend(layer.defines.into_iter().map(|(name, value)| (name.into(), value.0)));
        options.severities.extend(layer.severity.into_iter().map(|(code, level)| (code.into(), level.severity())));
        let launch = &mut options.launch.configuration;
        launch.workgroup_size = layer.workgroup_size.map(|size| size.0).or(launch.workgroup_size);
        launch.arguments.extend(layer.arguments.into_iter().map(|(name, value)| (name.into(), value.0)));
        options.preprocess = layer.preprocess.unwrap_or(options.preprocess);
        options.reserved_registers.extend(layer.reserved_registers.into_iter().map(String::from));
        let setting = slot(options);
        setting.target = layer.target.map(String::from).or(setting.target.take());
        setting.features = layer.features.map(String::from).or(setting.features.take());
        setting.triple = layer.triple.map(String::from).or(setting.triple.take());
    }
}
