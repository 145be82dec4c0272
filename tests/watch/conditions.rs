//! The ready-made tests. The cluster suite compares `rollout_complete` with kubectl.

use kubernetes::{serde_json::from_value, utils};

use super::*;

fn with_condition(condition: Value) -> Value {
    json!({"metadata": {"generation": 2}, "status": {"conditions": [{"type": "Other", "status": "True"}, condition]}})
}

#[test]
fn a_named_condition_holds_on_values_and_models_unless_it_is_stale() {
    let ready = with_condition(json!({"type": "Ready", "status": "True"}));
    assert!(utils::condition("ready")(&ready));
    assert!(utils::condition("Ready")(&from_value::<V1Node>(ready.clone()).unwrap()));
    assert!(!utils::condition("Synced")(&ready) && !utils::condition_is("Ready", "False")(&ready));
    assert!(!utils::condition("Ready")(&json!({"status": "odd"})));
    for (observed, holds) in [(1, false), (2, true)] {
        let own = with_condition(json!({"type": "Ready", "status": "True", "observedGeneration": observed}));
        let mut shared = ready.clone();
        shared["status"]["observedGeneration"] = observed.into();
        assert_eq!([own, shared].map(|object| utils::condition("Ready")(&object)), [holds; 2]);
    }
}

#[test]
fn a_job_is_finished_only_by_its_final_conditions() {
    let cases = [
        ("Complete", "True", Some(true)),
        ("Failed", "True", None),
        ("Failed", "False", Some(false)),
        ("FailureTarget", "True", Some(false)),
    ];
    for (type_, status, succeeded) in cases {
        let job: V1Job = from_value(with_condition(json!({"type": type_, "status": status}))).unwrap();
        assert_eq!(utils::job_succeeded(&job).ok(), succeeded);
        assert_eq!(utils::job_finished(&job), succeeded != Some(false));
    }
}
