# A small, valid object of most built-in kinds. The test names those that have no name.
---
{apiVersion: v1, kind: ServiceAccount}
---
{apiVersion: v1, kind: ConfigMap}
---
{apiVersion: v1, kind: Secret}
---
{apiVersion: v1, kind: Namespace}
---
{apiVersion: v1, kind: Node}
---
{apiVersion: v1, kind: Endpoints}
---
{apiVersion: v1, kind: LimitRange}
---
{apiVersion: v1, kind: ResourceQuota}
---
{apiVersion: v1, kind: Event, involvedObject: {kind: Pod, name: a, namespace: default}}
---
{apiVersion: v1, kind: Service, spec: {clusterIP: None}}
---
{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: a}]}}
---
{apiVersion: v1, kind: PodTemplate, template: {spec: {containers: [{name: a, image: a}]}}}
---
{apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
apiVersion: v1
kind: ReplicationController
spec: {selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
apiVersion: apps/v1
kind: Deployment
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
apiVersion: apps/v1
kind: ReplicaSet
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
apiVersion: apps/v1
kind: StatefulSet
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
apiVersion: apps/v1
kind: DaemonSet
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
{apiVersion: apps/v1, kind: ControllerRevision, revision: 1, data: {a: b}}
---
apiVersion: batch/v1
kind: Job
spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
---
apiVersion: batch/v1
kind: CronJob
spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec: {maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget}
---
{apiVersion: coordination.k8s.io/v1, kind: Lease}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
spec: {defaultBackend: {service: {name: a, port: {number: 1}}}}
---
{apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: a.io/b}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}
---
{apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, spec: {cidrs: [10.99.0.0/24]}}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 10.98.0.1}
spec: {parentRef: {resource: a, name: a}}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: a}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: a}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode}
---
{apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, storageClassName: a}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: a, parameters: {a: b}}
---
{apiVersion: resource.k8s.io/v1, kind: DeviceClass}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaim}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
spec: {driver: a, nodeName: a, pool: {name: a, resourceSliceCount: 1}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
spec:
  validations: [{expression: 'true'}]
  matchConstraints: {resourceRules: [{apiGroups: [a.io], apiVersions: [v1], operations: [CREATE], resources: [a]}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
spec: {policyName: a, validationActions: [Warn]}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
spec: {priorityLevelConfiguration: {name: a}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
spec: {type: Limited, limited: {limitResponse: {type: Reject}}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.a.io}
spec: {group: a.io, version: v1, groupPriorityMinimum: 1, versionPriority: 1}
