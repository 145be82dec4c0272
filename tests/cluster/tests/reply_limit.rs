//! The default limit on a reply, at its full size. It takes too much memory for `cargo test`.

use std::io::Write;

use kubernetes::{Error, Value, client::*};
use test_support::{MockServer, Response, subprocess};

#[test]
fn an_endless_reply_is_refused_at_one_gibibyte() {
    if !subprocess::is_child() {
        subprocess::passes(&mut subprocess::this_test_capped(1024 + 128));
        return;
    }
    let server = MockServer::script([Response::raw(|peer| {
        peer.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        loop {
            peer.write_all(&[b' '; 1 << 16])?;
        }
    })]);
    let client = ApiClient::new(Configuration::new(server.url())).unwrap();
    let error = CoreV1Api::new(&client).list_node().call_as::<Value>().unwrap_err();
    assert!(matches!(error, Error::Limit(_)) && error.to_string().contains("1073741824"), "{error}");
}
