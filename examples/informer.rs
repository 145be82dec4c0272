//! Keeps a local copy of some ConfigMaps, hears of each change, and reads the copy without a request.

mod common;

use std::sync::mpsc;

use common::TIMEOUT;
use kubernetes::{
    Error, Result,
    client::*,
    informer::{Event, SharedInformer},
    json,
};

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let v1 = CoreV1Api::new(client);
        let informer =
            SharedInformer::new(v1.list_namespaced_config_map(namespace).label_selector("app=shop"));

        // A handler runs on a thread of its own.
        let (sender, news) = mpsc::channel();
        informer.add_event_handler(move |event| {
            let _ = sender.send(match event {
                Event::Added(new) => format!("added {}", new.metadata().name()),
                Event::Modified { old, new } => {
                    format!("price {} is now {}", old.data()["price"], new.data()["price"])
                }
                Event::Deleted(old) => format!("deleted {}", old.metadata().name()),
                other => format!("{other:?}"),
            });
        })?;
        informer.start()?;
        informer.wait_for_sync(TIMEOUT)?;

        for name in ["tea", "cake"] {
            let body = json!({"metadata": {"name": name, "labels": {"app": "shop"}}, "data": {"price": "3"}});
            v1.create_namespaced_config_map(namespace, body).call()?;
        }
        v1.patch_namespaced_config_map("tea", namespace, json!({"data": {"price": "4"}})).call()?;
        v1.delete_namespaced_config_map("cake", namespace).call()?;
        for _ in 0..4 {
            println!("{}", news.recv_timeout(TIMEOUT).map_err(Error::other)?);
        }

        for item in informer.cache().list() {
            println!("cached: {} at {}", item.metadata().name(), item.data()["price"]);
        }
        Ok(())
    })
}
