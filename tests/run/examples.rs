//! The examples that run with no flags, and what the manual shows of them.

use super::{finding, succeeds};
use crate::harness::Project;

const SAXPY: &str = include_str!("../../examples/saxpy.s");
const WRONG_SUMS: &str = include_str!("../../examples/wrong_sums.s");

#[test]
fn the_manual_shows_what_the_examples_print() {
    let project = Project::new().file("examples/saxpy.s", SAXPY).file("examples/wrong_sums.s", WRONG_SUMS);
    let manual = include_str!("../../docs/run.md").replace('\r', "");
    let sessions = Vec::from_iter(manual.split("```console\n$ amdgcn-ls ").skip(1));
    assert!(sessions.len() >= 3);
    for session in sessions {
        let (command, shown) = session.split("```").next().unwrap().split_once('\n').unwrap();
        let printed = project.run(command).stdout.replace('\\', "/");
        assert!(
            !shown.is_empty() && shown.split("[...]\n").all(|part| printed.contains(part)),
            "{command} prints:\n{printed}"
        );
    }
}

#[test]
fn the_wrong_example_passes_check_and_runs_right_once_it_is_mended() {
    let project = Project::new().file("wrong.s", WRONG_SUMS).file("mended.s", WRONG_SUMS.replace("v1, 31", "v1, 63"));
    assert_eq!(project.run("check --format json --min-severity warning wrong.s").stdout, "");
    assert_eq!(finding(&project, "wrong.s", "wrong-result")["line"], 37);
    assert!(succeeds(&project, "mended.s").contains("the expected results"));
}

#[test]
fn the_way_of_saving_a_launch_comment_changes_nothing() {
    let run = |text: &str| succeeds(&Project::new().file("saxpy.s", text), "saxpy.s");
    let clean = run(SAXPY);
    for saved in [format!("\u{feff}{SAXPY}"), SAXPY.replace('\n', "\r\n"), SAXPY.replace(" arg ", "\targ\t")] {
        assert_eq!(run(&saved), clean);
    }
}
