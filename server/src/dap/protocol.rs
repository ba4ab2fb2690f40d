//! The requests' arguments, as far as they are used, under the names of the protocol's specification.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// A response's body, or a sentence that tells the user why there is none.
pub(super) type Answer = Result<Value, String>;

#[derive(Deserialize)]
pub(super) struct Request {
    pub(super) seq: i64,
    pub(super) command: String,
    #[serde(default)]
    arguments: Value,
}

impl Request {
    pub(super) fn arguments<T: DeserializeOwned>(&self) -> Result<T, String> {
        let none = Value::Object(Map::new());
        T::deserialize(if self.arguments.is_object() { &self.arguments } else { &none })
            .map_err(|error| format!("the arguments of `{}` are wrong: {error}", self.command))
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct InitializeArguments {
    #[serde(rename = "clientID")]
    pub(super) client_id: Option<String>,
    pub(super) lines_start_at1: Option<bool>,
    pub(super) columns_start_at1: Option<bool>,
    pub(super) supports_variable_type: Option<bool>,
    pub(super) supports_invalidated_event: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LaunchArguments {
    pub(super) program: String,
    pub(super) args: Option<Vec<String>>,
    pub(super) cwd: Option<PathBuf>,
    pub(super) stop_on_entry: Option<Switch>,
    pub(super) no_debug: Option<Switch>,
    /// Unsaved text, by the client's name for each file.
    pub(super) sources: Option<Table<BTreeMap<String, String>>>,
    pub(super) settings: Option<Table<Map<String, Value>>>,
}

/// Helix sends the values of a launch as strings.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Switch(pub(super) bool);

impl TryFrom<Value> for Switch {
    type Error = String;

    fn try_from(value: Value) -> Result<Switch, String> {
        let is_on = value.as_bool().or_else(|| value.as_str()?.parse().ok());
        is_on.map(Switch).ok_or_else(|| format!("expected `true` or `false`, not {value}"))
    }
}

/// Lua has one spelling for an empty table and an empty list.
#[derive(Deserialize)]
#[serde(untagged, expecting = "`sources` and `settings` are objects, and `sources` holds strings")]
pub(super) enum Table<T> {
    Filled(T),
    Empty([(); 0]),
}

impl<T: Default> Table<T> {
    pub(super) fn contents(table: Option<Table<T>>) -> T {
        if let Some(Table::Filled(contents)) = table { contents } else { T::default() }
    }
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Source {
    pub(super) path: Option<String>,
    pub(super) source_reference: Option<u32>,
}

/// For the requests that set breakpoints on lines, on functions, on instructions and on data.
#[derive(Clone, Deserialize)]
pub(super) struct SetBreakpointsArguments {
    pub(super) source: Option<Source>,
    pub(super) breakpoints: Option<Vec<Breakpoint>>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Breakpoint {
    pub(super) line: Option<u32>,
    pub(super) name: Option<String>,
    pub(super) data_id: Option<String>,
    pub(super) instruction_reference: Option<String>,
    pub(super) offset: Option<i64>,
    pub(super) condition: Option<String>,
    pub(super) hit_condition: Option<String>,
    pub(super) log_message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct StepArguments {
    pub(super) thread_id: u32,
    pub(super) granularity: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct StackTraceArguments {
    pub(super) thread_id: u32,
    pub(super) start_frame: Option<usize>,
    pub(super) levels: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ScopesArguments {
    pub(super) frame_id: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct VariablesArguments {
    pub(super) variables_reference: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SetVariableArguments {
    pub(super) variables_reference: usize,
    pub(super) name: String,
    pub(super) value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DataBreakpointInfoArguments {
    pub(super) variables_reference: Option<usize>,
    pub(super) name: String,
    pub(super) frame_id: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EvaluateArguments {
    pub(super) expression: String,
    pub(super) frame_id: Option<usize>,
    pub(super) context: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SetExpressionArguments {
    pub(super) expression: String,
    pub(super) value: String,
    pub(super) frame_id: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DisassembleArguments {
    pub(super) memory_reference: String,
    pub(super) offset: Option<i64>,
    pub(super) instruction_offset: Option<i64>,
    pub(super) instruction_count: u16,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GoToWriteArguments {
    pub(super) thread_id: Option<u32>,
    pub(super) expression: String,
}

#[derive(Deserialize)]
pub(super) struct SetFormatArguments {
    pub(super) expression: String,
    pub(super) format: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LanesArguments {
    pub(super) thread_id: Option<u32>,
    #[serde(default)]
    pub(super) watched: Vec<String>,
}

/// The address that a memory reference of this adapter and an offset stand for.
pub(super) fn address(reference: &str, offset: Option<i64>) -> Result<u64, String> {
    let base = amdgcn_syntax::parse_integer(reference).ok_or_else(|| format!("`{reference}` is not an address"))?;
    Ok(base.wrapping_add(offset.unwrap_or(0)) as u64)
}
