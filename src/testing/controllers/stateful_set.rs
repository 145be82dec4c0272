//! The StatefulSet controller.

use std::{ops::Range, sync::Arc};

use serde_json::{Value, json};

use super::{
    CLAIMS, Context, OWNERS,
    conditions::{set_counts, set_observed_generation},
    index::Pod,
    is_deleting, name, namespace,
    revisions::{History, TEMPLATE},
    workload::{
        Availability, BURST, check_template, claim_pods, controller_reference, count, create_pods, how_many,
        pod_from, replicas,
    },
};
use crate::testing::{
    failure::Outcome,
    json::{Json, entries, fields},
};

struct Rollout<'a> {
    set: &'a Value,
    /// The revisions that it goes from and to.
    current: &'a Value,
    update: &'a Value,
    ordinals: Range<i64>,
    /// The first ordinal that a rolling update reaches.
    partition: i64,
    is_ordered: bool,
    is_rolling: bool,
    availability: Availability,
}

pub fn sync(cx: &mut Context, set: &Value) -> Outcome<()> {
    check_template(set)?;
    let Some(history) = History::record(cx, set, "controller.kubernetes.io/hash")? else { return Ok(()) };
    let (pods, start) = (claim_pods(cx, set)?, count(set, "/spec/ordinals/start", 0));
    let rollout = Rollout {
        set,
        current: history.named(set.text("/status/currentRevision")).unwrap_or(&history.latest),
        update: &history.latest,
        ordinals: start..start + replicas(set),
        partition: start + count(set, "/spec/updateStrategy/rollingUpdate/partition", 0),
        is_ordered: set["spec"]["podManagementPolicy"] != "Parallel",
        is_rolling: set["spec"]["updateStrategy"]["type"] != "OnDelete",
        availability: Availability::new(cx, set, &pods),
    };
    if !is_deleting(set) {
        rollout.step(cx, &pods)?;
    }
    history.prune(cx, set, |revision| {
        let revision = name(revision);
        revision == name(rollout.current) || pods.iter().any(|pod| pod.revision == revision)
    })?;
    let status = rollout.status(&cx.controllers.index.pods_of(set));
    cx.update_status(set, status)
}

