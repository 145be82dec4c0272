//! Go's zero values: those that the server leaves out of JSON, and those that it always writes.

use serde_json::{Value, json};

use crate::{
    model::reflect::Zero,
    testing::{
        json::fields,
        schema::{Field, Schema, Type},
    },
};

/// Whether a field is never absent, be it required or not. Most are structs in Go, and not pointers.
fn is_always_written(model: &str, field: &str) -> bool {
    let written = match model {
        "V1CSINode" => "metadata spec",
        _ if matches!(field, "metadata" | "spec" | "status") => return true,
        "CoreV1Event" => {
            "eventTime firstTimestamp involvedObject lastTimestamp reportingComponent \
            reportingInstance source"
        }
        "EventsV1Event" => "deprecatedFirstTimestamp deprecatedLastTimestamp deprecatedSource regarding",
        "V1ClusterRole" | "V1Role" => "rules",
        "V1ClusterRoleBinding" | "V1RoleBinding" => "roleRef",
        "V1Container" | "V1EphemeralContainer" | "V1PersistentVolumeClaimSpec" => "resources",
        "V1ContainerStatus" => "lastState state",
        "V1CronJobSpec" => "jobTemplate",
        "V1CustomResourceDefinitionSpec" => "names",
        "V1DaemonSetSpec" => "selector template updateStrategy",
        "V1DeploymentSpec" => "selector strategy template",
        "V1Endpoint" => "conditions",
        "V1FlowSchemaSpec" => "priorityLevelConfiguration",
        "V1HTTPIngressPath" => "backend",
        "V1HorizontalPodAutoscalerSpec" | "V2HorizontalPodAutoscalerSpec" => "scaleTargetRef",
        "V1IngressServiceBackend" => "port",
        "V1IngressStatus" | "V1ServiceStatus" => "loadBalancer",
        "V1JobSpec" | "V1PodTemplate" => "template",
        "V1LimitedPriorityLevelConfiguration" => "limitResponse",
        "V1MutatingWebhook" | "V1ValidatingWebhook" => "clientConfig",
        "V1NetworkPolicySpec" => "podSelector",
        "V1PodDisruptionBudgetStatus" => "currentHealthy desiredHealthy disruptionsAllowed expectedPods",
        "V1PreferredSchedulingTerm" => "preference",
        "V1PriorityClass" => "value",
        "V1ProjectedVolumeSource" => "sources",
        "V1ReplicaSetSpec" => "selector template",
        "V1ResourceClaimSpec" => "devices",
        "V1ResourceSliceSpec" => "pool",
        "V1StatefulSetOrdinals" => "start",
        "V1StatefulSetSpec" => "selector serviceName template updateStrategy",
        "V1StatefulSetStatus" => "availableReplicas",
        "V1VolumeAttachmentSpec" => "source",
        "V1WeightedPodAffinityTerm" => "podAffinityTerm",
        _ if model.starts_with("V2") && model.ends_with("MetricSource") => "describedObject metric target",
        _ if model.ends_with("Condition") => {
            "lastHeartbeatTime lastProbeTime lastTransitionTime lastUpdateTime"
        }
        _ => "",
    };
    written.split(' ').any(|name| name == field)
}

/// What the server writes for a field that it was not given. `None` if it writes nothing.
fn zero(schema: &Schema, &Field(name, ty, _, _, zero): &Field) -> Option<Value> {
    let is_listed = is_always_written(schema.0, name);
    match ty {
        Type::Model(_) if !is_listed => None,
        Type::Model(_) if name != "selector" => Some(json!({})),
        _ if !is_listed && (zero == Zero::Omitted || !schema.requires(name)) => None,
        // Required, and left out all the same.
        Type::List(_) if name == "validationActions" => None,
        Type::Text => Some("".into()),
        Type::Int32 | Type::Int64 | Type::IntOrString => Some(0.into()),
        Type::Bool => Some(false.into()),
        _ => Some(Value::Null),
    }
}

/// Drops and adds the zeros among a model's own fields.
pub fn normalize(schema: &Schema, object: &mut Value) {
    let fields = fields(object);
    for field in schema.1 {
        match fields.get(field.0) {
            Some(value) if field.4 == Zero::Omitted && (value == "" || value == 0 || value == false) => {
                fields.remove(field.0);
            }
            Some(_) => {}
            None => fields.extend(zero(schema, field).map(|zero| (field.0.into(), zero))),
        }
    }
}

/// An object of which nothing has been set. What a create changes in it is its creator's.
pub fn zero_object(schema: &Schema) -> Value {
    let zeros = schema.1.iter().filter_map(|field| match (field.1, zero(schema, field)?) {
        (Type::Model(inner), Value::Object(_)) => Some((field.0, zero_object(inner))),
        (_, zero) => Some((field.0, zero)),
    });
    zeros.collect()
}
