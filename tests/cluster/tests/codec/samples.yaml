# With those of ../calls, an object of every kind. Some fields are set to zero, which protobuf sends either way.
apiVersion: v1
kind: PodTemplate
metadata: {name: zeros, labels: {empty: ""}}
template:
  spec:
    priority: 0
    hostNetwork: false
    enableServiceLinks: false
    terminationGracePeriodSeconds: 0
    securityContext: {runAsUser: 0, supplementalGroups: [0, 5]}
    tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: -1}]
    volumes:
    - {name: a, emptyDir: {}}
    - {name: b, configMap: {name: b, optional: false, defaultMode: 0}}
    - {name: c, downwardAPI: {items: [{path: cpu, resourceFieldRef: {containerName: a, resource: limits.cpu}}]}}
    containers:
    - name: a
      image: example
      args: ["", "<é>"]
      env: [{name: A, value: ""}, {name: B, valueFrom: {secretKeyRef: {name: s, key: k}}}]
      livenessProbe: {exec: {command: ["true"]}, initialDelaySeconds: 0}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: sample}
spec: {replicas: 0, template: {metadata: {labels: {app: rc}}, spec: {containers: [{name: a, image: example}]}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: zeros}
immutable: false
data: {empty: ""}
binaryData: {none: "", bytes: AP8=}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: sample}
spec: {capacity: {storage: 1Mi}, accessModes: [ReadOnlyMany], hostPath: {path: /none}}
---
apiVersion: v1
kind: Node
metadata: {name: sample}
spec: {unschedulable: true, taints: [{key: a, effect: NoSchedule}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: sample}
rules: []
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: empty}
addressType: IPv4
endpoints: []
ports: []
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: sample}
spec: {controller: example.com/none}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sample}
handler: none
overhead: {podFixed: {cpu: "0"}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: sample}
provisioner: example.com/none
allowVolumeExpansion: false
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: sample}
spec: {tokenRequests: [{audience: ""}]}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: sample}
storageClassName: sample
nodeTopology: {}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: sample}
spec: {attacher: example.com, nodeName: none, source: {persistentVolumeName: none}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: sample}
driverName: example.com
parameters: {speed: high}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: sample}
spec:
  signerName: example.com/none
  usages: [client auth]
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlITE1ITUNBUUF3RVRFUE1BMEdBMVVFQXd3R2MyRnRjR3hsTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowRApBUWNEUWdBRUU3V2RySytnQUVrbExYY2VqSTIrMkFzb1J0VWdudWFmODMzUmVVdk1TUnNSbjNCaWE1MzNHYlZnCjZOVFRLWHNDa0VWTEM1eThieGNMVGFlODR0OEY5NkFBTUFvR0NDcUdTTTQ5QkFNQ0EwZ0FNRVVDSUM0cXU5cTQKdDNCcUluZ2QxVXRsQUxrOXFBRDNEMko2b05jQ1h0RGZjKzNzQWlFQTFOb0czcllzeUdESUFoZDlzOHhSRjlwcwpXaythODVvTUZVeFNrWXBoUEJvPQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
---
apiVersion: coordination.k8s.io/v1beta1
kind: LeaseCandidate
metadata: {name: sample}
spec: {leaseName: a, binaryVersion: 1.0.0, strategy: example.com/none, pingTime: "2026-01-01T00:00:00.123456Z"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: sample}
webhooks:
- name: none.example.com
  clientConfig: {service: {name: none, namespace: none}}
  rules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [nothings]}]
  sideEffects: None
  admissionReviewVersions: [v1, v1beta1]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: sample}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: sample}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [nothings]}]
  validations: [{expression: "true"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: sample}
spec: {policyName: sample, validationActions: [Audit]}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: sample}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [nothings]}]
  reinvocationPolicy: Never
  mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'remove', path: '/a'}]"}}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: sample}
spec: {policyName: sample}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: sample}
spec: {config: [{opaque: {driver: example.com, parameters: {ratio: 0.5, list: [1, null]}}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: sample}
spec: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: sample}}]}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: sample}
spec:
  driver: example.com
  allNodes: true
  pool: {name: a, generation: 0, resourceSliceCount: 1}
  devices: [{name: a, attributes: {zero: {int: 0}, "off": {bool: false}}, capacity: {memory: {value: 1Gi}}}]
---
apiVersion: resource.k8s.io/v1alpha3
kind: DeviceTaintRule
metadata: {name: sample}
spec: {taint: {key: a, effect: NoSchedule}}
