//! The columns of nodes, namespaces, configuration and access control.

use std::collections::BTreeSet;

use serde_json::Value;

use super::column::{Cell::*, *};
use crate::{
    model::pointer::condition_of,
    testing::json::{Json, entries},
};

pub const KINDS: Kinds = &[
    ("Namespace", &[NAME, column("Status", Text("/status/phase")), AGE]),
    (
        "Node",
        &[
            NAME,
            column("Status", Written(node_status)),
            column("Roles", Written(roles)),
            AGE,
            column("Version", Text("/status/nodeInfo/kubeletVersion")),
            column("Internal-IP", Written(|node| address(node, "InternalIP"))).wide(),
            column("External-IP", Written(|node| address(node, "ExternalIP"))).wide(),
            column("OS-Image", TextOr("/status/nodeInfo/osImage", UNKNOWN)).wide(),
            column("Kernel-Version", TextOr("/status/nodeInfo/kernelVersion", UNKNOWN)).wide(),
            column("Container-Runtime", TextOr("/status/nodeInfo/containerRuntimeVersion", UNKNOWN)).wide(),
        ],
    ),
    (
        "ConfigMap",
        &[
            NAME,
            column("Data", Computed(|map| (count(&map["data"]) + count(&map["binaryData"])).into())),
            AGE,
        ],
    ),
    ("Secret", &[NAME, column("Type", TextOr("/type", "Opaque")), column("Data", Count("/data")), AGE]),
    ("ServiceAccount", &[NAME, column("Secrets", Count("/secrets")), AGE]),
    ("Lease", &[NAME, column("Holder", Text("/spec/holderIdentity")), AGE]),
    (
        "ResourceQuota",
        &[
            NAME,
            column("Request", Written(|quota| usage(quota, false))),
            column("Limit", Written(|quota| usage(quota, true))),
            AGE,
        ],
    ),
    (
        "ClusterRoleBinding RoleBinding",
        &[
            NAME,
            column(
                "Role",
                Written(|it| format!("{}/{}", it.text("/roleRef/kind"), it.text("/roleRef/name"))),
            ),
            AGE,
            column("Users", Written(|binding| subjects(binding, "User"))).wide(),
            column("Groups", Written(|binding| subjects(binding, "Group"))).wide(),
            column("ServiceAccounts", Written(|binding| subjects(binding, "ServiceAccount"))).wide(),
        ],
    ),
    (
        "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
        &[NAME, column("Webhooks", Count("/webhooks")).typed("integer"), AGE],
    ),
    (
        "ClusterRole CustomResourceDefinition LimitRange Role",
        &[NAME, column("Created At", Text("/metadata/creationTimestamp")).typed("date")],
    ),
];

fn node_status(node: &Value) -> String {
    let readiness = match condition_of(node, "Ready") {
        Value::Null => "Unknown",
        ready if ready["status"] == "True" => "Ready",
        _ => "NotReady",
    };
    format!("{readiness}{}", if node["spec"]["unschedulable"] == true { ",SchedulingDisabled" } else { "" })
}

fn roles(node: &Value) -> String {
    let roles = entries(node.at("/metadata/labels")).filter_map(|(key, value)| match key.as_str() {
        "kubernetes.io/role" => value.as_str(),
        key => key.strip_prefix("node-role.kubernetes.io/"),
    });
    let roles: BTreeSet<_> = roles.filter(|role| !role.is_empty()).collect();
    or(&Vec::from_iter(roles).join(","), NONE)
}

fn address(node: &Value, type_: &str) -> String {
    let found = node.items("/status/addresses").iter().find(|address| address["type"] == type_);
    found.map_or(NONE, |address| address.text("/address")).into()
}

fn usage(quota: &Value, of_limits: bool) -> String {
    let hard = entries(quota.at("/status/hard")).filter(|(name, _)| name.starts_with("limits.") == of_limits);
    let used = |name: &str| or(quota["status"]["used"][name].text(""), "0");
    hard.map(|(name, hard)| format!("{name}: {}/{}", used(name), hard.text("")))
        .collect::<Vec<_>>()
        .join(", ")
}

fn subjects(binding: &Value, kind: &str) -> String {
    let names =
        binding.items("/subjects").iter().filter(|subject| subject["kind"] == kind).map(
            |subject| match kind {
                "ServiceAccount" => format!("{}/{}", subject.text("/namespace"), subject.text("/name")),
                _ => subject.text("/name").into(),
            },
        );
    names.collect::<Vec<_>>().join(", ")
}
