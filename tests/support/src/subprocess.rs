//! Tests that need a process of their own: for its environment, its output, its network or a memory cap.

use std::{env, process::Command, thread};

const MARKER: &str = "TEST_SUBPROCESS";

/// Whether this process was started by [`this_test`].
pub fn is_child() -> bool {
    env::var_os(MARKER).is_some()
}

/// A command that runs the calling test again, alone.
pub fn this_test() -> Command {
    with_test_arguments(Command::new(env::current_exe().unwrap()))
}

/// The same, with at most so many MiB of heap.
#[cfg(target_os = "linux")]
pub fn this_test_capped(mebibytes: u32) -> Command {
    this_test_after(Command::new("sh"), &format!("ulimit -d {}", mebibytes << 10))
}

/// The same, with at most so many open files.
#[cfg(target_os = "linux")]
pub fn this_test_with_descriptors(count: u32) -> Command {
    this_test_after(Command::new("sh"), &format!("ulimit -n {count}"))
}

/// The same, as a user whom the modes of files bind.
#[cfg(target_os = "linux")]
pub fn this_test_unprivileged() -> Command {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};

    const NOBODY: u32 = 65534;
    // The program's own path may lead through folders that only root can search.
    let mut command = with_test_arguments(Command::new("/proc/self/exe"));
    if std::fs::metadata("/proc/self").unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

/// The same, in a network of its own, whose loopback device also has `address`. Needs root.
#[cfg(target_os = "linux")]
pub fn this_test_offline_with(address: std::net::Ipv4Addr) -> Command {
    let mut shell = Command::new("unshare");
    shell.args(["--net", "sh"]);
    this_test_after(shell, &format!("ip link set lo up && ip address add {address}/32 dev lo"))
}

#[cfg(target_os = "linux")]
fn this_test_after(mut shell: Command, setup: &str) -> Command {
    shell.arg("-c").arg(format!(r#"{setup} && exec "$0" "$@""#)).arg(env::current_exe().unwrap());
    with_test_arguments(shell)
}

fn with_test_arguments(mut command: Command) -> Command {
    command.args([thread::current().name().unwrap(), "--exact", "--nocapture"]).env(MARKER, "1");
    command
}

/// Asserts that the test ran and passed, and returns its stderr.
#[track_caller]
pub fn passes(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains("1 passed"), "{}\n{stdout}\n{stderr}", output.status);
    stderr.into_owned()
}
