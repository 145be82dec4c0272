//! Conditions.

use super::*;

const LONG_AGO: &str = "2020-01-01T00:00:00Z";

#[test]
fn the_transition_time_moves_only_with_the_status() {
    let place = Place::with(&[]);
    let (web, deployments) = (place.deployment("web"), place.of::<V1Deployment>());
    let set = |status, reason| {
        let web = deployments.read("web").call().unwrap();
        let updated =
            set_condition(&deployments, &web, "Checked", status, reason).message("m").call().unwrap();
        updated.map(|web| json!(web.status().conditions()[0]))
    };
    let old = json!({"type": "Checked", "status": "False", "reason": "A", "lastTransitionTime": LONG_AGO});
    deployments.patch_status(web.metadata().name(), json!({"status": {"conditions": [old]}})).call().unwrap();
    let reworded = set(Some(false), "B").unwrap();
    assert_eq!(
        [&reworded["lastTransitionTime"], &reworded["reason"], &reworded["message"]],
        [LONG_AGO, "B", "m"]
    );
    assert_eq!(set(Some(false), "B"), None);
    let moved = set(None, "B").unwrap();
    assert!(moved["status"] == "Unknown" && moved["lastTransitionTime"].as_str() > Some(LONG_AGO), "{moved}");
}

#[test]
fn writers_with_an_old_state_or_a_bare_type_lose_nothing_of_the_status() {
    let place = Place::with(&[]);
    let (web, deployments) = (place.deployment("web"), place.of::<V1Deployment>());
    deployments.patch_status("web", json!({"status": {"replicas": 7}})).call().unwrap();
    thread::scope(|scope| {
        for type_ in ["A", "B", "C", "D"] {
            scope.spawn(|| set_condition(&deployments, &web, type_, true, "Yes").call().unwrap().unwrap());
        }
    });
    let bare = deployments.list().metadata_only().iter().next().unwrap().unwrap();
    let stored = set_condition(&deployments, &bare, "E", true, "Yes").call().unwrap().unwrap();
    assert_eq!((stored.status().conditions().len(), stored.status().replicas()), (5, Some(7)));
}

#[test]
fn a_condition_is_for_the_generation_that_was_seen_and_never_undoes_a_later_one() {
    let place = Place::with(&[]);
    let budgets = place.of::<V1PodDisruptionBudget>();
    let first =
        budgets.create(json!({"metadata": {"name": "a"}, "spec": {"minAvailable": 1}})).call().unwrap();
    let second = budgets.patch("a", json!({"spec": {"minAvailable": 2}})).call().unwrap();
    let set = |budget: &V1PodDisruptionBudget, status: bool| {
        let updated = set_condition(&budgets, budget, "Ready", status, "Checked").call().unwrap();
        updated.and_then(|budget| budget.status().conditions()[0].observed_generation())
    };
    assert_eq!([set(&first, true), set(&second, true), set(&first, false)], [Some(1), Some(2), None]);
    budgets.delete("a").call().unwrap();
    assert_eq!(set(&second, false), None);
    budgets.create(json!({"metadata": {"name": "a"}})).call().unwrap();
    assert_eq!(set(&second, false), None);
}

#[test]
fn a_kind_without_a_status_is_an_error_that_says_so() {
    let place = Place::with(&[]);
    let error = set_condition(&place.maps, &place.set("a", "0"), "Ready", true, "Yes").call().unwrap_err();
    assert_eq!(error.to_string(), "cannot update the ConfigMap a: its kind has no status subresource");
}

#[test]
fn a_list_of_conditions_can_be_set_without_a_server() {
    let ready = |status| V1Condition::new().with_type("Ready").with_status(status).with_reason("Checked");
    let (long_ago, mut conditions) = (LONG_AGO.parse().unwrap(), vec![V1Condition::new().with_type("Other")]);
    assert!(set_status_condition(&mut conditions, ready("False").with_last_transition_time(long_ago)));
    assert!(!set_status_condition(&mut conditions, ready("False")));
    assert!(set_status_condition(&mut conditions, ready("False").with_observed_generation(2)));
    assert_eq!(conditions[1].last_transition_time(), Some(long_ago));
    assert!(set_status_condition(&mut conditions, ready("True")));
    assert!(conditions.len() == 2 && conditions[1].last_transition_time() > Some(long_ago));
}
