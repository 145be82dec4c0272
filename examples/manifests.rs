//! Creates, applies and deletes objects from a file, from a folder and from JSON.

mod common;

use std::path::Path;

use kubernetes::{Result, client::*, json, utils};

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/yaml");
    common::in_own_namespace(|client, namespace| {
        // A document is a valid body for a typed call.
        for document in utils::read_manifests(folder.join("settings.yaml"))? {
            let settings = CoreV1Api::new(client).create_namespaced_config_map(namespace, document).call()?;
            println!("the greeting is {}", settings.data()["greeting"]);
        }

        // These take objects of any kind.
        utils::create_from_yaml(client, folder.join("shop.yaml"))
            .namespace(namespace)
            .verbose(true)
            .call()?;
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "shop"}});
        utils::create_from_dict(client, secret).namespace(namespace).verbose(true).call()?;

        // A create fails on what exists, and an apply does not.
        match utils::create_from_directory(client, &folder).namespace(namespace).call() {
            Err(error) if error.is_already_exists() => println!("the folder's objects exist already"),
            outcome => println!("created {} objects", outcome?.len()),
        }
        let applied = utils::apply_from_yaml(client, &folder).namespace(namespace).call()?;
        println!("applied {} objects", applied.len());

        let deleted = utils::delete_from_yaml(client, &folder).namespace(namespace).call()?;
        println!("deleted {} objects", deleted.len());
        Ok(())
    })
}
