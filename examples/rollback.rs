//! Updates a StatefulSet, lists its revisions and goes back to the first. A DaemonSet keeps revisions in the same way.

mod common;

use common::TIMEOUT;
use kubernetes::{Error, Result, client::*, json, utils};

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let apps = AppsV1Api::new(client);
        let report = |step: &str| -> Result<()> {
            let db = apps
                .read_namespaced_stateful_set("db", namespace)
                .wait_until(TIMEOUT, utils::rollout_complete)?;
            println!("{step}: release {}", db.spec().template().metadata().labels()["release"]);
            Ok(())
        };

        let labels = json!({"app": "db", "release": "one"});
        let template =
            json!({"metadata": {"labels": labels}, "spec": common::shell_pod("db", "sleep 3600").spec()});
        let spec =
            json!({"serviceName": "db", "selector": {"matchLabels": {"app": "db"}}, "template": template});
        apps.create_namespaced_stateful_set(namespace, json!({"metadata": {"name": "db"}, "spec": spec}))
            .call()?;
        report("created")?;

        let update = json!({"spec": {"template": {"metadata": {"labels": {"release": "two"}}}}});
        apps.patch_namespaced_stateful_set("db", namespace, update).call()?;
        report("updated")?;

        let revisions =
            apps.list_namespaced_controller_revision(namespace).label_selector("app=db").call()?;
        println!("{} revisions", revisions.items().len());
        let first = revisions.items().iter().min_by_key(|revision| revision.revision());

        // A revision's data is the patch that restores it.
        let patch =
            first.and_then(V1ControllerRevision::data).ok_or_else(|| Error::other("db has no revision"))?;
        apps.patch_namespaced_stateful_set("db", namespace, patch).call()?;
        report("rolled back")
    })
}
