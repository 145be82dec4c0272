//! The rules of pods and pod templates that span several fields.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    place::{Place, repeats},
    quantities::amount,
    rules::Rule,
};
use crate::{
    labels::is_label_key,
    testing::json::{Json, entries},
};

const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];

/// What a file and a variable can take from their pod, besides one label or annotation.
const FILE_FIELDS: &str =
    "metadata.annotations metadata.labels metadata.name metadata.namespace metadata.uid";
const VARIABLE_FIELDS: &str = "metadata.name metadata.namespace metadata.uid spec.nodeName \
    spec.serviceAccountName status.hostIP status.hostIPs status.podIP status.podIPs";

const CONTAINER_RESOURCES: &str = "limits.cpu limits.ephemeral-storage limits.memory requests.cpu \
    requests.ephemeral-storage requests.memory";

pub fn check(model: &str, place: &Place) {
    match model {
        "V1Container" => container(place),
        "V1DownwardAPIVolumeFile" => {
            place.require_one("fieldRef resourceFieldRef", "source");
            pod_field(place, FILE_FIELDS);
        }
        "V1EnvFromSource" => place.require_one("configMapRef secretRef", "source"),
        "V1EnvVar" if place.has("valueFrom") => {
            variable_source(&place.field("valueFrom"), place.has("value"))
        }
        "V1LabelSelectorRequirement" => requirement(place, "In NotIn Exists DoesNotExist"),
        "V1LifecycleHandler" => place.require_one("exec httpGet tcpSocket sleep", "handler type"),
        "V1NodeSelectorRequirement" => requirement(place, "In NotIn Exists DoesNotExist Gt Lt"),
        "V1NodeSelectorTerm" => {
            for requirement in place.field("matchExpressions").items() {
                Rule::Each(&Rule::LabelValue).check(&requirement.field("values"));
            }
        }
        "V1Pod" => (containers(&place.field("spec")).map(|container| container.field("image")))
            .filter(|image| image.text().trim() != image.text())
            .for_each(|image| image.invalid("must not have leading or trailing whitespace")),
        "V1PodSpec" => pod_spec(place),
        "V1PodTemplateSpec" => {
            // The server leaves `metadata` out of this path.
            Rule::Labels.check(&place.field("labels").showing(place.value.at("/metadata/labels")));
            place
                .field("spec.ephemeralContainers")
                .forbid("ephemeral containers not allowed in pod template");
        }
        "V1Probe" => place.require_one("exec httpGet tcpSocket grpc", "handler type"),
        "V1ExecAction" => place.field("command").require(),
        "V1ResourceRequirements" => resources(place),
        "V1SecurityContext"
            if place.value["privileged"] == true && place.value["allowPrivilegeEscalation"] == false =>
        {
            place.invalid("cannot set `allowPrivilegeEscalation` to false and `privileged` to true");
        }
        "V1Toleration" => toleration(place),
        "V1Volume" => {
            let sources = entries(place.value).map(|(name, _)| name).filter(|name| *name != "name");
            if sources.count() > 1 {
                place.forbidden("may not specify more than 1 volume type");
            }
        }
        _ => {}
    }
}

fn containers<'a>(spec: &Place<'a>) -> impl Iterator<Item = Place<'a>> + use<'a> {
    spec.field("containers").items().chain(spec.field("initContainers").items())
}

fn pod_spec(spec: &Place) {
    repeats(containers(spec).map(|container| container.field("name"))).for_each(|name| name.duplicate());
    if spec.value["dnsPolicy"] == "None" {
        spec.field(if spec.has("dnsConfig") { "dnsConfig.nameservers" } else { "dnsConfig" }).require();
    }
    for container in spec.field("containers").items() {
        let mut ports = container.field("ports").items().filter(|_| spec.value["hostNetwork"] == true);
        let differs =
            |port: &Place| port.has("hostPort") && port.value["hostPort"] != port.value["containerPort"];
        if let Some(port) = ports.find(differs) {
            port.field("hostPort").invalid("must match `containerPort` when `hostNetwork` is true");
        }
    }
    let mut spread = HashSet::new();
    for constraint in spec.field("topologySpreadConstraints").items() {
        if !spread.insert(["topologyKey", "whenUnsatisfiable"].map(|name| &constraint.value[name])) {
            constraint.field("topologyKey").duplicate();
        }
    }
    let mut taken = HashSet::new();
    for port in spec.field("containers").items().flat_map(|container| container.field("ports").items()) {
        if port.has("hostPort")
            && !taken.insert(["hostIP", "hostPort", "protocol"].map(|name| &port.value[name]))
        {
            port.field("hostPort").duplicate();
        }
    }
    for container in spec.field("initContainers").items().filter(|it| it.value["restartPolicy"] != "Always") {
        for name in PROBES.into_iter().chain(["lifecycle"]) {
            container.field(name).forbid("may not be set for init containers without restartPolicy=Always");
        }
    }
}

