//! Ready-made tests for [`Read::wait_until`](crate::request::Read::wait_until).

use std::slice;

use serde::Serialize;
use serde_json::Value;

use crate::{
    Error, Result,
    jsonpath::JsonPath,
    model::{V1CustomResourceDefinition, V1Job, V1Pod, pointer::Json},
    watch::as_sent,
};

/// A test for a condition with the status `True`, on any kind. Like `kubectl wait --for=condition=TYPE`.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let v1 = CoreV1Api::new(&fake.client());
/// # use {kubernetes::{client::*, utils}, std::time::Duration};
/// v1.read_node("worker-1").wait_until(Duration::from_secs(300), utils::condition("Ready"))?;
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn condition<T: Serialize>(type_: &str) -> impl Fn(&T) -> bool + Clone + use<T> {
    condition_is(type_, "True")
}

/// A test for a condition with the given status, on any kind. Like `kubectl wait --for=condition=TYPE=STATUS`.
///
/// Case does not matter. A condition does not count while its `observedGeneration`, or else that of the
/// status, is behind the object's generation. In a wait it judges what the server sent, so a type of your own
/// needs no `status` field.
pub fn condition_is<T: Serialize>(type_: &str, status: &str) -> impl Fn(&T) -> bool + Clone + use<T> {
    let (type_, status) = (type_.to_owned(), status.to_owned());
    move |object| {
        json_of(object).is_ok_and(|object| has_condition(&object, &object["status"], &type_, &status))
    }
}

/// A test for a condition with the status `True` that lies deeper than `status.conditions`.
///
/// `path` is a [JSONPath](crate::jsonpath) to the parts that have `conditions`. There must be at least one, and
/// each must have the condition, for the current generation. A path that is not valid is an error.
///
/// ```
/// use kubernetes::{json, utils::condition_at};
///
/// let accepted = condition_at("status.parents[*]", "Accepted");
/// let route = json!({"status": {"parents": [{"conditions": [{"type": "Accepted", "status": "True"}]}]}});
/// assert!(accepted(&route)?);
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn condition_at<T: Serialize>(path: &str, type_: &str) -> impl Fn(&T) -> Result<bool> + Clone + use<T> {
    // To JSONPath, `[]` is the first item alone.
    let path = path.strip_suffix(".conditions").unwrap_or(path).replace("[]", "[*]");
    let type_ = type_.to_owned();
    move |object| has_condition_at(&json_of(object)?, &path, &type_)
}

fn json_of<T: Serialize>(object: &T) -> serde_json::Result<Value> {
    as_sent(object).map_or_else(|| serde_json::to_value(object), Ok)
}

fn has_condition_at(object: &Value, path: &str, type_: &str) -> Result<bool> {
    let path = JsonPath::relaxed(path)?;
    // A status that is not there yet can fail an index, as in `parents[0]`.
    let found = path.find(object).unwrap_or_default();
    let mut parts =
        found.into_iter().flat_map(|it| it.as_array().map_or(slice::from_ref(it), Vec::as_slice)).peekable();
    Ok(parts.peek().is_some() && parts.all(|part| has_condition(object, part, type_, "True")))
}

/// `part` is what has the `conditions`.
fn has_condition(object: &Value, part: &Value, type_: &str, status: &str) -> bool {
    let says = |value: &Value, text| value.as_str().is_some_and(|value| value.eq_ignore_ascii_case(text));
    let found = part.items("/conditions").iter().find(|condition| says(&condition["type"], type_));
    found.is_some_and(|condition| says(&condition["status"], status) && !is_stale(object, condition))
}

/// Whether a condition is about an earlier generation of its object.
pub(super) fn is_stale(object: &Value, condition: &Value) -> bool {
    let observed = [condition, &object["status"]].iter().find_map(|it| it["observedGeneration"].as_i64());
    observed.is_some() && observed < object["metadata"]["generation"].as_i64()
}

/// Whether the pod is ready. A pod that has ended never will be, which is an error.
pub fn pod_ready(pod: &V1Pod) -> Result<bool> {
    match pod.status().phase() {
        phase @ ("Succeeded" | "Failed") => Err(Error::failed(format_args!(
            "the pod {} will never be ready: it has ended in the phase {phase}",
            pod.metadata().name()
        ))),
        _ => Ok(pod.status().conditions().iter().any(|it| it.type_() == "Ready" && it.status() == "True")),
    }
}

/// Whether the job has completed or failed. See also [`job_succeeded`].
pub fn job_finished(job: &V1Job) -> bool {
    job_succeeded(job).unwrap_or(true)
}

/// Whether the job has completed. A job that has failed is an error that tells why.
pub fn job_succeeded(job: &V1Job) -> Result<bool> {
    let holding =
        |type_| job.status().conditions().iter().find(|it| it.type_() == type_ && it.status() == "True");
    match holding("Failed") {
        Some(failed) => Err(Error::failed(format_args!(
            "the job {} has failed: {}: {}",
            job.metadata().name(),
            failed.reason(),
            failed.message()
        ))),
        None => Ok(holding("Complete").is_some()),
    }
}

/// Whether the server has begun to serve the custom kind.
pub fn crd_established(definition: &V1CustomResourceDefinition) -> bool {
    definition.status().conditions().iter().any(|it| it.type_() == "Established" && it.status() == "True")
}
