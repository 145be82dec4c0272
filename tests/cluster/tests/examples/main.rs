//! Runs every program in `examples/`. Each has a test of its own name.

mod cli;
mod connecting;
mod objects;
mod operator;
mod run;

use std::{env, fs, process::Command};

#[test]
fn every_example_has_a_test_and_a_row_in_the_readme() {
    let tests = run::stdout(Command::new(env::current_exe().unwrap()).arg("--list"));
    let readme = fs::read_to_string(run::repository().join("examples/README.md")).unwrap();
    assert!(run::PROGRAMS.contains_key("quickstart"));
    for name in run::PROGRAMS.keys() {
        let test = format!("::{}: test\n", name.replace('-', "_"));
        assert!(tests.contains(&test), "{name} has no test of that name");
        assert!(readme.contains(&format!("[`{name}`]({name}")), "{name} is not in the README");
    }
}
