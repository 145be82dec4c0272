use std::{
    io::{BufRead, BufReader, ErrorKind, Read, Write},
    thread,
    time::Duration,
};

use cluster_tests::{busybox_pod, cluster, configuration, eventually};
use kubernetes::{Error, client::ApiClient};
use test_support::Proxy;

use crate::{IDLE, NAME, Pod, assert_says, random_bytes};

const MIB: usize = 1 << 20;

#[test]
fn call_returns_both_outputs_and_the_exit_code() {
    let pod = Pod::run(IDLE);
    let script = ["sh", "-c", r"printf 'out\377'; printf err >&2; exit 3"];
    let output = pod.exec(&script).call().unwrap();
    assert_eq!((&output.stdout[..], &output.stderr[..], output.exit_code), (&b"out\xff"[..], &b"err"[..], 3));

    let silent = pod.exec(&script).stdout(false).stderr(false).call().unwrap();
    assert_eq!((silent.stdout.len(), silent.stderr.len(), silent.exit_code), (0, 0, 3));

    let post = pod.v1().connect_post_namespaced_pod_exec(NAME, pod.namespace.name());
    assert_eq!(post.container("main").command(["sh", "-c", "kill -9 $$"]).call().unwrap().exit_code, 137);
    assert_eq!(pod.exec(&["cat"]).stdin(true).call().unwrap().exit_code, 0);

    let arguments = ["a b", "", "$HOME", "'\"", "&command=x#", "+%20", "é\n", "-n"];
    let echoed = pod.exec(&[&["printf", "%s|"], &arguments[..]].concat()).call().unwrap();
    assert_eq!(String::from_utf8(echoed.stdout).unwrap(), arguments.join("|") + "|");
}

#[test]
fn a_command_that_cannot_start_is_an_error() {
    let pod = Pod::run(IDLE);
    let missing = pod.exec(&["no-such-program"]);
    for error in [missing.clone().call().unwrap_err(), missing.spawn().unwrap().wait().unwrap_err()] {
        assert!(matches!(error, Error::Failed(_)), "{error}");
        assert_says(error, "no-such-program");
    }
    assert_eq!(pod.exec(&["true"]).container("other").call().unwrap_err().status(), Some(400));
    let absent = pod.v1().connect_get_namespaced_pod_exec("absent", pod.namespace.name());
    assert!(absent.command(["true"]).call().unwrap_err().is_not_found());

    let finished = Pod::run("true");
    finished.wait_until_finished();
    let error = finished.exec(&["true"]).call().unwrap_err();
    assert!(matches!(error, Error::Failed(_) | Error::Api(_)), "{error}");
}

#[test]
fn a_hundred_mebibytes_pass_through_cat() {
    let pod = Pod::run(IDLE);
    // Of an odd length, so that a lost or repeated message shows.
    let block = random_bytes(1, MIB + 1);
    let mut cat = pod.exec(&["cat"]).stdin(true).spawn().unwrap();
    let (mut stdin, mut stdout) = (cat.stdin.take().unwrap(), cat.stdout.take().unwrap());
    thread::scope(|scope| {
        let block = &block;
        scope.spawn(move || (0..100).for_each(|_| stdin.write_all(block).unwrap()));
        let mut echoed = vec![0; block.len()];
        for index in 0..100 {
            stdout.read_exact(&mut echoed).unwrap();
            assert!(echoed == *block, "block {index} differs");
        }
        assert_eq!(stdout.read(&mut echoed).unwrap(), 0);
    });
    assert_eq!(cat.wait().unwrap(), 0);

    let input = block.repeat(40);
    assert!(pod.exec(&["cat"]).input(input.clone()).call().unwrap().stdout == input);
}

#[test]
fn a_command_may_exit_without_reading_its_input() {
    let pod = Pod::run(IDLE);
    let command = pod.exec(&["sh", "-c", "echo done; exit 5"]);
    let output = command.clone().input(vec![b'x'; 40_000]).call().unwrap();
    assert_eq!((&output.stdout[..], output.exit_code), (&b"done\n"[..], 5));

    // On a machine so busy that the command takes a second to start, the runtime loses its exit code.
    let patience = Duration::from_secs(15);
    let flooded = command.clone().input(vec![b'x'; 64 * MIB]).request_timeout(patience);
    eventually("the exit code", || flooded.clone().call().is_ok_and(|it| it == output));

    eventually("the exit code of a child", || {
        let mut child = command.clone().stdin(true).spawn().unwrap();
        let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let writer = thread::spawn(move || std::io::copy(&mut std::io::repeat(0), &mut stdin));
        stdout.set_read_timeout(Some(patience));
        if std::io::read_to_string(stdout).is_err() {
            child.stopper().stop();
        }
        assert_eq!(writer.join().unwrap().unwrap_err().kind(), ErrorKind::BrokenPipe);
        child.wait().is_ok_and(|code| code == 5)
    });
}

