apiVersion: v1
kind: Config
current-context: lab
clusters:
- {name: shop, cluster: {server: "https://shop.example", certificate-authority-data: bm90IGEgQ0E=}}
- {name: lab, cluster: {server: "https://lab.example", certificate-authority: ca.crt, insecure-skip-tls-verify: false}}
users:
- {name: me, user: {token: my-token}}
- {name: old, user: {username: old, password: my-password, client-key-data: a2V5, client-certificate-data: Y2VydA==}}
- name: cloud
  user:
    exec:
      apiVersion: client.authentication.k8s.io/v1beta1
      command: login
      args: [--region, north]
contexts:
- {name: shop, context: {cluster: shop, user: cloud, namespace: web}}
- name: lab
  context:
    cluster: lab
    user: me
    extensions: [{name: tool, extension: {version: 3}}]
