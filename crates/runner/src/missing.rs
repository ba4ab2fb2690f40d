//! What a launch still lacks, each with a value to start from.

use amdgcn_analysis::Analysis;
use amdgcn_assembler::FileId;
use amdgcn_assembler::kernel::Kernel;
use amdgcn_assembler::launch_setting::{ElementType, RunSetting};
use amdgcn_assembler::wording::{count, list};
use amdgcn_isa::launch::LaunchValue;

use crate::numbers::Numbers;
use crate::parameters::{Parameter, look_up, parameters_of};
use crate::settings::{self, Request};

/// Suggested buffers have room for this many elements for each work-item, as kernels with wide loads need.
const ELEMENTS_PER_WORK_ITEM: u64 = 16;
/// One workgroup of a matrix product reads whole tiles, however few work-items it has.
const FEWEST_ELEMENTS: u64 = 1 << 16;

/// One setting of a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Missing {
    key: &'static str,
    value: String,
}

impl Missing {
    /// As it follows `; amdgcn-ls:`.
    pub fn comment(&self) -> String {
        format!("{}{}{}", self.key, if self.key == "arg" { " " } else { "=" }, self.value)
    }

    pub fn flags(&self) -> [String; 2] {
        [format!("--{}", self.key), self.value.clone()]
    }
}

/// The settings that neither the comments nor the configuration give one of the program's kernels. It is empty once
/// the kernel can run, so that a default that the user is content with is not offered again.
pub fn missing_settings(analysis: &Analysis, kernel: usize) -> Vec<Missing> {
    let declared = &analysis.program().kernels()[kernel];
    let parameters = parameters_of(declared);
    let (setting, _) = settings::of_file(analysis, kernel, &parameters);
    suggestions(declared, &parameters, &setting)
}

fn lacking<'a>(parameters: &'a [Parameter], setting: &RunSetting) -> Vec<&'a Parameter> {
    let given = setting.arguments.iter().filter_map(|(name, _)| Some(look_up(parameters, name)?.offset()));
    let given = Vec::from_iter(given);
    let is_given = |parameter: &Parameter| given.iter().any(|offset| parameter.bytes().contains(offset));
    parameters.iter().filter(|parameter| parameter.needs_value() && !is_given(parameter)).collect()
}

/// Without metadata, only the descriptor shows that a kernel takes arguments.
fn lacks_unlisted_arguments(kernel: &Kernel, setting: &RunSetting) -> bool {
    let request = kernel.declared.request.as_ref();
    let has_pointer = request.is_some_and(|request| request.user_values.contains(&LaunchValue::KernargPointer));
    let is_listed = kernel.metadata.as_ref().is_some_and(|entry| entry.kernel().kernarg_size.is_some());
    has_pointer && !is_listed && setting.arguments.is_empty()
}

fn suggestions(kernel: &Kernel, parameters: &[Parameter], setting: &RunSetting) -> Vec<Missing> {
    let size = settings::workgroup_size(kernel, setting.workgroup_size).unwrap_or([1; 3]);
    let sides = size.into_iter().chain(setting.workgroups.unwrap_or([1; 3]));
    let work_items = sides.fold(1, |all: u64, side| all.saturating_mul(side.into()));
    let mut arguments = Vec::new();
    for parameter in lacking(parameters, setting) {
        arguments.push(format!("{}={}", parameter.name, suggested_value(parameter, work_items)));
    }
    if lacks_unlisted_arguments(kernel, setting) {
        arguments.push(format!("0={}", suggested_buffer(ElementType::F32, work_items)));
    }
    let mut missing = Vec::new();
    if arguments.is_empty() || setting.zeroes_other_arguments {
        return missing;
    }
    if setting.workgroups.is_none() {
        missing.push(Missing { key: "workgroups", value: "1".into() });
    }
    if setting.workgroup_size.is_none() {
        missing.push(Missing { key: "workgroup-size", value: settings::sides(size) });
    }
    missing.extend(arguments.into_iter().map(|value| Missing { key: "arg", value }));
    missing
}

fn suggested_value(parameter: &Parameter, work_items: u64) -> String {
    let name = parameter.name.to_ascii_lowercase();
    match name.as_str() {
        _ if parameter.is_pointer() => suggested_buffer(parameter.element.unwrap_or(ElementType::F32), work_items),
        _ if parameter.is_lds_pointer() => "u8[1024]".into(),
        _ if parameter.size > 8 => format!("u8[{}]:zeros", parameter.size),
        _ if parameter.seems_float() => "1.0".into(),
        "n" | "count" | "size" | "len" | "length" | "n_elements" if parameter.size >= 4 => work_items.to_string(),
        _ => "1".into(),
    }
}

/// Integers are often indices, which random ones would send out of bounds.
fn suggested_buffer(element: ElementType, work_items: u64) -> String {
    let fill = if element.element().format().is_some() { "random" } else { "index" };
    format!("{}[{}]:{fill}", element.name(), work_items.saturating_mul(ELEMENTS_PER_WORK_ITEM).max(FEWEST_ELEMENTS))
}

/// Fails with a list of the kernel's arguments and an example of a command, unless all arguments are given.
pub(crate) fn check_complete(
    analysis: &Analysis,
    kernel: &Kernel,
    parameters: &[Parameter],
    setting: &RunSetting,
    request: &Request,
) -> Result<(), String> {
    let suggested = suggestions(kernel, parameters, setting);
    if suggested.is_empty() {
        return Ok(());
    }
    let lacking = lacking(parameters, setting);
    let mut lines = vec![match lacking.len() {
        0 => format!(
            "`{}` takes arguments, and has no metadata that lists them. Give each by its byte offset. A buffer takes 8 \
             bytes, and a number 4 unless it has a type, as in `u64:7`.",
            kernel.name
        ),
        1..=6 => {
            let names = list(lacking.iter().map(|parameter| format!("`{}`", parameter.name)), "and");
            format!("`{}` needs a value for {names}. It takes:", kernel.name)
        }
        many => format!("`{}` needs values for {many} arguments. It takes:", kernel.name),
    }];
    let listed = || parameters.iter().filter(|parameter| parameter.needs_value());
    let width = listed().map(|parameter| parameter.name.chars().count()).max().unwrap_or(0).min(40);
    for parameter in listed() {
        let what = match parameter {
            _ if parameter.is_pointer() => "a buffer".into(),
            _ if parameter.is_lds_pointer() => "room in the LDS".into(),
            _ => count(parameter.size, "byte"),
        };
        let note = if lacking.iter().any(|other| std::ptr::eq(*other, parameter)) { "" } else { " (given)" };
        lines.push(format!("  {:width$}  at offset {:<4} {what}{note}", parameter.name, parameter.offset));
    }
    let mut command = request.command.clone();
    if command.is_empty() {
        let path = analysis.file(FileId::MAIN).path.as_ref().map_or("-".into(), |path| path.display().to_string());
        command = vec!["amdgcn-ls".into(), "run".into(), path, "--kernel".into(), kernel.name.clone()];
    }
    command.extend(suggested.iter().flat_map(Missing::flags));
    if let Ok(example) = shlex::try_join(command.iter().map(String::as_str)) {
        lines.push(format!("For example:\n  {example}"));
    }
    lines.push("With `--zero-other-args`, each argument that is not given is 0.".into());
    Err(lines.join("\n"))
}
