//! Ready-made tests for [`Read::wait_until`](crate::request::Read::wait_until).

use serde::Serialize;
use serde_json::Value;

use crate::{
    Error, Result,
    model::{V1CustomResourceDefinition, V1DaemonSet, V1Deployment, V1Job, V1Pod, V1StatefulSet},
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
        let object = as_sent(object).or_else(|| serde_json::to_value(object).ok());
        object.is_some_and(|object| has_condition(&object, &type_, &status))
    }
}

fn has_condition(object: &Value, type_: &str, status: &str) -> bool {
    let says = |value: &Value, text| value.as_str().is_some_and(|value| value.eq_ignore_ascii_case(text));
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| says(&condition["type"], type_)).is_some_and(|condition| {
        let observed = [condition, &object["status"]].iter().find_map(|it| it["observedGeneration"].as_i64());
        let is_stale = observed.is_some() && observed < object["metadata"]["generation"].as_i64();
        says(&condition["status"], status) && !is_stale
    })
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

/// Whether the rollout is complete, as `kubectl rollout status` judges it.
///
/// As there, a Deployment past its progress deadline is an error, and so is the update strategy `OnDelete`.
pub fn rollout_complete<T: Rollout>(workload: &T) -> Result<bool> {
    workload.is_rolled_out()
}

/// What [`rollout_complete`] can judge: a Deployment, a StatefulSet or a DaemonSet. Sealed.
pub trait Rollout: sealed::Judged {}

impl Rollout for V1Deployment {}

impl Rollout for V1StatefulSet {}

impl Rollout for V1DaemonSet {}

mod sealed {
    pub trait Judged {
        fn is_rolled_out(&self) -> crate::Result<bool>;
    }
}

impl sealed::Judged for V1Deployment {
    fn is_rolled_out(&self) -> Result<bool> {
        let status = self.status();
        if status.observed_generation() < self.metadata().generation() {
            return Ok(false);
        }
        let progress = status.conditions().iter().find(|it| it.type_() == "Progressing");
        if let Some(stuck) = progress.filter(|it| it.reason() == "ProgressDeadlineExceeded") {
            return Err(Error::failed(format_args!(
                "the deployment {} is past its progress deadline: {}",
                self.metadata().name(),
                stuck.message()
            )));
        }
        let updated = count(status.updated_replicas());
        Ok(updated >= count(self.spec().replicas())
            && updated >= count(status.replicas())
            && count(status.available_replicas()) >= updated)
    }
}

impl sealed::Judged for V1StatefulSet {
    fn is_rolled_out(&self) -> Result<bool> {
        let (strategy, status) = (self.spec().update_strategy(), self.status());
        require_rolling_update(self.metadata().name(), strategy.type_())?;
        let wanted = count(self.spec().replicas());
        let is_updated = match &strategy.rolling_update {
            Some(update) => (update.partition())
                .is_none_or(|partition| count(status.updated_replicas()) >= wanted - i64::from(partition)),
            None => status.update_revision() == status.current_revision(),
        };
        Ok(status.observed_generation() >= self.metadata().generation().max(Some(1))
            && count(status.ready_replicas()) >= wanted
            && is_updated)
    }
}

impl sealed::Judged for V1DaemonSet {
    fn is_rolled_out(&self) -> Result<bool> {
        require_rolling_update(self.metadata().name(), self.spec().update_strategy().type_())?;
        let status = self.status();
        let wanted = count(status.desired_number_scheduled());
        Ok(status.observed_generation() >= self.metadata().generation()
            && count(status.updated_number_scheduled()) >= wanted
            && count(status.number_available()) >= wanted)
    }
}

/// The server leaves out a count of zero.
fn count(pods: Option<i32>) -> i64 {
    pods.unwrap_or_default().into()
}

fn require_rolling_update(name: &str, strategy: &str) -> Result<()> {
    match strategy {
        "RollingUpdate" | "" => Ok(()),
        _ => Err(Error::failed(format_args!(
            "{name} has the update strategy {strategy}; only a RollingUpdate has a rollout to wait for"
        ))),
    }
}
