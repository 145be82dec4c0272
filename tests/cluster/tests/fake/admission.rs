//! Built-in kinds get the real server's defaults and verdicts, however one field of a valid object is varied.

use std::collections::BTreeSet;

use cluster_tests::{ControlPlane, Namespace, client};
use fastrand::Rng;
use kubernetes::{Value, client::ApiClient, dynamic::DynamicClient, json, testing::FakeCluster, utils};

use crate::wire::*;

const NAMESPACE: &str = "admitted";

/// Variations that both servers refuse, the real one with a path that leaves out a step, or with a 500.
const REFUSED_OTHERWISE: [&str; 6] = [
    "/envFrom/",
    "/httpHeaders/",
    "/serviceAccountToken",
    "/downwardAPI/items/",
    "/topologySpreadConstraints",
    "/spec/ports",
];

/// Where the fake is known to differ: a kind, and the end of a variation's path.
const DIFFERENT: &[(&str, &str)] = &[
    // The real server gives the fields of a repeated or nameless item to no manager.
    ("Pod", "/env"),
    ("Pod", "/hostAliases"),
    ("Pod", "/imagePullSecrets/0"),
    ("Pod", "/imagePullSecrets/0/name"),
    ("Pod", "/imagePullSecrets"),
    // It tells a list that is empty from one that is absent, and gives it to a manager.
    ("Role", "/rules/0"),
    ("LimitRange", "/limits/0"),
    // It checks a node port's range in a real run alone.
    ("Service", "/nodePort"),
    // It makes up a LimitRange's name, and knows the types of limits.
    ("LimitRange", "/metadata"),
    ("LimitRange", "/name"),
    ("LimitRange", "/type"),
];

/// The real server first, and then the fake.
pub struct Pair {
    pub clients: [ApiClient; 2],
    _fake: FakeCluster,
}

impl Pair {
    pub fn with(real: ApiClient) -> Self {
        let fake = FakeCluster::builder().admission(true).start().unwrap();
        Self { clients: [real, fake.client()], _fake: fake }
    }

    pub fn create_namespace(&self, name: &str) {
        for client in &self.clients {
            Collection::new(client, "/api/v1/namespaces").create(json!({"metadata": {"name": name}}));
        }
    }

    /// Where `object` goes on each server. `None` if the real one has no such kind.
    pub fn collections(&self, object: &Value, namespace: &str) -> Option<[Collection; 2]> {
        let api_version = object["apiVersion"].as_str()?;
        let resources =
            DynamicClient::new(&self.clients[0]).resource(api_version, object["kind"].as_str()?).ok()?;
        let (resource, root) = (resources.api_resource(), if api_version == "v1" { "api" } else { "apis" });
        Some(self.clients.each_ref().map(|client| match resource.namespaced {
            true => Collection::namespaced(client, api_version, namespace, &resource.plural),
            false => Collection::new(client, &format!("/{root}/{api_version}/{}", resource.plural)),
        }))
    }
}

/// An accepted object, less what is random, or comes from a plugin that the fake does not have.
pub fn comparable(object: &Value) -> Value {
    fn clean(value: &Value, uid: &str) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| clean(item, uid)).collect(),
            Value::Object(fields) => (fields.iter())
                .filter(|(name, field)| !field.is_null() && !INCIDENTAL.contains(&name.as_str()))
                .map(|(name, field)| match name.as_str() {
                    "nodePort" | "healthCheckNodePort" => (name, json!("allocated")),
                    _ => (name, clean(field, uid)),
                })
                .collect(),
            Value::String(text) if text == uid => "uid".into(),
            Value::String(text) if text.starts_with("10.96.") => "allocated".into(),
            Value::String(text) if text.starts_with("kube-api-access-") => "token".into(),
            other => other.clone(),
        }
    }
    const INCIDENTAL: [&str; 5] =
        ["creationTimestamp", "generation", "lastPhaseTransitionTime", "resourceVersion", "time"];
    let mut object = clean(object, object["metadata"]["uid"].as_str().unwrap_or_default());
    let is_storage = ["PersistentVolume", "PersistentVolumeClaim", "VolumeAttributesClass"]
        .contains(&object["kind"].as_str().unwrap());
    // The fake establishes a definition at once.
    if object["kind"] == "CustomResourceDefinition" {
        object["status"].take();
    }
    let metadata = object["metadata"].as_object_mut().unwrap();
    if metadata.contains_key("generateName") {
        metadata.remove("name");
    }
    if is_storage {
        metadata.remove("finalizers");
    }
    object
}

