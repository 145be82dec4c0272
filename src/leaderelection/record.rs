//! Who holds a lock, as a Lease or a ConfigMap stores it.

use std::time::Duration;

use chrono::{DateTime, NaiveDateTime, Utc};
use serde_json::{Value, json};

use crate::model::{V1ConfigMap, V1Lease};

/// Where Python keeps its record, as JSON whose values are all strings.
const ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";
/// Python writes its local time so. No candidate compares it with a clock, so ours is UTC.
const PYTHON_TIME: &str = "%Y-%m-%d %H:%M:%S%.6f";

pub(super) enum LockObject {
    Lease(V1Lease),
    ConfigMap(V1ConfigMap),
}

#[derive(PartialEq)]
pub(super) struct Record {
    /// Empty if the lock is free.
    pub holder: String,
    pub acquired: Option<DateTime<Utc>>,
    pub lease_duration: Option<Duration>,
    /// Any change is a renewal, even in a form that we cannot parse.
    whole: Value,
}

/// What a candidate writes to take or renew a lock.
pub(super) struct Term<'a> {
    pub holder: &'a str,
    pub acquired: DateTime<Utc>,
    pub renewed: DateTime<Utc>,
    pub lease_seconds: i32,
    /// Whether it takes over a lock that exists.
    pub is_transition: bool,
}

impl LockObject {
    pub fn record(&self) -> Record {
        let (whole, acquired) = match self {
            Self::Lease(lease) => (json!(lease.spec()), lease.spec().acquire_time()),
            Self::ConfigMap(config_map) => {
                let whole = annotation(config_map);
                let time = whole["acquireTime"].as_str().unwrap_or_default();
                let acquired = NaiveDateTime::parse_from_str(time, PYTHON_TIME).ok();
                (whole, acquired.map(|time| time.and_utc()))
            }
        };
        let seconds = &whole["leaseDurationSeconds"];
        let seconds = seconds.as_f64().or_else(|| seconds.as_str()?.parse().ok());
        let lease_duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Record {
            holder: whole["holderIdentity"].as_str().unwrap_or_default().into(),
            acquired,
            lease_duration: lease_duration.filter(|duration| !duration.is_zero()),
            whole,
        }
    }

    pub fn hold(&mut self, term: &Term<'_>) {
        match self {
            Self::Lease(lease) => {
                let spec = lease.spec_mut();
                spec.holder_identity = Some(term.holder.into());
                spec.acquire_time = Some(term.acquired);
                spec.renew_time = Some(term.renewed);
                spec.lease_duration_seconds = Some(term.lease_seconds);
                spec.lease_transitions =
                    Some(spec.lease_transitions().unwrap_or(0).saturating_add(term.is_transition.into()));
            }
            Self::ConfigMap(config_map) => {
                let record = json!({
                    "holderIdentity": term.holder,
                    "leaseDurationSeconds": term.lease_seconds.to_string(),
                    "acquireTime": term.acquired.format(PYTHON_TIME).to_string(),
                    "renewTime": term.renewed.format(PYTHON_TIME).to_string(),
                });
                annotate(config_map, &record);
            }
        }
    }

    pub fn release(&mut self) {
        match self {
            Self::Lease(lease) => lease.spec_mut().holder_identity = None,
            // Python takes a record without a holder at once.
            Self::ConfigMap(config_map) => annotate(config_map, &json!({"holderIdentity": ""})),
        }
    }
}

/// Null, and so free, if the annotation is absent or no JSON. Python reads it the same way.
fn annotation(config_map: &V1ConfigMap) -> Value {
    let text = config_map.metadata().annotations().get(ANNOTATION);
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

fn annotate(config_map: &mut V1ConfigMap, record: &Value) {
    config_map.metadata_mut().annotations_mut().insert(ANNOTATION.into(), record.to_string());
}
