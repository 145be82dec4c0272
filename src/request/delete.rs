//! Deleting one object or a collection.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{
    Body, Call, json,
    macros::{calls, plain_builder},
    read::unless_absent,
};
use crate::{
    Result,
    codec::json::parse,
    model::{V1DeleteOptions, V1Status},
    transport,
};

/// The server's answer to a delete. Which one comes depends on the kind, its finalizers and the options.
#[derive(Clone, Debug, PartialEq)]
pub enum Deleted<T> {
    /// The object, or the list, as last seen. It may still exist while its finalizers or its grace period run.
    Object(T),
    /// The object is gone.
    Status(V1Status),
}

macro_rules! deleter {
    ($(#[$doc:meta])* $name:ident) => {
        plain_builder! {
            $(#[$doc])*
            #[must_use = "a builder sends nothing until `.call()`"]
            $name<T>
        }

        impl<T: DeserializeOwned> $name<T> {
            /// Gives delete options as an object, which is the only way to set `preconditions`.
            /// The builder's other options are merged in, and win.
            pub fn body(mut self, options: impl Body<V1DeleteOptions>) -> Self {
                self.call = self.call.json(&options);
                self
            }

            calls! {
                /// Sends the request and returns what the server says it deleted.
                Deleted<T>, decode
            }

            fn finish(self) -> Call {
                finish(self.call)
            }
        }
    };
}

deleter! {
    /// Deletes one object.
    Delete
}

deleter! {
    /// Deletes every object of a collection, or those that the selectors match.
    ///
    /// An empty selector is refused, since it would match everything. To delete everything, set none.
    DeleteCollection
}

impl<T: DeserializeOwned> Delete<T> {
    /// Like [`call`](Self::call), but `None` if the object does not exist.
    /// A path that the server does not know, such as a misspelt plural, stays an error.
    pub fn call_optional(self) -> Result<Option<Deleted<T>>> {
        let call = self.finish();
        unless_absent(&call, call.send(decode).map(|response| response.data))
    }
}

fn finish(mut call: Call) -> Call {
    for selector in ["labelSelector", "fieldSelector", "shardSelector"] {
        // The server skips blanks and empty terms.
        if call
            .get(selector)
            .is_some_and(|text| text.chars().all(|c| c.is_whitespace() || c == ',' || c == '\0'))
        {
            call.refuse(format_args!(
                "the {selector} is empty, which would delete everything; leave it out to do that"
            ));
        }
    }
    let Some(body) = call.body.take() else { return call };
    let Ok(mut options) = serde_json::from_slice::<Map<String, Value>>(&body) else {
        call.refuse("the delete options are not an object");
        return call;
    };
    // The server would skip `dry_run` without a word, and really delete.
    if let Some(key) = options.keys().find(|key| key.contains('_')) {
        call.refuse(format_args!(
            "{key:?} is no delete option; a `Value` takes wire names, such as \"dryRun\""
        ));
    }
    move_options_from_query(&mut call, &mut options);
    call.json(&options)
}

/// With a body present, the server ignores the delete options in the query, `dryRun` included.
fn move_options_from_query(call: &mut Call, options: &mut Map<String, Value>) {
    for key in ["gracePeriodSeconds", "orphanDependents", "ignoreStoreReadErrorWithClusterBreakingPotential"]
    {
        options
            .extend(call.take(key).and_then(|literal| literal.parse().ok()).map(|value| (key.into(), value)));
    }
    options.extend(call.take("propagationPolicy").map(|policy| ("propagationPolicy".into(), policy.into())));
    options.extend(call.take("dryRun").map(|stage| ("dryRun".into(), [stage].into())));
}

fn decode<T: DeserializeOwned>(call: &Call, body: transport::Body) -> Result<Deleted<T>> {
    let bytes = json::checked(call, body.read_whole()?)?;
    match as_status(call, &bytes)? {
        Some(status) => Ok(Deleted::Status(status)),
        None => parse(call, &bytes).map(Deleted::Object),
    }
}

fn as_status(call: &Call, reply: &[u8]) -> Result<Option<V1Status>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Type {
        api_version: Option<String>,
        kind: Option<String>,
    }
    let Type { api_version, kind } = parse(call, reply)?;
    // A custom resource may be called Status too, but has a group.
    let is_status = kind.as_deref() == Some("Status") && !api_version.unwrap_or_default().contains('/');
    is_status.then(|| parse(call, reply)).transpose()
}
