//! Restarting, pausing and resuming a rollout.

use chrono::{SecondsFormat, Utc};
use serde_json::{Value, json};

use crate::{
    Error, Result,
    dynamic::{ApiResource, Resources},
    model::Object,
};

/// Has a Deployment, a StatefulSet or a DaemonSet replace its pods, as `kubectl rollout restart` does, and
/// returns the changed object. It sends at once, and refuses a Deployment that is paused.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let client = fake.client();
/// use kubernetes::{client::*, dynamic::Resources, utils::rollout_restart};
///
/// rollout_restart(&Resources::<V1Deployment>::new(&client).in_namespace("shop"), "web")?;
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn rollout_restart<T: Object>(workloads: &Resources<T>, name: &str) -> Result<T> {
    let patch = restart_patch(workloads.api_resource(), name, &|| workloads.read(name).call_as())?;
    workloads.patch(name, patch).call()
}

/// Has a Deployment roll out no change until it is resumed, as `kubectl rollout pause` does, and returns it.
/// It sends at once. As in kubectl, one that is already paused is an error.
pub fn rollout_pause<T: Object>(deployments: &Resources<T>, name: &str) -> Result<T> {
    deployments.patch(name, pause_patch(&deployments.untyped(), name, true)?).call()
}

/// Undoes [`rollout_pause`], as `kubectl rollout resume` does. A Deployment that is not paused is an error.
pub fn rollout_resume<T: Object>(deployments: &Resources<T>, name: &str) -> Result<T> {
    deployments.patch(name, pause_patch(&deployments.untyped(), name, false)?).call()
}

fn pause_patch(deployments: &Resources<Value>, name: &str, pause: bool) -> Result<Value> {
    let kind = &deployments.api_resource().kind;
    if kind != "Deployment" {
        return Err(Error::input(format_args!("a {kind} cannot be paused or resumed, only a Deployment")));
    }
    if (deployments.read(name).call()?["spec"]["paused"] == true) == pause {
        let state = if pause { "already" } else { "not" };
        return Err(Error::failed(format_args!("the Deployment {name} is {state} paused")));
    }
    Ok(json!({"spec": {"paused": pause.then_some(true)}}))
}

fn restart_patch(resource: &ApiResource, name: &str, read: &dyn Fn() -> Result<Value>) -> Result<Value> {
    let kind = resource.kind.as_str();
    if !matches!(kind, "Deployment" | "StatefulSet" | "DaemonSet") {
        return Err(Error::input(format_args!(
            "a {kind} cannot be restarted, only a Deployment, a StatefulSet or a DaemonSet"
        )));
    }
    if kind == "Deployment" && read()?["spec"]["paused"] == true {
        return Err(Error::failed(format_args!(
            "the Deployment {name} is paused; unset `spec.paused` first"
        )));
    }
    // Finer than kubectl's seconds, so that a second restart right after the first changes the template too.
    let now = Utc::now().to_rfc3339_opts(SecondsFormat::Micros, true);
    Ok(
        json!({"spec": {"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": now}}}}}),
    )
}
