//! What the fake needs to read and change JSON.

use chrono::{SecondsFormat, Utc};

pub use crate::model::pointer::{Json, entries, fields};

/// `.spec.replicas` or `spec.replicas` as `/spec/replicas`.
pub fn pointer(dotted: &str) -> String {
    format!("/{}", dotted.trim_start_matches('.').replace('.', "/"))
}

pub fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true)
}
