# Each object is named after the state that it is in.

# Any kind.
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: current, generation: 2},
  spec: {}, status: {}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: terminating, generation: 2, deletionTimestamp: "2026-01-01T00:00:00Z"},
  spec: {}, status: {conditions: [{type: Ready, status: "True"}]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {observedGeneration: 1, conditions: [{type: Stalled, status: "True"}]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {conditions: [{type: Ready, status: "Unknown"}]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {conditions: [{type: Ready, status: "True"}, {type: Reconciling, status: "True"}]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: failed, generation: 2},
  spec: {}, status: {conditions: [{type: Ready, status: "True"}, {type: Stalled, status: "True"}]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: current, generation: 2},
  spec: {}, status: {conditions: [{type: Stalled, status: "False"}, {type: Ready, status: "True"}]}}

# Another group's kind of the same name.
---
{apiVersion: example.com/v1, kind: Deployment, metadata: {name: current, generation: 2},
  spec: {replicas: 1}, status: {}}

# Workloads.
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: current, generation: 2},
  spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: in-progress, generation: 2},
  spec: {replicas: 0}, status: {}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: in-progress, generation: 2},
  spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 1, readyReplicas: 2, availableReplicas: 2}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: in-progress, generation: 2},
  spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 3, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: in-progress, generation: 2},
  spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, readyReplicas: 1, availableReplicas: 1}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: in-progress, generation: 2},
  spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2, conditions: [{type: Progressing, status: "True", reason: ReplicaSetUpdated}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: failed, generation: 2},
  spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}}

# A partition, and pods that only a deletion updates.
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: in-progress, generation: 2},
  spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 1, readyReplicas: 2, availableReplicas: 2}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: current, generation: 2},
  spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 1, readyReplicas: 2, availableReplicas: 2}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: current, generation: 2},
  spec: {replicas: 2, updateStrategy: {type: OnDelete}}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 0, readyReplicas: 2, availableReplicas: 2}}

# Before its controller has counted the nodes, it seems to need none.
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {desiredNumberScheduled: 0}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {observedGeneration: 2, desiredNumberScheduled: 1, currentNumberScheduled: 1, numberReady: 1, numberAvailable: 1}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: current, generation: 2},
  spec: {}, status: {observedGeneration: 2, desiredNumberScheduled: 1, currentNumberScheduled: 1, numberReady: 1, numberAvailable: 1, updatedNumberScheduled: 1}}

# Pods that may not be created.
---
{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: in-progress, generation: 2},
  spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2, conditions: [{type: ReplicaFailure, status: "True"}]}}

# Jobs.
---
{apiVersion: batch/v1, kind: Job, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {active: 1, startTime: "2026-01-01T00:00:00Z"}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: current, generation: 2},
  spec: {suspend: true}, status: {}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: current, generation: 2},
  spec: {}, status: {conditions: [{type: Complete, status: "True"}]}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: failed, generation: 2},
  spec: {}, status: {conditions: [{type: Failed, status: "True"}]}}

# Pods.
---
{apiVersion: v1, kind: Pod, metadata: {name: current, generation: 2},
  spec: {}, status: {phase: Succeeded}}
---
{apiVersion: v1, kind: Pod, metadata: {name: failed, generation: 2},
  spec: {}, status: {phase: Failed}}
---
{apiVersion: v1, kind: Pod, metadata: {name: current, generation: 2},
  spec: {}, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {phase: Running, containerStatuses: [{name: a, restartCount: 2, lastState: {terminated: {exitCode: 1}}}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: failed, generation: 2},
  spec: {}, status: {phase: Running, containerStatuses: [{name: a, restartCount: 3, lastState: {terminated: {exitCode: 1}}}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {initContainerStatuses: [{name: a, state: {waiting: {reason: ImagePullBackOff}}}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: failed, generation: 2},
  spec: {}, status: {initContainerStatuses: [{name: a, state: {waiting: {reason: InvalidImageName}}}]}}

# Claims.
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {phase: Pending}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: current, generation: 2},
  spec: {}, status: {phase: Bound}}

# Services.
---
{apiVersion: v1, kind: Service, metadata: {name: in-progress, generation: 2},
  spec: {type: LoadBalancer}, status: {}}
---
{apiVersion: v1, kind: Service, metadata: {name: current, generation: 2},
  spec: {type: LoadBalancer, clusterIP: 192.0.2.1}, status: {}}

# Definitions.
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: in-progress, generation: 2},
  spec: {}, status: {conditions: [{type: Established, status: "False", reason: Installing}]}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: current, generation: 2},
  spec: {}, status: {conditions: [{type: Established, status: "True"}]}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: failed, generation: 2},
  spec: {}, status: {conditions: [{type: NamesAccepted, status: "False"}]}}
