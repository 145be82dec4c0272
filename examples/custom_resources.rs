//! Defines two custom kinds, and uses them through `CustomObjectsApi`, `DynamicClient` and a type of its own.
//!
//! Needs the feature `schemars`.

mod common;

use kubernetes::{
    Result,
    client::*,
    crd::Definition,
    dynamic::{DynamicClient, Resources},
    json,
    schemars::{self, JsonSchema},
    utils,
};
use serde::{Deserialize, Serialize};

const GROUP: &str = "examples.kubernetes-blocking.example";

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
struct Retention {
    /// How long to keep it.
    days: u32,
}

kubernetes::custom_resource! {
    #[kind("examples.kubernetes-blocking.example/v1", "Backup", "backups", Namespaced)]
    struct Backup { spec: Retention }
}

kubernetes::custom_resource! {
    #[kind("examples.kubernetes-blocking.example/v1", "Vault", "vaults", Cluster)]
    struct Vault { spec: Retention }
}

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let definitions =
            [Definition::of::<Backup>().column("Days", ".spec.days"), Definition::of::<Vault>()];
        let installed = definitions.iter().try_for_each(|definition| {
            println!("installed {}", definition.install(client).call()?.metadata().name());
            Ok(())
        });
        let outcome = installed.and_then(|()| use_the_kinds(client, namespace));
        let delete = utils::delete_from_dict(client, [definitions[0].build()?, definitions[1].build()?]);
        outcome.and(delete.ignore_not_found(true).verbose(true).wait(common::TIMEOUT).call().map(drop))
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
    backups.create(Backup::new("weekly", Retention { days: 90 })).call()?;
    for backup in backups.list().call()? {
        println!("typed: {} {}", backup.metadata.name(), backup.spec.days);
    }
    Ok(())
}
