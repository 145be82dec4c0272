//! Every call option: which builders take it, and what it does.
//!
//! The generator writes the setters of the plain ones, and the option tables of the reference.

use crate::{
    catalogue::Builder::{self, *},
    naming,
};

pub struct CallOption {
    /// The query parameter, or the name of a hand-written method that stands for none.
    pub wire: &'static str,
    pub ty: OptionType,
    pub builders: &'static [Builder],
    pub explanation: &'static str,
    /// The deprecation note of an option that only releases behind `legacy` have.
    pub legacy: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OptionType {
    String,
    Integer,
    Bool,
    /// A hand-written method with these parameters.
    Custom(&'static str),
}

use OptionType::{Bool, Custom, Integer, String as Str};

const SELECTING: &[Builder] = &[List, DeleteCollection];
const WRITING: &[Builder] = &[Create, Replace, Patch];
const DELETING: &[Builder] = &[Delete, DeleteCollection];
const SESSIONS: &[Builder] = &[Exec, Attach];

const NO_EXPORT: &str = "removed by Kubernetes 1.21; clear `status` and the server's metadata yourself";

const fn option(
    wire: &'static str,
    ty: OptionType,
    builders: &'static [Builder],
    explanation: &'static str,
) -> CallOption {
    CallOption { wire, ty, builders, explanation, legacy: None }
}

const fn legacy(
    wire: &'static str,
    builders: &'static [Builder],
    explanation: &'static str,
    note: &'static str,
) -> CallOption {
    CallOption { legacy: Some(note), ..option(wire, Bool, builders, explanation) }
}

#[rustfmt::skip]
const OPTIONS: &[CallOption] = &[
    option("labelSelector", Str, SELECTING, "Only objects whose labels match, as in `app=web,tier!=db` or `env in (dev,qa)`."),
    option("fieldSelector", Str, SELECTING, "Only objects whose fields match, as in `status.phase=Running`. Each kind supports a few fields."),
    option("shardSelector", Str, SELECTING, "Only the objects of one shard, on servers that split lists."),
    option("limit", Integer, SELECTING, "At most this many objects in one reply."),
    option("continue", Str, SELECTING, "Goes on after an earlier page, from the token in its `metadata.continue`."),
    option("resourceVersion", Str, SELECTING, "The version to list at or to watch from. `\"0\"` accepts whatever the server has cached."),
    option("resourceVersionMatch", Str, SELECTING, "How a list uses `resource_version`: `Exact` or `NotOlderThan`."),
    option("timeoutSeconds", Integer, SELECTING, "How long the server may spend on the request. A watch ends after this time."),
    option("sendInitialEvents", Bool, SELECTING, "Whether the server opens a watch with the existing objects, where it supports that."),
    option("allowWatchBookmarks", Bool, &[List], "Whether a watch asks for bookmarks, which keep its version fresh while nothing changes. On by default."),
    option("watch", Custom(""), &[List], "Follows changes in place of listing once."),
    option("dryRun", Str, &[Create, Replace, Patch, Delete, DeleteCollection], "`\"All\"` runs every check and returns the result, but stores nothing."),
    option("fieldManager", Str, WRITING, "The name under which the server records who set each field."),
    option("fieldValidation", Str, WRITING, "What an unknown or repeated field causes: `Ignore`, `Warn` (the default) or `Strict`, an error."),
    option("force", Bool, &[Patch], "Lets an apply take over fields that another manager owns."),
    option("gracePeriodSeconds", Integer, DELETING, "How long an object gets to shut down. 0 removes it at once."),
    option("propagationPolicy", Str, DELETING, "What happens to dependents: deleted afterwards (`Background`), deleted first (`Foreground`) or kept (`Orphan`)."),
    option("orphanDependents", Bool, DELETING, "The older way to say `propagation_policy(\"Orphan\")`."),
    option("ignoreStoreReadErrorWithClusterBreakingPotential", Bool, DELETING, "Removes an object that the server can no longer read from storage, skipping its finalizers. A last resort."),
    option("path", Custom("impl Into<String>"), &[Proxy], "Sets the query parameter `path`, which the server passes on as a parameter. To request a path, use the method whose name ends in `_with_path`."),
    option("container", Str, &[Log, Exec, Attach], "Which container, in place of the pod's default one or its first."),
    option("follow", Custom(""), &[Log], "Yields lines as the container writes them."),
    option("previous", Bool, &[Log], "Reads the log of the container's run before its last restart."),
    option("sinceSeconds", Integer, &[Log], "Only lines from this many seconds back."),
    option("tailLines", Integer, &[Log], "Only this many lines from the end."),
    option("limitBytes", Integer, &[Log], "Stops after about this many bytes, even inside a line."),
    option("timestamps", Bool, &[Log], "Starts each line with the time at which it was written."),
    option("stream", Str, &[Log], "`Stdout`, `Stderr` or `All`, on servers that keep them apart."),
    option("insecureSkipTLSVerifyBackend", Bool, &[Log], "Lets the API server skip checking the kubelet's certificate."),
    option("command", Custom("impl IntoIterator<Item = impl AsRef<str>>"), &[Exec], "The program and its arguments. No shell is involved."),
    option("stdin", Bool, SESSIONS, "Opens the process's standard input."),
    option("stdout", Bool, SESSIONS, "Receives standard output. On by default."),
    option("stderr", Bool, SESSIONS, "Receives standard error. On by default."),
    option("tty", Bool, SESSIONS, "Uses a terminal, which merges standard error into standard output."),
    option("ports", Custom("u16"), &[PortForward], "The pod's port."),
    option("pretty", Str, &[Read, List, Create, Replace, Patch, Delete, DeleteCollection, Log], "`\"true\"` has the server indent its reply, which shows only in `call_raw`."),
    legacy("includeUninitialized", SELECTING, "Includes objects whose initializers have not finished.", "removed by Kubernetes 1.17, with initializers; leave it out"),
    legacy("export", &[Read], "Leaves out the fields that belong to this cluster.", NO_EXPORT),
    legacy("exact", &[Read], "Keeps the namespace and the like in an export.", NO_EXPORT),
];

/// The hand-written methods that no description lists, so an import must not take them for its own.
#[rustfmt::skip]
const EXTRAS: &[CallOption] = &[
    option("body", Custom("impl Body<V1DeleteOptions>"), DELETING, "Delete options as one object, the only way to give preconditions. It is merged with the other options."),
    option("body", Custom("impl Into<Vec<u8>>"), &[Proxy], "The bytes to send to the target, as `application/json` unless a `Content-Type` header is set."),
    option("patchType", Custom("PatchType"), &[Patch], "`Json`, `Merge`, `Strategic` or `Apply`. Without it an array is a JSON Patch, and an object is a strategic merge, or a merge patch for a custom object."),
    option("sinceTime", Custom("impl Into<DateTime<Utc>>"), &[Log], "Only lines from this time on, rounded down to a whole second."),
    option("input", Custom("impl Into<Vec<u8>>"), SESSIONS, "Sends these bytes to standard input, and then closes it. Needs Kubernetes 1.30."),
    option("path2", Custom("impl Into<String>"), &[Proxy], "Python's name for the option `path` on the methods that also take a path as an argument."),
    option("query", Custom("impl Into<String>, impl Into<String>"), &[Proxy], "Adds a query parameter for the target, by name and value."),
    option("requestTimeout", Custom("Duration"), &Builder::ALL, "Bounds the whole call, retries included. On a stream, it bounds only the wait for the headers. Python's `_request_timeout`."),
    option("header", Custom("impl Into<String>, impl Into<String>"), &Builder::ALL, "Sets a request header, by name and value, in place of the default of that name."),
];

impl CallOption {
    /// The builder's method.
    pub fn name(&self) -> String {
        naming::field(self.wire)
    }

    /// The type of that method's parameter.
    pub fn parameter(&self) -> &'static str {
        match self.ty {
            Str => "impl Into<String>",
            Integer => "i64",
            Bool => "bool",
            Custom(parameter) => parameter,
        }
    }
}

pub fn all() -> impl Iterator<Item = &'static CallOption> {
    OPTIONS.iter().chain(EXTRAS)
}

pub fn of(builder: Builder) -> impl Iterator<Item = &'static CallOption> {
    all().filter(move |option| option.builders.contains(&builder))
}

pub fn is_known(builder: Builder, wire: &str) -> bool {
    // Old descriptions copied all of a list's options to the delete, where these two do nothing.
    let copied = builder == DeleteCollection && matches!(wire, "watch" | "allowWatchBookmarks");
    copied || OPTIONS.iter().any(|option| option.wire == wire && option.builders.contains(&builder))
}
