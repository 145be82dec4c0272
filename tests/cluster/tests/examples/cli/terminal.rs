//! `exec -it` and attach on a real pseudo-terminal.

use std::{
    env,
    io::{self, BufRead},
    process::{Child, Command},
    thread,
};

use cluster_tests::{Namespace, busybox_pod, client, cluster, eventually};
use kubernetes::client::CoreV1Api;
use test_support::{Pty, subprocess};

use super::cli_in;
use crate::run::outcome;

const SHELL: [&str; 7] = ["exec", "-it", "box", "--", "env", "PS1=ready>", "sh"];

fn namespace_with_pod() -> Namespace {
    let namespace = Namespace::create();
    namespace.run_pod("box", "sleep 600");
    namespace
}

/// A program on a terminal of 100 by 30.
struct Session {
    pty: Pty,
    child: Child,
    settings: String,
}

impl Session {
    fn start(program: &Command) -> Self {
        let pty = Pty::open();
        pty.resize(100, 30);
        Self { settings: pty.settings(), child: pty.command(program).spawn().unwrap(), pty }
    }

    /// For a program that runs [`SHELL`]. By its prompt, the terminal must be raw.
    fn at_prompt(program: &Command) -> Self {
        let mut session = Self::start(program);
        session.pty.expect("ready>");
        assert!(session.pty.is_raw());
        session
    }

    /// The exit code. The terminal must be as it was found.
    fn end(&mut self) -> Option<i32> {
        let code = self.child.wait().unwrap().code();
        assert_eq!(self.pty.settings(), self.settings);
        code
    }
}

/// The same test again, in a process that can be given the terminal.
fn this_test_in(namespace: &Namespace) -> Command {
    let mut command = subprocess::this_test();
    command.envs(env::vars()).env("NAMESPACE", namespace.name());
    command
}

#[test]
fn keys_and_sizes_reach_the_shell_and_its_exit_code_comes_back() {
    let namespace = namespace_with_pod();
    let mut session = Session::at_prompt(&cli_in(&namespace, &SHELL));
    let pty = &mut session.pty;
    for (width, height) in [(100, 30), (132, 43)] {
        pty.resize(width, height);
        pty.type_in(&format!(
            "until stty size | grep -q '^{height} {width}'; do sleep 0.1; done; echo $((6*7))\r"
        ));
        pty.expect("42\r\n");
    }
    pty.type_in("sh -c 'echo $((7*8)); exec sleep 600'\r");
    pty.expect("56\r\n");
    pty.type_in("\x03");
    pty.expect("ready>");
    pty.type_in("echo code $?; exit 7\r");
    pty.expect("code 130");
    assert_eq!(session.end(), Some(7));
}

#[test]
fn a_lost_connection_restores_the_terminal() {
    let (namespace, (relay, _)) = (namespace_with_pod(), cluster().relayed_client());
    let mut session =
        Session::at_prompt(&cli_in(&namespace, &[&["-s", &relay.https_url()][..], &SHELL].concat()));
    relay.cut();
    assert_eq!(session.end(), Some(1));
    session.pty.expect("error: ");
}

#[test]
fn a_panic_on_another_thread_restores_the_terminal() {
    if subprocess::is_child() {
        let namespace = env::var("NAMESPACE").unwrap();
        let exec = CoreV1Api::new(&client()).connect_get_namespaced_pod_exec("box", &namespace);
        let shell = exec.clone().command(&SHELL[4..]).stdin(true).tty(true);
        thread::spawn(move || shell.interact());
        let wait = exec.command(["sh", "-c", "until [ -e /tmp/go ]; do sleep 0.1; done"]);
        panic!("on purpose, after {:?}", wait.spawn().unwrap().wait());
    }
    let namespace = namespace_with_pod();
    let mut session = Session::at_prompt(&this_test_in(&namespace));
    session.pty.type_in("touch /tmp/go\r");
    assert_eq!(session.end(), Some(101));
    session.pty.expect("on purpose");
}

#[test]
fn attach_leaves_later_input_to_the_program() {
    if subprocess::is_child() {
        let namespace = env::var("NAMESPACE").unwrap();
        let attach = CoreV1Api::new(&client()).connect_get_namespaced_pod_attach("box", &namespace);
        attach.stdin(true).tty(true).interact().unwrap();
        println!("detached");
        return assert_eq!(io::stdin().lock().lines().next().unwrap().unwrap(), "for the program");
    }
    let (namespace, mut pod) =
        (Namespace::create(), busybox_pod("box", "read word; echo got $word; sleep 1"));
    pod["spec"]["containers"][0]["stdin"] = true.into();
    pod["spec"]["containers"][0]["tty"] = true.into();
    namespace.start_pod(pod);
    let mut session = Session::start(&this_test_in(&namespace));
    eventually("raw mode", || session.pty.is_raw());
    session.pty.type_in("hello\r");
    session.pty.expect("got hello");
    session.pty.expect("detached");
    session.pty.type_in("for the program\r");
    assert_eq!(session.end(), Some(0));
}

#[test]
fn without_a_terminal_none_is_asked_for() {
    let namespace = namespace_with_pod();
    let (code, stdout, _) = outcome(&mut cli_in(&namespace, &["exec", "-it", "box", "--", "tty"]));
    assert_eq!((code, stdout.as_str()), (1, "not a tty\n"));
}
