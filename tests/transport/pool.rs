use std::{
    io::Write,
    sync::{Arc, Barrier},
    thread,
};

use super::*;

#[test]
fn thirty_two_threads_need_thirty_two_connections() {
    const THREADS: usize = 32;
    let (ca, all_in_flight) = (Ca::generate(), Arc::new(Barrier::new(THREADS)));
    let server = MockServer::start_tls(&ca, move |_| {
        all_in_flight.wait();
        ok()
    });
    let client = client(settings(&server).with_ca_cert_data(ca.pem()));
    for _burst in 0..5 {
        thread::scope(|scope| (0..THREADS).for_each(|_| drop(scope.spawn(|| get(&client).unwrap()))));
    }
    assert_eq!(server.connections(), THREADS);
}

#[test]
fn a_refusal_keeps_its_connection() {
    let server = MockServer::script([Response::failure(404, "NotFound", "no"), ok()]);
    let client = client(settings(&server));
    assert!(get(&client).unwrap_err().is_not_found());
    post(&client).unwrap();
    assert_eq!(server.connections(), 1);
}

#[test]
fn a_connection_closed_while_idle_does_not_fail_a_write() {
    let ca = Ca::generate();
    let server = MockServer::start_tls(&ca, |_| ok());
    let client = client(settings(&server).with_ca_cert_data(ca.pem()).with_retries(0));
    post(&client).unwrap();
    server.close_connections();
    thread::sleep(Duration::from_millis(100));
    post(&client).unwrap();
    assert_eq!((server.requests().len(), server.connections()), (2, 2));
}

#[test]
fn bodies_of_any_size_arrive_whole() {
    let ca = Ca::generate();
    let server = MockServer::start_tls(&ca, |_| ok());
    let client = client(settings(&server).with_ca_cert_data(ca.pem()).with_token("t"));
    for size in [0, 16_384, 131_072, 1 << 20] {
        post_bytes(&client, size).unwrap();
        let request = server.requests().pop().unwrap();
        assert_eq!(request.json()["data"]["filler"].as_str().unwrap().len(), size);
        assert_eq!(request.header("authorization"), Some("Bearer t"));
    }
}

#[test]
fn a_refusal_that_interrupts_an_upload_is_reported() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let client = client(Configuration::new(format!("http://{}", listener.local_addr().unwrap())));
    thread::spawn(move || {
        let (mut tcp, _) = listener.accept().unwrap();
        tcp.peek(&mut [0]).unwrap();
        tcp.write_all(b"HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n").unwrap();
    });
    assert_eq!(post_bytes(&client, 16 << 20).unwrap_err().status(), Some(413));
}
