use std::{
    io::{self, Read, Write},
    thread,
    time::Duration,
};

use cluster_tests::{cluster, configuration};
use kubernetes::client::ApiClient;
use test_support::Relay;

use crate::{
    NAME, Pod, assert_says,
    forward::{SERVERS, wait_for_servers},
};

const LIMIT: Duration = Duration::from_secs(10);

#[test]
fn quiet_streams_and_slow_readers_live_on_until_the_link_falls_silent() {
    let (mut pod, relay) = (Pod::run(SERVERS), Relay::start(cluster().address()));
    wait_for_servers(&pod);
    pod.client =
        ApiClient::new(configuration().with_host(relay.https_url()).with_ping_timeout(LIMIT)).unwrap();
    let mut quiet = pod.exec(&["sleep", "3600"]).spawn().unwrap();
    let mut attached =
        pod.v1().connect_get_namespaced_pod_attach(NAME, pod.namespace.name()).spawn().unwrap();
    let mut unread = pod.exec(&["head", "-c", "50000000", "/dev/zero"]).spawn().unwrap();
    let mut port = pod.forward(7000).call().unwrap();

    thread::sleep(2 * LIMIT);
    assert_eq!((quiet.try_wait().unwrap(), attached.try_wait().unwrap()), (None, None));
    assert_eq!(io::copy(unread.stdout.as_mut().unwrap(), &mut io::sink()).unwrap(), 50_000_000);
    assert_eq!(unread.wait().unwrap(), 0);
    port.write_all(b"x").unwrap();
    port.read_exact(&mut [0]).unwrap();

    relay.stall();
    assert_says(quiet.wait().unwrap_err(), "ping_timeout");
    assert_says(attached.wait().unwrap_err(), "ping_timeout");
    assert_says(port.read(&mut [0]).unwrap_err(), "ping_timeout");
}
