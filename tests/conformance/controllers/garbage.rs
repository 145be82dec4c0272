//! Namespaces and garbage collection.

use super::*;

const HOLD: &str = "example.com/hold";

fn reference(owner: &Value, blocks: bool) -> Value {
    json!({
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name(owner),
        "uid": owner["metadata"]["uid"], "blockOwnerDeletion": blocks,
    })
}

fn config_map(cluster: &Cluster, name: &str, owners: &[Value], finalizers: &[&str]) -> Value {
    let metadata = json!({"name": name, "ownerReferences": owners, "finalizers": finalizers});
    cluster.at("configmaps").create(json!({"metadata": metadata})).ok()
}

fn delete(cluster: &Cluster, name: &str, policy: &str) -> Value {
    cluster.at("configmaps").delete_with(name, json!({"propagationPolicy": policy})).ok()
}

fn release(cluster: &Cluster, name: &str) {
    cluster.at("configmaps").patch(name, MERGE, json!({"metadata": {"finalizers": null}})).ok();
}

#[test]
fn a_namespace_keeps_its_service_account_and_its_certificate_authority() {
    on_each_cluster(|cluster| {
        for (plural, name) in [("serviceaccounts", "default"), ("configmaps", "kube-root-ca.crt")] {
            let named = json!({"metadata": {"name": name}});
            let first = cluster.expect(plural, name, named.clone());
            cluster.at(plural).delete(name).ok();
            assert_ne!(cluster.expect(plural, name, named)["metadata"]["uid"], first["metadata"]["uid"]);
        }
        for name in ["kube-node-lease", "kube-public", "kube-system"] {
            Collection::namespaced(&cluster.client(), "v1", name, "serviceaccounts").get("default").ok();
        }
    });
}

#[test]
fn a_dependent_goes_with_the_last_of_its_owners() {
    on_each_cluster(|cluster| {
        let [one, two] = ["one", "two"].map(|name| reference(&config_map(cluster, name, &[], &[]), false));
        let child = config_map(cluster, "child", &[one, two.clone()], &[]);
        config_map(cluster, "grandchild", &[reference(&child, false)], &[]);
        delete(cluster, "one", "Background");
        cluster.expect("configmaps", "child", json!({"metadata": {"ownerReferences": [two]}}));
        delete(cluster, "two", "Background");
        cluster.expect_gone("configmaps", "grandchild");
    });
}

#[test]
fn an_owner_is_known_by_its_uid_and_one_of_an_unknown_kind_is_trusted() {
    on_each_cluster(|cluster| {
        let stale = with(reference(&config_map(cluster, "owner", &[], &[]), false), json!({"uid": "other"}));
        let unknown = with(stale.clone(), json!({"apiVersion": "unknown.example.com/v1", "uid": "unknown"}));
        config_map(cluster, "kept", &[unknown], &[]);
        config_map(cluster, "dangling", &[stale], &[]);
        cluster.expect_gone("configmaps", "dangling");
        cluster.at("configmaps").get("kept").ok();
    });
}

#[test]
fn a_foreground_delete_waits_for_the_dependents_that_block_it() {
    on_each_cluster(|cluster| {
        let owner = config_map(cluster, "owner", &[], &[]);
        let child = config_map(cluster, "child", &[reference(&owner, true)], &[]);
        config_map(cluster, "blocking", &[reference(&child, true)], &[HOLD]);
        config_map(cluster, "other", &[reference(&owner, false)], &[HOLD]);
        let waiting = json!({"metadata": {"finalizers": ["foregroundDeletion"]}});
        assert!(includes(&delete(cluster, "owner", "Foreground"), &waiting));
        for name in ["blocking", "other"] {
            cluster.expect("configmaps", name, json!({"metadata": {"deletionGracePeriodSeconds": 0}}));
        }
        cluster.expect("configmaps", "child", waiting.clone());
        cluster.expect("configmaps", "owner", waiting);

        release(cluster, "blocking");
        cluster.expect_gone("configmaps", "owner");
        cluster.at("configmaps").get("other").ok();
        release(cluster, "other");
    });
}

#[test]
fn a_later_delete_changes_the_policy() {
    on_each_cluster(|cluster| {
        let owner = config_map(cluster, "owner", &[], &[]);
        config_map(cluster, "child", &[reference(&owner, true)], &[HOLD]);
        delete(cluster, "owner", "Foreground");
        cluster.expect("configmaps", "child", json!({"metadata": {"deletionGracePeriodSeconds": 0}}));
        assert_eq!(
            cluster.at("configmaps").delete("owner").ok()["metadata"]["finalizers"][0],
            "foregroundDeletion"
        );
        assert_eq!(delete(cluster, "owner", "Background")["kind"], "Status");
        release(cluster, "child");
    });
}

#[test]
fn orphans_stay_and_a_job_makes_them_by_default() {
    on_each_cluster(|cluster| {
        let owner = config_map(cluster, "owner", &[], &[]);
        let spec = with(pod_spec(cluster.sleeping()), json!({"restartPolicy": "Never"}));
        let job = cluster.create("jobs", "job", json!({"suspend": true, "template": {"spec": spec}}));
        config_map(cluster, "child", &[reference(&owner, true), reference(&job, true)], &[]);
        cluster.expect_status("jobs", "job", json!({"conditions": {"Suspended": "True JobSuspended"}}));

        assert_eq!(delete(cluster, "owner", "Orphan")["metadata"]["finalizers"], json!(["orphan"]));
        cluster.expect_gone("configmaps", "owner");
        assert_eq!(cluster.at("jobs").delete("job").ok()["metadata"]["finalizers"], json!(["orphan"]));
        cluster.expect_gone("jobs", "job");
        assert_eq!(cluster.at("configmaps").get("child").ok()["metadata"]["ownerReferences"], Value::Null);
    });
}
