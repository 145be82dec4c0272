//! Waits on real objects, and retries on real conflicts.

use std::thread;

use kubernetes::{Error, Result};

use super::*;

#[test]
fn a_pod_is_awaited_from_before_its_creation_to_its_deletion() -> Result<()> {
    let namespace = Namespace::create();
    let (v1, ns) = (CoreV1Api::new(&client()), namespace.name());
    let absent = v1.read_namespaced_pod("web", ns).wait_until(Duration::ZERO, |_| true).unwrap_err();
    assert!(absent.is_timeout() && absent.to_string().ends_with("it does not exist"), "{absent}");

    let status = v1.read_namespaced_pod_status("web", ns);
    let waiter = thread::spawn(|| status.wait_until(PATIENCE, utils::pod_ready));
    v1.create_namespaced_pod(ns, busybox_pod("web", "sleep 1000")).call()?;
    assert_eq!(waiter.join().unwrap()?.status().phase(), "Running");

    let read = v1.read_namespaced_pod("web", ns);
    let late = read.clone().wait_until(Duration::from_secs(5), utils::condition("Never")).unwrap_err();
    assert!(late.is_timeout() && late.to_string().contains("phase=Running"), "{late}");

    let mut deletion = Some(v1.delete_namespaced_pod("web", ns));
    let deleted =
        read.clone().wait_until(PATIENCE, |_| deletion.take().map(|it| it.call()).transpose().map(|_| false));
    assert!(deleted.unwrap_err().to_string().contains("deleted during the wait"));
    read.wait_deleted(PATIENCE)
}

#[test]
fn jobs_and_pods_that_fail_end_the_wait_early() -> Result<()> {
    let namespace = Namespace::create();
    let (batch, ns) = (BatchV1Api::new(&client()), namespace.name());
    for (name, script) in [("good", "true"), ("bad", "exit 3")] {
        let template = json!({"spec": busybox_pod(name, script)["spec"]});
        let job = json!({"metadata": {"name": name}, "spec": {"backoffLimit": 0, "template": template}});
        batch.create_namespaced_job(ns, job).call()?;
    }
    batch.read_namespaced_job("good", ns).wait_until(PATIENCE, utils::job_succeeded)?;
    let bad = batch.read_namespaced_job("bad", ns);
    assert_eq!(bad.clone().wait_until(PATIENCE, utils::job_finished)?.status().failed(), Some(1));
    assert!(
        bad.wait_until(PATIENCE, utils::job_succeeded)
            .unwrap_err()
            .to_string()
            .contains("BackoffLimitExceeded")
    );

    let v1 = CoreV1Api::new(&client());
    let ended = v1.list_namespaced_pod(ns).label_selector("job-name=bad").call()?;
    let read = v1.read_namespaced_pod(ended.items()[0].metadata().name(), ns);
    assert!(read.wait_until(PATIENCE, utils::pod_ready).unwrap_err().to_string().contains("phase Failed"));
    Ok(())
}

#[test]
fn a_finalizer_is_named_and_outwaited_across_a_cut() -> Result<()> {
    let namespace = Namespace::create();
    let (v1, ns) = (CoreV1Api::new(&client()), namespace.name());
    let held = json!({"metadata": {"name": "held", "finalizers": ["example.com/hold"]}});
    v1.create_namespaced_config_map(ns, held).call()?;
    v1.delete_namespaced_config_map("held", ns).call()?;
    let error = v1.read_namespaced_config_map("held", ns).wait_deleted(Duration::ZERO).unwrap_err();
    assert!(error.is_timeout() && error.to_string().contains("example.com/hold"), "{error}");

    let (relay, relayed) = cluster().relayed_client();
    let read = CoreV1Api::new(&relayed).read_namespaced_config_map("held", ns);
    let waiter = thread::spawn(|| read.wait_deleted(PATIENCE));
    eventually("the watch", || relay.connections() == 2);
    relay.cut();
    assert!(!waiter.is_finished());
    v1.patch_namespaced_config_map("held", ns, json!({"metadata": {"finalizers": null}})).call()?;
    waiter.join().unwrap()
}

#[test]
fn custom_kinds_and_their_objects_are_awaited() -> Result<()> {
    let (extensions, custom) = (ApiextensionsV1Api::new(&client()), CustomObjectsApi::new(&client()));
    let group = Crd::unique_group();
    let read = custom.get_cluster_custom_object_status(&group, "v1", "widgets", "w");
    assert!(read.clone().wait_deleted(PATIENCE).unwrap_err().is_not_found());

    let definition =
        extensions.create_custom_resource_definition(Crd::definition(&group, "Cluster")).call()?;
    let read_definition = extensions.read_custom_resource_definition(definition.metadata().name());
    read_definition.clone().wait_until(PATIENCE, utils::crd_established)?;
    let widget = json!({"apiVersion": format!("{group}/v1"), "kind": "Widget", "metadata": {"name": "w"}});
    custom.create_cluster_custom_object(&group, "v1", "widgets", widget).call()?;
    let waiter = thread::spawn(|| read.wait_until(PATIENCE, utils::condition("Ready")));
    let ready = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
    let patched = custom.patch_cluster_custom_object_status(&group, "v1", "widgets", "w", ready).call()?;
    assert_eq!(waiter.join().unwrap()?, patched);

    let scale =
        custom.get_cluster_custom_object_scale(&group, "v1", "widgets", "w").wait_until(PATIENCE, |_| true);
    assert!(
        matches!(&scale, Err(error @ Error::Input(_)) if error.to_string().contains("the object itself"))
    );
    extensions.delete_custom_resource_definition(definition.metadata().name()).call()?;
    read_definition.wait_deleted(PATIENCE)
}

#[test]
fn a_name_is_never_read_as_a_selector() -> Result<()> {
    let namespace = Namespace::create();
    let (rbac, name) = (RbacAuthorizationV1Api::new(&client()), r"a,b=c!=d\e f");
    rbac.create_namespaced_role(namespace.name(), json!({"metadata": {"name": name}})).call()?;
    let role = rbac.read_namespaced_role(name, namespace.name()).wait_until(Duration::ZERO, |_| true)?;
    assert_eq!(role.metadata().name(), name);
    CoreV1Api::new(&client()).read_namespace(namespace.name()).wait_until(Duration::ZERO, |_| true).map(drop)
}

#[test]
fn a_write_that_loses_a_race_is_done_again() -> Result<()> {
    let namespace = Namespace::create();
    let (v1, ns) = (CoreV1Api::new(&client()), namespace.name());
    v1.create_namespaced_config_map(ns, config_map("shared", "first")).call()?;
    let mut rival = Some(v1.patch_namespaced_config_map("shared", ns, config_map("shared", "rival")));
    let written = utils::retry_on_conflict(|| {
        let mut map = v1.read_namespaced_config_map("shared", ns).call()?;
        rival.take().map(|patch| patch.call()).transpose()?;
        map.data_mut().get_mut("value").unwrap().push_str(" and ours");
        v1.replace_namespaced_config_map("shared", ns, map).call()
    })?;
    assert_eq!(written.data()["value"], "rival and ours");
    Ok(())
}
