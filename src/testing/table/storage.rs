//! The columns of volumes, claims and storage classes.

use serde_json::Value;

use super::column::{Cell::*, *};
use crate::testing::json::Json;
use crate::testing::object::is_deleting;

const ACCESS_MODES: [(&str, &str); 4] = [
    ("ReadWriteOnce", "RWO"),
    ("ReadOnlyMany", "ROX"),
    ("ReadWriteMany", "RWX"),
    ("ReadWriteOncePod", "RWOP"),
];

const STATUS: Column = column(
    "Status",
    Written(|it| if is_deleting(it) { "Terminating" } else { it.text("/status/phase") }.into()),
);
const CLASS: Column = column(
    "StorageClass",
    Written(|it| {
        first_of(
            it,
            &["/metadata/annotations/volume.beta.kubernetes.io~1storage-class", "/spec/storageClassName"],
        )
        .into()
    }),
);
const ATTRIBUTES_CLASS: Column =
    column("VolumeAttributesClass", TextOr("/spec/volumeAttributesClassName", UNSET));
const VOLUME_MODE: Column = column("VolumeMode", TextOr("/spec/volumeMode", "Filesystem")).wide();

pub const KINDS: Kinds = &[
    (
        "PersistentVolumeClaim",
        &[
            NAME,
            STATUS,
            column("Volume", Text("/spec/volumeName")),
            column(
                "Capacity",
                Written(|claim| once_bound(claim, or(claim.text("/status/capacity/storage"), "0"))),
            ),
            column("Access Modes", Written(|claim| once_bound(claim, access_modes(&claim["status"])))),
            CLASS,
            ATTRIBUTES_CLASS,
            AGE,
            VOLUME_MODE,
        ],
    ),
    (
        "PersistentVolume",
        &[
            NAME,
            column("Capacity", TextOr("/spec/capacity/storage", "0")),
            column("Access Modes", Written(|volume| access_modes(&volume["spec"]))),
            column("Reclaim Policy", TextOr("/spec/persistentVolumeReclaimPolicy", "Retain")),
            STATUS,
            column("Claim", Written(claim)),
            CLASS,
            ATTRIBUTES_CLASS,
            column("Reason", Text("/status/reason")),
            AGE,
            VOLUME_MODE,
        ],
    ),
    (
        "StorageClass",
        &[
            column("Name", Written(class_name)).naming(),
            column("Provisioner", Text("/provisioner")),
            column("ReclaimPolicy", TextOr("/reclaimPolicy", "Delete")),
            column("VolumeBindingMode", TextOr("/volumeBindingMode", "Immediate")),
            column("AllowVolumeExpansion", Computed(|class| (class["allowVolumeExpansion"] == true).into())),
            AGE,
        ],
    ),
];

fn once_bound(claim: &Value, cell: String) -> String {
    if claim.text("/spec/volumeName").is_empty() { String::new() } else { cell }
}

fn access_modes(part: &Value) -> String {
    let modes =
        ACCESS_MODES.iter().filter(|(mode, _)| part.items("/accessModes").iter().any(|it| it == mode));
    modes.map(|(_, short)| *short).collect::<Vec<_>>().join(",")
}

fn claim(volume: &Value) -> String {
    let claim = volume["spec"].get("claimRef");
    claim.map(|claim| format!("{}/{}", claim.text("/namespace"), claim.text("/name"))).unwrap_or_default()
}

fn class_name(class: &Value) -> String {
    let is_default =
        class["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"] == "true";
    format!("{}{}", class.text("/metadata/name"), if is_default { " (default)" } else { "" })
}
