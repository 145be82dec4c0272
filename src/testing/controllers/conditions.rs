//! Writing the conditions and counts of a status.

use serde_json::{Value, json};

use crate::{
    model::pointer::condition_of,
    testing::{
        built_in::BUILT_IN,
        json::{Json, append, items_mut, now},
    },
};

const CONDITIONS: &str = "/status/conditions";

pub struct Condition<'a> {
    pub type_: &'a str,
    pub status: &'a str,
    pub reason: &'a str,
    pub message: &'a str,
}

impl<'a> Condition<'a> {
    pub fn new(type_: &'a str, holds: bool, reason: &'a str, message: &'a str) -> Self {
        Self { type_, status: if holds { "True" } else { "False" }, reason, message }
    }

    pub fn set(&self, object: &mut Value) {
        self.set_with(object, |_, _| {});
    }

    /// Also puts the time in `field`, unless the condition was just so already.
    pub fn set_stamped(&self, object: &mut Value, field: &str) {
        self.set_with(object, |condition, is_changed| {
            if is_changed {
                condition.set(field, now());
            }
        });
    }

    /// Also notes the object's generation.
    pub fn set_observed(&self, object: &mut Value) {
        let generation = object.at("/metadata/generation").clone();
        self.set_with(object, |condition, _| condition.set("/observedGeneration", generation));
    }

    fn set_with(&self, object: &mut Value, finish: impl FnOnce(&mut Value, bool)) {
        if condition_of(object, self.type_).is_null() {
            append(object, CONDITIONS, json!({"type": self.type_}));
        }

        let Some(condition) = items_mut(object, CONDITIONS).find(|it| it["type"] == self.type_) else {
            return;
        };
        if condition["status"] != self.status {
            condition.set("/lastTransitionTime", now());
        }
        let mut is_changed = false;
        for (field, text) in [("/status", self.status), ("/reason", self.reason), ("/message", self.message)]
        {
            if condition.text(field) != text {
                condition.set(field, Some(text).filter(|text| !text.is_empty()));
                is_changed = true;
            }
        }
        finish(condition, is_changed);
    }
}

pub fn remove_condition(object: &mut Value, type_: &str) {
    object.retain(CONDITIONS, |it| it["type"] != type_);
}

/// Sets fields of the status. As the server does, it leaves out a zero unless a new object has it too.
pub fn set_counts(object: &mut Value, counts: &[(&str, i64)]) {
    let zeros = BUILT_IN.iter().find(|it| object["kind"] == *it.kind).map(|kind| kind.first_status());
    for (field, count) in counts {
        let is_sent = *count > 0 || zeros.as_ref().is_some_and(|zeros| !zeros[field].is_null());
        object.set(&format!("/status/{field}"), is_sent.then(|| (*count).clamp(0, i32::MAX.into())));
    }
}

pub fn set_observed_generation(object: &mut Value) {
    object.set("/status/observedGeneration", object.at("/metadata/generation").clone());
}
