//! Changes a ConfigMap in each of the ways there are, and labels a node in a dry run.

mod common;

use kubernetes::{Result, client::*, json, utils};

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let v1 = CoreV1Api::new(client);
        let name = "settings";

        // Server-side apply creates the object if need be.
        let wanted = V1ConfigMap::new()
            .with_metadata(V1ObjectMeta::new().with_name(name))
            .with_data([("color", "red"), ("size", "small")]);
        let apply = v1.patch_namespaced_config_map(name, namespace, wanted).patch_type(PatchType::Apply);
        println!("applied: {:?}", apply.field_manager("example").call()?.data());

        // A model is merged in: only the fields that are set are sent.
        let owner =
            V1ConfigMap::new().with_metadata(V1ObjectMeta::new().with_annotations([("owner", "web")]));
        let patched = v1.patch_namespaced_config_map(name, namespace, owner).call()?;
        println!("annotated: {:?}", patched.metadata().annotations());

        // So is a JSON object, in which null removes a field.
        let merge = json!({"data": {"color": "green", "size": null}});
        println!("merged: {:?}", v1.patch_namespaced_config_map(name, namespace, merge).call()?.data());

        // An array is a JSON Patch.
        let operations = json!([{"op": "move", "from": "/data/color", "path": "/data/shade"}]);
        println!("moved: {:?}", v1.patch_namespaced_config_map(name, namespace, operations).call()?.data());

        // A replace fails if somebody else wrote since the read, so do both again in that case.
        let replaced = utils::retry_on_conflict(|| {
            let mut settings = v1.read_namespaced_config_map(name, namespace).call()?;
            settings.data_mut().values_mut().for_each(|value| value.make_ascii_uppercase());
            v1.replace_namespaced_config_map(name, namespace, settings).call()
        })?;
        println!("replaced: {:?}", replaced.data());

        // A dry run returns what would be stored, and changes nothing.
        for node in v1.list_node().limit(1).call()? {
            let label = json!({"metadata": {"labels": {"example.com/disk": "ssd"}}});
            let node = v1.patch_node(node.metadata().name(), label).dry_run("All").call()?;
            println!(
                "node {} would have disk={}",
                node.metadata().name(),
                node.metadata().labels()["example.com/disk"]
            );
        }
        Ok(())
    })
}
