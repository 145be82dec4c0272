//! How built-in kinds differ in ways that no API description tells. The cluster suite checks these tables.

use serde_json::{Value, json};

use super::kinds::Kind;

const SHORT_NAMES: &str = "CertificateSigningRequest=csr ComponentStatus=cs ConfigMap=cm CronJob=cj \
    CustomResourceDefinition=crd CustomResourceDefinition=crds DaemonSet=ds Deployment=deploy Endpoints=ep \
    Event=ev HorizontalPodAutoscaler=hpa IPAddress=ip Ingress=ing LimitRange=limits Namespace=ns \
    NetworkPolicy=netpol Node=no PersistentVolume=pv PersistentVolumeClaim=pvc Pod=po PodDisruptionBudget=pdb \
    PriorityClass=pc ReplicaSet=rs ReplicationController=rc ResourceQuota=quota Service=svc ServiceAccount=sa \
    StatefulSet=sts StorageClass=sc VolumeAttributesClass=vac";

const IN_CATEGORY_ALL: &str = "CronJob DaemonSet Deployment HorizontalPodAutoscaler Job Pod ReplicaSet ReplicationController Service StatefulSet";

const WITH_GENERATION: &str = "CronJob CustomResourceDefinition DaemonSet Deployment DeviceClass DeviceTaintRule \
    EndpointSlice FlowSchema Ingress IngressClass Job MutatingAdmissionPolicy MutatingAdmissionPolicyBinding \
    MutatingWebhookConfiguration NetworkPolicy Pod PodDisruptionBudget PodTemplate PriorityClass \
    PriorityLevelConfiguration ReplicaSet ReplicationController ResourceSlice StatefulSet \
    ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration";

const RETURNED_WHEN_DELETED: &str = "CSIDriver CSINode DeviceClass DeviceTaintRule PersistentVolume \
    PersistentVolumeClaim Pod PodTemplate ResourceClaim ResourceClaimTemplate ResourceQuota ResourceSlice Service \
    ServiceAccount StorageClass VolumeAttachment VolumeAttributesClass";

const REPLACED_ONLY_WITH_VERSION: &str = "APIService CSIDriver CSINode CSIStorageCapacity CustomResourceDefinition \
    Lease LeaseCandidate MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration \
    PodDisruptionBudget RuntimeClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding \
    ValidatingWebhookConfiguration VolumeAttachment";

const CREATED_BY_REPLACE: &str = "ClusterRole ClusterRoleBinding Endpoints Event Lease LeaseCandidate LimitRange \
    Role RoleBinding RuntimeClass Service";

/// Kinds whose names need only fit in a path.
const FREELY_NAMED: &str = "APIService CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle \
    Event IPAddress PodDisruptionBudget Role RoleBinding";

/// Built-in kinds that, like custom ones, take a finalizer without a domain.
const FREELY_FINALIZED: &str = "APIService CustomResourceDefinition Lease";

fn lists(table: &str, kind: &str) -> bool {
    table.split(' ').any(|listed| listed == kind)
}

pub fn short_names(kind: &str) -> Vec<String> {
    let pairs = SHORT_NAMES.split(' ').filter_map(|pair| pair.split_once('='));
    pairs.filter(|(listed, _)| *listed == kind).map(|(_, short)| short.into()).collect()
}

pub fn categories(group: &str, kind: &str) -> Vec<String> {
    match group.trim_end_matches(".k8s.io") {
        "admissionregistration" | "apiextensions" | "apiregistration" => vec!["api-extensions".into()],
        _ if lists(IN_CATEGORY_ALL, kind) => vec!["all".into()],
        _ => Vec::new(),
    }
}

impl Kind {
    pub fn has_generation(&self) -> bool {
        self.is_custom() || lists(WITH_GENERATION, &self.kind)
    }

    /// Whether a delete answers with the object where others answer with a Status.
    pub fn is_returned_when_deleted(&self) -> bool {
        lists(RETURNED_WHEN_DELETED, self.built_in_name())
    }

    pub fn is_replaced_only_with_version(&self) -> bool {
        self.is_custom() || lists(REPLACED_ONLY_WITH_VERSION, &self.kind)
    }

    pub fn is_created_by_replace(&self) -> bool {
        lists(CREATED_BY_REPLACE, self.built_in_name())
    }

    pub fn is_freely_named(&self) -> bool {
        lists(FREELY_NAMED, self.built_in_name())
    }

    pub fn needs_qualified_finalizers(&self) -> bool {
        !self.is_custom() && !lists(FREELY_FINALIZED, &self.kind)
    }

    /// The fields that a selector may name besides the name and the namespace. Each is `label`, then
    /// `>path` if it reads another field, then `=zero` if an absent field is not empty.
    pub fn selectable_fields(&self) -> &'static str {
        match self.built_in_name() {
            "CertificateSigningRequest" | "ClusterTrustBundle" => "spec.signerName",
            "Event" if self.group.is_empty() => {
                "involvedObject.apiVersion involvedObject.fieldPath involvedObject.kind involvedObject.name \
                 involvedObject.namespace involvedObject.resourceVersion involvedObject.uid reason \
                 reportingComponent source>source.component type"
            }
            "Event" => {
                "regarding.apiVersion regarding.fieldPath regarding.kind regarding.name regarding.namespace \
                 regarding.resourceVersion regarding.uid reason reportingController type"
            }
            "Job" => "status.successful>status.succeeded=0",
            "Namespace" => "status.phase",
            "Node" => "spec.unschedulable=false",
            "Pod" => {
                "spec.hostNetwork=false spec.nodeName spec.restartPolicy spec.schedulerName \
                 spec.serviceAccountName status.nominatedNodeName status.phase status.podIP"
            }
            "PodCertificateRequest" => "spec.nodeName spec.podName spec.signerName",
            "ReplicationController" => "status.replicas=0",
            "ResourceSlice" => "spec.driver spec.nodeName",
            "Secret" => "type",
            "Service" => "spec.clusterIP spec.type",
            _ => "",
        }
    }

    /// The status of a new object of a kind that has the subresource.
    pub fn first_status(&self) -> Value {
        match self.built_in_name() {
            "" | "CSINode" => Value::Null,
            "DaemonSet" => json!({
                "currentNumberScheduled": 0, "desiredNumberScheduled": 0, "numberMisscheduled": 0, "numberReady": 0,
            }),
            "HorizontalPodAutoscaler" if self.version == "v1" => {
                json!({"currentReplicas": 0, "desiredReplicas": 0})
            }
            "HorizontalPodAutoscaler" => json!({"desiredReplicas": 0}),
            "Ingress" | "Service" => json!({"loadBalancer": {}}),
            "Namespace" => json!({"phase": "Active"}),
            "PersistentVolume" | "PersistentVolumeClaim" | "Pod" => json!({"phase": "Pending"}),
            "PodDisruptionBudget" => {
                json!({"currentHealthy": 0, "desiredHealthy": 0, "disruptionsAllowed": 0, "expectedPods": 0})
            }
            "ReplicaSet" | "ReplicationController" => json!({"replicas": 0}),
            "StatefulSet" => json!({"availableReplicas": 0, "replicas": 0}),
            "VolumeAttachment" => json!({"attached": false}),
            _ => json!({}),
        }
    }
}
