//! `amdgcn-ls stats`.

use std::io::Write;

use serde_json::json;

use super::input::{self, FileArgs, Lints};
use super::{Failure, Format, Status};

pub(super) fn run(args: &FileArgs, out: &mut impl Write) -> Result<Status, Failure> {
    let analysis = args.flags.analyse(&args.file, Lints::Skip)?;
    let kernels = analysis.kernels();
    if kernels.is_empty() {
        super::print_to_stderr("No kernel: the file has no `.amdhsa_kernel` or `.amd_kernel_code_t` block.\n");
    }
    for kernel in kernels {
        let peak = analysis.peak_of_live_registers(kernel.items());
        let peak = peak.map(|(item, live)| (analysis.main_line(analysis.items()[item as usize].origin) + 1, live));
        if args.format == Format::Text {
            writeln!(out, "{}: {}", kernel.name, kernel.summary())?;
            kernel.explanation().iter().try_for_each(|sentence| writeln!(out, "  {sentence}"))?;
            if let Some((line, live)) = peak {
                let agprs = if live.agprs > 0 { format!(" and {} AGPRs", live.agprs) } else { String::new() };
                writeln!(out, "  Live registers peak on line {line}: {} VGPRs{agprs}.", live.vgprs)?;
            }
            continue;
        }
        let record = json!({
            "kernel": kernel.name,
            "vgprs": kernel.vgprs,
            "agprs": kernel.agprs,
            "sgprs": kernel.sgprs,
            "lds_bytes": kernel.lds_bytes,
            "code_bytes": kernel.code_bytes,
            "wave_size": kernel.wave_size,
            "waves_per_simd": kernel.waves_per_simd,
            "max_waves_per_simd": kernel.max_waves_per_simd,
            "limited_by": kernel.limits.iter().map(|limit| limit.name()).collect::<Vec<_>>(),
            "live_peak": peak.map(|(line, live)| json!({"line": line, "vgprs": live.vgprs, "agprs": live.agprs})),
            "complete": kernel.complete,
        });
        writeln!(out, "{record}")?;
    }
    Ok(input::report_errors(&analysis))
}
