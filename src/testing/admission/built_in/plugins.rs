//! The server's default admission plugins that act on pods.

use serde_json::{Value, json};

use super::defaults::fill_from;
use crate::testing::{
    failure::{Failure, Outcome},
    json::{Json, append, items_mut},
    operation::{Operation, random_suffix},
    store::Store,
};

const PRIORITY_CLASSES: &str = "priorityclasses.scheduling.k8s.io";
const SYSTEM_PRIORITIES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];
const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const TOKEN_VOLUME_PREFIX: &str = "kube-api-access-";

pub fn admit_pod(operation: &Operation, pod: &mut Value) -> Outcome<()> {
    let (store, spec) = (&*operation.store, &mut pod["spec"]);
    tolerate_lost_nodes(spec);
    service_account(store, &operation.namespace, spec)
        .and_then(|()| priority(store, spec))
        .and_then(|()| runtime_class(store, spec))
        .map_err(|why| Failure::forbidden(&operation.kind, &operation.name, why))
}

pub fn tolerate_lost_nodes(spec: &mut Value) {
    for key in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
        let covers = |it: &Value| {
            ["", key].contains(&it.text("/key")) && ["", "NoExecute"].contains(&it.text("/effect"))
        };
        if !spec.items("/tolerations").iter().any(covers) {
            let toleration =
                json!({"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300});
            append(spec, "/tolerations", toleration);
        }
    }
}

fn service_account(store: &Store, namespace: &str, spec: &mut Value) -> Result<(), String> {
    fill_from(spec, json!({"serviceAccount": "default", "serviceAccountName": "default"}));
    let name = spec.text("/serviceAccountName");
    // Without controllers nothing makes `default`, which a real namespace has.
    let account =
        store.get("serviceaccounts", namespace, name).or((name == "default").then(Default::default));
    let account = account.ok_or_else(|| {
        format!("error looking up service account {namespace}/{name}: serviceaccount {name:?} not found")
    })?;
    fill_from(spec, json!({"imagePullSecrets": account["imagePullSecrets"]}));
    let wishes = [&*spec, &account].map(|it| it["automountServiceAccountToken"].as_bool());
    if wishes.into_iter().flatten().next() != Some(false) {
        mount_token(spec);
    }
    Ok(())
}

fn mount_token(spec: &mut Value) {
    let mut volumes = spec.items("/volumes").iter().map(|volume| volume.text("/name"));
    let given = volumes.find(|name| name.starts_with(TOKEN_VOLUME_PREFIX)).map(String::from);
    let name = given.clone().unwrap_or_else(|| format!("{TOKEN_VOLUME_PREFIX}{}", random_suffix()));
    let mut is_mounted = false;
    for list in ["/initContainers", "/containers"] {
        for container in items_mut(spec, list) {
            if container.items("/volumeMounts").iter().all(|mount| mount["mountPath"] != TOKEN_PATH) {
                append(
                    container,
                    "/volumeMounts",
                    json!({"name": name, "mountPath": TOKEN_PATH, "readOnly": true}),
                );
                is_mounted = true;
            }
        }
    }
    if is_mounted && given.is_none() {
        let namespace = json!({"apiVersion": "v1", "fieldPath": "metadata.namespace"});
        let sources = json!([
            {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
            {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
            {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": namespace}]}},
        ]);
        append(
            spec,
            "/volumes",
            json!({"name": name, "projected": {"defaultMode": 0o644, "sources": sources}}),
        );
    }
}

fn priority(store: &Store, spec: &mut Value) -> Result<(), String> {
    let name = spec.text("/priorityClassName");
    let class = match SYSTEM_PRIORITIES.iter().find(|(system, _)| *system == name) {
        Some((_, value)) => json!({"value": value}).into(),
        None if name.is_empty() => store
            .objects(PRIORITY_CLASSES)
            .find(|class| class["globalDefault"] == true)
            .cloned()
            .unwrap_or_default(),
        None => (store.get(PRIORITY_CLASSES, "", name))
            .ok_or_else(|| format!("no PriorityClass with name {name} was found"))?,
    };
    let wanted = json!({
        "preemptionPolicy": class["preemptionPolicy"].as_str().unwrap_or("PreemptLowerPriority"),
        "priority": class.number("/value"),
        "priorityClassName": class.at("/metadata/name"),
    });
    fill_from(spec, wanted.clone());
    match ["priority", "preemptionPolicy"].into_iter().find(|field| spec[field] != wanted[field]) {
        Some(field) => {
            Err(format!("a pod's {field} comes from its PriorityClass, which gives {}", wanted[field]))
        }
        None => Ok(()),
    }
}

fn runtime_class(store: &Store, spec: &Value) -> Result<(), String> {
    let name = spec.text("/runtimeClassName");
    if !name.is_empty() && store.get("runtimeclasses.node.k8s.io", "", name).is_none() {
        return Err(format!("pod rejected: RuntimeClass {name:?} not found"));
    }
    Ok(())
}
