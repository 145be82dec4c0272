//! What the examples share: a namespace to play in, and a pod to put there.

#![allow(dead_code, reason = "each example uses a part")]

use std::{env, time::Duration};

use kubernetes::{Result, client::*, config, json};

/// Long enough to pull an image.
pub const TIMEOUT: Duration = Duration::from_secs(180);

/// Any image with BusyBox's programs.
pub fn image() -> String {
    env::var("EXAMPLE_IMAGE").unwrap_or_else(|_| "busybox:1.37".into())
}

/// Runs `example` in a new namespace of the current context, and deletes that whatever the outcome.
pub fn in_own_namespace(example: impl FnOnce(&ApiClient, &str) -> Result<()>) -> Result<()> {
    let client = ApiClient::new(config::load_config()?)?;
    let v1 = CoreV1Api::new(&client);
    let metadata = json!({"generateName": "example-", "labels": {"app": "kubernetes-blocking-example"}});
    let created = v1.create_namespace(json!({"metadata": metadata})).call()?;
    let namespace = created.metadata().name();
    println!("created namespace {namespace}");

    // Pods are refused until the namespace has its service account.
    let ready = v1.read_namespaced_service_account("default", namespace).wait_until(TIMEOUT, |_| true);
    let outcome = ready.and_then(|_| example(&client, namespace));

    let deleted = v1.delete_namespace(namespace).call().map(|_| println!("deleted namespace {namespace}"));
    outcome.and(deleted)
}

/// A pod that runs `script` in a shell, labelled `app=NAME`.
pub fn shell_pod(name: &str, script: &str) -> V1Pod {
    let container =
        V1Container::new().with_name("main").with_image(image()).with_command(["sh", "-c", script]);
    V1Pod::new()
        .with_metadata(V1ObjectMeta::new().with_name(name).with_labels([("app", name)]))
        .with_spec(V1PodSpec::new().with_containers([container]).with_termination_grace_period_seconds(1))
}