/// Where two values first differ.
pub fn difference(real: &Value, fake: &Value) -> Option<String> {
    match (real, fake) {
        _ if real == fake => None,
        (Value::Object(left), Value::Object(right)) => (left.keys().chain(right.keys()))
            .find_map(|name| Some(format!(".{name}{}", difference(&real[name], &fake[name])?))),
        (Value::Array(left), Value::Array(right)) if left.len() == right.len() => {
            (left.iter().zip(right).enumerate())
                .find_map(|(index, (real, fake))| Some(format!("[{index}]{}", difference(real, fake)?)))
        }
        _ => Some(format!(" is {real} on the real server and {fake} on the fake")),
    }
}

fn faulty_fields(answer: &Answer) -> BTreeSet<&str> {
    let causes = answer.body["details"]["causes"].as_array().into_iter().flatten();
    causes.filter_map(|cause| cause["field"].as_str()).collect()
}

/// Both must accept and store the same, or refuse with one code and at least one field in common.
pub fn disagreement([real, fake]: &[Answer; 2]) -> Option<String> {
    let (expected, actual) = (faulty_fields(real), faulty_fields(fake));
    if real.code != fake.code || (!expected.is_empty() && expected.is_disjoint(&actual)) {
        let [real, fake] = [real, fake].map(|answer| format!("{} {}", answer.code, answer.body["message"]));
        return Some(format!("\n    real: {real}\n    fake: {fake}"));
    }
    (real.code < 300).then(|| difference(&comparable(&real.body), &comparable(&fake.body))).flatten()
}

/// JSON patches that each take out or spoil one field.
fn variations(value: &Value, pointer: &str, all: &mut Vec<Value>) {
    let others = match value {
        Value::String(_) => vec![json!(""), json!("other"), json!("Not/valid!")],
        Value::Number(_) => vec![json!(0), json!(-1), json!(70000)],
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Array(items) => vec![json!([items, &items[..1]].concat())],
        _ => vec![json!({})],
    };
    if !matches!(pointer, "" | "/apiVersion" | "/kind") {
        all.push(json!({"op": "remove", "path": pointer}));
        all.extend(others.into_iter().map(|other| json!({"op": "replace", "path": pointer, "value": other})));
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        variations(field, &format!("{pointer}/{}", name.replace('/', "~1")), all);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        variations(item, &format!("{pointer}/{index}"), all);
    }
}

fn varied(object: &Value, variation: &Value) -> Value {
    let (mut object, pointer) = (object.clone(), variation["path"].as_str().unwrap());
    let (parent, last) = pointer.rsplit_once('/').unwrap();
    match (variation.get("value"), object.pointer_mut(parent).unwrap()) {
        (None, Value::Array(items)) => drop(items.remove(last.parse().unwrap())),
        (None, fields) => drop(fields.as_object_mut().unwrap().remove(&last.replace("~1", "/"))),
        (Some(value), _) => *object.pointer_mut(pointer).unwrap() = value.clone(),
    }
    object
}

