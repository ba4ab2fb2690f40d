//! The editor's settings: the `amdgcn` section, or `initializationOptions`.

use std::path::PathBuf;

use amdgcn_ide::performance::{Assumptions, MemoryAssumptions};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Layer;

const DEFAULT_MAX_DIAGNOSTICS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Settings {
    pub(crate) layer: Layer,
    pub(crate) inlay_hints: InlayHints,
    pub(crate) max_diagnostics: usize,
    /// A trace of rocprofv3, whose times are shown on the code that it matches.
    pub(crate) profile: Option<PathBuf>,
    pub(crate) timeline: TimelineSettings,
}

/// What the model of a loop assumes, where the user has said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TimelineSettings {
    pub(crate) waves_per_simd: Option<u32>,
    pub(crate) memory_latency: Option<u32>,
    pub(crate) memory_bandwidth: Option<u32>,
}

impl TimelineSettings {
    pub(crate) fn assumptions(self) -> Assumptions {
        let usual = MemoryAssumptions::default();
        let memory = MemoryAssumptions {
            latency: self.memory_latency.unwrap_or(usual.latency),
            bytes_per_cycle: self.memory_bandwidth.unwrap_or(usual.bytes_per_cycle),
        };
        Assumptions { waves_per_simd: self.waves_per_simd, memory: memory.within_limits() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct InlayHints {
    pub(crate) resolved_registers: bool,
    pub(crate) decoded_words: bool,
    pub(crate) argument_names: bool,
    pub(crate) bank_conflicts: bool,
    pub(crate) image_registers: bool,
    pub(crate) stalls: bool,
    pub(crate) offsets: bool,
    pub(crate) bytes: bool,
    pub(crate) live_registers: bool,
}

impl Default for InlayHints {
    fn default() -> InlayHints {
        InlayHints {
            resolved_registers: true,
            decoded_words: true,
            argument_names: true,
            bank_conflicts: true,
            image_registers: true,
            stalls: true,
            offsets: false,
            bytes: false,
            live_registers: false,
        }
    }
}

impl Default for Settings {
    fn default() -> Settings {
        Settings::read(&Map::new()).0
    }
}

impl Settings {
    pub(crate) const SECTION: &str = "amdgcn";

    /// The settings, and a message for each key that was left at its default because of a mistake. Other keys, which
    /// an editor's extension may keep in the same section, are passed over.
    pub(crate) fn read(section: &Map<String, Value>) -> (Settings, Vec<String>) {
        let mut reader = Reader { section, mistakes: Vec::new() };
        let layer = Layer {
            target: reader.get("target"),
            features: reader.get("features"),
            triple: reader.get("triple"),
            include_dirs: reader.get("includeDirs"),
            defines: reader.get("defines"),
            severity: reader.get("severity"),
            ..Layer::default()
        };
        let max_diagnostics = reader.get::<Option<usize>>("maxDiagnostics").unwrap_or(DEFAULT_MAX_DIAGNOSTICS);
        let (inlay_hints, profile, timeline) =
            (reader.get("inlayHints"), reader.get("profile"), reader.get("timeline"));
        (Settings { layer, inlay_hints, max_diagnostics, profile, timeline }, reader.mistakes)
    }
}

struct Reader<'a> {
    section: &'a Map<String, Value>,
    mistakes: Vec<String>,
}

impl Reader<'_> {
    fn get<T: DeserializeOwned + Default>(&mut self, key: &str) -> T {
        match self.section.get(key) {
            // VS Code sends an unset string as "", and Lua has one spelling for an empty list and an empty table.
            None | Some(Value::Null) => T::default(),
            Some(value) if value == "" || value.as_array().is_some_and(Vec::is_empty) => T::default(),
            Some(value) => T::deserialize(value).unwrap_or_else(|error| {
                self.mistakes.push(format!("The setting `{}.{key}` is ignored: {error}", Settings::SECTION));
                T::default()
            }),
        }
    }
}
