//! `.amdgcn-ls.toml`, on the command line and in the editor.

use serde_json::{Value, json};

use crate::harness::{Editor, Project, RDNA_ONLY, codes, range};

const NAME: &str = ".amdgcn-ls.toml";

fn target_of(project: &Project, arguments: &str) -> String {
    let said = project.run(&format!("check -v {arguments}")).stderr;
    said.split([' ', ',']).nth(1).unwrap().to_owned()
}

#[test]
fn the_nearest_file_and_its_overrides_apply() {
    let configuration = r#"
        target = "gfx900"
        [[override]]
        files = ["*_rdna.s", "new/"]
        target = "gfx1030"
        [[override]]
        files = ["new/*.asm"]
        target = "gfx1201"
    "#;
    let project = Project::new().file(NAME, configuration).file(&format!("own/{NAME}"), "target = 'tonga'");
    for (name, target) in [
        ("a.s", "gfx900"),
        ("deep/down/a_rdna.s", "gfx1030"),
        ("new/sub/a.asm", "gfx1030"),
        ("new/a.asm", "gfx1201"),
        ("old/new/a.s", "gfx900"),
        ("own/a_rdna.s", "gfx802"),
        ("own/../b.s", "gfx900"),
    ] {
        project.write(name, "s_endpgm");
        assert_eq!(target_of(&project, name), target, "{name}");
    }
    assert_eq!(target_of(&project, "--target gfx942 a.s"), "gfx942");
}

#[test]
fn folders_symbols_and_severities_apply_however_the_file_is_saved() {
    let clean = "include-dirs = ['données']\n# é\n[defines]\n\tn = 0x10\n[severity]\nuser-warning = 'error'\nuser-error = 'off'\n";
    for text in [clean.to_owned(), format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"))] {
        let project =
            Project::new().file(&format!("sub/{NAME}"), text).file("sub/src/a.s", ".include \"n.inc\"\ns_endpgm");
        project.write("sub/données/n.inc", ".error \"off\"\n.if n == 16\n.warning \"sixteen\"\n.endif");
        let outcome = project.run("check --format json sub/src/a.s");
        assert_eq!((outcome.status, codes(&outcome.records())), (1, vec!["user-warning"]));
        assert_eq!(project.run("check -D n=2 sub/src/a.s").status, 0);
    }
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    for (text, line, words) in [
        ("target = gfx900", 1, "string"),
        ("\ntaget = 'gfx900'", 2, "`target`"),
        ("\n\ntarget = 'gfx90aa'", 3, "are gfx90a"),
        ("include-dirs = 'inc'", 1, "sequence"),
        ("[defines]\na = 1\nb = 1.5", 3, "integer"),
        ("[severity]\n\nmising-include = 'off'", 3, "`missing-include`"),
        ("[severity]\nobsolete = 'loud'", 2, "`warning`"),
        ("\n[[override]]\ntarget = 'gfx900'", 2, "needs patterns"),
        ("[[override]]\nfiles = ['a[']", 2, "unclosed"),
        ("\nfiles = ['a.s']", 2, "[[override]]"),
    ] {
        let outcome = Project::new().file(NAME, text).file("a.s", "").file("b.s", "").run("check .");
        assert_eq!((outcome.status, outcome.stderr.matches("error[invalid-configuration]").count()), (2, 1), "{text}");
        assert!(
            outcome.stderr.contains(&format!("{NAME}:{line}:")) && outcome.stderr.contains(words),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_change_on_disk_takes_effect_without_a_word_from_the_editor() {
    let project = Project::new().file("src/a.s", RDNA_ONLY);
    let mut editor = Editor::start_with(&project, json!({}), json!({"target": "gfx1030"}));
    editor.open("src/a.s");
    assert!(editor.diagnostics("src/a.s").is_empty());
    project.write(NAME, "target = 'gfx900'");
    editor.diagnostics_when("src/a.s", |found| found.len() == 1);
    project.write(NAME, "target = 'gfx1100'");
    editor.diagnostics_when("src/a.s", <[Value]>::is_empty);
    project.write(&format!("src/{NAME}"), "target = 'gfx900'");
    editor.diagnostics_when("src/a.s", |found| found.len() == 1);
    std::fs::remove_file(project.path(&format!("src/{NAME}"))).unwrap();
    editor.diagnostics_when("src/a.s", <[Value]>::is_empty);
}

#[test]
fn a_mistake_is_published_on_the_file_until_it_is_mended() {
    let project = Project::new().file(NAME, "# é\ntarget = 'gfx90aa'").file("a.s", RDNA_ONLY);
    let mut editor = Editor::start(&project);
    editor.open("a.s");
    let [mistake] = &editor.diagnostics(NAME)[..] else { panic!("not one diagnostic") };
    assert_eq!((&mistake["code"], &mistake["range"]), (&json!("invalid-configuration"), &range((1, 9), (1, 18))));
    editor.notification("window/showMessage", |shown| shown["message"].as_str().unwrap().contains(".toml:2"));
    project.write(NAME, "target = 'gfx900'");
    editor.diagnostics_when(NAME, <[Value]>::is_empty);
    editor.diagnostics_when("a.s", |found| found.len() == 1);
}

#[test]
fn an_unsaved_configuration_counts() {
    let project = Project::new().file(NAME, "target = 'gfx900'").file("a.s", RDNA_ONLY);
    let mut editor = Editor::start(&project);
    editor.open(NAME);
    editor.open("a.s");
    assert_eq!(editor.diagnostics("a.s").len(), 1);
    editor.replace(NAME, "gfx900", "gfx1030");
    editor.diagnostics_when("a.s", <[Value]>::is_empty);
    assert_eq!(editor.request("textDocument/completion", editor.at(NAME, "target")), Value::Null);
}
