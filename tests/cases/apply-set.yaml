# A set as version 0.1.0 leaves it in a cluster. Every later release must follow it, so never edit this file.
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: billing}}
---
apiVersion: v1
kind: Secret
metadata:
  name: app
  namespace: shop
  labels:
    applyset.kubernetes.io/id: applyset-xBGgD7ezqO0K_4n18GXaCHUKkjperhz03aQL4kfP93M-v1
  annotations:
    applyset.kubernetes.io/additional-namespaces: billing
    applyset.kubernetes.io/contains-group-kinds: ClusterRole.rbac.authorization.k8s.io,ConfigMap
    applyset.kubernetes.io/tooling: kubernetes-blocking/v0.1.0
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: near
  namespace: shop
  labels:
    applyset.kubernetes.io/part-of: applyset-xBGgD7ezqO0K_4n18GXaCHUKkjperhz03aQL4kfP93M-v1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: far
  namespace: billing
  labels:
    applyset.kubernetes.io/part-of: applyset-xBGgD7ezqO0K_4n18GXaCHUKkjperhz03aQL4kfP93M-v1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reader
  labels:
    applyset.kubernetes.io/part-of: applyset-xBGgD7ezqO0K_4n18GXaCHUKkjperhz03aQL4kfP93M-v1
