//! A launch that is ready to run, with all that is needed to say what its run did.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use amdgcn_analysis::Analysis;
use amdgcn_assembler::{FileId, Severity};
use amdgcn_emulator::{Launch, Machine};

use crate::arguments::{self, Bound};
use crate::buffer::{self, NamedBuffer, Sources};
use crate::descriptor::{self, Loaded};
use crate::error::Error;
use crate::expectation::Expectation;
use crate::layout::Layout;
use crate::missing;
use crate::parameters::{Parameter, look_up, parameters_of};
use crate::settings::{self, Request};

/// This many are enough to say that a file does not assemble.
const ERRORS_SHOWN: usize = 20;

#[derive(Debug)]
pub struct Prepared {
    pub launch: Launch,
    /// An index into the program's kernels.
    pub kernel: usize,
    pub name: String,
    /// One for each of the launch's buffers.
    pub buffers: Vec<NamedBuffer>,
    pub arguments: Vec<Parameter>,
    pub layout: Layout,
    /// Sentences about values that are probably not what the user meant.
    pub doubts: Vec<String>,
    pub(crate) expectations: Vec<Expectation>,
    /// The file expects results, but of other inputs than this launch has.
    pub(crate) skips_expectations: bool,
    pointers: BTreeMap<u32, usize>,
    read_failure: Arc<OnceLock<String>>,
}

/// The analysis needs no lints.
pub fn prepare(analysis: &Analysis, request: &Request) -> Result<Prepared, Error> {
    let program = analysis.program();
    let mut errors = analysis.report(FileId::MAIN, ERRORS_SHOWN).diagnostics;
    // A lint may be set to the level of an error, and must not keep the user from seeing its fault happen.
    let is_lint = |code: &str| analysis.lint_findings().iter().any(|lint| lint.code.name == code);
    errors.retain(|diagnostic| diagnostic.severity == Severity::Error && !is_lint(diagnostic.code.name));
    if !errors.is_empty() {
        return Err(Error::Source(errors));
    }
    let names = Vec::from_iter(program.kernels().iter().map(|kernel| kernel.name.as_str()));
    let index = settings::choose_kernel(&names, request.kernel.as_deref())?;
    let declared = &program.kernels()[index];
    let Loaded { target, kernel, image, layout } = descriptor::load(analysis, declared)?;

    let parameters = parameters_of(declared);
    let (of_file, faulty_comment) = settings::of_file(analysis, index, &parameters);
    if let Some(error) = faulty_comment {
        return Err(error);
    }
    if let Some(name) = request.setting.names().find(|name| look_up(&parameters, name).is_none()) {
        return Err(settings::unknown_name(name, &parameters).into());
    }
    let mut setting = of_file.clone();
    settings::overlay(&mut setting, request.setting.clone(), &request.folder);
    let skips_expectations =
        !of_file.expectations.is_empty() && settings::changes_inputs(&of_file, &setting, &parameters);
    if skips_expectations {
        setting.expectations.drain(..of_file.expectations.len());
    }
    let mut launch = Launch {
        target,
        image: image.into(),
        kernel,
        workgroups: setting.workgroups.unwrap_or([1; 3]),
        workgroup_size: settings::workgroup_size(declared, setting.workgroup_size)?,
        dynamic_lds: setting.dynamic_lds.unwrap_or(0),
        arguments: Vec::new(),
        buffers: Vec::new(),
    };
    missing::check_complete(analysis, declared, &parameters, &setting, request)?;

    let sources = Sources::new(setting.seed.unwrap_or(0));
    let in_metadata = declared.metadata.as_ref().and_then(|entry| Some(entry.kernel().kernarg_size?.0));
    let stated_bytes = in_metadata.max(declared.declared.argument_bytes.map(u64::from)).unwrap_or(0);
    let Bound { buffers, pointers } = arguments::fill(&mut launch, &parameters, stated_bytes, &setting, &sources)?;
    let mut prepared = Prepared {
        launch,
        kernel: index,
        name: declared.name.clone(),
        buffers,
        doubts: arguments::doubts(&parameters, &setting),
        arguments: parameters,
        layout,
        expectations: Vec::new(),
        skips_expectations,
        pointers,
        read_failure: sources.read_failure.clone(),
    };
    // Of two expectations for one buffer the later counts, and the earlier one's file need not be there.
    for (name, spec) in setting.expectations.iter().rev() {
        let complaint = |message: String| format!("what is expected of `{name}`: {message}");
        let buffer = prepared.buffer_named(name).ok_or_else(|| complaint("the argument is no buffer".into()))?;
        if prepared.expectations.iter().all(|other| other.buffer != buffer) {
            let stream = look_up(&prepared.arguments, name).map_or(0, |named| named.offset());
            let right = buffer::make(spec, stream, &sources).map_err(complaint)?;
            let expectation = Expectation::new(buffer, &mut prepared.buffers[buffer], right, &setting);
            prepared.expectations.insert(0, expectation.map_err(complaint)?);
        }
    }
    Ok(prepared)
}

impl Prepared {
    /// The buffer that an argument points into, by any of the argument's names.
    pub fn buffer_named(&self, name: &str) -> Option<usize> {
        self.pointers.get(&look_up(&self.arguments, name)?.offset()).copied()
    }

    pub fn has_expectations(&self) -> bool {
        !self.expectations.is_empty()
    }

    /// The bits that an element holds now.
    pub fn element(&self, machine: &Machine, buffer: usize, index: u64) -> u64 {
        self.buffers[buffer].read(index..index + 1, buffer::reader(machine, buffer))[0]
    }

    /// Writes what a buffer holds now: as a NumPy array if `path` ends in `.npy`, and else as raw bytes.
    pub fn save(&self, machine: &Machine, buffer: usize, path: &Path, out: &mut dyn Write) -> io::Result<()> {
        self.buffers[buffer].write_as(path, buffer::reader(machine, buffer), out)?;
        self.read_failure().map_or(Ok(()), |failure| Err(io::Error::other(failure)))
    }

    /// Why a large input file could not be read while the kernel ran. The run's results then mean nothing.
    pub fn read_failure(&self) -> Option<&str> {
        self.read_failure.get().map(String::as_str)
    }
}
