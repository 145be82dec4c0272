//! The rules for readiness, in states that a real cluster passes through too quickly to be caught in.

use kubernetes::{
    testing::FakeCluster,
    utils::{Readiness, apply_from_dict, condition_at, read_manifests_from_str, readiness},
};

use super::*;

/// Each object is named after its state.
fn cases() -> Vec<Value> {
    read_manifests_from_str(include_str!("../cases/readiness.yaml")).unwrap()
}

#[test]
fn each_case_has_the_state_that_it_is_named_after() {
    for object in cases() {
        let state = match readiness(&object) {
            Readiness::Current(_) => "current",
            Readiness::InProgress(_) => "in-progress",
            Readiness::Failed(_) => "failed",
            _ => "terminating",
        };
        assert_eq!(state, object["metadata"]["name"], "{object}");
    }
}

#[test]
fn no_shape_of_object_is_a_panic() {
    fn scramble(value: &mut Value, random: &mut fastrand::Rng) {
        let odd =
            [json!(null), json!(i64::MIN), json!(i64::MAX), json!("é"), json!([[]]), json!({}), json!(true)];
        match value {
            _ if random.u8(..12) == 0 => *value = random.choice(odd).unwrap(),
            Value::Object(fields) => fields.values_mut().for_each(|field| scramble(field, random)),
            Value::Array(items) => items.iter_mut().for_each(|item| scramble(item, random)),
            _ => {}
        }
    }
    let (mut random, cases) = (fastrand::Rng::with_seed(15), cases());
    for mut object in cases.iter().cycle().take(5000).cloned() {
        scramble(&mut object, &mut random);
        assert!(!readiness(&object).to_string().contains('\n'));
    }
}

#[test]
fn a_nested_condition_must_hold_in_every_part_and_be_fresh() {
    let parent = |name, status, generation| {
        let conditions = json!([{"type": "Accepted", "status": status, "observedGeneration": generation}]);
        json!({"parentRef": {"name": name}, "conditions": conditions})
    };
    let holds = |path, parents: Value| {
        condition_at(path, "Accepted")(
            &json!({"metadata": {"generation": 2}, "status": {"parents": parents}}),
        )
        .unwrap()
    };
    for path in ["status.parents", "status.parents[]", ".status.parents[*].conditions"] {
        assert!(holds(path, json!([parent("a", "True", 2), parent("b", "True", 2)])));
        for second in [parent("b", "False", 2), parent("b", "True", 1), json!({})] {
            assert!(!holds(path, json!([parent("a", "True", 2), second])));
        }
        assert!(!holds(path, json!([])) && !holds(path, Value::Null));
    }
    let one = r#"status.parents[?(@.parentRef.name=="a")]"#;
    assert!(holds(one, json!([parent("a", "True", 2), parent("b", "False", 2)])));
    assert!(condition_at("status.parents[", "Accepted")(&json!({})).is_err());
}

#[test]
fn a_list_that_states_its_kind_after_its_items_makes_nothing_ready() {
    let mut whole = pod("a", 1);
    (whole["apiVersion"], whole["kind"]) = ("v1".into(), "Pod".into());
    let sorted = json!({"apiVersion": "v1", "items": [pod("a", 1)], "kind": "PodList", "metadata": {"resourceVersion": "1"}});
    let server = MockServer::script([
        Response::bytes(200, whole.to_string()),
        Response::bytes(200, sorted.to_string()),
        stream(&[event("DELETED", whole)], Then::End),
    ]);
    let client = ApiClient::new(Configuration::new(server.url())).unwrap();
    let pods = kubernetes::dynamic::Resources::<V1Pod>::new(&client).in_namespace("ns");
    let error = kubernetes::utils::wait_ready(&pods, "a").call().unwrap_err();
    assert!(error.to_string().contains("deleted before"), "{error}");
}

#[test]
fn a_wait_takes_one_watch_for_each_kind_and_namespace_that_is_not_ready() {
    let fake = FakeCluster::start().unwrap();
    let mut objects = Vec::new();
    for namespace in ["a", "b"] {
        objects.push(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}));
        for (api_version, kind) in [("apps/v1", "Deployment"), ("v1", "Pod"), ("v1", "ConfigMap")] {
            let metadata = |number| json!({"name": format!("n{number}"), "namespace": namespace});
            objects.extend(
                (0..20).map(|it| json!({"apiVersion": api_version, "kind": kind, "metadata": metadata(it)})),
            );
        }
    }
    let job = apply_from_dict(&fake.client(), objects).wait(PATIENCE);
    let (stopper, start) = (job.stopper(), Instant::now());
    let watches = || {
        let actions = fake.actions().into_iter().filter(|action| action.verb == "watch");
        let mut watches: Vec<_> =
            actions.map(|action| format!("{} {}", action.namespace, action.resource)).collect();
        watches.sort();
        watches
    };
    let wait = thread::spawn(|| job.call());
    while watches().len() < 4 && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(10));
    }
    stopper.stop();
    assert!(wait.join().unwrap().is_err());
    assert_eq!(watches(), ["a deployments", "a pods", "b deployments", "b pods"]);
}
