//! Watches.

use std::{
    io,
    net::TcpStream,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::{
    convert,
    failure::Outcome,
    form::Form,
    http::{Chunks, Request},
    json::Json,
    kinds::Kind,
    operation::{Operation, invalid_option, requested_version},
    selector::Selector,
    state::Shared,
    store::{Change, Store},
};

pub struct Watch {
    kind: Arc<Kind>,
    selector: Selector,
    form: Form,
    deadline: Option<Instant>,
    allows_bookmarks: bool,
    /// Every change up to this one has been dealt with.
    version: u64,
    /// The events to start with, or why the watch cannot start.
    opening: Outcome<Vec<Value>>,
}

impl Watch {
    pub fn new(operation: &Operation, request: &Request, form: Form) -> Outcome<Self> {
        let asked = request.has("sendInitialEvents").then(|| request.flag("sendInitialEvents"));
        if request.option("resourceVersionMatch") != if asked.is_some() { "NotOlderThan" } else { "" } {
            let fault = "Forbidden: a watch takes NotOlderThan with sendInitialEvents, and nothing without";
            return Err(invalid_option("resourceVersionMatch", fault));
        }
        let from = requested_version(request)?;
        let sends_existing = asked.unwrap_or(from.is_none());
        let seconds = request.integer("timeoutSeconds")?.filter(|seconds| *seconds > 0);
        let mut watch = Self {
            kind: operation.kind.clone(),
            selector: Selector::new(&operation.kind, &operation.namespace, request)?,
            form,
            deadline: seconds
                .and_then(|seconds| Instant::now().checked_add(Duration::from_secs(seconds.unsigned_abs()))),
            allows_bookmarks: request.flag("allowWatchBookmarks"),
            version: from.filter(|_| !sends_existing).unwrap_or(operation.store.version()),
            opening: Ok(Vec::new()),
        };
        watch.opening = match sends_existing {
            true => watch.existing(operation.store, asked.is_some()),
            false => operation.store.check_fresh(watch.version).map(|()| Vec::new()),
        };
        Ok(watch)
    }

    pub fn serve(mut self, shared: &Shared, cuts: u64, socket: &TcpStream) -> io::Result<()> {
        let mut stream = Chunks::start(socket, "application/json")?;
        let mut batch = std::mem::replace(&mut self.opening, Ok(Vec::new()));
        let mut omits_columns = false;
        let is_table = matches!(self.form, Form::Table(_));
        let mut send = |stream: &mut Chunks, mut event: Value| {
            // Only a watch's first table has the columns.
            if std::mem::replace(&mut omits_columns, is_table) && event["type"] != "ERROR" {
                event["object"]["columnDefinitions"] = Value::Null;
            }
            stream.send(format!("{event}\n").as_bytes())
        };
        let last = loop {
            match batch {
                Ok(events) => events.into_iter().try_for_each(|event| send(&mut stream, event))?,
                Err(failure) => break Some(json!({"type": "ERROR", "object": failure.to_status()})),
            }
            match shared.wait(&stream, cuts, self.deadline, |store| self.new_changes(store))? {
                Some(changes) if changes.as_ref().is_ok_and(Vec::is_empty) => break None,
                Some(changes) => batch = changes.and_then(|changes| self.events(&changes)),
                None => break self.bookmark(Value::Null),
            }
        };
        last.map_or(Ok(()), |event| send(&mut stream, event))?;
        stream.end()
    }

    /// The changes to the collection since the last call, if any. An empty list means that the kind is gone.
    fn new_changes(&mut self, store: &Store) -> Option<Outcome<Vec<Change>>> {
        let changes = store.changes_after(self.version).map(|changes| {
            changes.filter(|change| change.collection == self.kind.collection).cloned().collect::<Vec<_>>()
        });
        self.version = self.version.max(store.version());
        let is_served =
            || !self.kind.is_custom() || store.kind(|kind| kind.collection == self.kind.collection).is_some();
        let is_quiet = changes.as_ref().is_ok_and(Vec::is_empty) && is_served();
        (!is_quiet).then_some(changes)
    }

    fn existing(&self, store: &Store, marks_end: bool) -> Outcome<Vec<Value>> {
        let mut events = Vec::new();
        for stored in store.objects(&self.kind.collection) {
            events.extend(self.selected(Some(stored))?.map(|object| self.event("ADDED", object)));
        }
        if marks_end {
            events.extend(self.bookmark(json!({"k8s.io/initial-events-end": "true"})));
        }
        Ok(events)
    }

    fn events(&self, changes: &[Change]) -> Outcome<Vec<Value>> {
        let mut events = Vec::new();
        for change in changes {
            events.push(
                match (self.selected(change.before.as_ref())?, self.selected(change.after.as_ref())?) {
                    (None, None) => continue,
                    (None, Some(object)) => self.event("ADDED", object),
                    (Some(_), Some(object)) => self.event("MODIFIED", object),
                    (Some(mut object), None) => {
                        object.set("/metadata/resourceVersion", change.version.to_string());
                        self.event("DELETED", object)
                    }
                },
            );
        }
        Ok(events)
    }

    fn selected(&self, stored: Option<&Arc<Value>>) -> Outcome<Option<Value>> {
        let stored = stored.filter(|stored| self.selector.covers_namespace_of(stored));
        let object = stored.map(|stored| convert::to_version(&self.kind, stored)).transpose()?;
        Ok(object.filter(|object| self.selector.matches(object)))
    }

    fn event(&self, type_: &str, object: Value) -> Value {
        json!({"type": type_, "object": self.form.of(object)})
    }

    fn bookmark(&self, annotations: Value) -> Option<Value> {
        let mut metadata = json!({"resourceVersion": self.version.to_string()});
        metadata.set("/annotations", annotations);
        let object =
            json!({"apiVersion": self.kind.api_version, "kind": self.kind.kind, "metadata": metadata});
        self.allows_bookmarks.then(|| self.event("BOOKMARK", object))
    }
}
