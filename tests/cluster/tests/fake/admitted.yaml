# Valid objects that use the fields of which the fake knows the defaults and the rules. Tests vary each field.
---
apiVersion: v1
kind: Pod
metadata:
  name: full
  labels: {app: web}
  annotations: {note: a}
  finalizers: [example.com/a]
  ownerReferences:
    - {apiVersion: example.com/v1, kind: A, name: a, uid: a, controller: true}
    - {apiVersion: example.com/v1, kind: A, name: b, uid: b, controller: false}
spec:
  activeDeadlineSeconds: 60
  automountServiceAccountToken: false
  serviceAccountName: default
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.1]}
  hostAliases: [{ip: 192.0.2.2, hostnames: [a.example]}]
  hostname: web
  subdomain: shop
  nodeSelector: {disk: ssd}
  priorityClassName: system-cluster-critical
  restartPolicy: OnFailure
  terminationGracePeriodSeconds: 5
  imagePullSecrets: [{name: registry}]
  securityContext: {runAsUser: 1, fsGroup: 2, fsGroupChangePolicy: Always, supplementalGroups: [3], seccompProfile: {type: RuntimeDefault}}
  tolerations: [{key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 5}, {key: c, operator: Exists}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 10, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}}
  initContainers:
    - {name: proxy, image: 'localhost:5000/proxy', restartPolicy: Always, startupProbe: {grpc: {port: 81}}}
  containers:
    - name: web
      image: web:1
      imagePullPolicy: Never
      terminationMessagePolicy: FallbackToLogsOnError
      command: [serve]
      ports: [{name: http, containerPort: 80, hostPort: 8080, protocol: UDP}]
      env:
        - {name: A, value: a}
        - {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: C, valueFrom: {secretKeyRef: {name: a, key: b}}}
        - {name: D, valueFrom: {configMapKeyRef: {name: a, key: b}}}
        - {name: E, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
      envFrom: [{prefix: A_, configMapRef: {name: a}}, {secretRef: {name: a}}]
      resources: {limits: {cpu: '0.5', memory: 1.5Gi, example.com/gpu: '1'}, requests: {cpu: 100m}}
      livenessProbe: {httpGet: {port: http, path: /up, scheme: HTTPS, httpHeaders: [{name: a, value: b}]}, successThreshold: 1}
      readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 3, initialDelaySeconds: 1}
      lifecycle: {preStop: {exec: {command: [stop]}}}
      securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, runAsGroup: 1}
      volumeMounts: [{name: settings, mountPath: /etc/a, subPath: a, readOnly: true}]
  volumes:
    - {name: settings, configMap: {name: a, defaultMode: 256, items: [{key: a, path: a, mode: 256}]}}
    - {name: keys, secret: {secretName: a}}
    - {name: scratch, emptyDir: {sizeLimit: 1024Mi}}
    - {name: host, hostPath: {path: /a, type: Directory}}
    - {name: data, persistentVolumeClaim: {claimName: a}}
    - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
    - {name: about, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: on-host, generateName: on-host-}
spec:
  automountServiceAccountToken: false
  serviceAccountName: default
  hostNetwork: true
  containers: [{name: a, image: 'a:latest', ports: [{containerPort: 80}], resources: {limits: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 60
  revisionHistoryLimit: 2
  paused: true
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 50%}}
  selector: {matchLabels: {app: web}, matchExpressions: [{key: tier, operator: NotIn, values: [a]}]}
  template:
    metadata: {labels: {app: web, track: a}, annotations: {note: a}}
    spec:
      restartPolicy: Always
      containers: [{name: a, image: a, volumeMounts: [{name: a, mountPath: /a}], resources: {limits: {cpu: 1}}}]
      volumes: [{name: a}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: web}
spec:
  replicas: 2
  selector: {app: web}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: agent}}
  template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  serviceName: db
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: a, image: a, volumeMounts: [{name: data, mountPath: /a}]}]}
  volumeClaimTemplates:
    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: once, labels: {app: once}}
spec:
  activeDeadlineSeconds: 60
  backoffLimit: 2
  completionMode: Indexed
  completions: 3
  parallelism: 2
  suspend: true
  ttlSecondsAfterFinished: 60
  template: {metadata: {labels: {app: once}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: manual, labels: {own: a}}
spec:
  manualSelector: true
  selector: {matchLabels: {app: manual}}
  template: {metadata: {labels: {app: manual}}, spec: {restartPolicy: OnFailure, containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: '*/5 1-3 ? jan,FEB mon-fri'
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 10
  successfulJobsHistoryLimit: 1
  jobTemplate: {spec: {backoffLimit: 1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
apiVersion: v1
kind: Service
metadata: {name: inner}
spec:
  clusterIP: 10.96.0.77
  selector: {app: web}
  sessionAffinity: ClientIP
  internalTrafficPolicy: Local
  externalIPs: [192.0.2.3]
  ports: [{name: http, port: 80, targetPort: http}, {name: dns, port: 53, targetPort: 5353, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: outer}
spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80, nodePort: 30007}]}
---
{apiVersion: v1, kind: Service, metadata: {name: node}, spec: {type: NodePort, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None, selector: {app: db}}}
---
{apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName, externalName: db.example.}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: fast
  volumeMode: Block
  resources: {requests: {storage: 0.5Gi}}
  dataSource: {kind: PersistentVolumeClaim, name: old}
---
apiVersion: v1
kind: Event
metadata: {name: older}
involvedObject: {kind: Pod, name: a, namespace: admitted}
reason: Started
message: a
type: Normal
---
apiVersion: v1
kind: Event
metadata: {name: timed}
involvedObject: {kind: Pod, name: a, namespace: admitted}
eventTime: '2026-01-01T00:00:00.000000Z'
reportingComponent: example.com/a
reportingInstance: a
action: Start
reason: Started
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: newer}
regarding: {kind: Pod, name: a, namespace: admitted}
eventTime: '2026-01-01T00:00:00.000000Z'
reportingController: example.com/a
reportingInstance: a
action: Start
reason: Started
note: a
type: Normal
series: {count: 2, lastObservedTime: '2026-01-01T00:00:01.000000Z'}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}, binaryData: {c: ZA==}, immutable: true}
---
{apiVersion: v1, kind: Secret, metadata: {name: tls}, type: kubernetes.io/tls, data: {tls.crt: YQ==, tls.key: Yg==}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  ingressClassName: a
  rules:
    - host: '*.example.com'
      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector: {matchLabels: {app: web}}
  egress: [{ports: [{port: 53}], to: [{ipBlock: {cidr: 192.0.2.0/24}}]}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, behavior: {scaleDown: {}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 50%, selector: {matchLabels: {app: web}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: read}, rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: read}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: read}
subjects: [{kind: ServiceAccount, name: a}, {kind: User, name: b}]
---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: lock, finalizers: [plain]}, spec: {leaseDurationSeconds: 15, leaseTransitions: 1}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec: {limits: [{type: Container, max: {ephemeral-storage: 1Gi}}]}