impl Rollout<'_> {
    /// `pods` are sorted by ordinal.
    fn step(&self, cx: &mut Context, pods: &[Arc<Pod>]) -> Outcome<()> {
        let [start, end] = [self.ordinals.start, self.ordinals.end]
            .map(|bound| pods.partition_point(|pod| pod.ordinal < Some(bound)));
        let members = &pods[start..end];
        let is_whole = self.fill(cx, members)?;
        if !is_whole && self.is_ordered {
            return Ok(());
        }
        let condemned = pods[..start].iter().chain(&pods[end..]).rev();
        for pod in condemned.take(if self.is_ordered { 1 } else { usize::MAX }) {
            if !pod.is_terminating {
                self.retire(cx, pod)?;
            }
            if self.is_ordered {
                return Ok(());
            }
        }
        if !self.is_rolling || how_many(members) < replicas(self.set) {
            return Ok(());
        }
        // One at a time, from the top, and only while those above it are well.
        let update = name(self.update);
        let mut reached = members.iter().rev().take_while(|pod| pod.ordinal >= Some(self.partition));
        match reached.find(|pod| pod.revision != update || !self.availability.has(pod)) {
            Some(pod) if pod.revision != update && !pod.is_terminating => cx.delete(&pod.object),
            _ => Ok(()),
        }
    }

    /// Creates the missing pods and removes the ended ones. True if every pod is there and available.
    fn fill(&self, cx: &mut Context, members: &[Arc<Pod>]) -> Outcome<bool> {
        let (mut members, mut created, mut is_whole) = (members.iter().peekable(), 0, true);
        for ordinal in self.ordinals.clone() {
            match members.next_if(|pod| pod.ordinal == Some(ordinal)) {
                Some(pod) if self.availability.has(pod) => continue,
                Some(pod) if pod.has_ended && !pod.is_terminating => cx.delete(&pod.object)?,
                Some(_) => {}
                None => {
                    created += 1;
                    let pod = self.pod(cx, ordinal)?;
                    if create_pods(cx, self.set, [pod]).is_some() || created == BURST {
                        return Ok(false);
                    }
                }
            }
            is_whole = false;
            if self.is_ordered {
                break;
            }
        }
        Ok(is_whole)
    }

    /// The pod to create. Its claims are created here.
    fn pod(&self, cx: &mut Context, ordinal: i64) -> Outcome<Value> {
        let revision = if self.is_rolling && ordinal < self.partition { self.current } else { self.update };
        let (mut pod, own) =
            (pod_from(self.set, revision.at(TEMPLATE)), format!("{}-{ordinal}", name(self.set)));
        for field in
            ["/metadata/name", "/spec/hostname", "/metadata/labels/statefulset.kubernetes.io~1pod-name"]
        {
            pod.set(field, own.as_str());
        }
        pod.set("/metadata/labels/apps.kubernetes.io~1pod-index", ordinal.to_string());
        pod.set("/metadata/labels/controller-revision-hash", name(revision));
        pod.set("/spec/subdomain", self.set["spec"]["serviceName"].clone());
        for template in self.set.items("/spec/volumeClaimTemplates") {
            let claim = self.claim(template, &own);
            let volume =
                json!({"name": name(template), "persistentVolumeClaim": {"claimName": name(&claim)}});
            pod.retain("/spec/volumes", |it| it["name"] != volume["name"]);
            pod.set("/spec/volumes", [&[volume], pod.items("/spec/volumes")].concat());
            if cx.neighbor(CLAIMS, name(&claim)).is_none() {
                cx.create(claim)?;
            }
        }
        Ok(pod)
    }

    fn claim(&self, template: &Value, pod: &str) -> Value {
        let metadata = json!({"name": format!("{}-{pod}", name(template)), "namespace": namespace(self.set)});
        let mut claim = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata});
        ["/metadata/labels", "/metadata/annotations", "/spec"].iter().for_each(|it| claim.copy(it, template));
        for (key, value) in entries(self.set.at("/spec/selector/matchLabels")) {
            fields(&mut claim["metadata"]["labels"]).insert(key.clone(), value.clone());
        }
        if self.deletes_claims("whenDeleted") {
            claim.set(OWNERS, vec![controller_reference(self.set)]);
        }
        claim
    }

    fn deletes_claims(&self, when: &str) -> bool {
        self.set["spec"]["persistentVolumeClaimRetentionPolicy"][when] == "Delete"
    }

    /// Deletes a pod that the set has been scaled down past.
    fn retire(&self, cx: &mut Context, pod: &Pod) -> Outcome<()> {
        cx.delete(&pod.object)?;
        for template in self.set.items("/spec/volumeClaimTemplates") {
            let claim = cx.neighbor(CLAIMS, name(&self.claim(template, name(&pod.object))));
            claim.filter(|_| self.deletes_claims("whenScaled")).map_or(Ok(()), |claim| cx.delete(&claim))?;
        }
        Ok(())
    }

    fn status(&self, pods: &[Arc<Pod>]) -> Value {
        let with = |revision: &str| {
            how_many(pods.iter().filter(|pod| !pod.is_terminating && pod.revision == revision))
        };
        let (all, updated) = (how_many(pods), with(name(self.update)));
        let ready = how_many(pods.iter().filter(|pod| pod.is_ready()));
        let is_done = self.is_rolling && [all, updated, ready] == [replicas(self.set); 3];
        let (mut new, current) = (self.set.clone(), name(if is_done { self.update } else { self.current }));
        set_counts(
            &mut new,
            &[
                ("replicas", all),
                ("readyReplicas", ready),
                ("availableReplicas", how_many(pods.iter().filter(|pod| self.availability.has(pod)))),
                ("currentReplicas", with(current)),
                ("updatedReplicas", updated),
            ],
        );
        new.set("/status/currentRevision", current);
        new.set("/status/updateRevision", name(self.update));
        new.set("/status/collisionCount", self.set.number("/status/collisionCount"));
        set_observed_generation(&mut new);
        new
    }
}
