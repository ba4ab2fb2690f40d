//! A kernel's launch, in words.

use amdgcn_assembler::wording::count;
use amdgcn_flow::launch::{ArgumentKind, Launch, SizeSource};
use amdgcn_lints::wording::describe_launch_value;

use crate::{Page, View};

/// A generated kernel may have hundreds.
const MOST_ARGUMENTS: usize = 48;

/// Such as "16x16 work-items, from a comment".
pub(super) fn describe_size(launch: &Launch) -> String {
    let sides = launch.workgroup_size;
    let used = sides.iter().rposition(|&side| side > 1).unwrap_or(0);
    let size = sides[..=used].iter().map(u32::to_string).collect::<Vec<_>>().join("x");
    let source = match launch.size_source {
        SizeSource::Required => "from `.reqd_workgroup_size`",
        SizeSource::CommandLine => "from the command line",
        SizeSource::Comment => "from a comment",
        SizeSource::Configuration => "from the configuration",
        SizeSource::Maximum => "a guess from `.max_flat_workgroup_size`",
        SizeSource::Default => "a guess, since nothing states the size",
    };
    format!("{size} work-items ({source})")
}

impl View<'_> {
    /// Empty unless the launch of the kernel with this index is known.
    pub(crate) fn launch_page(self, kernel: usize) -> Page {
        let mut page = Page::default();
        let mut entries = self.analysis.graph().kernels(self.program).iter();
        let Some(launch) = entries.find(|entry| entry.kernel == kernel).map(|entry| &*entry.launch) else {
            return page;
        };
        let waves = launch.work_items().div_ceil(launch.wave_size.into());
        page.prose(format!(
            "A workgroup has {}, in {}. Each wave starts with:",
            describe_size(launch),
            count(waves, "wave")
        ));
        let registers = launch
            .registers
            .iter()
            .map(|(register, value)| [register.to_string(), describe_launch_value(*value, launch).replace('`', "")]);
        page.table(&registers.collect::<Vec<_>>());
        if !launch.arguments.is_empty() {
            let arguments = launch.arguments.iter().take(MOST_ARGUMENTS).map(|argument| {
                let kind = match argument.kind {
                    ArgumentKind::Pointer => "a pointer".into(),
                    ArgumentKind::LdsPointer => "an LDS address".into(),
                    _ => count(argument.size, "byte"),
                };
                let value = argument.value.map_or(String::new(), |value| format!("= {value}"));
                [format!("{:#04x}", argument.offset), argument.name.clone(), kind, value]
            });
            let is_cut = launch.arguments.len() > MOST_ARGUMENTS;
            page.prose(if is_cut { format!("Its first {MOST_ARGUMENTS} arguments:") } else { "Its arguments:".into() });
            page.table(&arguments.collect::<Vec<_>>());
        }
        page
    }
}
