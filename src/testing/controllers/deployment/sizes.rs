//! How many replicas each of a Deployment's ReplicaSets gets next.

use serde_json::Value;

use crate::testing::{
    controllers::workload::{Round, portion, replicas},
    json::Json,
};

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub wanted: i64,
    pub available: i64,
    /// Whether any of its pods has not ended yet.
    pub has_pods: bool,
    /// The Deployment's replicas when the set was last sized, and the same with the surge.
    pub sized_for: Option<i64>,
    pub old_maximum: i64,
}

pub struct Strategy {
    pub replicas: i64,
    pub unavailable: i64,
    pub is_paused: bool,
    surge: i64,
    recreates: bool,
}

impl Strategy {
    pub fn of(deployment: &Value) -> Self {
        let (replicas, strategy) = (replicas(deployment), deployment.at("/spec/strategy"));
        let recreates = strategy["type"] == "Recreate";
        let limit = |field: &str, round| {
            let given = portion(&strategy["rollingUpdate"][field], replicas, round);
            given.or_else(|| portion(&"25%".into(), replicas, round)).unwrap_or_default()
        };
        let (surge, unavailable) = match (limit("maxSurge", Round::Up), limit("maxUnavailable", Round::Down))
        {
            _ if recreates || replicas == 0 => (0, 0),
            // Nothing could move otherwise.
            (0, 0) => (0, 1),
            (surge, unavailable) => (surge, unavailable.min(replicas)),
        };
        Self { replicas, unavailable, is_paused: deployment["spec"]["paused"] == true, surge, recreates }
    }

    pub fn maximum(&self) -> i64 {
        (self.replicas + self.surge).min(i32::MAX.into())
    }

    /// The sizes of the old sets, oldest first, and that of the new one unless it is not to be made yet.
    pub fn next(&self, mut sets: Vec<Size>, new: Option<Size>) -> (Vec<i64>, Option<i64>) {
        let old_count = sets.len();
        sets.extend(new);
        let is_scaled =
            sets.iter().any(|set| set.wanted > 0 && set.sized_for.is_some_and(|it| it != self.replicas));
        let new = if self.is_paused || is_scaled {
            self.scale(&mut sets);
            sets.get(old_count).map(|set| set.wanted)
        } else if self.recreates {
            let must_wait = sets[..old_count].iter().any(|set| set.wanted > 0 || set.has_pods);
            sets.iter_mut().for_each(|set| set.wanted = 0);
            if must_wait { new.map(|set| set.wanted) } else { Some(self.replicas) }
        } else {
            Some(self.roll(&mut sets[..old_count], new.unwrap_or_default()))
        };
        (sets[..old_count].iter().map(|set| set.wanted).collect(), new)
    }

    /// Follows a change of `replicas` and rolls nothing out: the sets keep their proportions.
    fn scale(&self, sets: &mut [Size]) {
        let is_current = |set: &Size| set.sized_for == Some(self.replicas);
        let Some(newest) = sets.last().copied() else { return };
        let active: Vec<_> = (0..sets.len()).filter(|index| sets[*index].wanted > 0).collect();
        let is_saturated = is_current(&newest) && newest.available == self.replicas;
        if active.len() <= 1 || is_saturated {
            let only = active.last().copied().filter(|_| !is_saturated).unwrap_or(sets.len() - 1);
            sets.iter_mut().for_each(|set| set.wanted = 0);
            sets[only].wanted = self.replicas;
        } else if active.iter().any(|index| !is_current(&sets[*index])) {
            self.share(sets, active);
        }
    }

    /// Scales each of the `active` sets as the maximum has changed, until they add up to it.
    fn share(&self, sets: &mut [Size], mut active: Vec<usize>) {
        let total: i64 = sets.iter().map(|set| set.wanted).sum();
        let (mut rest, grows) = (self.maximum() - total, self.maximum() > total);
        // The largest goes first. Of equal ones, the newer grows first and the older shrinks first.
        if grows {
            active.reverse();
        }
        active.sort_by_key(|index| -sets[*index].wanted);
        for index in &active {
            let set = &mut sets[*index];
            let before = if set.old_maximum > 0 { set.old_maximum } else { total };
            let change = (set.wanted * self.maximum() + before / 2) / before - set.wanted;
            let change = if rest == 0 {
                0
            } else if grows {
                change.min(rest)
            } else {
                change.max(rest)
            };
            set.wanted += change;
            rest -= change;
        }
        if let Some(first) = active.first() {
            sets[*first].wanted = (sets[*first].wanted + rest).max(0);
        }
    }

    /// One step of a rolling update. Returns the size of the new set.
    fn roll(&self, old: &mut [Size], new: Size) -> i64 {
        let old_total: i64 = old.iter().map(|set| set.wanted).sum();
        let grown = (self.maximum() - old_total).max(new.wanted).min(self.replicas);
        if grown != new.wanted {
            return grown;
        }
        // The new set's unavailable pods may never come up, so they cannot stand in for old ones.
        let mut spare = old_total + new.available - (self.replicas - self.unavailable);
        let mut cut = |set: &mut Size, at_most: i64| {
            let cut = at_most.min(spare).max(0);
            set.wanted -= cut;
            spare -= cut;
        };
        old.iter_mut().for_each(|set| cut(set, set.wanted - set.available));
        old.iter_mut().for_each(|set| cut(set, set.wanted));
        grown
    }
}
