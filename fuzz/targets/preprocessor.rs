//! Any `.S` file is preprocessed, also as its own header, and every place that a diagnostic names is in its file.
#![no_main]

mod support;

use amdgcn_analysis::analyze;
use amdgcn_assembler::{BuildOptions, MemoryFiles, TargetSetting};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let header = text.split_once('\u{c}').map_or("#pragma once\n#define V(n) v[n]\n", |(_, rest)| rest);
    let files = MemoryFiles([("part.h".into(), header.to_owned())].into());
    let command_line = TargetSetting { target: Some("gfx942".into()), ..TargetSetting::default() };
    let options = BuildOptions {
        path: Some("main.S".into()),
        command_line,
        defines: vec![("K".into(), 3)],
        ..BuildOptions::default()
    };
    let analysis = analyze(&text, &options, &files);
    analysis.files().for_each(|(file, _)| support::check_places(&analysis, file));
});
