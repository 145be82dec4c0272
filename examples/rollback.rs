//! Updates a StatefulSet, lists its revisions and goes back to the first. The same works for a DaemonSet.

mod common;

use common::TIMEOUT;
use kubernetes::{Result, client::*, dynamic::Resources, json, utils};

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let sets = Resources::<V1StatefulSet>::new(client).in_namespace(namespace);
        let report = |step: &str| -> Result<()> {
            let db = utils::rollout_status(&sets, "db").timeout(TIMEOUT).call()?;
            println!("{step}: release {}", db.spec().template().metadata().labels()["release"]);
            Ok(())
        };

        let labels = json!({"app": "db", "release": "one"});
        let template =
            json!({"metadata": {"labels": labels}, "spec": common::shell_pod("db", "sleep 3600").spec()});
        let spec =
            json!({"serviceName": "db", "selector": {"matchLabels": {"app": "db"}}, "template": template});
        sets.create(json!({"metadata": {"name": "db"}, "spec": spec})).call()?;
        report("created")?;

        let update = json!({"spec": {"template": {"metadata": {"labels": {"release": "two"}}}}});
        sets.patch("db", update).call()?;
        report("updated")?;

        println!("{} revisions", utils::rollout_history(&sets, "db")?.len());
        utils::rollout_undo(&sets, "db").call()?;
        report("rolled back")
    })
}
