//! The columns of events, by their fields in both groups.

use serde_json::Value;

use super::column::{Cell::*, *};
use crate::testing::json::Json;

const FIRST_SEEN: [&str; 3] = ["/firstTimestamp", "/deprecatedFirstTimestamp", "/eventTime"];
const LAST_SEEN: [&str; 3] = ["/series/lastObservedTime", "/lastTimestamp", "/deprecatedLastTimestamp"];

pub const KINDS: Kinds = &[(
    "Event",
    &[
        column("Last Seen", Written(|event| age(first_of(event, &[LAST_SEEN, FIRST_SEEN].concat())))),
        column("Type", Text("/type")),
        column("Reason", Text("/reason")),
        column("Object", Written(object)),
        column("Subobject", Written(|event| subject(event).text("/fieldPath").into())).wide(),
        column("Source", Written(source)).wide(),
        column("Message", Written(|event| first_of(event, &["/message", "/note"]).trim().into())),
        column("First Seen", Written(|event| age(first_of(event, &FIRST_SEEN)))).wide(),
        column("Count", Computed(|event| occurrences(event).into())).wide(),
        NAME.wide(),
    ],
)];

fn subject(event: &Value) -> &Value {
    event.get("involvedObject").unwrap_or(&event["regarding"])
}

fn object(event: &Value) -> String {
    let kind = subject(event).text("/kind").to_lowercase();
    match subject(event).text("/name") {
        "" => kind,
        name => format!("{kind}/{name}"),
    }
}

fn source(event: &Value) -> String {
    let component =
        ["/source/component", "/deprecatedSource/component", "/reportingComponent", "/reportingController"];
    match first_of(event, &["/source/host", "/deprecatedSource/host", "/reportingInstance"]) {
        "" => first_of(event, &component).into(),
        instance => format!("{}, {instance}", first_of(event, &component)),
    }
}

fn occurrences(event: &Value) -> i64 {
    let counts = ["/series/count", "/count", "/deprecatedCount"].map(|field| event.number(field));
    counts.into_iter().find(|count| *count != 0).unwrap_or(1)
}
