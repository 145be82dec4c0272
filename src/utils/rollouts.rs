//! The rollouts of Deployments, StatefulSets and DaemonSets, as `kubectl rollout` has them.

mod history;
mod new_pods;
mod restart;
mod status;
mod undo;

pub use history::{Revision, rollout_history};
pub(super) use new_pods::{NewPods, has_pods};
pub use restart::{rollout_pause, rollout_restart, rollout_resume};
use serde_json::Value;
pub use status::{Rollout, rollout_complete, rollout_status};
pub use undo::{RolloutUndo, rollout_undo};
pub(super) use undo::{UNDO_MANAGER, undo_to_current};

use crate::model::group_kind;

/// Whether the object keeps revisions.
pub(super) fn has_rollouts(object: &Value) -> bool {
    matches!(group_kind(object), ("apps" | "extensions", "Deployment" | "StatefulSet" | "DaemonSet"))
}

fn no_rollouts(object: &Value) -> String {
    format!("a {} has no rollouts; a Deployment, a StatefulSet and a DaemonSet have", group_kind(object).1)
}
