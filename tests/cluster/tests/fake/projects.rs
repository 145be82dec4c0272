//! Other projects' manifests, which this repository does not hold, as dry runs on both servers.

use std::{collections::BTreeMap, fs};

use cluster_tests::{ControlPlane, PATIENCE, path_from_env};
use kubernetes::{Value, dynamic::DynamicClient, json, utils};

use crate::admission::{Pair, disagreement};

/// The objects in each project's folder `name`, with their files. Some files there are no manifests.
fn read(name: &str) -> Vec<(String, Value)> {
    let projects = fs::read_dir(path_from_env("PROJECTS")).unwrap();
    let folders = projects.filter_map(|project| fs::read_dir(project.unwrap().path().join(name)).ok());
    let mut objects = Vec::new();
    for file in folders.flatten().map(|file| file.unwrap().path()) {
        match utils::read_manifests(&file) {
            Ok(found) => objects.extend(found.into_iter().map(|object| (file.display().to_string(), object))),
            Err(error) => println!("not sent: {error}"),
        }
    }
    objects
}

#[test]
#[ignore = "needs the feature `cel`, and PROJECTS: a folder of projects with `crds`, `examples` and `invalid`"]
fn every_object_gets_the_same_verdict_and_defaults() {
    // With controllers, for the plugin that looks up a pod's service account.
    let plane = ControlPlane::builder().controllers().flag("--allow-privileged=true").start();
    let pair = Pair::with(plane.client());
    let objects = ["crds", "examples", "invalid"].map(read);
    let (mut counts, mut disagreements) = (BTreeMap::<_, usize>::new(), Vec::new());
    for (index, folder) in objects.iter().enumerate() {
        for (file, object) in folder {
            let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
            pair.create_namespace(namespace);
            let account =
                json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}});
            pair.collections(&account, namespace)
                .unwrap()
                .iter()
                .for_each(|at| drop(at.create(account.clone())));
            let Some(collections) = pair.collections(object, namespace) else {
                let [api_version, kind] = ["apiVersion", "kind"].map(|field| object[field].as_str().unwrap());
                assert!(DynamicClient::new(&pair.clients[1]).resource(api_version, kind).is_err(), "{file}");
                *counts.entry("of a kind that neither server has").or_default() += 1;
                continue;
            };
            let answers = collections.map(|at| at.with("dryRun", "All").create(object.clone()));
            *counts.entry(if answers[0].code < 300 { "accepted" } else { "refused" }).or_default() += 1;
            disagreements
                .extend(disagreement(&answers).map(|how| format!("{file}, {}: {how}", object["kind"])));
        }
        if index == 0 {
            let all = folder.iter().map(|(_, object)| object);
            let definitions: Vec<_> =
                all.filter(|object| object["kind"] == "CustomResourceDefinition").collect();
            for client in &pair.clients {
                utils::apply_from_dict(client, &definitions).wait(PATIENCE).call().unwrap();
            }
        }
    }
    println!("{counts:?}, and {} that the fake treats otherwise", disagreements.len());
    assert!(counts["accepted"] > 0 && disagreements.is_empty(), "{}", disagreements.join("\n"));
}