/// Sends every variation of every sample to both servers.
fn compare(
    pair: &Pair,
    prepare: impl Fn(&Collection, &Value),
    send: impl Fn(&Collection, &Value, &Value) -> Answer,
) {
    let (mut count, mut disagreements) = (0, Vec::new());
    for sample in utils::read_manifests_from_str(include_str!("admitted.yaml")).unwrap() {
        let collections = pair.collections(&sample, NAMESPACE).unwrap();
        collections.iter().for_each(|collection| prepare(collection, &sample));
        let mut all = Vec::new();
        variations(&sample, "", &mut all);
        count += all.len();
        for variation in all {
            let answers =
                collections.each_ref().map(|it| send(&it.with("dryRun", "All"), &sample, &variation));
            let path = variation["path"].as_str().unwrap();
            let are_refused = answers.iter().all(|answer| answer.code >= 400);
            if DIFFERENT.iter().any(|(kind, end)| sample["kind"] == *kind && path.ends_with(end))
                || (are_refused && REFUSED_OTHERWISE.iter().any(|part| path.contains(part)))
            {
                continue;
            }
            let about = format!("{} {} {variation}", sample["kind"], sample["metadata"]["name"]);
            disagreements.extend(disagreement(&answers).map(|how| format!("{about}: {how}")));
        }
    }
    assert!(disagreements.is_empty(), "{} of {count}:\n{}", disagreements.len(), disagreements.join("\n"));
    println!("{count} variations");
}

#[test]
fn varied_creates_get_the_same_verdicts_and_defaults() {
    // This cluster has the plugin for service accounts.
    let (pair, _namespace) =
        (Pair::with(client()), Namespace::create_named(cluster_tests::cluster(), NAMESPACE));
    pair.create_namespace(NAMESPACE);
    let is_valid = |collection: &Collection, sample: &Value| {
        drop(collection.with("dryRun", "All").create(sample.clone()).ok())
    };
    compare(&pair, is_valid, |collection, sample, variation| collection.create(varied(sample, variation)));
}

#[test]
fn varied_updates_get_the_same_verdicts_and_defaults() {
    // No controller changes the stored objects of this one.
    let plane = ControlPlane::shared();
    let pair = Pair::with(plane.client());
    pair.create_namespace(NAMESPACE);
    compare(
        &pair,
        |collection, sample| drop(collection.create(sample.clone()).ok()),
        |collection, sample, variation| {
            collection.patch(sample["metadata"]["name"].as_str().unwrap(), JSON, json!([variation]))
        },
    );
}

#[test]
fn the_smallest_object_of_each_kind_gets_the_same_defaults() {
    let (pair, namespace) = (Pair::with(client()), Namespace::create());
    pair.create_namespace(namespace.name());
    let mut disagreements = Vec::new();
    for mut sample in utils::read_manifests_from_str(include_str!("samples.yaml")).unwrap() {
        sample["metadata"]["name"] = sample["metadata"]["name"].as_str().unwrap_or("sample").into();
        // The real server taints the first, and gives the second a status.
        if ["Node", "APIService"].iter().any(|kind| sample["kind"] == *kind) {
            continue;
        }
        let collections = pair.collections(&sample, namespace.name()).unwrap();
        let answers = collections.map(|collection| collection.with("dryRun", "All").create(sample.clone()));
        disagreements.extend(disagreement(&answers).map(|how| format!("{}: {how}", sample["kind"])));
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn random_quantities_are_spelled_the_same() {
    let (pair, mut rng) = (Pair::with(client()), Rng::with_seed(1));
    let mut quantity = |index| {
        let mut pick = |choices: &'static str| rng.choice(choices.split(' ').collect::<Vec<_>>()).unwrap();
        let parts = [" +", "0 1 02 15 500 1000 1024 3072 1000000", "   .0 .5 .25 .500 .001 .0001 .123456"];
        let text = parts.map(&mut pick).concat() + pick(" n u m k M G Ki Mi Gi Ti e0 e2 e3 E-3 e-4");
        (format!("requests.hugepages-{index}Ki"), json!(text))
    };
    let hard: Value = (1..2000).map(&mut quantity).collect();
    let quota = json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "a"}, "spec": {"hard": hard}});
    let collections = pair.collections(&quota, "default").unwrap();
    let [real, fake] =
        collections.map(|it| it.with("dryRun", "All").create(quota.clone()).ok()["spec"]["hard"].take());
    for (name, sent) in hard.as_object().unwrap() {
        assert_eq!(real[name], fake[name], "{sent}");
    }
}
