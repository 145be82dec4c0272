//! Telling a dead connection from a quiet one.

use std::{
    io::{self, Read},
    sync::{Arc, OnceLock},
    thread,
    time::Duration,
};

use kubernetes::{
    Error,
    client::{ApiClient, Configuration, CoreV1Api},
    utils::copy_from_pod,
};
use test_support::MockServer;
use tungstenite::Message;

use crate::{V4, V5, assert_says, websocket};

const LIMIT: Duration = Duration::from_secs(2);

fn client(server: &MockServer, limit: Duration) -> ApiClient {
    ApiClient::new(Configuration::new(server.url()).with_ping_timeout(limit)).unwrap()
}

fn exec(client: &ApiClient) -> kubernetes::request::Exec {
    CoreV1Api::new(client).connect_get_namespaced_pod_exec("pod", "default").command(["run"])
}

#[test]
fn every_kind_of_stream_gives_up_on_a_silent_server() {
    let is_over = Arc::new(OnceLock::new());
    let server = MockServer::start({
        let is_over = Arc::clone(&is_over);
        move |request| {
            let is_over = Arc::clone(&is_over);
            // It reads nothing either, so that writes block.
            websocket(if request.query("ports").is_some() { V4 } else { V5 }, move |_| {
                is_over.wait();
                Ok(())
            })
        }
    });
    let client = client(&server, Duration::from_millis(300));
    let v1 = CoreV1Api::new(&client);
    let port = || v1.connect_get_namespaced_pod_portforward("pod", "default").ports(80).call().unwrap();
    let mut child = exec(&client).stdin(true).spawn().unwrap();
    let errors: [Error; 7] = [
        exec(&client).call().unwrap_err(),
        v1.connect_get_namespaced_pod_attach("pod", "default").call().unwrap_err(),
        copy_from_pod(&client, "pod", "default", "/a", tempfile::tempdir().unwrap()).call().unwrap_err(),
        io::copy(&mut io::repeat(0), child.stdin.as_mut().unwrap()).unwrap_err().into(),
        child.wait().unwrap_err(),
        port().read(&mut [0]).unwrap_err().into(),
        io::copy(&mut io::repeat(0), &mut port()).unwrap_err().into(),
    ];
    is_over.set(()).unwrap();
    for error in errors {
        assert!(matches!(error, Error::Connection(_)), "{error}");
        assert_says(error, "answered no ping for 300ms (ping_timeout)");
    }
}

#[test]
fn a_quiet_command_lives_on_answered_pings() {
    let server = MockServer::script([websocket(V5, |channels| {
        // Twelve are due within the limit.
        for _ in 0..18 {
            assert!(matches!(channels.0.read().unwrap(), Message::Ping(_)));
            channels.0.flush().unwrap();
        }
        channels.exit(0)
    })]);
    assert_eq!(exec(&client(&server, LIMIT)).call().unwrap().exit_code, 0);
}

#[test]
fn a_slow_reader_is_not_silence() {
    let server = MockServer::script([websocket(V5, |channels| {
        (0..1000).try_for_each(|_| channels.send(1, [7; 32 << 10]))?;
        channels.exit(0)
    })]);
    let mut child = exec(&client(&server, LIMIT)).spawn().unwrap();
    thread::sleep(2 * LIMIT);
    assert_eq!(io::copy(child.stdout.as_mut().unwrap(), &mut io::sink()).unwrap(), 1000 * (32 << 10));
    assert_eq!(child.wait().unwrap(), 0);
}
