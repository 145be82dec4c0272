# For each kind, its columns, and objects with the cells of their rows. The cells leave out the name and the age,
# and "?" stands for one that the server chooses itself.
parts:
- &containers [{name: a, image: "a:1"}, {name: b, image: "b:1"}]
- &template {metadata: {labels: {app: web}}, spec: {containers: *containers}}
- &workload {replicas: 3, selector: {matchLabels: {app: web}}, template: *template}
- &jobTemplate {spec: {containers: *containers, restartPolicy: Never}}
- &pod {spec: {containers: *containers}}
- &initPod
  spec:
    containers: *containers
    initContainers: [{name: side, image: a, restartPolicy: Always}, {name: setup, image: a}]
- &up {name: a, image: a, imageID: "", restartCount: 0, ready: true, started: true, state: {running: {}}}
- &down {name: b, image: a, imageID: "", restartCount: 0, ready: false}
kinds:
- path: /api/v1/namespaces/$NAMESPACE/pods
  columns: Name|Ready|Status|Restarts|Age|IP*|Node*|Nominated Node*|Readiness Gates*
  rows:
  - object: *pod
    cells: [0/2, Pending, "0", <none>, <none>, <none>, <none>]
  - object: {spec: {containers: *containers, nodeName: one, readinessGates: [{conditionType: a.b/c}, {conditionType: a.b/d}]}}
    status:
      phase: Running
      podIP: 10.1.0.1
      conditions: [{type: a.b/c, status: "True"}]
      containerStatuses:
      - *up
      - <<: *down
        restartCount: 4
        state: {waiting: {reason: CrashLoopBackOff}}
        lastState: {terminated: {exitCode: 1, finishedAt: $EARLIER}}
    cells: [1/2, CrashLoopBackOff, 4 (5d ago), 10.1.0.1, one, <none>, 1/2]
  - object: *pod
    status: {phase: Running, containerStatuses: [*up, {<<: *down, state: {terminated: {exitCode: 0, reason: Completed}}}]}
    cells: [1/2, NotReady, "0", <none>, <none>, <none>, <none>]
  - object: *pod
    status:
      phase: Failed
      containerStatuses:
      - {<<: *down, name: a, state: {terminated: {exitCode: 3}}}
      - {<<: *down, state: {terminated: {exitCode: 0, reason: Completed}}}
    cells: [0/2, "ExitCode:3", "0", <none>, <none>, <none>, <none>]
  - object: *pod
    status: {phase: Failed, reason: Evicted}
    cells: [0/2, Evicted, "0", <none>, <none>, <none>, <none>]
  - object: *initPod
    status: {initContainerStatuses: [{<<: *up, name: side}, {<<: *down, name: setup, restartCount: 1, state: {running: {}}}]}
    cells: [1/3, "Init:1/2", "1", <none>, <none>, <none>, <none>]
  - object: *initPod
    status: {initContainerStatuses: [{<<: *down, name: side, state: {waiting: {reason: ErrImagePull}}}]}
    cells: [0/3, "Init:ErrImagePull", "0", <none>, <none>, <none>, <none>]
- path: /apis/apps/v1/namespaces/$NAMESPACE/deployments
  columns: Name|Ready|Up-to-date|Available|Age|Containers*|Images*|Selector*
  rows:
  - object: {spec: *workload}
    status: {replicas: 3, readyReplicas: 2, updatedReplicas: 3, availableReplicas: 1}
    cells: [2/3, 3, 1, "a,b", "a:1,b:1", app=web]
  - object: {spec: {template: *template, selector: {matchExpressions: [{key: app, operator: In, values: [web, db]}]}}}
    cells: [0/1, 0, 0, "a,b", "a:1,b:1", "app in (db,web)"]
- path: /apis/apps/v1/namespaces/$NAMESPACE/replicasets
  columns: Name|Desired:integer|Current:integer|Ready:integer|Age|Containers*|Images*|Selector*
  rows:
  - {object: {spec: *workload}, status: {replicas: 2, readyReplicas: 1}, cells: [3, 2, 1, "a,b", "a:1,b:1", app=web]}
