apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: $NS, labels: {app: web}}
spec:
  replicas: 2
  strategy: {rollingUpdate: {maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, app.kubernetes.io/name: shop}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
      - name: main
        image: localhost/busybox:test
        command: [sh, -c, "seq 1 12; exec sleep 3600"]
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: $NS, labels: {app: web}}
spec:
  selector: {app: web}
  ports: [{name: http, port: 80}, {name: https, port: 443}]
---
apiVersion: v1
kind: Service
metadata: {name: bare, namespace: $NS}
spec: {ports: [{port: 80}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: once, namespace: $NS}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: localhost/busybox:test
        command: [printf, 'one\r\ntwo\n\nno line end']
---
apiVersion: v1
kind: Pod
metadata:
  name: pair
  namespace: $NS
  labels: {app: pair, tier: back}
  annotations: {kubectl.kubernetes.io/default-container: second}
spec:
  terminationGracePeriodSeconds: 0
  initContainers:
  - {name: setup, image: "localhost/busybox:test", command: [echo, set up]}
  containers:
  - name: first
    image: localhost/busybox:test
    env: [{name: WHO, value: first}]
    command: [sh, -c, "echo I am $WHO; exec sleep 3600"]
    resources: {requests: {cpu: 1m, memory: 1Mi}}
  - name: second
    image: localhost/busybox:test
    env: [{name: WHO, value: second}]
    command: [sh, -c, "echo I am $WHO; exec sleep 3600"]
---
apiVersion: v1
kind: Pod
metadata: {name: unplaced, namespace: $NS}
spec:
  schedulerName: none
  containers: [{name: main, image: "localhost/busybox:test"}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: texts, namespace: $NS, labels: {owner: $NS}}
data:
  html: <a href="x">&</a>
  lines: "one\n  two\n"
  long: Lines of more than eighty columns are folded by kubectl, at a space, and so they are here too.
  "no": "no"
  number: "010"
  time: "2024-01-02T03:04:05Z"
  item10: é
  item9: "\e[31m"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: elsewhere, namespace: $OTHER, labels: {owner: $NS}}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: $NS}
stringData: {password: swordfish}
---
apiVersion: $GROUP/v1
kind: Widget
metadata: {name: w-10, namespace: $NS, labels: {colour: red}}
spec: {size: 3, ratio: 0.25, enabled: true, note: "first line\nsecond line", memory: 1Gi, tags: [a, b], nested: {k: 1}}
---
apiVersion: $GROUP/v1
kind: Widget
metadata: {name: w-9, namespace: $NS}
spec: {size: 20, ratio: 1.5e+30, enabled: false, note: "\e[2Jcleared", memory: 900Mi, tags: []}
---
apiVersion: $GROUP/v1
kind: Widget
metadata: {name: far, namespace: $OTHER}
spec: {}
