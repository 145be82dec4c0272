# Names, descriptions and depths that must not break the build. A real server accepts them all.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: strings.odd.example.com}
spec:
  group: odd.example.com
  names: {kind: String, plural: strings}
  scope: Namespaced
  versions:
  - name: std
    served: true
    storage: false
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: array, items: {type: string}}}}}
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            description: "*/ \"]\r``` \n```rust\npanic!()\n```\n\n    indented()\n\n[link] <b> http://example.com \u202e\n- item\nmore\n1. one\t"
            properties:
              "type": {type: string}
              "self": {type: string}
              "Self": {type: string}
              "_": {type: string}
              "$ref": {type: string}
              "3d": {type: string}
              "名前": {type: string}
              "größe": {type: string}
              "podIPs": {type: string}
              "pod-ips": {type: string}
              "pod_ips": {type: string}
              "new": {type: string}
              "clone": {type: string}
              "default": {type: string}
              "withType": {type: string}
              "listMut": {type: string}
              "unknownFields": {type: string}
              "len": {type: string}
              "next": {type: string}
              "eq": {type: string}
              "fmt": {type: string}
              "from_str": {type: string}
              "toString": {type: string}
              "isEmpty": {type: string}
              "into": {type: string}
              "a.b/c": {type: string}
              "\"); compile_error!(\"x": {type: string, enum: ["`", "", "a b", "*/\n```"], default: ""}
              list: {type: array, items: {type: string}}
              a-b: {type: object, properties: {one: {type: string}}}
              aB: {type: object, properties: {two: {type: string}}}
              "?": {type: object, properties: {three: {type: string}}}
          Kind: {type: string}
          withMetadata: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stringspecs.odd.example.com}
spec:
  group: odd.example.com
  names: {kind: StringSpec, plural: stringspecs}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {two: {type: string}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: options.odd.example.com}
spec:
  group: odd.example.com
  names: {kind: Option, plural: options}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: results.odd.example.com}
spec:
  group: odd.example.com
  names: {kind: Result, plural: results}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: selfs.odd.example.com}
spec:
  group: odd.example.com
  names: {kind: Self, plural: selfs}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dnss.odd.example.com}
spec:
  group: odd.example.com
  names: {kind: DNS, plural: dnss}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kebabcases.odd.example.com}
spec:
  group: odd.example.com
  names: {kind: kebab-case, plural: kebabcases}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dnss.other.example.com}
spec:
  group: other.example.com
  names: {kind: DNS, plural: dnss}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: integer}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: deeps.odd.example.com}
spec:
  group: odd.example.com
  names: {kind: Deep, plural: deeps}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          records: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: object, properties: {a: {type: string}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}
          lists: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: array, items: {type: string}}}}}}}}}}}}}}}}}}}}}}}}}
          maps: {type: object, additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: string}}}}}}}}}}}}}
          pod: {type: object, properties: {b: {type: object, properties: {b: {type: object, properties: {b: {type: object, properties: {b: {type: object, properties: {b: {type: object, properties: {b: {type: object, properties: {b: {type: object, properties: {b: {type: object, properties: {b: {type: object, properties: {containers: {type: array, items: {type: object, properties: {name: {type: string}}}}}}}}}}}}}}}}}}}}}}}}
