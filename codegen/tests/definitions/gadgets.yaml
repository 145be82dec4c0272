# Each thing that a schema can say. A real server accepts both definitions.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.codegen.example.com}
spec:
  group: codegen.example.com
  names: {kind: Gadget, plural: gadgets}
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: false
    storage: false
    schema: {openAPIV3Schema: {type: object}}
  - name: v1beta1
    served: true
    storage: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              issuerRef: &reference
                type: object
                required: [name]
                properties:
                  name: {type: string, description: The other object's name.}
                  type: {type: string, enum: [Local, Remote], default: Local}
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        description: A thing with one field of each type.
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            properties:
              issuerRef: *reference
              mirrors: {type: array, items: *reference}
              peers: {type: object, additionalProperties: *reference}
              dnsNames: {type: array, items: {type: string}}
              enabled: {type: boolean}
              replicas: {type: integer, format: int32}
              size: {type: integer}
              ratio: {type: number}
              notAfter: {type: string, format: date-time}
              windows: {type: array, items: {type: string, format: date-time}}
              caBundle: {type: string, format: byte}
              password: {type: string, format: password}
              port: {x-kubernetes-int-or-string: true}
              ports: {type: array, items: {x-kubernetes-int-or-string: true}}
              memory: &quantity
                anyOf: [{type: integer}, {type: string}]
                pattern: ^[0-9.]+([KMGTPE]i|[mkM])?$
                x-kubernetes-int-or-string: true
              labels: {type: object, additionalProperties: {type: string}}
              headers: {type: object, additionalProperties: {type: array, items: {type: string}}}
              quotas: {type: object, additionalProperties: {type: object, additionalProperties: *quantity}}
              grid: {type: array, items: {type: array, items: {type: integer}}}
              owner: {type: string, nullable: true}
              gaps: {type: array, items: {type: string, nullable: true}}
              values: {x-kubernetes-preserve-unknown-fields: true}
              extras:
                type: object
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
                properties: {known: {type: string}}
              source:
                type: object
                properties: {git: {type: string}, url: {type: string}}
                oneOf: [{required: [git]}, {required: [url]}]
              manifest:
                type: object
                x-kubernetes-embedded-resource: true
                x-kubernetes-preserve-unknown-fields: true
              child:
                type: object
                x-kubernetes-embedded-resource: true
                properties: {data: {type: object, additionalProperties: {type: string}}}
              selector:
                type: object
                properties: {matchLabels: {type: object, additionalProperties: {type: string}}}
              resources: &resources
                type: object
                properties:
                  limits: {type: object, additionalProperties: *quantity}
                  requests: {type: object, additionalProperties: *quantity}
              template:
                type: object
                properties:
                  metadata: {type: object}
                  spec:
                    type: object
                    properties:
                      containers:
                        type: array
                        items:
                          type: object
                          properties: {name: {type: string}, image: {type: string}, resources: *resources}
          status:
            type: object
            properties:
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.codegen.example.com}
spec:
  group: codegen.example.com
  names: {kind: Note, plural: notes}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
