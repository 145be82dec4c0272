# The object that each line of expressions.txt is a rule on.
schema:
  type: object
  properties:
    name: {type: string, maxLength: 20}
    word: {type: string, maxLength: 20}
    absent: {type: string, maxLength: 20}
    nothing: {type: string, maxLength: 20, nullable: true}
    count: {type: integer}
    ratio: {type: number}
    whole: {type: number}
    enabled: {type: boolean}
    port: {x-kubernetes-int-or-string: true, maxLength: 20}
    share: {x-kubernetes-int-or-string: true, maxLength: 20}
    memory: {type: string, maxLength: 20}
    link: {type: string, maxLength: 80}
    since: {type: string, format: date-time}
    day: {type: string, format: date}
    timeout: {type: string, format: duration}
    blob: {type: string, format: byte, maxLength: 20}
    namespace: {type: string, maxLength: 20}
    max-age: {type: integer}
    a.b/c: {type: integer}
    snake_case: {type: integer}
    two__bars: {type: integer}
    numbers: {type: array, maxItems: 5, items: {type: integer}}
    empty: {type: array, maxItems: 5, items: {type: integer}}
    tags: {type: array, maxItems: 5, x-kubernetes-list-type: set, items: {type: string, maxLength: 5}}
    labels: {type: object, maxProperties: 5, additionalProperties: {type: string, maxLength: 5}}
    ports: &ports
      type: array
      maxItems: 5
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [name]
      items:
        type: object
        required: [name]
        properties:
          name: {type: string, maxLength: 5}
          number: {type: integer}
    inner:
      type: object
      properties:
        size: {type: integer}
        deep: {type: object, properties: {size: {type: integer}}}
    template:
      type: object
      x-kubernetes-embedded-resource: true
      x-kubernetes-preserve-unknown-fields: true
spec:
  name: web-1
  word: héllo
  nothing: null
  count: 3
  ratio: 0.5
  whole: 2
  enabled: true
  port: 80
  share: 50%
  memory: 1536Mi
  link: https://example.com:8443/a%20b?k=1&k=2
  since: "2024-03-01T10:30:00+02:00"
  day: "2024-03-01"
  timeout: 1h30m
  blob: aGk=
  namespace: shop
  max-age: 1
  a.b/c: 2
  snake_case: 3
  two__bars: 4
  numbers: [3, 1, 2]
  empty: []
  tags: [a, b]
  labels: {app: web, a-b: c, a_b: d}
  ports: [{name: http, number: 80}, {name: dns}]
  inner: {size: 1}
  template: {apiVersion: v1, kind: Pod, metadata: {name: a}}
