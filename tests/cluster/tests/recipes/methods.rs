//! `xtask/methods.md`. Its examples use the namespace `default`, so they get an API server of their own.

use super::{generated::*, *};

#[test]
fn each_methods_example_does_what_it_says() -> Result<()> {
    let plane = ControlPlane::start();
    let client = plane.client();
    reviews(&plane, &client)?;
    approvals(&client)?;
    pods(&client)?;

    let v1 = CoreV1Api::new(&client);
    v1.create_namespaced_service_account("default", named("deployer")).call()?;
    let token = printed(&client, create_namespaced_service_account_token);
    assert_eq!(owner_of(&client, &token), "system:serviceaccount:default:deployer");

    // No controller runs here, so it is stuck.
    v1.create_namespace(named("stuck")).call()?;
    v1.delete_namespace("stuck").call()?;
    assert_eq!(v1.read_namespace("stuck").call()?.status().phase(), "Terminating");
    replace_namespace_finalize(client)?;
    assert!(v1.read_namespace("stuck").call_optional()?.is_none());
    Ok(())
}

fn reviews(plane: &ControlPlane, client: &ApiClient) -> Result<()> {
    let me = plane.kubectl(&["auth", "whoami", "-o", "jsonpath={.status.userInfo.username}"]);
    assert_eq!(printed(client, create_self_subject_review), me);
    assert_eq!(printed(client, create_token_review), "unknown");
    assert!(printed(client, create_self_subject_rules_review).contains(r#"["*"] ["*"]"#));

    let ada = ApiClient::new(
        plane.configuration().with_impersonate(kubernetes::config::Impersonation::new("ada")),
    )?;
    let answers = || {
        [
            printed(&ada, create_self_subject_access_review),
            printed(client, create_subject_access_review),
            printed(client, create_namespaced_local_subject_access_review),
        ]
    };
    assert_eq!(answers(), ["false"; 3]);
    plane.kubectl(&["create", "clusterrolebinding", "ada", "--clusterrole=cluster-admin", "--user=ada"]);
    eventually("the binding to count", || answers() == ["true"; 3]);
    Ok(())
}

fn approvals(client: &ApiClient) -> Result<()> {
    let certificates = CertificatesV1Api::new(client);
    let approve: fn(_) -> _ = patch_certificate_signing_request_approval;
    for (example, outcome) in
        [(approve, "Approved"), (replace_certificate_signing_request_approval, "Denied")]
    {
        certificates.create_certificate_signing_request(signing_request()).call()?;
        example(client.clone())?;
        assert_eq!(printed(client, read_certificate_signing_request_approval), outcome);
        certificates.delete_certificate_signing_request("ada").call()?;
    }
    Ok(())
}

fn pods(client: &ApiClient) -> Result<()> {
    let v1 = CoreV1Api::new(client);
    let app = json!({"name": "app", "image": IMAGE, "resources": {"requests": {"cpu": "100m"}}});
    for name in ["web-0", "job-0", "job-1"] {
        let pod = json!({"metadata": {"name": name}, "spec": {"containers": [app]}});
        v1.create_namespaced_pod("default", pod).call()?;
    }

    create_namespaced_pod_binding(client.clone())?;
    create_namespaced_binding(client.clone())?;
    assert_eq!(v1.list_namespaced_pod("default").field_selector("spec.nodeName=worker-1").call()?.len(), 2);
    assert!(create_namespaced_pod_binding(client.clone()).unwrap_err().is_conflict());

    patch_namespaced_pod_resize(client.clone())?;
    assert_eq!(printed(client, read_namespaced_pod_resize), "200m");
    replace_namespaced_pod_resize(client.clone())?;
    assert_eq!(printed(client, read_namespaced_pod_resize), "300m");

    patch_namespaced_pod_ephemeralcontainers(client.clone())?;
    replace_namespaced_pod_ephemeralcontainers(client.clone())?;
    assert_eq!(printed(client, read_namespaced_pod_ephemeralcontainers), "debug\nshell");

    let ready = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
    v1.patch_namespaced_pod_status("web-0", "default", json!({"status": ready})).call()?;
    let budgets = Resources::<V1PodDisruptionBudget>::new(client).in_namespace("default");
    budgets
        .create(json!({"metadata": {"name": "all"}, "spec": {"minAvailable": 3, "selector": {}}}))
        .call()?;
    budgets.patch_status("all", json!({"status": {"observedGeneration": 1}})).call()?;
    assert_eq!(printed(client, create_namespaced_pod_eviction), "its budget has no room");
    budgets.delete("all").call()?;
    assert_eq!(printed(client, create_namespaced_pod_eviction), "evicted");
    assert!(v1.read_namespaced_pod("web-0", "default").call_optional()?.is_none());
    Ok(())
}
