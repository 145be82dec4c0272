//! The ConfigMaps and Secrets that a pod needs before it can start.

use serde_json::Value;

use crate::testing::{
    controllers::{CONFIG_MAPS, Context},
    json::Json,
};

#[derive(Clone, Copy)]
enum Source {
    ConfigMap,
    Secret,
}

use Source::{ConfigMap, Secret};

/// Whether the pod's volumes can be mounted. If not, an event says why.
pub fn mount(cx: &mut Context, pod: &Value) -> bool {
    let containers = || pod.items("/spec/initContainers").iter().chain(pod.items("/spec/containers"));
    for volume in pod.items("/spec/volumes") {
        if !containers().flat_map(|it| it.items("/volumeMounts")).any(|it| it["name"] == volume["name"]) {
            continue;
        }
        let sources = [volume].into_iter().chain(volume.items("/projected/sources"));
        let mut references = sources.flat_map(|it| [(ConfigMap, &it["configMap"]), (Secret, &it["secret"])]);
        if let Some(why) = references.find_map(|(source, reference)| missing(cx, source, reference)) {
            let message = format!("MountVolume.SetUp failed for volume {:?} : {why}", volume.text("/name"));
            cx.warn(pod, "FailedMount", &message);
            return false;
        }
    }
    true
}

/// Why the container's environment cannot be made, if so.
pub fn missing_variable(cx: &mut Context, container: &Value) -> Option<String> {
    let whole = container.items("/envFrom").iter();
    let whole = whole.flat_map(|it| [(ConfigMap, &it["configMapRef"]), (Secret, &it["secretRef"])]);
    let single = container.items("/env").iter().map(|it| &it["valueFrom"]);
    let single = single.flat_map(|it| [(ConfigMap, &it["configMapKeyRef"]), (Secret, &it["secretKeyRef"])]);
    whole.chain(single).find_map(|(source, reference)| missing(cx, source, reference))
}

fn missing(cx: &mut Context, source: Source, reference: &Value) -> Option<String> {
    if reference.is_null() || reference["optional"] == true {
        return None;
    }
    let (collection, kind) = match source {
        ConfigMap => (CONFIG_MAPS, "ConfigMap"),
        Secret => ("secrets", "Secret"),
    };
    let name = reference["secretName"].as_str().unwrap_or(reference.text("/name"));
    let why = match cx.neighbor(collection, name) {
        None => format!("{} {name:?} not found", kind.to_lowercase()),
        Some(object) => {
            let mut keys =
                reference.items("/items").iter().chain([reference]).filter_map(|it| it["key"].as_str());
            let key =
                keys.find(|key| object["data"][key].is_null() && object["binaryData"][key].is_null())?;
            format!("couldn't find key {key} in {kind} {}/{name}", cx.key.namespace)
        }
    };
    cx.watch(collection);
    Some(why)
}
