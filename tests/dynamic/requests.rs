use kubernetes::{
    Error,
    client::V1ConfigMap,
    dynamic::{DynamicClient, Resources},
    json,
};
use test_support::{MockServer, Response};

use crate::{absent, client, sent};

fn taken() -> Response {
    Response::failure(409, "AlreadyExists", "taken")
}

#[test]
fn a_write_that_loses_a_race_starts_over() {
    let body = json!({"metadata": {"name": "a"}});
    for method in ["GET", "PATCH"] {
        let server = MockServer::script([
            absent("a"),
            taken(),
            absent("a"),
            taken(),
            Response::json(200, body.clone()),
        ]);
        let maps = Resources::<V1ConfigMap>::new(&client(&server));
        let outcome = if method == "GET" { maps.get_or_create(&body) } else { maps.create_or_update(&body) };
        assert!(!outcome.unwrap().1);
        let methods: Vec<_> = server.requests().into_iter().map(|request| request.method).collect();
        assert_eq!(methods, [method, "POST", method, "POST", method]);
    }
}

#[test]
fn a_race_that_is_never_won_ends() {
    let server = MockServer::start(|request| if request.method == "POST" { taken() } else { absent("a") });
    let outcome =
        Resources::<V1ConfigMap>::new(&client(&server)).get_or_create(json!({"metadata": {"name": "a"}}));
    assert!(outcome.unwrap_err().is_already_exists());
}

#[test]
fn a_request_that_makes_no_sense_is_not_sent() {
    let server = MockServer::start(|_| Response::json(200, json!({})));
    let (maps, dynamic) =
        (Resources::<V1ConfigMap>::new(&client(&server)), DynamicClient::new(&client(&server)));
    let outcomes = [
        maps.all_namespaces().delete_collection().call().err(),
        maps.all_namespaces().create(json!({"metadata": {"namespace": "a"}})).call().err(),
        maps.all_namespaces().read("a").call().err(),
        maps.in_namespace("").list().call().err(),
        maps.delete("").call().err(),
        maps.create(json!("kind: ConfigMap")).call().err(),
        maps.apply(json!({"metadata": 1})).call().err(),
        maps.get_or_create(json!({"metadata": {"generateName": "a-"}})).err(),
        maps.create_or_update(json!([])).err(),
        dynamic.request("BREW", "/").call().err(),
        dynamic.request("GET", &server.url()).call().err(),
    ];
    for (index, outcome) in outcomes.iter().enumerate() {
        assert!(matches!(outcome, Some(Error::Input(_))), "{index}: {outcome:?}");
    }
    assert_eq!(sent(&server), [""; 0]);
}
