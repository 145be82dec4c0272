//! The rules that span several fields of claims, Events, ConfigMaps, Secrets and a few more kinds.

use serde_json::Value;

use super::{defaults::fill_from, place::Place, quantities::amount, rules::Rule, workloads::check_share};
use crate::testing::json::{Json, entries};

const MAX_DATA_BYTES: usize = 1 << 20;

pub fn check(model: &str, place: &Place) {
    match model {
        "CoreV1Event" => core_event(place),
        "EventsV1Event" => event(place),
        "RbacV1Subject" if place.value["kind"] == "ServiceAccount" => {
            Rule::Subdomain.check(&place.field("name"))
        }
        "V1ClusterRoleBinding" => {
            Rule::OneOf("ClusterRole").check(&place.field("roleRef.kind"));
            let accounts = place.field("subjects").items().filter(|it| it.value["kind"] == "ServiceAccount");
            accounts.for_each(|account| account.field("namespace").require());
        }
        "V1ConfigMap" | "V1Secret" => data(place, model == "V1Secret"),
        "V1HorizontalPodAutoscalerSpec" | "V2HorizontalPodAutoscalerSpec" => autoscaler(place),
        "V1HTTPIngressPath"
            if place.value["pathType"] != "ImplementationSpecific"
                && !place.value.text("/path").starts_with('/') =>
        {
            place.field("path").invalid("must be an absolute path");
        }
        "V1IngressBackend" => match (place.has("service"), place.has("resource")) {
            (true, false) if place.has("service.port.name") == place.has("service.port.number") => {
                place.invalid("needs either a port name or a port number");
            }
            (true, true) | (false, false) => place.invalid("needs either a resource or a service"),
            _ => {}
        },
        "V1IngressRule" => {
            let host = place.field("host");
            Rule::EmptyOr(&Rule::Subdomain)
                .check(&host.showing(&host.text().trim_start_matches("*.").into()));
        }
        "V1IngressSpec" if !place.has("rules") && !place.has("defaultBackend") => {
            place.invalid("either `defaultBackend` or `rules` must be specified");
        }
        "V1NetworkPolicyPeer" if entries(place.value).next().is_none() => {
            place.fault("Required value: must specify a peer")
        }
        "V1PersistentVolumeClaimSpec" => match place.value.at("/resources/requests/storage") {
            Value::Null => place.field("resources[storage]").require(),
            size if amount(size) <= 0.into() => {
                place.field("resources[storage]").showing(size).invalid("must be greater than zero");
            }
            _ => {}
        },
        "V1PodDisruptionBudgetSpec" => {
            if place.has("minAvailable") && place.has("maxUnavailable") {
                place.invalid("minAvailable and maxUnavailable cannot be both set");
            }
            ["minAvailable", "maxUnavailable"].iter().for_each(|name| check_share(&place.field(name)));
        }
        "V1PolicyRule" if !place.has("nonResourceURLs") => {
            ["apiGroups", "resources"].iter().for_each(|name| place.field(name).require());
        }
        "V1RoleBinding" => Rule::OneOf("Role ClusterRole").check(&place.field("roleRef.kind")),
        "V1RoleRef" => Rule::OneOf("rbac.authorization.k8s.io").check(&place.field("apiGroup")),
        _ => {}
    }
}

fn autoscaler(spec: &Place) {
    if spec.value.number("/maxReplicas") < spec.value.number("/minReplicas") {
        spec.field("maxReplicas").invalid("must be greater than or equal to `minReplicas`");
    }
    let api_version = spec.field("scaleTargetRef.apiVersion");
    if !api_version.text().contains('/') && spec.value.at("/scaleTargetRef/kind") != "ReplicationController" {
        api_version.invalid("apiVersion must specify API group");
    }
}

