//! The names by which the user means registers, arguments, the LDS and a place in the launch.

use amdgcn_isa::{Register, is_register_name};

pub(crate) const LDS: &str = "lds";
/// Picks a kernel argument whose name would mean something else.
pub(crate) const ARGUMENT_PREFIX: &str = "args.";

/// Where a wave or a lane is in the launch. An axis is 0 for x, 1 for y and 2 for z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coordinate {
    Workgroup(usize),
    Wave,
    WorkItem(usize),
    Lane,
}

impl Coordinate {
    pub(crate) fn named(name: &str) -> Option<Coordinate> {
        let (name, axis) = name.split_once('.').unwrap_or((name, "x"));
        match (name, ["x", "y", "z"].iter().position(|known| *known == axis)?) {
            ("workgroup", axis) => Some(Coordinate::Workgroup(axis)),
            ("workitem", axis) => Some(Coordinate::WorkItem(axis)),
            ("wave", 0) => Some(Coordinate::Wave),
            ("lane", 0) => Some(Coordinate::Lane),
            _ => None,
        }
    }
}

fn is_built_in(name: &str) -> bool {
    name == LDS || Coordinate::named(name).is_some()
}

/// `scc` and its kin are printed as `src_scc` only where they are an instruction's source.
pub(crate) fn register_name(register: Register) -> String {
    register.to_string().trim_start_matches("src_").to_owned()
}

/// Matrices are often called `a` or `v`, as files of registers are, and an argument without a name goes by its offset.
pub(crate) fn argument_name(name: &str) -> String {
    let is_taken = is_register_name(name) || is_built_in(name) || name.starts_with(|it: char| it.is_ascii_digit());
    if is_taken { format!("{ARGUMENT_PREFIX}{name}") } else { name.to_owned() }
}
