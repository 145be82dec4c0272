//! Watches ConfigMaps, stops, and later goes on from the same place.
//!
//! A running watch needs no recovery code: it reconnects, and lists again after a 410, by itself.

mod common;

use kubernetes::{Result, client::*, json};

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let v1 = CoreV1Api::new(client);
        let flags = v1.list_namespaced_config_map(namespace).label_selector("app=flags").timeout_seconds(60);
        let set = |state: &str| {
            v1.patch_namespaced_config_map("beta", namespace, json!({"data": {"state": state}}))
        };
        let metadata = V1ObjectMeta::new().with_name("beta").with_labels([("app", "flags")]);
        v1.create_namespaced_config_map(namespace, V1ConfigMap::new().with_metadata(metadata)).call()?;

        // What exists comes first, as `Added`.
        let mut watch = flags.clone().watch();
        for event in &mut watch {
            match event? {
                WatchEvent::Added(flag) => {
                    println!("{} exists; turning it on", flag.metadata().name());
                    set("on").call()?;
                }
                WatchEvent::Modified(flag) => {
                    println!("{} is {}", flag.metadata().name(), flag.data()["state"]);
                    break;
                }
                WatchEvent::Deleted(flag) => println!("{} is gone", flag.metadata().name()),
            }
        }
        let place = watch.resource_version().unwrap_or_default().to_owned();
        drop(watch);

        // Nobody is watching these two changes, and neither is lost.
        set("off").call()?;
        v1.delete_namespaced_config_map("beta", namespace).call()?;
        for event in flags.resource_version(place).watch().take(2) {
            let event = event?;
            println!("caught up: {} {}", event.type_(), event.object().data()["state"]);
        }
        Ok(())
    })
}
