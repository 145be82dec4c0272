//! Kubernetes' own samples, which have every field set.

use std::{fs, path::Path};

use cluster_tests::{for_each_kind, path_from_env};
use kubernetes::{client::*, dynamic::Resources, json};
use test_support::{MockServer, Response, protobuf};

/// Whether the kind's sample was read without asking for JSON. `None` if it has none.
fn compare<T: Resource + PartialEq>(folder: &Path) -> Option<bool> {
    let (group, version) = T::API_VERSION.split_once('/').unwrap_or(("core", T::API_VERSION));
    let read = |extension| fs::read(folder.join(format!("{group}.{version}.{}.{extension}", T::KIND))).ok();
    let expected: T = serde_json::from_slice(&read("json")?).unwrap();
    let event = protobuf::watch_reply(&[protobuf::event("ADDED", &read("pb")?)]);
    let server = MockServer::script([event, Response::failure(400, "BadRequest", "JSON was asked for")]);
    let client = ApiClient::new(Configuration::new(server.url())).unwrap();
    let Ok(event) = Resources::<T>::new(&client).list().resource_version("1").watch().next()? else {
        println!("{} {} needs JSON", T::API_VERSION, T::KIND);
        return Some(false);
    };
    assert!(*event.object() == expected, "{}\n{}", json!(event.object()), json!(expected));
    Some(true)
}

#[test]
#[ignore = "needs K8S_FIXTURES: the folder testdata/HEAD of kubernetes/api"]
#[allow(deprecated)]
fn each_sample_reads_the_same_from_protobuf() {
    let (folder, checks) = (path_from_env("K8S_FIXTURES"), for_each_kind!(compare));
    let outcomes: Vec<bool> = checks.iter().filter_map(|check| check(&folder)).collect();
    println!("{} kinds have a sample", outcomes.len());
    assert!(!outcomes.is_empty() && !outcomes.contains(&false));
}
