//! Puts together what the configuration, the file's comments and the flags say about one kernel's launch.

use std::path::{Path, PathBuf};

use amdgcn_analysis::Analysis;
use amdgcn_assembler::FileId;
use amdgcn_assembler::kernel::Kernel;
use amdgcn_assembler::launch_setting::{ArgumentValue, BufferSpec, Fill, Number, RunSetting};
use amdgcn_assembler::wording::{list, nearest};
use amdgcn_isa::launch::LARGEST_WORKGROUP;

use crate::error::Error;
use crate::parameters::{Named, Parameter, look_up, parameters_of};

/// A message that asks for a choice names this many kernels.
const MOST_LISTED: usize = 10;

/// What the user asks for, beyond what the file says.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// It may be left out where the file has only one.
    pub kernel: Option<String>,
    pub setting: RunSetting,
    /// The relative paths in `setting` start here.
    pub folder: PathBuf,
    /// The words of the command that asks, if there is one. An example of a complete command starts with them.
    pub command: Vec<String>,
}

/// The position of the kernel that is wanted, or else of the only one.
pub fn choose_kernel(kernels: &[&str], wanted: Option<&str>) -> Result<usize, String> {
    let names = || kernels.iter().copied();
    let listed = || {
        let more = (names().count() > MOST_LISTED).then(|| format!("{} more", names().count() - MOST_LISTED));
        list(names().take(MOST_LISTED).map(|name| format!("`{name}`")).chain(more), "and")
    };
    match (wanted.map(|name| name.strip_suffix(".kd").unwrap_or(name)), names().count()) {
        (_, 0) => Err("there is no kernel to run: a kernel needs a descriptor, which `.amdhsa_kernel` gives".into()),
        (None, 1) => Ok(0),
        (None, _) => Err(format!("choose a kernel with `--kernel`: there are {}", listed())),
        (Some(wanted), _) => names().position(|name| name == wanted).ok_or_else(|| match nearest(wanted, names()) {
            Some(meant) => format!("there is no kernel `{wanted}`; did you mean `{meant}`?"),
            None => format!("there is no kernel `{wanted}`, only {}", listed()),
        }),
    }
}

/// What the configuration and the comments say, with the first comment that cannot be followed.
pub(crate) fn of_file(analysis: &Analysis, kernel: usize, parameters: &[Parameter]) -> (RunSetting, Option<Error>) {
    let program = analysis.program();
    let configured = &program.launch_settings().configuration;
    let as_value = |integer: i64| ArgumentValue::Scalar(None, Number::Integer(integer.into()));
    let mut setting = RunSetting {
        workgroup_size: configured.workgroup_size,
        arguments: configured.arguments.iter().map(|(name, integer)| (name.clone(), as_value(*integer))).collect(),
        ..RunSetting::default()
    };
    let mut error = None;
    if !program.launch_comments().is_empty() {
        let folder = program.file(FileId::MAIN).path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let is_of_any_kernel = |name: &str| {
            look_up(parameters, name).is_some()
                || program.kernels().iter().any(|kernel| look_up(&parameters_of(kernel), name).is_some())
        };
        for comment in analysis.graph().launch_comments(program, kernel) {
            let stranger = comment.run.names().find(|name| !is_of_any_kernel(name));
            let mistake = comment.mistakes.first().cloned().or(stranger.map(|name| unknown_name(name, parameters)));
            let site = || program.origin_at(FileId::MAIN, comment.line).whole();
            error = error.or_else(|| Some(Error::at(analysis, site(), mistake?)));
            overlay(&mut setting, comment.run, folder);
        }
    }
    // What is said for a whole file or project may be meant for another kernel.
    setting.arguments.retain(|(name, _)| look_up(parameters, name).is_some());
    setting.expectations.retain(|(name, _)| look_up(parameters, name).is_some());
    setting.workgroup_size = required_size(&program.kernels()[kernel]).or(setting.workgroup_size);
    (setting, error)
}

