//! The classes of the feature `legacy`, on a server that still has them.

use cluster_tests::PATIENCE;
use kubernetes::{client::*, json};

use crate::{NAMESPACE, pod_template, server};

#[test]
fn deployments_ingresses_and_cron_jobs_work_on_1_17() {
    let plane = server(17);
    deployments(&plane.client());
    ingresses(&plane.client());
    cron_jobs(&plane.client());
}

fn named(name: &str) -> V1ObjectMeta {
    V1ObjectMeta::new().with_name(name)
}

fn deployments(client: &ApiClient) {
    // Unlike `apps/v1`, these versions work out the selector.
    let template = serde_json::from_value(pod_template("Always")).unwrap();
    let body = ExtensionsV1beta1Deployment::new()
        .with_metadata(named("web"))
        .with_spec(ExtensionsV1beta1DeploymentSpec::new().with_template(template));
    let extensions = ExtensionsV1beta1Api::new(client);
    let created = extensions.create_namespaced_deployment(NAMESPACE, body).call().unwrap();
    assert_eq!(created.spec().selector().match_labels()["app"], "web");

    let beta1 = AppsV1beta1Api::new(client);
    let scale = beta1.patch_namespaced_deployment_scale("web", NAMESPACE, json!({"spec": {"replicas": 2}}));
    assert_eq!(scale.call().unwrap().spec().replicas(), Some(2));
    let rollback = AppsV1beta1DeploymentRollback::new()
        .with_name("web")
        .with_rollback_to(AppsV1beta1RollbackConfig::new().with_revision(1));
    let status = beta1.create_namespaced_deployment_rollback("web", NAMESPACE, rollback).call().unwrap();
    assert_eq!(status.status(), "Success");

    let beta2 = AppsV1beta2Api::new(client);
    let mut listed = beta2.list_namespaced_deployment(NAMESPACE).call().unwrap().into_iter().next().unwrap();
    assert_eq!((listed.api_version(), listed.spec().replicas()), ("apps/v1beta2", Some(2)));
    listed.spec_mut().replicas = Some(5);
    beta2.replace_namespaced_deployment("web", NAMESPACE, listed).call().unwrap();
    let current = AppsV1Api::new(client).read_namespaced_deployment("web", NAMESPACE).call().unwrap();
    assert_eq!(current.spec().replicas(), Some(5));

    // These versions orphan by default, which takes a controller to finish.
    extensions
        .delete_namespaced_deployment("web", NAMESPACE)
        .propagation_policy("Background")
        .call()
        .unwrap();
    assert_eq!(beta1.read_namespaced_deployment("web", NAMESPACE).call_optional().unwrap(), None);
}

fn ingresses(client: &ApiClient) {
    // Under the names that Python client 3 has for these models.
    let backend = V1beta1IngressBackend::new().with_service_name("web").with_service_port(80);
    let body = V1beta1Ingress::new()
        .with_metadata(named("web"))
        .with_spec(V1beta1IngressSpec::new().with_backend(backend));
    let extensions = ExtensionsV1beta1Api::new(client);
    extensions.create_namespaced_ingress(NAMESPACE, body).call().unwrap();

    let networking = NetworkingV1beta1Api::new(client);
    let patch = json!({"spec": {"backend": {"servicePort": "http"}}});
    let patched = networking.patch_namespaced_ingress("web", NAMESPACE, patch).call().unwrap();
    assert_eq!(patched.spec().backend().service_name(), "web");
    let listed = extensions.list_ingress_for_all_namespaces().call().unwrap();
    assert_eq!(listed.items()[0].spec().backend().service_port(), Some(&"http".into()));

    networking.delete_namespaced_ingress("web", NAMESPACE).call().unwrap();
    assert_eq!(extensions.read_namespaced_ingress("web", NAMESPACE).call_optional().unwrap(), None);
}

fn cron_jobs(client: &ApiClient) {
    let batch = BatchV1beta1Api::new(client);
    let spec = json!({"schedule": "0 3 * * *", "jobTemplate": {"spec": {"template": pod_template("Never")}}});
    let body = json!({"metadata": {"name": "nightly"}, "spec": spec});
    let created = batch.create_namespaced_cron_job(NAMESPACE, body).call().unwrap();
    assert_eq!((created.spec().concurrency_policy(), created.spec().suspend()), ("Allow", Some(false)));

    batch.patch_namespaced_cron_job("nightly", NAMESPACE, json!({"spec": {"suspend": true}})).call().unwrap();
    batch.delete_namespaced_cron_job("nightly", NAMESPACE).propagation_policy("Background").call().unwrap();

    let since =
        batch.list_namespaced_cron_job(NAMESPACE).resource_version(created.metadata().resource_version());
    let events = since.timeout_seconds(PATIENCE.as_secs() as i64).watch().take(2).map(Result::unwrap);
    let seen: Vec<_> = events.map(|event| (event.type_(), event.object().spec().suspend())).collect();
    assert_eq!(seen, [("MODIFIED", Some(true)), ("DELETED", Some(true))]);
}
