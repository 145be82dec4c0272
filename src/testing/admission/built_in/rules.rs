//! The rules that look at one field of a built-in model.

use std::net::IpAddr;

use serde_json::Value;

use super::{
    place::{Place, repeats},
    quantities::amount,
};
use crate::{
    labels::{is_label_key, is_label_value, is_subdomain},
    testing::{
        json::entries,
        schema::{Marker, Schema},
        validate::is_label,
    },
};
use Rule::*;

/// But for `Required`, a rule holds only for a field that is present.
#[derive(Clone, Copy)]
pub enum Rule {
    Required,
    /// The choices, with spaces between them.
    OneOf(&'static str),
    Between(i64, i64),
    /// As in RFC 1123.
    Label,
    Subdomain,
    LabelKey,
    LabelValue,
    /// A map of labels.
    Labels,
    /// By number or by name.
    Port,
    Ip,
    Cidr,
    /// A key of a ConfigMap or a Secret.
    DataKey,
    HeaderName,
    VariableName,
    RelativePath,
    IntOrPercent,
    /// Fits in a segment of a URL.
    Segment,
    /// A map of quantities.
    NoneNegative,
    /// No two items of a list agree in this field.
    UniqueBy(&'static str),
    Each(&'static Rule),
    EmptyOr(&'static Rule),
}

pub const NOT_NEGATIVE: Rule = Between(0, i64::MAX);
const POSITIVE: Rule = Between(1, i64::MAX);
const PROTOCOL: Rule = OneOf("SCTP TCP UDP");
const USER_ID: Rule = Between(0, i32::MAX as i64);
const FILE_MODE: Rule = Between(0, 0o777);
const ACCESS_MODES: &str = "ReadOnlyMany ReadWriteMany ReadWriteOnce ReadWriteOncePod";

/// The description calls these required, and the server takes an object without them.
const NOT_ENFORCED: &str = "StorageV1TokenRequest.audience V1CSINodeSpec.drivers V1HTTPHeader.value \
    V1LimitRangeSpec.limits V1PodFailurePolicy.rules V1Sysctl.value";

/// Each row has the names of fields, and their rule. The catalogue adds the required fields.
fn table(model: &str) -> &'static [(&'static str, Rule)] {
    match model {
        "CoreV1EndpointPort" => &[("name", Label), ("port", Port), ("protocol", PROTOCOL)],
        "DiscoveryV1EndpointPort" => &[("name", EmptyOr(&Label)), ("protocol", PROTOCOL)],
        "RbacV1Subject" => &[("kind", OneOf("ServiceAccount User Group"))],
        "V1AppArmorProfile" | "V1SeccompProfile" => &[("type", OneOf("Localhost RuntimeDefault Unconfined"))],
        "V1ConfigMapEnvSource" | "V1SecretEnvSource" => &[("name", Required), ("name", Subdomain)],
        "V1ConfigMapKeySelector" | "V1SecretKeySelector" => {
            &[("name", Required), ("name", Subdomain), ("key", DataKey)]
        }
        "V1ConfigMapProjection" | "V1SecretProjection" => &[("name", Required)],
        "V1ConfigMapVolumeSource" => &[("name", Required), ("defaultMode", FILE_MODE)],
        "V1Container" => &[
            ("name", Label),
            ("image", Required),
            ("imagePullPolicy", OneOf("Always IfNotPresent Never")),
            ("terminationMessagePolicy", OneOf("File FallbackToLogsOnError")),
            ("ports", UniqueBy("name")),
        ],
        "V1ContainerPort" => &[("containerPort hostPort name", Port), ("protocol", PROTOCOL)],
        "V1CronJobSpec" => &[
            ("concurrencyPolicy", OneOf("Allow Forbid Replace")),
            ("failedJobsHistoryLimit startingDeadlineSeconds successfulJobsHistoryLimit", NOT_NEGATIVE),
        ],
        "V1CrossVersionObjectReference" | "V1RoleRef" | "V2CrossVersionObjectReference" => {
            &[("kind name", Segment)]
        }
        "V1DaemonSetSpec" => &[("minReadySeconds revisionHistoryLimit", NOT_NEGATIVE)],
        "V1DeploymentSpec" => {
            &[("minReadySeconds progressDeadlineSeconds replicas revisionHistoryLimit", NOT_NEGATIVE)]
        }
        "V1DownwardAPIVolumeFile" | "V1KeyToPath" => &[("path", RelativePath), ("mode", FILE_MODE)],
        "V1DownwardAPIVolumeSource" | "V1ProjectedVolumeSource" => &[("defaultMode", FILE_MODE)],
        "V1EndpointAddress" => &[("ip", Ip)],
        "V1EndpointSlice" => &[("addressType", OneOf("FQDN IPv4 IPv6"))],
        "V1EnvFromSource" => &[("prefix", VariableName)],
        "V1EnvVar" => &[("name", VariableName)],
        "V1GRPCAction" | "V1TCPSocketAction" => &[("port", Port)],
        "V1HTTPGetAction" => &[("port", Port), ("scheme", OneOf("HTTP HTTPS"))],
        "V1HTTPHeader" => &[("name", HeaderName)],
        "V1HTTPIngressPath" => &[("pathType", OneOf("Exact ImplementationSpecific Prefix"))],
        "V1HorizontalPodAutoscalerSpec" | "V2HorizontalPodAutoscalerSpec" => {
            &[("maxReplicas minReplicas", POSITIVE)]
        }
        "V1HostAlias" => &[("ip", Ip), ("hostnames", Each(&Subdomain))],
        "V1HostPathVolumeSource" => &[(
            "type",
            EmptyOr(&OneOf("BlockDevice CharDevice Directory DirectoryOrCreate File FileOrCreate Socket")),
        )],
        "V1IPBlock" => &[("cidr", Cidr), ("except", Each(&Cidr))],
        "V1IngressServiceBackend" => &[("name", Label)],
        "V1IngressSpec" => &[("ingressClassName", Subdomain)],
        "V1JobSpec" => &[
            (
                "activeDeadlineSeconds backoffLimit completions parallelism ttlSecondsAfterFinished",
                NOT_NEGATIVE,
            ),
            ("completionMode", OneOf("NonIndexed Indexed")),
            ("podReplacementPolicy", OneOf("Failed TerminatingOrFailed")),
        ],
        "V1LabelSelector" => &[("matchLabels", Labels)],
        "V1LabelSelectorRequirement" => &[("key", LabelKey), ("values", Each(&LabelValue))],
        "V1LeaseSpec" => &[("leaseDurationSeconds", POSITIVE), ("leaseTransitions", NOT_NEGATIVE)],
        "V1LimitRangeSpec" => &[("limits", UniqueBy("type"))],
        "V1NetworkPolicyPort" => &[("port", Port), ("protocol", PROTOCOL)],
        "V1NetworkPolicySpec" => &[("policyTypes", Each(&OneOf("Ingress Egress")))],
        "V1NodeSelectorRequirement" => &[("key", LabelKey)],
        "V1PersistentVolumeClaimSpec" => &[
            ("accessModes", Required),
            ("accessModes", OneOf(ACCESS_MODES)),
            ("storageClassName", EmptyOr(&Subdomain)),
            ("volumeMode", OneOf("Block Filesystem")),
        ],
        "V1PersistentVolumeSpec" => &[
            ("accessModes capacity", Required),
            ("accessModes", OneOf(ACCESS_MODES)),
            ("persistentVolumeReclaimPolicy", OneOf("Delete Recycle Retain")),
            ("storageClassName", Subdomain),
            ("volumeMode", OneOf("Block Filesystem")),
        ],
        "V1PodAffinityTerm" => &[("topologyKey", LabelKey)],
        "V1PodDNSConfig" => &[("nameservers", Each(&Ip))],
        "V1PodDisruptionBudgetSpec" => &[
            ("maxUnavailable minAvailable", IntOrPercent),
            ("unhealthyPodEvictionPolicy", OneOf("AlwaysAllow IfHealthyBudget")),
        ],
        "V1PodSecurityContext" => &[
            ("fsGroup runAsGroup runAsUser", USER_ID),
            ("supplementalGroups", Each(&USER_ID)),
            ("fsGroupChangePolicy", OneOf("Always OnRootMismatch")),
        ],
        "V1PodSpec" => &[
            ("activeDeadlineSeconds", Between(1, i32::MAX as i64)),
            ("dnsPolicy", OneOf("ClusterFirstWithHostNet ClusterFirst Default None")),
            ("hostname subdomain", Label),
            ("nodeName priorityClassName runtimeClassName serviceAccountName", Subdomain),
            ("nodeSelector", Labels),
            ("restartPolicy", OneOf("Always OnFailure Never")),
            ("volumes", UniqueBy("name")),
        ],
        "V1PreferredSchedulingTerm" | "V1WeightedPodAffinityTerm" => &[("weight", Between(1, 100))],
        "V1Probe" => &[(
            "failureThreshold initialDelaySeconds periodSeconds successThreshold timeoutSeconds",
            NOT_NEGATIVE,
        )],
        "V1ReplicaSetSpec" => &[("minReadySeconds replicas", NOT_NEGATIVE)],
        "V1ReplicationControllerSpec" => {
            &[("minReadySeconds replicas", NOT_NEGATIVE), ("selector template", Required)]
        }
        "V1ResourceQuotaSpec" => &[("hard", NoneNegative)],
        "V1ResourceRequirements" => &[("limits requests", NoneNegative)],
        "V1RollingUpdateDaemonSet" | "V1RollingUpdateDeployment" => {
            &[("maxSurge maxUnavailable", IntOrPercent)]
        }
        "V1RollingUpdateStatefulSetStrategy" => &[("partition", NOT_NEGATIVE)],
        "V1SecretVolumeSource" => &[("secretName", Required), ("defaultMode", FILE_MODE)],
        "V1SecurityContext" => &[("runAsGroup runAsUser", USER_ID)],
        "V1ServiceBackendPort" => &[("name number", Port)],
        "V1ServicePort" => &[("name", Label), ("nodePort port targetPort", Port), ("protocol", PROTOCOL)],
        "V1ServiceSpec" => &[
            ("externalIPs", Each(&Ip)),
            ("externalTrafficPolicy internalTrafficPolicy", OneOf("Cluster Local")),
            ("ipFamilyPolicy", OneOf("PreferDualStack RequireDualStack SingleStack")),
            ("ports", UniqueBy("name")),
            ("selector", Labels),
            ("sessionAffinity", OneOf("ClientIP None")),
            ("type", OneOf("ClusterIP ExternalName LoadBalancer NodePort")),
        ],
        "V1StatefulSetOrdinals" => &[("start", NOT_NEGATIVE)],
        "V1StatefulSetPersistentVolumeClaimRetentionPolicy" => {
            &[("whenDeleted whenScaled", OneOf("Retain Delete"))]
        }
        "V1StatefulSetSpec" => &[
            ("minReadySeconds replicas", NOT_NEGATIVE),
            ("podManagementPolicy", OneOf("OrderedReady Parallel")),
            ("serviceName", EmptyOr(&Label)),
        ],
        "V1StorageClass" => &[
            ("reclaimPolicy", OneOf("Delete Retain")),
            ("volumeBindingMode", OneOf("Immediate WaitForFirstConsumer")),
        ],
        "V1Toleration" => &[
            ("effect", OneOf("NoSchedule PreferNoSchedule NoExecute")),
            ("key", LabelKey),
            ("operator", OneOf("Equal Exists")),
        ],
        "V1TopologySpreadConstraint" => {
            &[("maxSkew", POSITIVE), ("whenUnsatisfiable", OneOf("DoNotSchedule ScheduleAnyway"))]
        }
        "V1Volume" => &[("name", Label)],
        _ => &[],
    }
}

pub fn check(schema: &Schema, place: &Place) {
    for marker in schema.2 {
        if let Marker::Required(name) = *marker
            && name != "status"
            && !place.has(name)
            && !NOT_ENFORCED.split(' ').any(|listed| listed.split_once('.') == Some((schema.0, name)))
        {
            place.field(name).require();
        }
    }
    for (names, rule) in table(schema.0) {
        // One that is required and empty has its fault already.
        let names = names.split(' ').filter(|name| place.has(name) || !schema.requires(name));
        names.for_each(|name| rule.check(&place.field(name)));
    }
}

impl Rule {
    pub fn check(self, place: &Place) {
        match self {
            Required => place.require(),
            _ if place.value.is_null() => {}
            EmptyOr(rule) if place.is_set() => rule.check(place),
            OneOf(_) if place.value.is_array() => {
                place.items().for_each(|item| self.check(&place.showing(item.value)));
            }
            OneOf(choices) if !choices.split(' ').any(|choice| choice == place.text()) => {
                place.unsupported(choices);
            }
            Labels => {
                for (key, value) in entries(place.value) {
                    if !is_label_key(key) || !value.as_str().is_some_and(is_label_value) {
                        place.invalid(format_args!("{key}={value} is not a valid label"));
                    }
                }
            }
            NoneNegative => (place.entries())
                .filter(|(_, entry)| amount(entry.value).is_sign_negative())
                .for_each(|(_, entry)| entry.invalid("must be greater than or equal to 0")),
            UniqueBy(key) => {
                repeats(place.items().map(|item| item.field(key))).for_each(|key| key.duplicate())
            }
            Each(rule) => place.items().for_each(|item| rule.check(&item)),
            _ => self.breach(place.value).into_iter().for_each(|rule| place.invalid(rule)),
        }
    }

    /// What a scalar should be, if it is not.
    pub fn breach(self, value: &Value) -> Option<String> {
        let (text, number) = (value.as_str().unwrap_or_default(), value.as_i64());
        let (holds, rule) = match self {
            Between(least, most) if number.is_some_and(|number| number < least || number > most) => {
                return Some(match most {
                    i64::MAX => format!("must be greater than or equal to {least}"),
                    _ => format!("must be between {least} and {most}, inclusive"),
                });
            }
            Port if number.is_some() => return Between(1, 65535).breach(value),
            IntOrPercent if number.is_some() => return NOT_NEGATIVE.breach(value),
            Port => (
                is_label(text)
                    && text.len() <= 15
                    && text.contains(char::is_alphabetic)
                    && !text.contains("--"),
                "must be at most 15 lowercase letters, digits and single dashes, with a letter among them",
            ),
            IntOrPercent => (percent(text).is_some(), "must be an integer or a percentage, such as 25%"),
            Label => (is_label(text), "must be a lowercase RFC 1123 label"),
            Subdomain => (is_subdomain(text), "must be a lowercase RFC 1123 subdomain"),
            LabelKey => (is_label_key(text), "not a valid label key"),
            LabelValue => (is_label_value(text), "not a valid label value"),
            Segment => (!text.contains(['/', '%']), "may not contain '/' or '%'"),
            Ip => (text.parse::<IpAddr>().is_ok(), "must be a valid IP address"),
            Cidr => (is_cidr(text), "must be a valid CIDR value"),
            DataKey => (is_data_key(text), "must consist of letters, digits, '-', '_' and '.'"),
            HeaderName => (
                text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'),
                "must consist of letters, digits and '-'",
            ),
            VariableName => (
                text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b'='),
                "must consist of printable ASCII characters other than '='",
            ),
            RelativePath => (
                !text.starts_with('/') && !text.split('/').any(|step| step == ".."),
                "must be a relative path without '..'",
            ),
            _ => return None,
        };
        (!holds).then(|| rule.into())
    }
}

pub fn percent(text: &str) -> Option<u64> {
    text.strip_suffix('%').filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

fn is_cidr(text: &str) -> bool {
    let (address, bits) = text.split_once('/').unwrap_or_default();
    let parts = address.parse::<IpAddr>().ok().zip(bits.parse::<u8>().ok());
    parts.is_some_and(|(address, bits)| bits <= if address.is_ipv4() { 32 } else { 128 })
}

fn is_data_key(text: &str) -> bool {
    (1..=253).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        && text != "."
        && !text.starts_with("..")
}
