//! Creates, lists, patches, watches and deletes ConfigMaps, in a namespace of its own.
//!
//! `cargo run --example quickstart` needs no cluster: it runs on the fake one.
//! `cargo run --example quickstart -- --cluster` runs on your kubeconfig's current context.

use std::{env, time::Duration};

use kubernetes::{Error, Result, client::*, config, json, testing::FakeCluster};

fn main() -> Result<()> {
    match env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [] => {
            let fake = FakeCluster::start()?;
            println!("Using a fake cluster at {}. Pass --cluster to use your own.", fake.url());
            in_own_namespace(&fake.client())
        }
        [flag] if flag == "--cluster" => {
            let client = ApiClient::new(config::load_config()?)?;
            println!("Using the cluster at {}.", client.configuration().host);
            in_own_namespace(&client)
        }
        _ => Err(Error::other("usage: quickstart [--cluster]")),
    }
}

fn in_own_namespace(client: &ApiClient) -> Result<()> {
    let v1 = CoreV1Api::new(client);
    let created = v1.create_namespace(json!({"metadata": {"generateName": "quickstart-"}})).call()?;
    let namespace = created.metadata().name();
    println!("created namespace {namespace}");

    // The namespace goes even if the tour fails.
    let outcome = tour(&v1, namespace);
    v1.delete_namespace(namespace).call()?;
    v1.read_namespace(namespace).wait_deleted(Duration::from_secs(180))?;
    println!("deleted namespace {namespace}");
    outcome
}

fn tour(v1: &CoreV1Api, namespace: &str) -> Result<()> {
    for (name, greeting) in [("english", "hello"), ("french", "bonjour")] {
        let config_map = V1ConfigMap::new()
            .with_metadata(V1ObjectMeta::new().with_name(name).with_labels([("app", "greeter")]))
            .with_data([("greeting", greeting)]);
        v1.create_namespaced_config_map(namespace, config_map).call()?;
        println!("created {name}");
    }

    let greeters = v1.list_namespaced_config_map(namespace).label_selector("app=greeter");
    let list = greeters.clone().call()?;
    for config_map in &list {
        println!("listed {}: {}", config_map.metadata().name(), config_map.data()["greeting"]);
    }

    let patch = json!({"data": {"greeting": "good morning"}});
    let patched = v1.patch_namespaced_config_map("english", namespace, patch).call()?;
    println!("patched english: {}", patched.data()["greeting"]);

    v1.delete_namespaced_config_map("french", namespace).call()?;
    println!("deleted french");

    // A watch from the list's version reports every change since the list.
    for event in greeters.resource_version(list.metadata().resource_version()).watch().take(2) {
        let event = event?;
        println!("watched {} {}", event.type_(), event.object().metadata().name());
    }
    Ok(())
}
