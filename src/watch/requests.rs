//! The list and watch requests that one `List` builder turns into.

use std::time::{Duration, Instant};

use super::Stopper;
use crate::{
    Result,
    codec::{Events, Page},
    request::Call,
    sync::jittered,
};

const DEFAULT_PAGE_SIZE: &str = "500";

/// The server is asked to end each watch after between one and two of these, which spreads the load.
const SHORTEST_WATCH: Duration = Duration::from_secs(300);

/// How late the server may be in ending a watch.
const LATE_END: Duration = Duration::from_secs(10);

/// The options that say where a watch begins.
const START_OPTIONS: [&str; 3] = ["resourceVersion", "resourceVersionMatch", "sendInitialEvents"];

/// What the caller's options ask for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// The objects, from a list.
    List,
    /// The objects, as events that the server makes up. They come in the order of their names.
    InitialEvents,
    /// Only what changes.
    Changes,
}

pub(super) struct Requests {
    /// With the options that all requests share.
    pub call: Call,
    pub stopper: Stopper,
    pub time_limit: Option<Duration>,
    /// When `time_limit` ends, once it runs.
    pub deadline: Option<Instant>,
    start_options: Vec<(&'static str, String)>,
    page_size: String,
    bookmarks: String,
}

impl Requests {
    pub(super) fn new(mut call: Call) -> Self {
        if call.take("continue").is_some_and(|token| !token.is_empty()) {
            call.refuse("a watch cannot begin at a continue token");
        }
        call.take("pretty");
        // The server names a Table's columns only in the first event, which must not be a bookmark.
        if call.is_table {
            call.set("allowWatchBookmarks", "false".into());
        }
        let seconds = call.take("timeoutSeconds").and_then(|seconds| seconds.parse().ok());
        if call.get("sendInitialEvents").is_some()
            && call.get("resourceVersionMatch").is_none_or(str::is_empty)
        {
            // The server insists on it, and takes no other value.
            call.set("resourceVersionMatch", "NotOlderThan".into());
        }
        let stopper = Stopper::new();
        call.stopper.iter().for_each(|parent| stopper.follow(parent));
        let start_options = START_OPTIONS.iter().filter_map(|&key| Some((key, call.take(key)?)));
        Self {
            start_options: start_options.filter(|(_, value)| !value.is_empty()).collect(),
            stopper,
            // To the server too, 0 means no limit.
            time_limit: seconds.filter(|seconds| *seconds > 0).map(Duration::from_secs),
            deadline: None,
            page_size: call.take("limit").unwrap_or_else(|| DEFAULT_PAGE_SIZE.into()),
            bookmarks: call.take("allowWatchBookmarks").unwrap_or_else(|| "true".into()),
            call,
        }
    }

    pub(super) fn start(&self) -> Start {
        match (self.start_option("sendInitialEvents"), self.start_option("resourceVersion")) {
            (None, None) => Start::List,
            (Some("true"), _) | (None, Some("0")) => Start::InitialEvents,
            _ => Start::Changes,
        }
    }

    /// The caller's version, if it names a point that changes can follow.
    pub(super) fn given_version(&self) -> Option<&str> {
        self.start_option("resourceVersion")
            .filter(|version| *version != "0" && self.start() == Start::Changes)
    }

    fn start_option(&self, key: &str) -> Option<&str> {
        self.start_options.iter().find(|(name, _)| *name == key).map(|(_, value)| value.as_str())
    }

    /// One page of the latest state. An empty `token` asks for the first.
    pub(super) fn page(&self, token: &str) -> Result<Box<dyn Page>> {
        let mut call = self.call.clone();
        call.set("limit", self.page_size.clone());
        if !token.is_empty() {
            call.set("continue", token.into());
        }
        // Streams go uncompressed by default, which only events need.
        if !call.client.configuration().disable_compression {
            call.default_header("Accept-Encoding", "gzip");
        }
        let silence = call.client.configuration().read_timeout;
        let reply = call.client.transport().open_stream(&call.http_request()?, &self.stopper, silence)?;
        Ok(call.page(reply))
    }

    /// Watches with the caller's own start options.
    pub(super) fn watch_as_given(&self) -> Result<Box<dyn Events>> {
        let mut call = self.call.clone();
        // There would be no version to go back to, if the first event had to be asked for again.
        if self.start() == Start::Changes && self.given_version().is_none() {
            call.prefer_protobuf(None);
        }
        self.watch(call, &self.start_options)
    }

    pub(super) fn watch_from(&self, version: &str) -> Result<Box<dyn Events>> {
        self.watch(self.call.clone(), &[("resourceVersion", version.into())])
    }

    fn watch(&self, mut call: Call, start_options: &[(&'static str, String)]) -> Result<Box<dyn Events>> {
        call.set("watch", "true".into());
        call.set("allowWatchBookmarks", self.bookmarks.clone());
        start_options.iter().for_each(|(key, value)| call.set(key, value.clone()));
        if let Some(accept) = call.header("Accept") {
            let accept = accept.replace("as=PartialObjectMetadataList", "as=PartialObjectMetadata");
            call.set_header("Accept".into(), accept);
        }
        let left = self.deadline.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
        let length = Duration::from_secs(jittered(SHORTEST_WATCH, 1.0).min(left).as_secs() + 1);
        call.set("timeoutSeconds", length.as_secs().to_string());
        let silence = Some(call.client.configuration().read_timeout.unwrap_or(length + LATE_END));
        let reply = call.client.transport().open_stream(&call.http_request()?, &self.stopper, silence)?;
        Ok(call.events(reply))
    }
}
