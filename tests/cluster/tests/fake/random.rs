//! Seeded random requests get the same answers, and cause the same events.

use cluster_tests::{ControlPlane, eventually};
use fastrand::Rng;
use kubernetes::{Value, client::ApiClient, json, testing::FakeCluster};

use crate::{essence, wire::*, without_incidentals};

const SEEDS: u64 = 3;
const STEPS: usize = 300;

/// Kinds that the real server gives no defaults: API version, kind, plural, and the map that holds their data.
const KINDS: [[&str; 4]; 2] =
    [["v1", "ConfigMap", "configmaps", "data"], ["example.com/v1", "Widget", "widgets", "spec"]];

/// Requests in words, each with what came of it.
type Transcript = Vec<(String, Value)>;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    rng.choice(choices).unwrap()
}

/// With `holes`, some values are null, as in a patch that removes them.
fn map(rng: &mut Rng, holes: bool) -> Value {
    let entry = |_| {
        let key = pick(rng, &["a", "b", "c"]);
        (key, json!((!holes || rng.u8(..3) > 0).then(|| pick(rng, &["1", "2"]))))
    };
    (0..2).map(entry).collect()
}

fn object(rng: &mut Rng, [api_version, kind, _, data]: [&str; 4], name: &str, holes: bool) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    if rng.bool() {
        object[data] = map(rng, holes);
    }
    if rng.bool() {
        object["metadata"]["labels"] = map(rng, holes);
    }
    if rng.u8(..4) == 0 {
        let finalizers = ["x.io/a", "x.io/b", "x.io/c"].into_iter().filter(|_| rng.u8(..3) == 0);
        object["metadata"]["finalizers"] = finalizers.collect();
    }
    if kind == "Widget" && rng.u8(..3) == 0 {
        object["status"] = map(rng, holes);
    }
    object
}

/// Sends one request. `seen` holds the metadata of each version returned so far, for use as stale or fresh ones.
fn step(rng: &mut Rng, kind: [&str; 4], collection: &Collection, seen: &[Value]) -> (String, Answer) {
    let name = pick(rng, &["a", "b", "c", "d"]);
    let is_dry = rng.u8(..10) == 0;
    let at = if is_dry { collection.with("dryRun", "All") } else { collection.clone() };
    let selector = pick(rng, &["", "a", "!b", "a=1", "c in (1,2),a!=2"]);
    let verbs = "create create create get list put put merge merge strategic json delete delete clear";
    let verb = pick(rng, &verbs.split(' ').collect::<Vec<_>>());
    let is_status = matches!(verb, "get" | "put" | "merge") && rng.u8(..4) == 0;
    let target = if is_status { format!("{name}/status") } else { name.into() };
    let mut body = object(rng, kind, name, matches!(verb, "merge" | "strategic"));
    if is_status {
        // Anything else sent here is dropped, but the real server would note it in `managedFields`, under a new version.
        let current = Some(collection.get(name)).filter(|answer| verb == "put" && answer.code == 200);
        body = current
            .map_or(json!({"apiVersion": kind[0], "kind": kind[1], "metadata": {"name": name}}), Answer::ok);
        body["status"] = map(rng, verb != "put");
    }
    let known = seen.iter().rev().filter(|metadata| metadata["name"] == name).nth(rng.usize(..3) / 2);
    if let Some(known) = known.filter(|_| verb != "create" && rng.u8(..4) < if verb == "put" { 3 } else { 1 })
    {
        body["metadata"]["resourceVersion"] = known["resourceVersion"].clone();
    }
    if verb == "json" {
        let path = format!("/{}/{}", pick(rng, &[kind[3], "metadata/labels"]), pick(rng, &["a", "b"]));
        body = json!([{"op": pick(rng, &["add", "remove", "test"]), "path": path, "value": "1"}]);
    }
    let description = format!("{verb} {} {target} {body}, dry {is_dry}, selector {selector:?}", kind[2]);
    let answer = match verb {
        "create" => at.create(body),
        "get" => collection.get(&target),
        "list" => {
            collection.with("labelSelector", selector).with("limit", pick(rng, &["0", "1", "2"])).list()
        }
        "put" => at.put(&target, body),
        "merge" => at.patch(&target, MERGE, body),
        "strategic" => at.patch(&target, STRATEGIC, body),
        "json" => at.patch(&target, JSON, body),
        "delete" => at.delete(name),
        _ => at.with("labelSelector", "a=1").delete(""),
    };
    (description, answer)
}