#[test]
fn a_conversation_with_timeouts_and_a_stop() {
    let pod = Pod::run(IDLE);
    let mut shell = pod.exec(&["sh"]).stdin(true).spawn().unwrap();
    let mut stdout = BufReader::new(shell.stdout.take().unwrap());
    stdout.get_mut().set_read_timeout(Some(Duration::from_millis(50)));
    assert_eq!(stdout.fill_buf().unwrap_err().kind(), ErrorKind::TimedOut);
    stdout.get_mut().set_read_timeout(None);

    let mut stdin = shell.stdin.take().unwrap();
    stdin.write_all(b"echo $((6 * 7))\n").unwrap();
    assert_eq!(stdout.by_ref().lines().next().unwrap().unwrap(), "42");
    assert_eq!(shell.try_wait().unwrap(), None);

    let stopper = shell.stopper();
    thread::scope(|scope| {
        scope.spawn(|| assert_says(stdout.fill_buf().unwrap_err(), "stopped"));
        scope.spawn(|| assert_says(shell.wait().unwrap_err(), "stopped"));
        stopper.stop();
    });

    let slow = pod.exec(&["sleep", "3600"]).request_timeout(Duration::from_secs(2));
    assert!(slow.call().unwrap_err().is_timeout());
}

#[test]
fn a_terminal_can_be_resized() {
    let pod = Pod::run(IDLE);
    let script = r#"for size in "33 101" "50 132"; do
        until [ "$(stty size 2>/dev/null)" = "$size" ]; do sleep 0.1; done; echo "$size" >&2
    done; exit 4"#;
    let mut child = pod.exec(&["sh", "-c", script]).stdin(true).tty(true).spawn().unwrap();
    assert!(child.stderr.is_none());
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    for (width, height) in [(101, 33), (132, 50)] {
        child.resize(width, height).unwrap();
        let mut line = String::new();
        stdout.read_line(&mut line).unwrap();
        assert_eq!(line, format!("{height} {width}\r\n"));
    }
    let _still_open = child.stdin.take();
    assert_eq!(child.wait().unwrap(), 4);
}

#[test]
fn a_terminal_can_be_resized_while_another_thread_waits() {
    let pod = Pod::run(IDLE);
    let script = r#"until [ "$(stty size 2>/dev/null)" = "20 90" ]; do sleep 0.1; done; exit 4"#;
    let mut child = pod.exec(&["sh", "-c", script]).stdin(true).tty(true).spawn().unwrap();
    let (_still_open, resizer) = (child.stdin.take(), child.resizer());
    let waiter = thread::spawn(move || child.wait().unwrap());
    resizer.resize(90, 20);
    assert_eq!(waiter.join().unwrap(), 4);
    resizer.resize(1, 1);
}

#[test]
fn attach_talks_to_the_main_process() {
    let mut manifest = busybox_pod(NAME, r#"read line; echo "got $line"; sleep 1"#);
    manifest["spec"]["containers"][0]["stdin"] = true.into();
    let pod = Pod::start(manifest);
    let attach = pod.v1().connect_post_namespaced_pod_attach(NAME, pod.namespace.name());
    let mut child = attach.stdin(true).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"this\n").unwrap();
    assert_eq!(std::io::read_to_string(child.stdout.take().unwrap()).unwrap(), "got this\n");
    assert_eq!(child.wait().unwrap(), 0);
}

#[test]
fn version_four_works_but_cannot_close_stdin() {
    let pod = Pod::run(IDLE);
    let v4 = |command| pod.exec(command).header("Sec-WebSocket-Protocol", "v4.channel.k8s.io");
    assert_eq!(v4(&["sh", "-c", "exit 3"]).call().unwrap().exit_code, 3);
    assert_says(v4(&["cat"]).input("x").call().unwrap_err(), "cannot close standard input");

    let mut shell = v4(&["sh"]).stdin(true).spawn().unwrap();
    let mut stdin = shell.stdin.take().unwrap();
    stdin.write_all(b"exit 6\n").unwrap();
    assert_eq!(shell.wait().unwrap(), 6);
    assert_says(stdin.close().unwrap_err(), "cannot close standard input");

    assert_says(v4(&["cat"]).stdin(true).spawn().unwrap().wait().unwrap_err(), "cannot close standard input");
}

#[test]
fn exec_goes_through_proxies() {
    let mut pod = Pod::run(IDLE);
    let input = random_bytes(2, 8 * MIB);
    for proxy in [Proxy::http(cluster().address()), Proxy::socks5(cluster().address())] {
        pod.client = ApiClient::new(configuration().with_proxy(proxy.url())).unwrap();
        let output = pod.exec(&["sh", "-c", "cat; exit 3"]).input(input.clone()).call().unwrap();
        assert!(output.stdout == input);
        assert_eq!((output.exit_code, proxy.tunnels().len()), (3, 1));
    }
}

#[test]
fn a_lost_connection_is_never_an_exit_code() {
    let mut pod = Pod::run(IDLE);
    let (relay, client) = cluster().relayed_client();
    pod.client = client;
    let mut child = pod.exec(&["sh", "-c", "echo started; sleep 3600"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "started");
    // Other calls go on beside it.
    assert_eq!(pod.v1().list_namespaced_pod(pod.namespace.name()).call().unwrap().items().len(), 1);
    relay.cut();
    assert!(lines.next().unwrap().is_err());
    assert!(matches!(child.wait(), Err(Error::Connection(_))));
}
