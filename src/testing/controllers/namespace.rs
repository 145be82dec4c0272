//! The system namespaces, and what every namespace has.

use serde_json::{Value, json};

use super::{CONFIG_MAPS, Context, SERVICE_ACCOUNTS, is_deleting, name};

pub fn system_namespaces() -> [Value; 3] {
    ["kube-node-lease", "kube-public", "kube-system"]
        .map(|name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}))
}

/// Creates whichever of the two objects the namespace lacks.
pub fn furnish(cx: &mut Context) {
    let Some(namespace) = cx.current().filter(|namespace| !is_deleting(namespace)) else { return };
    let metadata = |own| json!({"name": own, "namespace": name(&namespace)});
    let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata("default")});
    // The fake serves plain HTTP, so it has no certificate to publish.
    let authority = json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata("kube-root-ca.crt"),
        "data": {"ca.crt": ""},
    });
    for (collection, object) in [(SERVICE_ACCOUNTS, account), (CONFIG_MAPS, authority)] {
        if cx.store.get(collection, name(&namespace), name(&object)).is_none()
            && let Err(failure) = cx.create(object)
        {
            cx.warn(&namespace, "FailedCreate", failure.message());
        }
    }
}
