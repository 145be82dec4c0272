//! Random owner graphs and random deletes, on the fake and on a real cluster.
//!
//! The real collector's workers race each other, so the graphs keep to shapes where the order does not
//! matter: no two owners of an object have an ancestor in common, and only a leaf does not block its owners.
//! Nor does a foreground delete start above one that is still waiting.

use std::collections::{BTreeMap, BTreeSet};

use cluster_tests::Namespace;
use fastrand::Rng;
use kubernetes::{Value, json, testing::FakeCluster};

use crate::{
    controllers::comes_true,
    wire::{Collection, MERGE},
};

const GRAPHS: u64 = 10;
const NODES: usize = 7;
const STEPS: usize = 6;
const HOLD: &str = "example.com/hold";

/// What is compared of each object, by its name.
type State = BTreeMap<String, Value>;

/// Creates the graph of this seed, and returns its names.
fn create_graph(at: &Collection, seed: u64) -> Vec<String> {
    let mut rng = Rng::with_seed(seed);
    let (mut owners, mut lineages) = (Vec::<Vec<usize>>::new(), Vec::<BTreeSet<usize>>::new());
    for node in 0..NODES {
        let (mut own, mut lineage) = (Vec::new(), BTreeSet::from([node]));
        for _ in 0..if node < 2 { 0 } else { rng.usize(1..4) } {
            let owner = rng.usize(..node);
            if lineage.is_disjoint(&lineages[owner]) {
                lineage.extend(&lineages[owner]);
                own.push(owner);
            }
        }
        owners.push(own);
        lineages.push(lineage);
    }
    let (names, mut uids) =
        ((0..NODES).map(|node| format!("g{seed}-{node}")).collect::<Vec<_>>(), Vec::new());
    for (node, own) in owners.iter().enumerate() {
        let blocks = rng.bool() || owners.iter().any(|others| others.contains(&node));
        let reference = |owner: &usize| {
            let uid = if rng.u8(..12) == 0 {
                json!(format!("dangling-{seed}-{owner}"))
            } else {
                Value::clone(&uids[*owner])
            };
            json!({
                "apiVersion": "v1", "kind": "ConfigMap", "name": names[*owner], "uid": uid,
                "blockOwnerDeletion": blocks,
            })
        };
        let references: Vec<_> = own.iter().map(reference).collect();
        let finalizers = (rng.u8(..3) == 0).then_some([HOLD]);
        let metadata = json!({"name": names[node], "ownerReferences": references, "finalizers": finalizers});
        uids.push(at.create(json!({"metadata": metadata})).ok()["metadata"]["uid"].take());
    }
    names
}

/// Deletes an object or takes its finalizer away, and says which it did with what result.
fn step(at: &Collection, names: &[String], state: &State, rng: &mut Rng) -> String {
    // Owners come first, and there is more to see when they go.
    let name = &names[rng.usize(..NODES).min(rng.usize(..NODES))];
    let policies = [Some("Foreground"), Some("Foreground"), Some("Background"), Some("Orphan"), None];
    let objects: Vec<_> = names.iter().filter_map(|name| Some((name, state.get(name)?))).collect();
    let waits = |state: &Value| state["finalizers"].to_string().contains("foregroundDeletion");
    let may_race = objects.iter().any(|(other, state)| *other > name && waits(state));
    if let Some(policy) = policies.get(rng.usize(..7)).filter(|it| !may_race || **it != Some("Foreground")) {
        let answer = at.delete_with(name, json!({"propagationPolicy": policy}));
        let (kind, finalizers) = (&answer.body["kind"], &answer.body["metadata"]["finalizers"]);
        return format!("delete {name} {policy:?}: {} {kind} {finalizers}", answer.code);
    }
    let Some((name, state)) = objects.iter().rfind(|(_, state)| state["finalizers"][0] == HOLD) else {
        return "nothing".into();
    };
    let others = &state["finalizers"].as_array().unwrap()[1..];
    at.patch(name, MERGE, json!({"metadata": {"finalizers": others}})).ok();
    format!("release {name}")
}

fn state(at: &Collection) -> State {
    let list = at.list().ok();
    let objects = list["items"].as_array().unwrap().iter().map(|object| {
        let metadata = &object["metadata"];
        let is_deleted = metadata["deletionTimestamp"].is_string();
        // Which dangling references an object loses before it is deleted is a matter of timing.
        let owners = metadata["ownerReferences"].as_array().into_iter().flatten().filter(|_| !is_deleted);
        let owners: Vec<_> = owners.map(|it| [&it["name"], &it["blockOwnerDeletion"]]).collect();
        let state = json!({"deleted": is_deleted, "finalizers": metadata["finalizers"], "owners": owners});
        (metadata["name"].as_str().unwrap().to_owned(), state)
    });
    objects.filter(|(name, _)| name != "kube-root-ca.crt").collect()
}

#[test]
fn random_deletes_leave_the_same_objects() {
    let (namespace, fake) = (Namespace::create(), FakeCluster::builder().controllers(true).start().unwrap());
    let on_real = Collection::namespaced(&cluster_tests::client(), "v1", namespace.name(), "configmaps");
    let on_fake = Collection::namespaced(&fake.client(), "v1", "default", "configmaps");
    let compare = |history: &[String]| {
        fake.settle();
        let expected = state(&on_fake);
        if !comes_true(|| state(&on_real) == expected) {
            let real = state(&on_real);
            let name =
                real.keys().chain(expected.keys()).find(|it| real.get(*it) != expected.get(*it)).unwrap();
            let graph = format!("{}-", name.split('-').next().unwrap());
            let history: Vec<_> = history.iter().filter(|line| line.contains(&graph)).collect();
            panic!("{name} after {history:#?}\nreal: {:?}\nfake: {:?}", real.get(name), expected.get(name));
        }
    };

    let mut graphs = Vec::new();
    for seed in 0..GRAPHS {
        create_graph(&on_fake, seed);
        graphs.push((create_graph(&on_real, seed), Rng::with_seed(!seed)));
    }
    let mut history = Vec::new();
    for _ in 0..STEPS {
        compare(&history);
        let before = state(&on_fake);
        for (names, rng) in &mut graphs {
            let done = step(&on_real, names, &before, &mut rng.clone());
            assert_eq!(step(&on_fake, names, &before, rng), done, "after {history:#?}");
            history.push(done);
        }
    }
    compare(&history);
    // Once this is collected, so is whatever the real collector had queued before it.
    let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "none", "uid": "none"});
    on_real.create(json!({"metadata": {"name": "last", "ownerReferences": [owner]}})).ok();
    compare(&history);

    let left = state(&on_real);
    assert!(left.values().any(|it| it["deleted"] == true) && left.values().any(|it| it["deleted"] == false));
    for name in left.keys() {
        on_real.patch(name, MERGE, json!({"metadata": {"finalizers": null}}));
    }
}
