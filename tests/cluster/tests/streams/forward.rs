use std::{
    io::{ErrorKind, Read, Write},
    net::{Shutdown, TcpStream},
    sync::Barrier,
    thread,
    time::Duration,
};

use cluster_tests::{busybox_pod, eventually, eventually_some};
use kubernetes::utils::resolve_service;
use serde_json::json;

use crate::{NAME, Pod, assert_says, random_bytes};

/// Echoes on port 7000 and serves HTTP on 8080.
pub const SERVERS: &str =
    "mkdir /www; echo hello >/www/index.html; httpd -p 8080 -h /www; exec nc -ll -p 7000 -e cat";
const GET: &[u8] = b"GET / HTTP/1.0\r\n\r\n";

pub fn wait_for_servers(pod: &Pod) {
    eventually("the servers to listen", || pod.sh("netstat -ltn").contains(":7000"));
}

fn assert_echoes<'a, S: Sync>(stream: &'a S, bytes: &[u8])
where
    &'a S: Read + Write,
{
    let mut echoed = vec![0; bytes.len()];
    thread::scope(|scope| {
        scope.spawn(move || { stream }.write_all(bytes).unwrap());
        { stream }.read_exact(&mut echoed).unwrap();
    });
    assert!(echoed == bytes);
}

#[test]
fn a_stream_reads_and_writes() {
    let pod = Pod::run(SERVERS);
    wait_for_servers(&pod);
    let mut echo = pod.forward(7000).call().unwrap();
    echo.set_read_timeout(Some(Duration::from_millis(50)));
    assert_eq!(echo.read(&mut [0]).unwrap_err().kind(), ErrorKind::TimedOut);
    echo.set_read_timeout(None);
    assert_echoes(&echo, &random_bytes(3, 20 << 20));
    echo.stopper().stop();
    assert_says(echo.read(&mut [0]).unwrap_err(), "stopped");

    let post = pod.v1().connect_post_namespaced_pod_portforward(NAME, pod.namespace.name());
    let mut web = post.ports(8080).call().unwrap();
    web.write_all(GET).unwrap();
    assert!(std::io::read_to_string(web).unwrap().ends_with("\r\n\r\nhello\n"));

    let refusal = pod.forward(9).call().unwrap().read(&mut [0]).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::ConnectionRefused, "{refusal}");
}

#[test]
fn a_listener_serves_sixteen_connections_at_once() {
    let pod = Pod::run(SERVERS);
    wait_for_servers(&pod);
    let listener = pod.forward(7000).listen("127.0.0.1:0").unwrap();
    let (address, all_open) = (listener.local_addr(), &Barrier::new(16));
    let clients: Vec<_> = (0..16).map(|_| TcpStream::connect(address).unwrap()).collect();
    clients.iter().for_each(|client| assert_echoes(client, b"ready"));
    thread::scope(|scope| {
        for (seed, client) in (0..).zip(&clients) {
            scope.spawn(move || {
                all_open.wait();
                assert_echoes(client, &random_bytes(seed, 1 << 20));
            });
        }
    });
    assert!(listener.take_error().is_none());
    drop(listener);
    assert_eq!((&clients[0]).read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_listener_outlives_a_refused_connection() {
    let pod = Pod::run("mkdir /www; echo hello >/www/index.html; exec sleep 3600");
    let listener = pod.forward(8080).listen("127.0.0.1:0").unwrap();
    assert_eq!(TcpStream::connect(listener.local_addr()).unwrap().read(&mut [0]).unwrap(), 0);
    assert_says(listener.take_error().unwrap(), "connection refused");

    pod.sh("httpd -p 8080 -h /www >/dev/null 2>&1");
    let mut client = TcpStream::connect(listener.local_addr()).unwrap();
    client.write_all(GET).unwrap();
    client.shutdown(Shutdown::Write).unwrap();
    assert!(std::io::read_to_string(client).unwrap().ends_with("hello\n"));

    let absent = pod.v1().connect_get_namespaced_pod_portforward("absent", pod.namespace.name());
    assert!(absent.ports(80).listen("127.0.0.1:0").unwrap_err().is_not_found());
    assert_says(pod.forward(80).listen(listener.local_addr()).unwrap_err(), "cannot listen on");
}

#[test]
fn what_is_written_before_a_close_arrives() {
    let pod = Pod::run(
        "printf '#!/bin/sh\\nwc -c >>/counts' >/count; chmod +x /count; touch /counts; exec nc -ll -p 7000 -e /count",
    );
    wait_for_servers(&pod);
    let bytes = vec![7; 8_000_000];
    pod.forward(7000).call().unwrap().write_all(&bytes).unwrap();
    let listener = pod.forward(7000).listen("127.0.0.1:0").unwrap();
    TcpStream::connect(listener.local_addr()).unwrap().write_all(&bytes).unwrap();
    eventually("both counts", || pod.sh("cat /counts").lines().count() == 2);
    assert_eq!(pod.sh("cat /counts"), "8000000\n8000000\n");
}

#[test]
fn a_service_resolves_to_a_ready_pod() {
    let mut manifest = busybox_pod(NAME, SERVERS);
    manifest["metadata"]["labels"] = json!({"app": "web"});
    manifest["spec"]["containers"][0]["ports"] = json!([{"name": "echo", "containerPort": 7000}]);
    let pod = Pod::start(manifest.clone());
    manifest["metadata"]["name"] = "first-but-unready".into();
    manifest["spec"]["containers"][0]["readinessProbe"] = json!({"exec": {"command": ["false"]}});
    pod.namespace.start_pod(manifest);
    let ports = json!([
        {"name": "http", "port": 80, "targetPort": 8080},
        {"name": "named", "port": 7, "targetPort": "echo"},
        {"name": "lost", "port": 8, "targetPort": "nowhere"},
        {"name": "dns", "port": 53, "protocol": "UDP"},
    ]);
    for (name, selector) in
        [("web", json!({"app": "web"})), ("empty", json!({"app": "x"})), ("bare", json!({}))]
    {
        let service = json!({"metadata": {"name": name}, "spec": {"selector": selector, "ports": ports}});
        pod.v1().create_namespaced_service(pod.namespace.name(), service).call().unwrap();
    }
    let resolve = |name, port: &str| resolve_service(&pod.client, name, pod.namespace.name(), port);
    let target = eventually_some("a ready pod", || resolve("web", "http").ok());
    assert_eq!((target.pod.as_str(), target.port), (NAME, 8080));
    assert_eq!(resolve_service(&pod.client, "web", pod.namespace.name(), 7).unwrap().port, 7000);
    assert_says(resolve("web", "53").unwrap_err(), "no TCP port 53; it has [80 http, 7 named, 8 lost]");
    assert_says(resolve("web", "lost").unwrap_err(), "none of its ready pods");
    assert_says(resolve("empty", "80").unwrap_err(), "no ready pod");
    assert_says(resolve("bare", "80").unwrap_err(), "no selector");
    assert!(resolve("absent", "80").unwrap_err().is_not_found());
}