/// Puts a stronger setting over `setting`. The stronger one's relative paths start at `folder`.
pub(crate) fn overlay(setting: &mut RunSetting, mut stronger: RunSetting, folder: &Path) {
    let of_arguments = stronger.arguments.iter_mut().filter_map(|(_, value)| match value {
        ArgumentValue::Buffer(buffer) => Some(buffer),
        _ => None,
    });
    for buffer in of_arguments.chain(stronger.expectations.iter_mut().map(|(_, buffer)| buffer)) {
        if let BufferSpec { fill: Fill::File(path), .. } = buffer {
            *path = folder.join(&*path);
        }
    }
    setting.workgroups = stronger.workgroups.or(setting.workgroups);
    setting.workgroup_size = stronger.workgroup_size.or(setting.workgroup_size);
    setting.dynamic_lds = stronger.dynamic_lds.or(setting.dynamic_lds);
    setting.seed = stronger.seed.or(setting.seed);
    setting.arguments.extend(stronger.arguments);
    setting.zeroes_other_arguments |= stronger.zeroes_other_arguments;
    setting.expectations.extend(stronger.expectations);
    setting.relative_tolerance = stronger.relative_tolerance.or(setting.relative_tolerance);
    setting.absolute_tolerance = stronger.absolute_tolerance.or(setting.absolute_tolerance);
}

/// Whether the flags replace an input that the file gives. What the file expects then no longer applies.
pub(crate) fn changes_inputs(of_file: &RunSetting, whole: &RunSetting, parameters: &[Parameter]) -> bool {
    let value_in = |setting: &RunSetting, name: &str| {
        let offset_of = |name: &str| look_up(parameters, name).map(Named::offset);
        setting.arguments.iter().rfind(|(other, _)| offset_of(other) == offset_of(name)).map(|(_, value)| value.clone())
    };
    of_file.workgroups.is_some() && of_file.workgroups != whole.workgroups
        || of_file.workgroup_size.is_some() && of_file.workgroup_size != whole.workgroup_size
        || of_file.seed.unwrap_or(0) != whole.seed.unwrap_or(0) && of_file.arguments.iter().any(is_random)
        || of_file.arguments.iter().any(|(name, _)| value_in(of_file, name) != value_in(whole, name))
}

fn is_random((_, value): &(String, ArgumentValue)) -> bool {
    matches!(value, ArgumentValue::Buffer(BufferSpec { fill: Fill::Random(_), .. }))
}

pub(crate) fn unknown_name(name: &str, parameters: &[Parameter]) -> String {
    let names = || parameters.iter().filter(|it| it.needs_value()).map(|parameter| parameter.name.as_str());
    let advice = match nearest(name, names()) {
        _ if parameters.is_empty() => "it has no metadata that lists them, so give a byte offset, as in `8=64`".into(),
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("it takes {}", list(names().map(|name| format!("`{name}`")), "and")),
    };
    format!("the kernel has no argument `{name}`; {advice}")
}

fn required_size(kernel: &Kernel) -> Option<[u32; 3]> {
    kernel.metadata.as_ref()?.kernel().required_size
}

/// Without a stated size, it is the metadata's largest. A compiler that knows nothing gives the largest of all, and a
/// single wave is then the safer guess.
pub(crate) fn workgroup_size(kernel: &Kernel, stated: Option<[u32; 3]>) -> Result<[u32; 3], String> {
    let largest = kernel.metadata.as_ref().and_then(|entry| entry.kernel().largest_size);
    let guess = largest.filter(|&size| size < LARGEST_WORKGROUP).unwrap_or(kernel.declared.wave_size.into());
    let size = stated.unwrap_or([guess, 1, 1]);
    let work_items = size.into_iter().fold(1, u32::saturating_mul);
    match (required_size(kernel), largest) {
        (Some(required), _) if required != size => Err(format!(
            "`{}` requires workgroups of {} work-items, by `.reqd_workgroup_size`, and not {}",
            kernel.name,
            sides(required),
            sides(size)
        )),
        (None, Some(largest)) if work_items > largest => Err(format!(
            "`{}` takes workgroups of at most {largest} work-items, by `.max_flat_workgroup_size`, and not {}",
            kernel.name,
            sides(size)
        )),
        _ => Ok(size),
    }
}

/// As a flag takes them, such as `16x16`.
pub(crate) fn sides(sides: [u32; 3]) -> String {
    Vec::from_iter(sides[..dimensions(sides)].iter().map(u32::to_string)).join("x")
}

/// How many axes there are, up to the last one that is longer than 1.
pub(crate) fn dimensions(sides: [u32; 3]) -> usize {
    sides.iter().rposition(|&side| side > 1).unwrap_or(0) + 1
}