- path: /api/v1/namespaces/$NAMESPACE/replicationcontrollers
  columns: Name|Desired:integer|Current:integer|Ready:integer|Age|Containers*|Images*|Selector*
  rows:
  - {object: {spec: {selector: {app: web}, template: *template}}, cells: [1, 0, 0, "a,b", "a:1,b:1", app=web]}
- path: /apis/apps/v1/namespaces/$NAMESPACE/statefulsets
  columns: Name|Ready|Age|Containers*|Images*
  rows:
  - {object: {spec: *workload}, status: {replicas: 2, readyReplicas: 1}, cells: [1/3, "a,b", "a:1,b:1"]}
- path: /apis/apps/v1/namespaces/$NAMESPACE/daemonsets
  columns: Name|Desired:integer|Current:integer|Ready:integer|Up-to-date:integer|Available:integer|Node Selector|Age|Containers*|Images*|Selector*
  rows:
  - object: {spec: {selector: {matchLabels: {app: web}}, template: *template}}
    status: {desiredNumberScheduled: 5, currentNumberScheduled: 4, numberReady: 3, updatedNumberScheduled: 2, numberAvailable: 1}
    cells: [5, 4, 3, 2, 1, <none>, "a,b", "a:1,b:1", app=web]
- path: /apis/apps/v1/namespaces/$NAMESPACE/controllerrevisions
  columns: Name|Controller|Revision|Age
  rows:
  - object:
      metadata: {ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: web, uid: a, controller: true}]}
      data: {}
      revision: 2
    cells: [statefulset.apps/web, 2]
- path: /apis/batch/v1/namespaces/$NAMESPACE/jobs
  columns: Name|Status|Completions|Duration|Age|Containers*|Images*|Selector*
  rows:
  - {object: {spec: {template: *jobTemplate, parallelism: 2}}, cells: [Running, 0/1 of 2, "", "a,b", "a:1,b:1", "?"]}
  - object: {spec: {template: *jobTemplate, completions: 2}}
    status:
      succeeded: 2
      startTime: "2024-01-01T00:00:00Z"
      completionTime: "2024-01-01T00:02:05Z"
      conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]
    cells: [Complete, 2/2, 2m5s, "a,b", "a:1,b:1", "?"]
- path: /apis/batch/v1/namespaces/$NAMESPACE/cronjobs
  columns: Name|Schedule|Timezone|Suspend:boolean|Active:integer|Last Schedule|Age|Containers*|Images*|Selector*
  rows:
  - object: {spec: {schedule: "@daily", jobTemplate: {spec: {template: *jobTemplate}}}}
    status: {lastScheduleTime: $EARLIER, active: [{name: a}]}
    cells: ["@daily", <none>, "False", 1, 5d, "a,b", "a:1,b:1", <none>]
- path: /apis/autoscaling/v2/namespaces/$NAMESPACE/horizontalpodautoscalers
  columns: Name|Reference|Targets|MinPods|MaxPods|Replicas|Age
  rows:
  - object:
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
        maxReplicas: 5
        metrics:
        - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
        - {type: External, external: {metric: {name: a}, target: {type: AverageValue, averageValue: "10"}}}
        - {type: Pods, pods: {metric: {name: a}, target: {type: AverageValue, averageValue: "10"}}}
    status: {currentReplicas: 2, currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 40}}}]}
    cells: [Deployment/web, "cpu: 40%/80%, <unknown>/10 (avg) + 1 more...", "1", 5, 2]
- path: /apis/policy/v1/namespaces/$NAMESPACE/poddisruptionbudgets
  columns: Name|Min Available|Max Unavailable|Allowed Disruptions:integer|Age
  rows:
  - {object: {spec: {minAvailable: 1}}, cells: ["1", N/A, 0]}
