//! Whole, cut and garbled bytes, however they are split across reads.

use std::io::{self, Read};

use serde_json::json;
use test_support::protobuf::{bytes, envelope, event, head, message, number, pod_list, prefix};

use super::{ProtobufEvents, ProtobufPage};
use crate::{
    Error, Result,
    codec::{Events, Page},
    model::{V1Pod, reflect::Record},
};

struct Pieces(io::Cursor<Vec<u8>>, fastrand::Rng);

impl Read for Pieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.1.usize(1..40).min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

fn source(body: &[u8]) -> Box<Pieces> {
    Box::new(Pieces(io::Cursor::new(body.into()), fastrand::Rng::with_seed(body.len() as u64)))
}

fn list(body: &[u8]) -> Result<Vec<V1Pod>> {
    let mut page = ProtobufPage::new("GET /".into(), V1Pod::schema(), source(body), u64::MAX);
    let mut pods = Vec::new();
    while page.next_item(&mut pods)? {}
    Ok(pods)
}

fn watch(body: &[u8]) -> Result<Vec<V1Pod>> {
    let mut events = ProtobufEvents::new("GET /".into(), V1Pod::schema(), source(body));
    let mut pods = Vec::new();
    while events.next(&mut pods)?.is_some() {}
    Ok(pods)
}

/// Has every form of value that a pod can hold.
fn pod() -> Vec<u8> {
    let entry = |field, key, value: &[u8]| message(field, &[bytes(1, key), bytes(2, value)]);
    let metadata = [
        bytes(1, "web"),
        bytes(2, ""),
        number(7, 0),
        message(8, &[number(1, -1), number(2, 999)]),
        message(9, &[]),
        number(10, 0),
        entry(11, "empty", b""),
        entry(12, "binary", b"a\xe2\x82b"),
        message(17, &[message(7, &[bytes(1, r#"{"f:spec":{}}"#)])]),
    ];
    let port = |field, fields: &[_]| message(field, &[message(1, &[message(3, &[message(1, fields)])])]);
    let container = [
        bytes(1, "a"),
        bytes(3, "sh"),
        bytes(3, ""),
        message(8, &[entry(1, "cpu", &bytes(1, "500m"))]),
        port(10, &[number(1, 0), number(2, -80), bytes(3, "")]),
        port(11, &[number(1, 1), number(2, 0), bytes(3, "http")]),
    ];
    let groups = message(14, &[number(4, 1 << 40), number(4, -2)]);
    let spec = [message(2, &container), message(2, &[]), number(11, 0), groups, number(21, 0)];
    [message(1, &metadata), message(2, &spec), message(3, &[])].concat()
}

fn events() -> Vec<u8> {
    event("ADDED", &envelope("v1", "Pod", &pod())).repeat(2)
}

#[test]
fn a_pod_reads_as_its_json_does() -> Result<()> {
    let expected: V1Pod = serde_json::from_value(json!({
        "metadata": {
            "name": "web", "creationTimestamp": "1969-12-31T23:59:59Z", "deletionGracePeriodSeconds": 0,
            "labels": {"empty": ""}, "annotations": {"binary": "a\u{fffd}\u{fffd}b"},
            "managedFields": [{"fieldsV1": {"f:spec": {}}}],
        },
        "spec": {
            "containers": [{
                "name": "a", "command": ["sh", ""], "resources": {"limits": {"cpu": "500m"}},
                "livenessProbe": {"tcpSocket": {"port": -80}}, "readinessProbe": {"tcpSocket": {"port": "http"}},
            }, {}],
            "securityContext": {"supplementalGroups": [1_i64 << 40, -2]},
            "automountServiceAccountToken": false,
        },
        "status": {},
    }))?;
    let expected = [expected.clone(), expected];
    assert_eq!(list(&pod_list("1", "", &[pod(), pod()]))?, expected);
    assert_eq!(watch(&events())?, expected);
    Ok(())
}

#[test]
fn a_cut_anywhere_is_a_broken_connection() -> Result<()> {
    let body = pod_list("1", "", &[pod(), pod()]);
    // The last four bytes are two empty fields.
    for length in 0..body.len() - 4 {
        assert!(matches!(list(&body[..length]), Err(Error::Connection(_))), "{length}");
    }
    let body = events();
    for length in (1..body.len()).filter(|length| *length != body.len() / 2) {
        assert!(matches!(watch(&body[..length]), Err(Error::Connection(_))), "{length}");
    }
    assert_eq!(watch(&body[..body.len() / 2])?.len(), 1);
    Ok(())
}

#[test]
fn garbled_bytes_give_an_error_or_no_more_objects_than_were_sent() {
    let mut rng = fastrand::Rng::with_seed(13);
    let mut refused = 0;
    for round in 0..20_000 {
        let is_list = round % 2 == 0;
        let mut body = if is_list { pod_list("1", "", &[pod(), pod()]) } else { events() };
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..body.len());
            match rng.u8(..4) {
                0 => drop(body.remove(at)),
                1 => drop(body.splice(at..at, vec![0xff; rng.usize(1..12)])),
                _ => body[at] = rng.u8(..),
            }
        }
        match if is_list { list(&body) } else { watch(&body) } {
            Ok(pods) => assert!(pods.len() <= 2, "{round}"),
            Err(Error::Decode(_) | Error::Connection(_) | Error::Limit(_)) => refused += 1,
            Err(error) => panic!("{round}: {error}"),
        }
    }
    assert!(refused > 15_000, "{refused}");
}

#[test]
fn a_length_past_the_limit_is_refused_before_its_bytes_come() {
    let huge_item = [prefix("v1", "PodList"), head(2, u64::MAX), head(2, 65 << 20)].concat();
    assert!(matches!(list(&huge_item), Err(Error::Limit(_))));
    assert!(matches!(watch(&[0xff; 4]), Err(Error::Limit(_))));
}

#[test]
fn whatever_the_catalogue_lacks_needs_json_even_if_it_is_zero() {
    let in_metadata = |field: Vec<u8>| message(1, &[field]);
    let pods = [
        number(9, 0),
        // Would be the key of an inlined field.
        message(2, &[message(1, &[bytes(201, "")])]),
        message(2, &[message(1, &[message(2, &[bytes(90, "")])])]),
        in_metadata(bytes(15, "")),
        in_metadata(number(1, 1)),
        in_metadata(message(8, &[number(3, 1)])),
        in_metadata(message(11, &[bytes(3, "")])),
        in_metadata(message(17, &[message(7, &[bytes(2, "x")])])),
        message(2, &[number(25, 1 << 40)]),
    ];
    for (index, pod) in pods.into_iter().enumerate() {
        assert!(
            watch(&event("ADDED", &envelope("v1", "Pod", &pod))).is_err_and(|e| e.needs_json()),
            "{index}"
        );
        assert!(list(&pod_list("1", "", &[pod])).is_err_and(|error| error.needs_json()), "{index}");
    }
    for other in [envelope("v2", "PodList", &[]), envelope("v1", "PodList", &message(1, &[number(9, 1)]))] {
        assert!(list(&other).is_err_and(|error| error.needs_json()));
    }
}