fn served_collection(client: &ApiClient, kind: [&str; 4], namespace: &str) -> Collection {
    Collection::new(client, "/api/v1/namespaces").create(json!({"metadata": {"name": namespace}})).ok();
    let collection = Collection::namespaced(client, kind[0], namespace, kind[2]);
    eventually("the kind to be served", || collection.list().code == 200);
    collection
}

/// What was asked and answered, and then what a watch saw of it.
fn transcript(client: &ApiClient, kind: [&str; 4], seed: u64) -> Transcript {
    let collection = served_collection(client, kind, &format!("{}-{seed}", kind[2]));
    let start = collection.list().ok()["metadata"]["resourceVersion"].clone();
    let watch =
        collection.with("resourceVersion", start.as_str().unwrap()).with("labelSelector", "b!=2").watch();

    let (mut rng, mut seen, mut transcript) = (Rng::with_seed(seed), Vec::<Value>::new(), Vec::new());
    for _ in 0..STEPS {
        let (description, answer) = step(&mut rng, kind, &collection, &seen);
        let metadata = &answer.body["metadata"];
        let is_new_version = metadata["name"].is_string()
            && metadata["resourceVersion"].is_string()
            && seen.iter().all(|known| known["resourceVersion"] != metadata["resourceVersion"]);
        if is_new_version {
            seen.push(metadata.clone());
        }
        transcript.push((description, json!([essence(answer), {"newVersion": is_new_version}])));
    }
    collection.create(json!({"apiVersion": kind[0], "kind": kind[1], "metadata": {"name": "last"}})).ok();
    let events = watch.take_while(|event| event["object"]["metadata"]["name"] != "last");
    transcript.extend(events.map(|event| ("an event".into(), without_incidentals(event))));
    assert!(transcript.len() > STEPS + 20, "too few events for a fair comparison");
    transcript
}

fn compare(transcript: fn(&ApiClient, [&str; 4], u64) -> Transcript) {
    let (real, fake) = (ControlPlane::start(), FakeCluster::start().unwrap());
    fake.add_crd("example.com/v1", "Widget", "widgets").unwrap();
    let definitions =
        |client| Collection::new(&client, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions");
    let spec = definitions(fake.client()).get("widgets.example.com").ok()["spec"].clone();
    definitions(real.client())
        .create(json!({"metadata": {"name": "widgets.example.com"}, "spec": spec}))
        .ok();

    for (seed, kind) in (0..SEEDS).flat_map(|seed| KINDS.map(|kind| (seed, kind))) {
        let (expected, actual) =
            (transcript(&real.client(), kind, seed), transcript(&fake.client(), kind, seed));
        for (index, ((request, expected), (_, actual))) in expected.iter().zip(&actual).enumerate() {
            assert!(
                expected == actual,
                "seed {seed}, step {index}: {request}\nreal: {expected}\nfake: {actual}"
            );
        }
        assert_eq!(expected.len(), actual.len());
    }
}

/// What two managers' forced applies leave stored. Versions are not compared: the real server also makes a
/// new one when only a field's owners change.
fn applied(client: &ApiClient, kind: [&str; 4], seed: u64) -> Transcript {
    let collection = served_collection(client, kind, &format!("applied-{}-{seed}", kind[2]));
    let mut rng = Rng::with_seed(seed);
    let step = |_| {
        let (manager, name) = (pick(&mut rng, &["one", "two"]), pick(&mut rng, &["a", "b"]));
        let body = object(&mut rng, kind, name, false);
        let answer =
            collection.with("fieldManager", manager).with("force", "true").patch(name, APPLY, body.clone());
        let mut stored = essence(answer);
        // Where an apply empties a map that another manager once filled, the real server leaves `null`.
        if let Some(spec) = stored.pointer_mut("/body/spec").filter(|spec| spec.is_null()) {
            *spec = json!({});
        }
        (format!("{manager} applies {body} to {name}"), stored)
    };
    (0..STEPS).map(step).collect()
}

#[test]
fn random_requests_get_the_same_answers() {
    compare(transcript);
}

#[test]
fn random_applies_leave_the_same_objects() {
    compare(applied);
}
