//! Where options come from: `.amdgcn-ls.toml` and the editor's settings. The command line shares their value types.

mod layer;
mod project;
mod settings;
pub(crate) mod values;

pub(crate) use layer::Layer;
pub(crate) use project::{CONFIGURATION_NAME, Configuration, Configurations, Mistake};
pub(crate) use settings::Settings;
