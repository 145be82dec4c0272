//! The defaults of built-in models.

use serde_json::{Value, json};

use super::{services::is_external, workloads::TEMPLATE_GENERATION};
use crate::testing::json::{Json, entries, fields, items_mut};

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

/// Fills in a model's own fields. Its caller goes on into the models that they hold.
pub fn fill(model: &str, object: &mut Value) {
    fill_from(object, constants(model));
    fill_from(object, implied(model, object));
    match model {
        "V1Pod" => {
            if object.number("/spec/terminationGracePeriodSeconds") < 0 {
                object.set("/spec/terminationGracePeriodSeconds", 1);
            }
            let is_on_host = object.at("/spec/hostNetwork") == true;
            for list in ["/spec/containers", "/spec/initContainers"] {
                items_mut(object, list).for_each(|container| fill_running_container(container, is_on_host));
            }
        }
        "V1PodSpec" => object.set("/serviceAccount", object["serviceAccountName"].clone()),
        "V1RoleRef" if object.text("/apiGroup").is_empty() => object.set("/apiGroup", RBAC_GROUP),
        "V1ServicePort" if object["targetPort"] == 0 || object["targetPort"] == "" => {
            object.set("/targetPort", object["port"].clone());
        }
        "V1ServiceSpec" if object["sessionAffinity"] == "None" => object.remove("/sessionAffinityConfig"),
        "V1StatefulSetSpec" => items_mut(object, "/volumeClaimTemplates").for_each(|claim| {
            let defaults =
                json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "status": {"phase": "Pending"}});
            fill_from(claim, defaults);
        }),
        _ => {}
    }
}

/// Gives `object` what it lacks of `defaults`, at any depth.
pub fn fill_from(object: &mut Value, defaults: Value) {
    let Value::Object(defaults) = defaults else { return };
    for (name, default) in defaults.into_iter().filter(|(_, default)| !default.is_null()) {
        let field = fields(object).entry(name).or_insert(Value::Null);
        if default.is_object() {
            fields(field);
            fill_from(field, default);
        } else if field.is_null() {
            *field = default;
        }
    }
}

