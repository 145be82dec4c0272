//! Requests that no well-behaved client sends.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use fastrand::Rng;
use kubernetes::{Error, dynamic::DynamicClient};
use test_support::awkward;

use super::*;

fn exchange(fake: &FakeCluster, request: &str) -> String {
    let mut socket = TcpStream::connect(fake.url().trim_start_matches("http://")).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    let mut reply = String::new();
    socket.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn http_as_other_clients_speak_it() {
    let (fake, v1) = start();
    let head = "POST /api/v1/nodes HTTP/1.1\r\nconnection: close\r\ncontent-type: application/yaml\r\n";
    let chunks = "transfer-encoding: chunked\r\n\r\na\r\nmetadata: \r\n9\r\n{name: a}\r\n0\r\n\r\n";
    assert!(exchange(&fake, &format!("{head}{chunks}")).starts_with("HTTP/1.1 201"));
    assert!(exchange(&fake, "nonsense\r\n\r\n").starts_with("HTTP/1.1 400"));

    let huge = json!({"metadata": {"name": "a"}, "data": {"k": "x".repeat(4 << 20)}});
    assert_eq!(v1.create_namespaced_config_map("default", huge).call().unwrap_err().status(), Some(413));
}

#[test]
fn a_json_patch_cannot_blow_an_object_up() {
    let (fake, v1) = start();
    fake.add(object("Pod", "a")).unwrap();
    let doubling = |step| json!({"op": "copy", "from": "/metadata", "path": format!("/metadata/{step}")});
    let nesting = |_| json!({"op": "copy", "from": "/status", "path": "/status/phase"});
    for patch in [(0..100).map(doubling).collect::<Value>(), (0..200).map(nesting).collect()] {
        let error = v1.patch_namespaced_pod("a", "default", patch).call().unwrap_err();
        assert!(error.to_string().contains("copies too much or nests too deeply"), "{error}");
    }
}

/// Random JSON under the names that the fake looks at.
fn body(rng: &mut Rng, depth: u8) -> Value {
    const NAMES: &str = "metadata metadata metadata spec status name labels finalizers data stringData containers \
        replicas selector template dryRun preconditions deleteOptions generation $patch $retainKeys \
        $setElementOrder/containers $deleteFromPrimitiveList/finalizers";
    let names: Vec<_> = NAMES.split(' ').collect();
    match rng.u8(..8) {
        0..5 if depth > 0 => {
            (0..rng.u8(..3)).map(|_| (*rng.choice(&names).unwrap(), body(rng, depth - 1))).collect()
        }
        5 if depth > 0 => json!([body(rng, depth - 1)]),
        6 => json!(rng.choice(["a", "delete", "replace"])),
        _ => {
            rng.choice([json!(null), json!(true), json!(-1), json!(i64::MAX), json!(0.5), json!("")]).unwrap()
        }
    }
}

/// A panic on the server's thread would show as a lost connection.
#[test]
fn every_request_gets_an_answer() {
    let (fake, _) = start();
    fake.add_crd("example.com/v1", "Backup", "backups").unwrap();
    let (dynamic, mut rng) = (DynamicClient::new(&fake.client()), Rng::with_seed(7));
    let kinds = [
        ("v1", "Pod", "/api/v1/namespaces/default/pods/a"),
        ("v1", "Secret", "/api/v1/namespaces/default/secrets/a"),
        ("apps/v1", "Deployment", "/apis/apps/v1/namespaces/default/deployments/a"),
        ("example.com/v1", "Backup", "/apis/example.com/v1/namespaces/default/backups/a"),
    ];
    for _ in 0..3000 {
        let (api_version, kind, path) = rng.choice(kinds).unwrap();
        let mut seed = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}});
        fake.add(&seed).unwrap();
        let mut sent = body(&mut rng, 4);
        if let Some(fields) = sent.as_object_mut().filter(|_| rng.bool()) {
            seed.as_object_mut().unwrap().append(fields);
            sent = seed;
        }
        let subresource = rng.choice(["", "", "", "/status", "/scale", "/eviction"]).unwrap();
        let patch = rng.choice([
            "merge-patch+json",
            "strategic-merge-patch+json",
            "apply-patch+yaml",
            "json-patch+json",
        ]);
        let target = format!("{path}{subresource}?fieldManager=me");
        let request = match rng.choice(["PATCH", "PATCH", "PATCH", "PUT", "POST", "DELETE", "GET"]).unwrap() {
            "GET" => {
                let option = rng.choice(["labelSelector", "fieldSelector", "continue", "limit"]).unwrap();
                dynamic.request("GET", path.trim_end_matches("/a")).query(option, awkward::string(&mut rng))
            }
            "PATCH" => dynamic
                .request("PATCH", &target)
                .header("Content-Type", format!("application/{}", patch.unwrap()))
                .body(&sent),
            method => dynamic.request(method, &target).body(&sent),
        };
        let outcome = request.query("fieldValidation", "Ignore").call();
        assert!(matches!(outcome, Ok(_) | Err(Error::Api(_))), "{target} {sent}: {outcome:?}");
    }
}

/// Puts something odd in a random place of `value`.
fn spoil(value: &mut Value, rng: &mut Rng) {
    let inner = match value {
        Value::Object(fields) => rng.choice(fields.values_mut()),
        Value::Array(items) => rng.choice(items),
        _ => None,
    };
    if let Some(inner) = inner.filter(|_| rng.u8(..8) > 0) {
        return spoil(inner, rng);
    }
    *value = match value {
        Value::Number(_) => json!(rng.choice([0, -1, i32::MAX, i32::MIN])),
        Value::String(_) => awkward::string(rng).into(),
        _ => rng.choice([json!(null), json!({}), json!([]), json!([null]), json!([{}])]).unwrap(),
    };
}

#[test]
fn every_spoiled_object_gets_an_answer_from_admission() {
    let samples = include_str!("../cluster/tests/fake/admitted.yaml");
    let (samples, mut rng) =
        (kubernetes::utils::read_manifests_from_str(samples).unwrap(), Rng::with_seed(7));
    let fake = FakeCluster::builder().admission(true).start().unwrap();
    fake.add(object("Namespace", "admitted")).unwrap();
    let (dynamic, mut codes) = (DynamicClient::new(&fake.client()), std::collections::BTreeSet::new());
    for _ in 0..1500 {
        let mut sent = rng.choice(&samples).unwrap().clone();
        let [api_version, kind, name] = ["/apiVersion", "/kind", "/metadata/name"]
            .map(|it| sent.pointer(it).unwrap().as_str().unwrap().to_owned());
        let plural = dynamic.resource(&api_version, &kind).unwrap().api_resource().plural.clone();
        let at = wire::Collection::namespaced(&fake.client(), &api_version, "admitted", &plural);
        let at = at.with("fieldManager", rng.choice(["one", "two", "kubectl"]).unwrap());
        (0..rng.u8(..3)).for_each(|_| spoil(&mut sent, &mut rng));
        let answer = match rng.u8(..4) {
            _ if !sent.is_object() => continue,
            0 => at.with("dryRun", "All").create(sent),
            1 => at.put(&name, sent),
            _ => at.with("force", if rng.bool() { "true" } else { "false" }).patch(&name, wire::APPLY, sent),
        };
        codes.insert(answer.code);
    }
    assert!([200, 201, 400, 409, 422].iter().all(|code| codes.contains(code)), "{codes:?}");
}