/// No fault here shows a value: it may be a credential.
fn data(object: &Place, is_secret: bool) {
    let (text, binary) = (object.field("data"), object.field("binaryData"));
    for (key, entry) in text.entries().chain(binary.entries()) {
        let key = key.into();
        Rule::DataKey.breach(&key).into_iter().for_each(|rule| entry.showing(&key).invalid(rule));
    }
    for (key, entry) in text.entries().filter(|(key, _)| binary.value.get(key).is_some()) {
        entry.showing(&key.into()).invalid("duplicate of key present in binaryData");
    }
    let size = |map: &Place, is_base64: bool| -> usize {
        let texts = entries(map.value).map(|(_, value)| value.text(""));
        texts.map(|text| if is_base64 { text.trim_end_matches('=').len() * 3 / 4 } else { text.len() }).sum()
    };
    if size(&text, is_secret) + size(&binary, true) > MAX_DATA_BYTES {
        text.fault(format_args!("Too long: may not be more than {MAX_DATA_BYTES} bytes"));
    }
    let needed: &[&str] = match object.value.text("/type") {
        "kubernetes.io/dockercfg" => &[".dockercfg"],
        "kubernetes.io/dockerconfigjson" => &[".dockerconfigjson"],
        "kubernetes.io/ssh-auth" => &["ssh-privatekey"],
        "kubernetes.io/tls" => &["tls.crt", "tls.key"],
        "kubernetes.io/basic-auth" if !text.value.has("/password") => &["username"],
        _ => &[],
    };
    for key in needed.iter().filter(|key| text.value.get(key).is_none()) {
        object.field(&format!("data[{key}]")).require();
    }
}

/// With an `eventTime` it counts as an Event of the newer kind, and is held to more.
fn core_event(event: &Place) {
    let (own, about) = (event.value.text("/metadata/namespace"), event.field("involvedObject.namespace"));
    let is_in_place = match about.text() {
        "" => own == "default" || (own == "kube-system" && event.has("eventTime")),
        namespace => namespace == own || event.has("eventTime"),
    };
    if !is_in_place {
        about.invalid("does not match event.namespace");
    }
    if event.has("eventTime") {
        reporter(event, "reportingComponent", "message");
    }
}

fn event(event: &Place) {
    // The server names this field as a core Event does.
    let (own, about) = (event.value.text("/metadata/namespace"), event.value.at("/regarding/namespace"));
    if about.is_null() && !matches!(own, "default" | "kube-system") {
        event.field("involvedObject.namespace").invalid("does not match event.namespace");
    }
    reporter(event, "reportingController", "note");
    if !matches!(event.value.text("/type"), "Normal" | "Warning") {
        event.field("type").invalid("must be Normal or Warning");
    }
    if event.has("series") && event.value.number("/series/count") < 2 {
        event.field("series.count").invalid("should be at least 2");
    }
}

fn reporter(event: &Place, controller: &str, note: &str) {
    let controller = event.field(controller);
    controller.require();
    Rule::LabelKey.check(&controller);
    for name in ["action", "reason", "reportingInstance"] {
        event.field(name).require();
        if event.field(name).text().len() > 128 {
            event.field(name).invalid("can have at most 128 characters");
        }
    }
    if event.field(note).text().len() > 1024 {
        event.field("message").fault("Invalid value: can have at most 1024 characters");
    }
}

/// A claim has two fields for one source.
pub fn mirror_data_source(claim: &mut Value) {
    // The older field takes only two kinds, and the server drops any other.
    if !claim.has("/spec/dataSourceRef")
        && !matches!(claim.text("/spec/dataSource/kind"), "PersistentVolumeClaim" | "VolumeSnapshot")
    {
        claim.remove("/spec/dataSource");
    }
    let (source, reference) = (claim.at("/spec/dataSource"), claim.at("/spec/dataSourceRef"));
    let local = Some(reference).filter(|reference| !reference.has("/namespace"));
    let mirrored = serde_json::json!({"spec": {"dataSource": local, "dataSourceRef": source}});
    fill_from(claim, mirrored);
}