- path: /api/v1/namespaces/$NAMESPACE/services
  columns: Name|Type|Cluster-IP|External-IP|Port(s)|Age|Selector*
  rows:
  - object: {spec: {clusterIP: None, selector: {b: c, a: b}, ports: [{name: a, port: 80}, {name: b, port: 53, protocol: UDP}]}}
    cells: [ClusterIP, None, <none>, "80/TCP,53/UDP", "a=b,b=c"]
  - {object: {spec: {type: ExternalName, externalName: example.com}}, cells: [ExternalName, <none>, example.com, <none>, <none>]}
  - {object: {spec: {type: LoadBalancer, ports: [{port: 80, nodePort: 30007}]}}, cells: [LoadBalancer, "?", <pending>, "80:30007/TCP", <none>]}
  - object: {spec: {type: LoadBalancer, ports: [{port: 80}], externalIPs: [192.0.2.1]}}
    status: {loadBalancer: {ingress: [{hostname: b.example.com}, {ip: 192.0.2.9}]}}
    cells: [LoadBalancer, "?", "192.0.2.9,b.example.com,192.0.2.1", "?", <none>]
- path: /api/v1/namespaces/$NAMESPACE/endpoints
  columns: Name|Endpoints|Age
  rows:
  - {object: {}, cells: [<none>]}
  - object: {subsets: [{addresses: [{ip: 10.1.0.1}, {ip: 10.1.0.2}], ports: [{name: a, port: 80}, {name: b, port: 81}]}]}
    cells: ["10.1.0.1:80,10.1.0.2:80,10.1.0.1:81 + 1 more..."]
- path: /apis/discovery.k8s.io/v1/namespaces/$NAMESPACE/endpointslices
  columns: Name|AddressType|Ports|Endpoints|Age
  rows:
  - {object: {addressType: IPv4, endpoints: [{addresses: [10.1.0.1]}, {addresses: [10.1.0.2]}]}, cells: [IPv4, <unset>, "10.1.0.1,10.1.0.2"]}
- path: /apis/networking.k8s.io/v1/namespaces/$NAMESPACE/ingresses
  columns: Name|Class|Hosts|Address|Ports|Age
  rows:
  - {object: {spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}, cells: [<none>, "*", "", "80"]}
  - object: {spec: {ingressClassName: a, tls: [{secretName: a}], rules: [{host: a.b}, {}, {host: b.b}, {host: c.b}, {host: d.b}]}}
    status: {loadBalancer: {ingress: [{ip: 192.0.2.9}]}}
    cells: [a, "a.b,b.b,c.b + 2 more...", 192.0.2.9, "80, 443"]
- path: /apis/networking.k8s.io/v1/namespaces/$NAMESPACE/networkpolicies
  columns: Name|Pod-Selector|Age
  rows:
  - {object: {spec: {podSelector: {}}}, cells: [<none>]}
