//! The warning events of a namespace.

use std::{collections::HashMap, fmt};

use serde_json::Value;

use crate::{
    Result,
    model::{ObjectList, pointer::Json},
    request::List,
};

/// How many warnings a problem lists.
const MAX_EVENTS: usize = 3;

#[derive(Clone)]
pub(super) struct Warning {
    pub(super) reason: String,
    pub(super) message: String,
    /// Empty unless it is about a container.
    pub(super) container: String,
    time: String,
}

/// By the uid of the object that they are about, oldest first.
pub(super) type Warnings = HashMap<String, Vec<Warning>>;

pub(super) fn warnings(events: List<ObjectList<Value>>) -> Result<Warnings> {
    let mut warnings = Warnings::new();
    for event in events.field_selector("type=Warning").iter() {
        let event = event?;
        let times = ["/series/lastObservedTime", "/lastTimestamp", "/eventTime"].map(|at| event.text(at));
        // As in `spec.containers{web}`.
        let container = event.text("/involvedObject/fieldPath").split(['{', '}']).nth(1);
        warnings.entry(event.text("/involvedObject/uid").into()).or_default().push(Warning {
            reason: event.text("/reason").into(),
            message: event.text("/message").trim().into(),
            container: container.unwrap_or_default().into(),
            time: times.into_iter().max().unwrap_or_default().into(),
        });
    }
    warnings.values_mut().for_each(|warnings| warnings.sort_by(|a, b| a.time.cmp(&b.time)));
    Ok(warnings)
}

impl Warning {
    /// By whole seconds, as only some times have a fraction.
    pub(super) fn is_before(&self, time: &str) -> bool {
        self.time.as_str() < time.trim_end_matches('Z')
    }

    /// The last few, each once, without those that `told` has said already.
    pub(super) fn latest<'a>(warnings: impl DoubleEndedIterator<Item = &'a Self>, told: &str) -> Vec<String> {
        let mut latest = Vec::new();
        for warning in warnings.rev().filter(|it| !told.contains(it.message.trim_start_matches("Error: "))) {
            let text = warning.to_string();
            if latest.len() < MAX_EVENTS && !latest.contains(&text) {
                latest.push(text);
            }
        }
        latest.reverse();
        latest
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.reason, self.message)
    }
}
