//! The ControllerRevisions of StatefulSets and DaemonSets.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{
    Context, REVISIONS, is_deleting, name, namespace,
    workload::{claim, controller_reference, count, create_dependent, revision_name, template_hash},
};
use crate::testing::{
    failure::Outcome,
    json::{Json, fields},
};

pub const TEMPLATE: &str = "/data/spec/template";

pub struct History {
    /// The revision with the workload's template.
    pub latest: Value,
    /// Oldest first.
    pub older: Vec<Arc<Value>>,
}

impl History {
    /// Records the workload's template as its newest revision. `hash_label` is where the kind keeps the hash.
    ///
    /// `None` if there is nothing to go on with: the workload is being deleted, or the name was taken, and
    /// the workload's `collisionCount` has been raised for another try.
    pub fn record(cx: &mut Context, workload: &Value, hash_label: &str) -> Outcome<Option<Self>> {
        let mut older = claim(cx, workload, REVISIONS)?;
        older.sort_by_key(|revision| revision.number("/revision"));
        // The data is a strategic merge patch, which is how kubectl undoes a rollout.
        let mut template = workload.at("/spec/template").clone();
        template.set("/$patch", "replace");
        let same = older.iter().rposition(|it| *it.at(TEMPLATE) == template).map(|index| older.remove(index));
        let number = older.last().map_or(0, |it| it.number("/revision")).saturating_add(1);
        if let Some(same) = same {
            let mut renumbered = Value::clone(&same);
            renumbered.set("/revision", number.max(same.number("/revision")));
            return Ok(Some(Self { latest: cx.update(&same, renumbered)?, older }));
        }
        if is_deleting(workload) {
            return Ok(None);
        }
        let hash = template_hash(workload);
        let own = revision_name(workload, &hash);
        if cx.neighbor(REVISIONS, &own).is_some() {
            let mut new = workload.clone();
            new.set("/status/collisionCount", count(workload, "/status/collisionCount", 0) + 1);
            return cx.update_status(workload, new).map(|()| None);
        }
        let mut labels = template.at("/metadata/labels").clone();
        fields(&mut labels).insert(hash_label.into(), hash.into());
        let latest = json!({
            "apiVersion": "apps/v1",
            "kind": "ControllerRevision",
            "metadata": {
                "name": own,
                "namespace": namespace(workload),
                "labels": labels,
                "annotations": workload["metadata"]["annotations"],
                "ownerReferences": [controller_reference(workload)],
            },
            "data": {"spec": {"template": template}},
            "revision": number,
        });
        Ok(Some(Self { latest: create_dependent(cx, workload, latest)?, older }))
    }

    pub fn named(&self, wanted: &str) -> Option<&Value> {
        self.older.iter().map(Arc::as_ref).find(|revision| name(revision) == wanted)
    }

    /// Deletes the unused revisions beyond the workload's history limit.
    pub fn prune(&self, cx: &mut Context, workload: &Value, is_used: impl Fn(&Value) -> bool) -> Outcome<()> {
        let limit = count(workload, "/spec/revisionHistoryLimit", 10).try_into().unwrap_or(usize::MAX);
        if self.older.len() <= limit {
            return Ok(());
        }
        let unused = self.older.iter().rev().filter(|it| !is_deleting(it) && !is_used(it));
        unused.skip(limit).try_for_each(|revision| cx.delete(revision))
    }
}
