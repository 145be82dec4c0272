//! What the fake and a real API server must both do. The crate that includes this supplies `server()`.

mod custom;
mod deletes;
mod lists;
mod patches;
mod subresources;
mod tables;
mod watches;
pub mod wire;
mod writes;

use kubernetes::{Value, client::ApiClient, json};

use wire::Collection;

/// A namespace of one test's own.
pub struct Subject {
    pub client: ApiClient,
    pub namespace: String,
    _server: crate::Server,
}

impl Subject {
    pub fn new() -> Self {
        let (server, client) = crate::server();
        let namespaces = Collection::new(&client, "/api/v1/namespaces");
        let created = namespaces.create(json!({"metadata": {"generateName": "conformance-"}})).ok();
        Self { namespace: created["metadata"]["name"].as_str().unwrap().into(), client, _server: server }
    }

    pub fn at(&self, path: &str) -> Collection {
        Collection::new(&self.client, path)
    }

    pub fn collection(&self, api_version: &str, plural: &str) -> Collection {
        Collection::namespaced(&self.client, api_version, &self.namespace, plural)
    }

    pub fn config_maps(&self) -> Collection {
        self.collection("v1", "configmaps")
    }

    pub fn deployments(&self) -> Collection {
        self.collection("apps/v1", "deployments")
    }

    /// The real server admits no pod before its service account is there.
    pub fn pods(&self) -> Collection {
        self.collection("v1", "serviceaccounts").create(named("default"));
        self.collection("v1", "pods")
    }
}

pub fn named(name: &str) -> Value {
    json!({"metadata": {"name": name}})
}

pub fn labelled(name: &str, labels: Value) -> Value {
    json!({"metadata": {"name": name, "labels": labels}})
}

pub fn pod(name: &str) -> Value {
    json!({"metadata": {"name": name, "labels": {"app": "web"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}})
}

pub fn deployment(name: &str) -> Value {
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {"replicas": 2, "selector": {"matchLabels": {"app": "web"}}, "template": {
            "metadata": {"labels": {"app": "web"}},
            "spec": {"containers": [{"name": "a", "image": "a"}, {"name": "b", "image": "b"}]},
        }},
    })
}

/// One text field of each item.
pub fn each<'a>(items: &'a Value, pointer: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().as_str().unwrap()).collect()
}

pub fn names(list: &Value) -> Vec<&str> {
    each(&list["items"], "/metadata/name")
}

pub fn version(object: &Value) -> &str {
    object["metadata"]["resourceVersion"].as_str().unwrap()
}

#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(100));
    (0..1200).find_map(|_| probe().ok_or_else(pause).ok()).expect("it never happened")
}
