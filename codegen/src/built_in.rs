//! Recognises the built-in models that a definition has copied in.

use std::sync::LazyLock;

use kubernetes::{__private::openapi_schema, Value, model::*};

use crate::shape::{self, Scalar, Shape};

struct Candidate {
    name: &'static str,
    /// The fields that a schema must have to count as this model. `{name}` alone would fit a hundred.
    telltales: &'static str,
    hint: Hint,
    schema: Value,
}

/// What else must point to the model, where its fields are too common. In lower case.
enum Hint {
    None,
    InName(&'static str),
    InDescription(&'static str),
}

macro_rules! candidates {
    ($($model:ident: $telltales:literal $(, $hint:ident $word:literal)?;)*) => {
        vec![$(Candidate {
            name: stringify!($model),
            telltales: $telltales,
            hint: ($(Hint::$hint($word),)? Hint::None,).0,
            schema: openapi_schema::<$model>().into(),
        },)*]
    };
}

/// None is a kind or holds one, since a kind writes an `apiVersion` that it was not given.
static CANDIDATES: LazyLock<Vec<Candidate>> = LazyLock::new(|| {
    candidates! {
        V1Affinity: "nodeAffinity";
        V1Condition: "type status lastTransitionTime";
        V1Condition: "type status", InName "conditions";
        V1ConfigMapKeySelector: "key name optional", InName "configmap";
        V1SecretKeySelector: "key name optional", InName "secret";
        V1SecretKeySelector: "key name optional", InDescription "secret";
        V1ConfigMapKeySelector: "key name optional", InDescription "configmap";
        V1Container: "name image env";
        V1Container: "name image", InName "container";
        V1ContainerPort: "containerPort";
        V1DeploymentSpec: "template.spec.containers strategy";
        V1EmptyDirVolumeSource: "medium sizeLimit";
        V1EnvFromSource: "configMapRef secretRef";
        V1EnvVar: "name valueFrom";
        V1EphemeralVolumeSource: "volumeClaimTemplate";
        V1HostAlias: "ip hostnames";
        V1JobSpec: "template.spec.containers backoffLimit";
        V1JobTemplateSpec: "spec.template.spec.containers spec.backoffLimit";
        V1LabelSelector: "matchExpressions";
        V1LabelSelector: "matchLabels";
        V1Lifecycle: "postStart preStop";
        V1LocalObjectReference: "name", InName "imagepullsecrets";
        V1NodeAffinity: "requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";
        V1NodeSelector: "nodeSelectorTerms";
        V1ObjectMeta: "annotations", InName "metadata";
        V1ObjectMeta: "labels", InName "metadata";
        V1ObjectReference: "fieldPath uid";
        V1OwnerReference: "blockOwnerDeletion";
        V1PersistentVolumeClaimSpec: "accessModes resources";
        V1PodAffinity: "requiredDuringSchedulingIgnoredDuringExecution", InName "podaffinity";
        V1PodAntiAffinity: "requiredDuringSchedulingIgnoredDuringExecution", InName "podantiaffinity";
        V1PodAffinityTerm: "labelSelector topologyKey";
        V1PodDNSConfig: "nameservers searches";
        V1PodSecurityContext: "fsGroup runAsUser";
        V1PodSpec: "containers";
        V1PodTemplateSpec: "spec.containers";
        V1Probe: "httpGet periodSeconds";
        V1ResourceRequirements: "limits requests";
        V1SecurityContext: "capabilities runAsUser";
        V1ServicePort: "port targetPort nodePort";
        V1ServiceSpec: "clusterIP ports";
        V1Taint: "key effect timeAdded";
        V1Toleration: "key operator effect";
        V1TopologySpreadConstraint: "maxSkew topologyKey";
        V1TypedLocalObjectReference: "apiGroup kind name";
        V1Volume: "name emptyDir";
        V1VolumeMount: "name mountPath";
    }
});

/// The model that holds, and writes back, every value that `schema` allows. `wire` is its field's name.
pub fn find(wire: &str, schema: &Value) -> Option<&'static str> {
    let has = |path: &str| path.split('.').fold(schema, |schema, key| &schema["properties"][key]).is_object();
    let is_hinted = |hint: &Hint| match *hint {
        Hint::None => true,
        Hint::InName(word) => wire.to_ascii_lowercase().contains(word),
        Hint::InDescription(word) => shape::description(schema).to_ascii_lowercase().contains(word),
    };
    let is_it =
        |it: &&Candidate| it.telltales.split(' ').all(has) && is_hinted(&it.hint) && fits(schema, &it.schema);
    CANDIDATES.iter().find(is_it).map(|candidate| candidate.name)
}

fn fits(schema: &Value, model: &Value) -> bool {
    // An undeclared field could have the name of one of the model's, and another type.
    let is_open = shape::keeps_unknown_fields(schema) || shape::is_embedded_resource(schema);
    let is_open = is_open || schema["additionalProperties"] == true;
    let fits_inside = |inner: &Value, model: &Value| {
        (shape::is_nullable(model) || !shape::is_nullable(inner)) && fits(inner, model)
    };
    match (Shape::of(schema), Shape::of(model)) {
        (_, Shape::Scalar(Scalar::Json)) => true,
        _ if is_open || schema["format"] == "password" => false,
        (Shape::Scalar(given), Shape::Scalar(held)) => holds(held, given),
        (Shape::List(given), Shape::List(held)) | (Shape::Map(given), Shape::Map(held)) => {
            fits_inside(given, held)
        }
        (Shape::Record(given), Shape::Record(held)) => {
            given.iter().all(|(wire, given)| held.get(wire).is_some_and(|held| fits_inside(given, held)))
        }
        // An object without properties, which the server empties.
        (Shape::Scalar(Scalar::Json), Shape::Record(_)) => schema["type"] == "object",
        _ => false,
    }
}

fn holds(held: Scalar, given: Scalar) -> bool {
    use Scalar::*;
    held == given
        || matches!(
            (held, given),
            (Int64, Int32) | (Text, Time) | (Quantity, Text | IntOrString) | (IntOrString, Text | Int32)
        )
}

#[test]
fn every_candidate_has_its_telltales_and_holds_no_kind() {
    for candidate in CANDIDATES.iter() {
        let (wire, mut schema) = match candidate.hint {
            Hint::InName(word) => (word, candidate.schema.clone()),
            _ => ("x", candidate.schema.clone()),
        };
        if let Hint::InDescription(word) = candidate.hint {
            schema["description"] = word.into();
        }
        assert_eq!(find(wire, &schema), Some(candidate.name));
        assert!(!holds_kind(&schema), "{}", candidate.name);
    }

    fn holds_kind(schema: &Value) -> bool {
        match Shape::of(schema) {
            Shape::Record(fields) => {
                ["kind", "metadata"].iter().all(|wire| fields.contains_key(*wire))
                    || fields.values().any(holds_kind)
            }
            Shape::List(inner) | Shape::Map(inner) => holds_kind(inner),
            Shape::Scalar(_) => false,
        }
    }
}
