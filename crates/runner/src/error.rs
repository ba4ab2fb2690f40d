//! Why a launch cannot start.

use amdgcn_analysis::{Analysis, Diagnostic, run_codes};
use amdgcn_assembler::FileId;
use amdgcn_assembler::finding::{Finding, Site};
use amdgcn_emulator::Refusal;

#[derive(Clone, Debug)]
pub enum Error {
    /// The file does not assemble, or does not link.
    Source(Vec<Diagnostic>),
    /// What was asked for cannot be launched. The message may have several lines.
    Launch(String),
}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error::Launch(message)
    }
}

impl Error {
    /// A comment or a setting can silence the diagnostic, but the run still cannot start.
    pub(crate) fn at(analysis: &Analysis, site: Site, message: String) -> Error {
        let placed = analysis.place(&Finding::new(run_codes::CANNOT_RUN, site, &message), FileId::MAIN);
        placed.map_or(Error::Launch(message), |diagnostic| Error::Source(vec![diagnostic]))
    }

    /// As plain text, for a caller that shows no diagnostics.
    pub fn text(&self, analysis: &Analysis) -> String {
        let line = |diagnostic: &Diagnostic| {
            let path = analysis.file(diagnostic.location.file).path.as_ref();
            let place = path.map_or("line ".into(), |path| format!("{}:", path.display()));
            format!("{place}{}: {}", diagnostic.location.line + 1, diagnostic.message)
        };
        match self {
            Error::Source(diagnostics) => Vec::from_iter(diagnostics.iter().map(line)).join("\n"),
            Error::Launch(message) => message.clone(),
        }
    }
}

/// Words the limit that a launch is past.
pub fn refusal(refusal: Refusal) -> Error {
    Error::Launch(match refusal {
        Refusal::Workgroups(asked, limit) => format!("the launch has {asked} workgroups, and the limit is {limit}"),
        Refusal::WorkItems(asked, limit) => format!("a workgroup has {asked} work-items, and the limit is {limit}"),
        Refusal::Buffers(asked, limit) => format!("the launch has {asked} buffers, and the limit is {limit}"),
        Refusal::BufferBytes(asked, limit) => {
            format!("a buffer has {asked} bytes, and the limit is {} GiB", limit >> 30)
        }
        Refusal::ImageBytes(asked, limit) => {
            format!("the kernel's code and data take {asked} bytes, and the limit is {} MiB", limit >> 20)
        }
        Refusal::LdsBytes(asked, limit) => {
            format!("a workgroup needs {asked} bytes of LDS, and this GPU gives it at most {limit}")
        }
        Refusal::ScratchBytes(asked, limit) => {
            format!("a lane needs {asked} bytes of scratch memory, and the limit is {limit}")
        }
    })
}