/// Every mount needs a volume of the pod, or one of `claims`. The kind that holds the pod spec calls this.
pub fn check_mounts<'a>(spec: &Place<'a>, claims: impl Iterator<Item = &'a Value>) {
    let volumes = spec.value.items("/volumes").iter().map(|volume| &volume["name"]);
    let known: HashSet<_> = volumes.chain(claims).collect();
    for mount in containers(spec).flat_map(|container| container.field("volumeMounts").items()) {
        let name = mount.field("name");
        if !known.contains(name.value) {
            name.fault(format_args!("Not found: {}", name.value));
        }
    }
}

fn container(container: &Place) {
    let mounts = container.field("volumeMounts");
    repeats(mounts.items().map(|mount| mount.field("mountPath")))
        .for_each(|path| path.invalid("must be unique"));
    // The server leaves the index out of this path.
    mounts
        .items()
        .for_each(|it| Rule::RelativePath.check(&mounts.field("subPath").showing(&it.value["subPath"])));
    for probe in ["livenessProbe", "startupProbe"] {
        let threshold = container.field(probe).field("successThreshold");
        if threshold.is_set() && threshold.number() != 1 {
            threshold.invalid("must be 1");
        }
    }
}

fn variable_source(source: &Place, has_value: bool) {
    if has_value {
        source.invalid("may not be specified when `value` is not empty");
    } else if entries(source.value).count() != 1 {
        source.invalid("must specify exactly one source");
    }
    pod_field(source, VARIABLE_FIELDS);
    let resource = source.field("resourceFieldRef.resource");
    if !resource.text().contains(".hugepages-") {
        Rule::EmptyOr(&Rule::OneOf(CONTAINER_RESOURCES)).check(&resource);
    }
}

fn pod_field(source: &Place, fields: &'static str) {
    let path = source.field("fieldRef.fieldPath");
    let is_entry =
        ["metadata.labels['", "metadata.annotations['"].iter().any(|map| path.text().starts_with(map));
    if path.is_set() && !is_entry {
        Rule::OneOf(fields).check(&path);
    }
}

fn requirement(requirement: &Place, operators: &str) {
    let (operator, values) = (requirement.field("operator"), requirement.field("values"));
    match operator.text() {
        other if !operators.split(' ').any(|known| known == other) => {
            operator.invalid("not a valid selector operator");
        }
        "Exists" | "DoesNotExist" => values.forbid("may not be specified for this `operator`"),
        _ => values.require(),
    }
}

fn resources(resources: &Place) {
    let (limits, requests) = (resources.field("limits"), resources.field("requests"));
    let is_extended = |name: &str| name.contains('/') && !name.contains("kubernetes.io/");
    for (name, entry) in limits.entries().chain(requests.entries()) {
        let is_standard =
            matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-");
        if !is_label_key(name) || !(is_standard || name.contains('/')) {
            entry.invalid(format_args!("{name} is neither a standard resource nor fully qualified"));
        } else if is_extended(name) && !amount(entry.value).is_integer() {
            entry.invalid("must be an integer");
        }
    }
    for (name, request) in entries(requests.value) {
        let (shown, limit) = (requests.showing(request), &limits.value[name]);
        let is_exact = is_extended(name) || name.starts_with("hugepages-");
        if limit.is_null() && is_exact {
            limits.fault("Required value: Limit must be set for non overcommitable resources");
        } else if is_exact && amount(request) != amount(limit) {
            shown.invalid(format_args!("must be equal to {name} limit of {}", limit.text("")));
        } else if !limit.is_null() && amount(request) > amount(limit) {
            shown.invalid(format_args!("must be less than or equal to {name} limit of {}", limit.text("")));
        }
    }
}

fn toleration(toleration: &Place) {
    let operator = toleration.field("operator");
    match operator.text() {
        "Exists" if toleration.has("value") => {
            operator.invalid("value must be empty when `operator` is 'Exists'")
        }
        "Exists" => {}
        _ if !toleration.has("key") => operator.invalid("must be 'Exists' when `key` is empty"),
        _ => Rule::LabelValue.check(&operator.showing(&toleration.value["value"])),
    }
    if toleration.has("tolerationSeconds") && toleration.value["effect"] != "NoExecute" {
        toleration.field("effect").invalid("must be 'NoExecute' when `tolerationSeconds` is set");
    }
}

/// Gives a new pod its quality of service class.
pub fn classify(pod: &mut Value) {
    let all = pod.items("/spec/containers").iter().chain(pod.items("/spec/initContainers"));
    let amounts = |container: &Value, name: &str| {
        ["requests", "limits"].map(|side| amount(&container["resources"][side][name]))
    };
    let pairs: Vec<_> =
        all.flat_map(|container| ["cpu", "memory"].map(|name| amounts(container, name))).collect();
    let class = if pairs.iter().flatten().all(|amount| amount.is_zero()) {
        "BestEffort"
    } else if pairs.iter().all(|[request, limit]| request == limit && !limit.is_zero()) {
        "Guaranteed"
    } else {
        "Burstable"
    };
    if !pod.has("/status/qosClass") {
        pod.set("/status/qosClass", class);
    }
}
