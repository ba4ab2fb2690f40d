//! `check --statistics`: how often each code occurs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use amdgcn_assembler::Severity;
use serde_json::json;

use super::reported::Reported;

/// The most severe come first, and of those the commonest.
pub(super) fn write(reports: &[&Reported], as_json: bool, out: &mut impl Write) -> io::Result<()> {
    let mut tallies: BTreeMap<(Severity, &str), (usize, BTreeSet<&str>)> = BTreeMap::new();
    for Reported { severity, fingerprint, .. } in reports {
        let (count, files) = tallies.entry((*severity, &fingerprint.code)).or_default();
        *count += 1;
        files.insert(&fingerprint.file);
    }
    let mut rows = Vec::from_iter(tallies);
    rows.sort_by_key(|((severity, _), (count, _))| (*severity, Reverse(*count)));
    for ((severity, code), (count, files)) in rows {
        let (severity, files) = (severity.name(), files.len());
        if as_json {
            writeln!(out, "{}", json!({"code": code, "severity": severity, "count": count, "files": files}))?;
        } else {
            writeln!(
                out,
                "{count:>7}  {severity:<7}  {code:<24} in {}",
                amdgcn_assembler::wording::count(files, "file")
            )?;
        }
    }
    Ok(())
}
