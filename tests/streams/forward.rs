use std::io::{ErrorKind, Read};

use kubernetes::{Error, request::PortForward};
use test_support::{MockServer, Response};

use crate::{V4, v1, websocket};

fn forward(server: &MockServer) -> PortForward {
    v1(server).connect_get_namespaced_pod_portforward("pod", "default")
}

#[test]
fn the_greeting_is_stripped_however_it_is_split_and_a_cut_is_not_an_end() {
    let server = MockServer::script([websocket(V4, |channels| {
        channels.send(0, [80])?;
        channels.send(1, [80, 0])?;
        channels.send(0, b"\0data")
    })]);
    let mut data = Vec::new();
    let cut = forward(&server).ports(80).call().unwrap().read_to_end(&mut data).unwrap_err();
    assert_eq!((&data[..], cut.kind()), (&b"data"[..], ErrorKind::ConnectionAborted));
}

#[test]
fn a_port_and_an_address_are_checked_first() {
    let server = MockServer::script([Response::hang_up()]);
    assert!(matches!(forward(&server).call(), Err(Error::Input(_))));
    assert!(matches!(forward(&server).ports(0).listen("127.0.0.1:0"), Err(Error::Input(_))));
    assert!(matches!(forward(&server).ports(80).listen("8080"), Err(Error::Input(_))));
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_listener_needs_no_right_to_read_the_pod_and_stops_from_another_thread() {
    let server = MockServer::script([Response::failure(403, "Forbidden", "no")]);
    let listener = forward(&server).ports(80).listen("127.0.0.1:0").unwrap();
    let stopper = listener.stopper();
    let waiter = std::thread::spawn(|| listener.wait());
    stopper.stop();
    waiter.join().unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn a_listener_can_be_dropped_when_descriptors_have_run_out() {
    use std::{fs::File, iter, thread, time::Duration};

    use test_support::subprocess;

    if !subprocess::is_child() {
        subprocess::passes(&mut subprocess::this_test_with_descriptors(64));
        return;
    }
    let server = MockServer::script([Response::failure(403, "Forbidden", "no")]);
    let listener = forward(&server).ports(80).listen("127.0.0.1:0").unwrap();
    // Until the listener is blocked in `accept`, and the server has closed its end.
    thread::sleep(Duration::from_millis(300));
    let hoard: Vec<_> = iter::from_fn(|| File::open("/dev/null").ok()).collect();
    drop(listener);
    assert!(!hoard.is_empty());
}
