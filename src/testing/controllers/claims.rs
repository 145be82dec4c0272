//! A pretended provisioner, which gives a volume to every claim whose storage class exists.

use serde_json::{Value, json};

use super::{CLAIMS, Context, is_deleting, name, namespace, uid};
use crate::testing::{failure::Outcome, json::Json};

pub const VOLUMES: &str = "persistentvolumes";

const CLASSES: &str = "storageclasses.storage.k8s.io";
const IS_DEFAULT: &str = "storageclass.kubernetes.io/is-default-class";
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";

pub fn default_class() -> Value {
    json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "example.com/fake",
        "metadata": {"name": "standard", "annotations": {IS_DEFAULT: "true"}},
    })
}

pub fn provision(cx: &mut Context, claim: &Value) -> Outcome<()> {
    if claim["status"]["phase"] == "Bound" || is_deleting(claim) {
        return Ok(());
    }
    let (mut new, wanted) = (claim.clone(), claim.text("/spec/volumeName"));
    let volume = if wanted.is_empty() {
        let Some(class) = class_of(cx, claim) else { return Ok(()) };
        new.set("/spec/storageClassName", name(&class));
        cx.create(volume_for(claim, &class))?
    } else {
        cx.watch(VOLUMES);
        let is_free = |volume: &Value| [uid(claim), ""].contains(&volume.text("/spec/claimRef/uid"));
        let Some(volume) = cx.store.get(VOLUMES, "", wanted).filter(|it| is_free(it)) else { return Ok(()) };
        let mut taken = Value::clone(&volume);
        taken.set("/spec/claimRef", reference(claim));
        cx.update(&volume, taken)?
    };
    let mut bound = volume.clone();
    bound.set("/status/phase", "Bound");
    cx.update_status(&volume, bound)?;

    new.set("/spec/volumeName", name(&volume));
    let claim = cx.update(claim, new)?;
    let (mut bound, spec) = (claim.clone(), &volume["spec"]);
    let status = json!({"phase": "Bound", "accessModes": spec["accessModes"], "capacity": spec["capacity"]});
    bound.set("/status", status);
    cx.update_status(&claim, bound)
}

/// Deletes or releases a volume whose claim has gone.
pub fn reclaim(cx: &mut Context, volume: &Value) -> Outcome<()> {
    let reference = volume.at("/spec/claimRef");
    if volume["status"]["phase"] != "Bound" || reference.text("/uid").is_empty() || is_deleting(volume) {
        return Ok(());
    }
    let claim = cx.store.get(CLAIMS, reference.text("/namespace"), reference.text("/name"));
    if claim.is_some_and(|claim| reference["uid"] == uid(&claim)) {
        return Ok(());
    }
    if volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete" {
        return cx.delete(volume);
    }
    let mut released = volume.clone();
    released.set("/status/phase", "Released");
    cx.update_status(volume, released)
}

fn class_of(cx: &mut Context, claim: &Value) -> Option<Value> {
    let wanted = claim["spec"]["storageClassName"].as_str();
    let class = cx.store.objects(CLASSES).find(|class| match wanted {
        Some(wanted) => name(class) == wanted,
        None => class["metadata"]["annotations"][IS_DEFAULT] == "true",
    });
    if let Some(class) = class {
        return Some(Value::clone(class));
    }
    cx.watch(CLASSES);
    let wanted = wanted.filter(|wanted| !wanted.is_empty())?;
    cx.warn(claim, "ProvisioningFailed", &format!("storageclass.storage.k8s.io {wanted:?} not found"));
    None
}

fn reference(claim: &Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim",
        "namespace": namespace(claim), "name": name(claim), "uid": uid(claim),
    })
}

fn volume_for(claim: &Value, class: &Value) -> Value {
    let own = format!("pvc-{}", uid(claim));
    json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": own, "annotations": {PROVISIONED_BY: class.text("/provisioner")}},
        "spec": {
            "accessModes": claim["spec"]["accessModes"],
            "capacity": claim["spec"]["resources"]["requests"],
            "claimRef": reference(claim),
            "hostPath": {"path": format!("/volumes/{own}")},
            "persistentVolumeReclaimPolicy": class["reclaimPolicy"].as_str().unwrap_or("Delete"),
            "storageClassName": name(class),
            "volumeMode": claim["spec"]["volumeMode"],
        },
    })
}
