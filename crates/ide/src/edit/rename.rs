//! Checks a rename on one build.

use amdgcn_analysis::{Analysis, Edit};
use amdgcn_assembler::{Location, Program};

use crate::Refusal;
use crate::edit::checker::Checker;

impl Checker<'_> {
    /// Refuses unless the build is the same but for the name, once `new_name` stands at all `places`.
    pub fn check_rename(&mut self, before: &Analysis, places: &[Location], new_name: &str) -> Result<(), Refusal> {
        let Some(first) = places.first() else { return Ok(()) };
        let old_name = first.span.text(before.file(first.file).document.line(first.line));
        let edits = Vec::from_iter(places.iter().map(|&location| Edit { location, text: new_name.to_owned() }));
        let trial = self.try_edits(before, &edits)?;
        trial.same_bytes()?;
        trial.same_values()?;
        // The host finds a kernel by its name, which a macro may paste together from the renamed one.
        let mut pairs = function_names(before.program()).zip(function_names(trial.after.program()));
        match pairs.find(|&(old, new)| old != new && (old, new) != (old_name, new_name)) {
            Some((old, new)) => Err(format!("That would also rename the function `{old}` to `{new}`.")),
            None => Ok(()),
        }
    }
}

fn function_names(program: &Program) -> impl Iterator<Item = &str> {
    program.functions().iter().map(|&name| program.name(name))
}