/// Defaults that depend on nothing.
fn constants(model: &str) -> Value {
    match model {
        "AdmissionregistrationV1ServiceReference" | "ApiregistrationV1ServiceReference" => {
            json!({"port": 443})
        }
        "CoreV1EndpointPort" | "V1ContainerPort" | "V1NetworkPolicyPort" | "V1ServicePort" => {
            json!({"protocol": "TCP"})
        }

        "DiscoveryV1EndpointPort" => json!({"name": "", "protocol": "TCP"}),
        "V1AzureDiskVolumeSource" => {
            json!({"cachingMode": "ReadWrite", "fsType": "ext4", "kind": "Shared", "readOnly": false})
        }
        "V1CSIDriverSpec" => json!({
            "attachRequired": true, "fsGroupPolicy": "ReadWriteOnceWithFSType", "podInfoOnMount": false,
            "requiresRepublish": false, "seLinuxMount": false, "storageCapacity": false,
            "volumeLifecycleModes": ["Persistent"],
        }),
        "V1ConfigMapVolumeSource"
        | "V1DownwardAPIVolumeSource"
        | "V1ProjectedVolumeSource"
        | "V1SecretVolumeSource" => json!({"defaultMode": 0o644}),
        "V1Container" | "V1EphemeralContainer" => {
            json!({"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"})
        }
        "V1CronJobSpec" => json!({
            "concurrencyPolicy": "Allow", "failedJobsHistoryLimit": 1, "successfulJobsHistoryLimit": 3,
            "suspend": false,
        }),
        "V1DaemonSet" => json!({"metadata": {"annotations": {TEMPLATE_GENERATION: "0"}}}),
        "V1DaemonSetSpec" => json!({"revisionHistoryLimit": 10}),
        "V1DaemonSetUpdateStrategy" | "V1DeploymentStrategy" => json!({"type": "RollingUpdate"}),
        "V1DeploymentSpec" => {
            json!({"progressDeadlineSeconds": 600, "replicas": 1, "revisionHistoryLimit": 10})
        }
        "V1FlowSchemaSpec" => json!({"matchingPrecedence": 1000}),
        "V1GRPCAction" => json!({"service": ""}),
        "V1HTTPGetAction" => json!({"path": "/", "scheme": "HTTP"}),
        "V1HorizontalPodAutoscalerSpec" => json!({"minReplicas": 1}),
        "V1HostPathVolumeSource" => json!({"type": ""}),
        "V1ISCSIPersistentVolumeSource" | "V1ISCSIVolumeSource" => json!({"iscsiInterface": "default"}),
        "V1IngressClassParametersReference" => json!({"scope": "Cluster"}),
        "V1LimitedPriorityLevelConfiguration" => {
            json!({"lendablePercent": 0, "nominalConcurrencyShares": 30})
        }
        "V1MatchResources" => {
            json!({"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}})
        }
        "V1MutatingWebhook" | "V1ValidatingWebhook" => json!({
            "failurePolicy": "Fail", "matchPolicy": "Equivalent", "namespaceSelector": {},
            "objectSelector": {}, "timeoutSeconds": 10,
            "reinvocationPolicy": (model == "V1MutatingWebhook").then_some("Never"),
        }),
        "V1NamedRuleWithOperations" | "V1RuleWithOperations" => json!({"scope": "*"}),
        "V1ObjectFieldSelector" => json!({"apiVersion": "v1"}),
        "V1PersistentVolumeClaimSpec" => json!({"volumeMode": "Filesystem"}),
        "V1PersistentVolumeSpec" => {
            json!({"persistentVolumeReclaimPolicy": "Retain", "volumeMode": "Filesystem"})
        }
        "V1Pod" => json!({"spec": {"enableServiceLinks": true}}),
        "V1PodFailurePolicyOnPodConditionsPattern" => json!({"status": "True"}),
        "V1PodSpec" => json!({
            "dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
            "securityContext": {}, "terminationGracePeriodSeconds": 30,
        }),
        "V1PriorityClass" => json!({"preemptionPolicy": "PreemptLowerPriority"}),
        "V1Probe" => {
            json!({"failureThreshold": 3, "periodSeconds": 10, "successThreshold": 1, "timeoutSeconds": 1})
        }
        "V1RBDPersistentVolumeSource" | "V1RBDVolumeSource" => {
            json!({"keyring": "/etc/ceph/keyring", "pool": "rbd", "user": "admin"})
        }
        "V1ReplicaSetSpec" | "V1ReplicationControllerSpec" => json!({"replicas": 1}),
        "V1ResourceFieldSelector" => json!({"divisor": "0"}),
        "V1ScaleIOPersistentVolumeSource" | "V1ScaleIOVolumeSource" => {
            json!({"fsType": "xfs", "storageMode": "ThinProvisioned"})
        }
        "V1Secret" => json!({"type": "Opaque"}),
        "V1ServiceAccountTokenProjection" => json!({"expirationSeconds": 3600}),
        "V1ServiceSpec" => json!({"sessionAffinity": "None", "type": "ClusterIP"}),
        "V1StatefulSetPersistentVolumeClaimRetentionPolicy" => {
            json!({"whenDeleted": "Retain", "whenScaled": "Retain"})
        }
        "V1StatefulSetSpec" => json!({
            "persistentVolumeClaimRetentionPolicy": {}, "podManagementPolicy": "OrderedReady", "replicas": 1,
            "revisionHistoryLimit": 10,
        }),
        "V1StorageClass" => json!({"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"}),
        "V1ValidatingAdmissionPolicySpec" => json!({"failurePolicy": "Fail"}),
        "V2HorizontalPodAutoscalerBehavior" => {
            let policy = |unit, value| json!({"type": unit, "value": value, "periodSeconds": 15});
            json!({
                "scaleDown": {"policies": [policy("Percent", 100)], "selectPolicy": "Max"},
                "scaleUp": {
                    "policies": [policy("Pods", 4), policy("Percent", 100)], "selectPolicy": "Max",
                    "stabilizationWindowSeconds": 0,
                },
            })
        }
        "V2HorizontalPodAutoscalerSpec" => {
            let target = json!({"type": "Utilization", "averageUtilization": 80});
            let metric = json!({"type": "Resource", "resource": {"name": "cpu", "target": target}});
            json!({"minReplicas": 1, "metrics": [metric]})
        }
        _ => Value::Null,
    }
}

/// Defaults that depend on other fields.
fn implied(model: &str, object: &Value) -> Value {
    let is_rolling = object["type"] == "RollingUpdate";
    match model {
        "RbacV1Subject" if matches!(object.text("/kind"), "User" | "Group") => {
            json!({"apiGroup": RBAC_GROUP})
        }

        "V1Container" | "V1EphemeralContainer" => {
            json!({"imagePullPolicy": pull_policy(object.text("/image"))})
        }
        "V1DaemonSetUpdateStrategy" if is_rolling => {
            json!({"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}})
        }
        "V1DeploymentStrategy" if is_rolling => {
            json!({"rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}})
        }
        "V1StatefulSetUpdateStrategy"
            if !object.has("/type") || (is_rolling && object.has("/rollingUpdate")) =>
        {
            json!({"type": "RollingUpdate", "rollingUpdate": {"partition": 0}})
        }
        "V1Job" => job(object),
        "V1LimitRangeItem" if object["type"] == "Container" => {
            let mut limits = json!({"default": object["default"]});
            fill_from(&mut limits, json!({"default": object["max"]}));
            let mut defaults = json!({"default": limits["default"], "defaultRequest": limits["default"]});
            fill_from(&mut defaults, json!({"defaultRequest": object["min"]}));
            defaults
        }
        "V1NetworkPolicySpec" if object.has("/egress") => json!({"policyTypes": ["Ingress", "Egress"]}),
        "V1NetworkPolicySpec" => json!({"policyTypes": ["Ingress"]}),
        "V1PodSpec" => json!({"serviceAccountName": object["serviceAccount"]}),
        "V1ReplicationController" => json!({
            "metadata": {"labels": template_labels(object, "/metadata/labels")},
            "spec": {"selector": template_labels(object, "/spec/selector")},
        }),
        "V1ServicePort" => json!({"targetPort": object["port"]}),
        "V1ServiceSpec" => service(object),
        "V1Volume" if entries(object).all(|(name, _)| name == "name") => json!({"emptyDir": {}}),
        _ => Value::Null,
    }
}

/// An image without a tag is `latest`, unless it has a digest.
fn pull_policy(image: &str) -> &'static str {
    let name = image.split('@').next().unwrap_or_default();
    let (repository, tag) = match name.rsplit_once(':') {
        Some((repository, tag)) if !tag.contains('/') => (repository, tag),
        _ => (name, if image.contains('@') { "" } else { "latest" }),
    };
    let path = repository.split_once('/').map_or(repository, |(_, path)| path);
    let is_parsed = path.ends_with(char::is_alphanumeric)
        && path.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-/".contains(c));
    if is_parsed && tag == "latest" { "Always" } else { "IfNotPresent" }
}

/// The labels of a workload's template, unless it has a map at `pointer`.
fn template_labels<'a>(workload: &'a Value, pointer: &str) -> &'a Value {
    if workload.has(pointer) { &Value::Null } else { workload.at("/spec/template/metadata/labels") }
}

/// These go with the kind, so a CronJob's template gets none of them.
fn job(job: &Value) -> Value {
    let has = |field| job["spec"].has(field);
    json!({
        "metadata": {"labels": template_labels(job, "/metadata/labels")},
        "spec": {
            "backoffLimit": if has("/backoffLimitPerIndex") { i32::MAX } else { 6 },
            "completionMode": "NonIndexed",
            "completions": (!has("/parallelism")).then_some(1),
            "manualSelector": false,
            "parallelism": 1,
            "podReplacementPolicy": if has("/podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" },
            "suspend": false,
        },
    })
}

fn service(spec: &Value) -> Value {
    let is_sticky = spec["sessionAffinity"] == "ClientIP";
    json!({
        "allocateLoadBalancerNodePorts": (spec["type"] == "LoadBalancer").then_some(true),
        "externalTrafficPolicy": is_external(spec).then_some("Cluster"),
        "internalTrafficPolicy": (spec["type"] != "ExternalName").then_some("Cluster"),
        "sessionAffinityConfig": is_sticky.then(|| json!({"clientIP": {"timeoutSeconds": 10800}})),
    })
}

/// What a pod's container gets and a template's does not.
fn fill_running_container(container: &mut Value, is_on_host: bool) {
    let defaults = json!({"resources": {"requests": container.at("/resources/limits")}});
    fill_from(container, defaults);
    for port in items_mut(container, "/ports").filter(|port| is_on_host && port.number("/hostPort") == 0) {
        port.set("/hostPort", port["containerPort"].clone());
    }
}