- path: /api/v1/namespaces/$NAMESPACE/persistentvolumeclaims
  columns: Name|Status|Volume|Capacity|Access Modes|StorageClass|VolumeAttributesClass|Age|VolumeMode*
  rows:
  - object: {spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    cells: [Pending, "", "", "", "", <unset>, Filesystem]
  - object: {spec: {<<: *claim, volumeName: disk, storageClassName: fast}}
    status: {phase: Bound, capacity: {storage: 2Gi}, accessModes: [ReadWriteMany, ReadWriteOnce]}
    cells: [Bound, disk, 2Gi, "RWO,RWX", fast, <unset>, Filesystem]
- path: /api/v1/persistentvolumes
  columns: Name|Capacity|Access Modes|Reclaim Policy|Status|Claim|StorageClass|VolumeAttributesClass|Reason|Age|VolumeMode*
  rows:
  - object: {spec: {capacity: {storage: 1Gi}, accessModes: [ReadOnlyMany], hostPath: {path: /a}, claimRef: {namespace: a, name: b}}}
    status: {phase: Bound}
    cells: [1Gi, ROX, Retain, Bound, a/b, "", <unset>, "", Filesystem]
- path: /apis/storage.k8s.io/v1/storageclasses
  columns: Name|Provisioner|ReclaimPolicy|VolumeBindingMode|AllowVolumeExpansion|Age
  rows:
  - {object: {provisioner: example.com/a}, cells: [example.com/a, Delete, Immediate, false]}
- path: /api/v1/namespaces/$NAMESPACE/events
  columns: &events Last Seen|Type|Reason|Object|Subobject*|Source*|Message|First Seen*|Count*|Name*
  rows:
  - object:
      involvedObject: {kind: Pod, name: a, namespace: $NAMESPACE, fieldPath: spec}
      type: Warning
      reason: Failed
      message: "no luck\n"
      source: {component: kubelet, host: one}
      lastTimestamp: $EARLIER
      count: 3
    cells: [5d, Warning, Failed, pod/a, spec, "kubelet, one", no luck, <unknown>, 3]
- path: /apis/events.k8s.io/v1/namespaces/$NAMESPACE/events
  columns: *events
  rows:
  - object:
      regarding: {kind: Pod, name: a, namespace: $NAMESPACE}
      eventTime: "2124-01-01T00:00:00.000000Z"
      type: Normal
      reason: Done
      action: Do
      note: done
      reportingController: example.com/a
      reportingInstance: one
    cells: [<invalid>, Normal, Done, pod/a, "", "example.com/a, one", done, <invalid>, 1]
- path: /api/v1/nodes
  columns: Name|Status|Roles|Age|Version|Internal-IP*|External-IP*|OS-Image*|Kernel-Version*|Container-Runtime*
  rows:
  - {object: {}, cells: [Unknown, <none>, "", <none>, <none>, <unknown>, <unknown>, <unknown>]}
  - object: {metadata: {labels: {node-role.kubernetes.io/b: "", kubernetes.io/role: a}}, spec: {unschedulable: true}}
    status:
      conditions: [{type: Ready, status: "True"}]
      addresses: [{type: InternalIP, address: 10.0.0.1}]
      nodeInfo: {kubeletVersion: v1.34.0, osImage: a, kernelVersion: b, containerRuntimeVersion: c}
    cells: ["Ready,SchedulingDisabled", "a,b", v1.34.0, 10.0.0.1, <none>, a, b, c]
- path: /api/v1/namespaces
  columns: Name|Status|Age
  rows:
  - {object: {}, cells: [Active]}
- path: /api/v1/namespaces/$NAMESPACE/configmaps
  columns: Name|Data|Age
  rows:
  - {object: {data: {a: b}, binaryData: {b: aGk=}}, cells: [2]}
- path: /api/v1/namespaces/$NAMESPACE/secrets
  columns: Name|Type|Data|Age
  rows:
  - {object: {stringData: {a: b}}, cells: [Opaque, 1]}
- path: /api/v1/namespaces/$NAMESPACE/serviceaccounts
  columns: Name|Secrets|Age
  rows:
  - {object: {secrets: [{name: a}]}, cells: [1]}
- path: /api/v1/namespaces/$NAMESPACE/resourcequotas
  columns: Name|Request|Limit|Age
  rows:
  - object: {}
    status: {hard: {pods: "5", requests.cpu: "1", limits.cpu: "2"}, used: {pods: "1"}}
    cells: ["pods: 1/5, requests.cpu: 0/1", "limits.cpu: 0/2"]
- path: /apis/coordination.k8s.io/v1/namespaces/$NAMESPACE/leases
  columns: Name|Holder|Age
  rows:
  - {object: {spec: {holderIdentity: one}}, cells: [one]}
- path: /apis/rbac.authorization.k8s.io/v1/namespaces/$NAMESPACE/rolebindings
  columns: Name|Role|Age|Users*|Groups*|ServiceAccounts*
  rows:
  - object:
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: a}
      subjects: [{kind: User, name: a}, {kind: User, name: b}, {kind: ServiceAccount, name: c, namespace: d}]
    cells: [Role/a, "a, b", "", d/c]
- path: /apis/rbac.authorization.k8s.io/v1/namespaces/$NAMESPACE/roles
  columns: Name|Created At:date
  rows:
  - {object: {}, cells: []}
- path: /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations
  columns: Name|Webhooks:integer|Age
  rows:
  - {object: {}, cells: [0]}
