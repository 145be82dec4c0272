//! Defines two custom kinds, and uses them through `CustomObjectsApi`, `DynamicClient` and a type of its own.

mod common;

use kubernetes::{
    Result, Value,
    client::*,
    dynamic::{DynamicClient, Resources},
    json, utils,
};
use serde::{Deserialize, Serialize};

const GROUP: &str = "examples.kubernetes-blocking.example";

#[derive(Deserialize, Serialize)]
struct Backup {
    metadata: V1ObjectMeta,
    spec: BackupSpec,
}

#[derive(Deserialize, Serialize)]
struct BackupSpec {
    days: u32,
}

impl Resource for Backup {
    const API_VERSION: &'static str = "examples.kubernetes-blocking.example/v1";
    const KIND: &'static str = "Backup";
    const PLURAL: &'static str = "backups";
    const NAMESPACED: bool = true;

    fn metadata(&self) -> &V1ObjectMeta {
        &self.metadata
    }
}

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let definitions =
            [definition("Backup", "backups", "Namespaced"), definition("Vault", "vaults", "Cluster")];
        // This returns once the kinds are served.
        let applied = utils::apply_from_dict(client, &definitions).verbose(true).call();
        let outcome = applied.and_then(|_| use_the_kinds(client, namespace));
        let delete = utils::delete_from_dict(client, &definitions).ignore_not_found(true).verbose(true);
        outcome.and(delete.wait(common::TIMEOUT).call().map(drop))
    })
}

fn use_the_kinds(client: &ApiClient, namespace: &str) -> Result<()> {
    let custom = CustomObjectsApi::new(client);
    let object = |kind: &str, name: &str| json!({"apiVersion": Backup::API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": {"days": 7}});

    custom
        .create_namespaced_custom_object(GROUP, "v1", namespace, "backups", object("Backup", "nightly"))
        .call()?;
    let longer = json!({"spec": {"days": 30}});
    custom.patch_namespaced_custom_object(GROUP, "v1", namespace, "backups", "nightly", longer).call()?;
    let backup = custom.get_namespaced_custom_object(GROUP, "v1", namespace, "backups", "nightly").call()?;
    println!("nightly is kept for {} days", backup["spec"]["days"]);

    custom.create_cluster_custom_object(GROUP, "v1", "vaults", object("Vault", "offsite")).call()?;
    let vaults = DynamicClient::new(client).resource(Backup::API_VERSION, "Vault")?;
    for vault in vaults.list().call()? {
        println!("found the vault {}", vault["metadata"]["name"]);
    }
    custom.delete_cluster_custom_object(GROUP, "v1", "vaults", "offsite").call()?;

    let backups = Resources::<Backup>::new(client).in_namespace(namespace);
    backups
        .create(Backup { metadata: V1ObjectMeta::new().with_name("weekly"), spec: BackupSpec { days: 90 } })
        .call()?;
    for backup in backups.list().call()? {
        println!("typed: {} {}", backup.metadata.name(), backup.spec.days);
    }
    Ok(())
}

fn definition(kind: &str, plural: &str, scope: &str) -> Value {
    let spec = json!({"type": "object", "properties": {"days": {"type": "integer"}}});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{GROUP}")},
        "spec": {
            "group": GROUP,
            "names": {"kind": kind, "plural": plural},
            "scope": scope,
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}
