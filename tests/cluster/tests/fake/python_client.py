"""Drives the cluster in KUBECONFIG with the official Python client. Any failure raises."""

import tempfile

from kubernetes import client, config, dynamic, stream, watch

config.load_kube_config()
v1, apps = client.CoreV1Api(), client.AppsV1Api()
assert client.VersionApi().get_code().major == "1"

start = v1.list_namespaced_config_map("default").metadata.resource_version
v1.create_namespaced_config_map("default", client.V1ConfigMap(metadata=client.V1ObjectMeta(name="a")))
assert v1.patch_namespaced_config_map("a", "default", {"data": {"k": "v"}}).data == {"k": "v"}
v1.delete_namespaced_config_map("a", "default")
events = watch.Watch().stream(v1.list_namespaced_config_map, "default", resource_version=start)
assert [next(events)["type"] for _ in range(3)] == ["ADDED", "MODIFIED", "DELETED"]
try:
    v1.read_namespaced_config_map("a", "default")
except client.ApiException as error:
    assert error.status == 404
else:
    raise AssertionError("it is still there")

template = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
workload = {
    "metadata": {"name": "a"},
    "spec": {"selector": {"matchLabels": {"a": "b"}}, "template": template},
}
apps.create_namespaced_deployment("default", workload)
assert apps.patch_namespaced_deployment_scale("a", "default", {"spec": {"replicas": 3}}).spec.replicas == 3
assert apps.create_namespaced_daemon_set("default", workload).status.number_ready == 0

with tempfile.TemporaryDirectory() as folder:
    discovered = dynamic.DynamicClient(client.ApiClient(), cache_file=f"{folder}/cache")
    deployments = discovered.resources.get(api_version="apps/v1", kind="Deployment")
    assert deployments.get(name="a", namespace="default").spec.replicas == 3

assert v1.read_namespaced_pod_log("web", "default") == "started\n"
output = stream.stream(v1.connect_get_namespaced_pod_exec, "web", "default", command=["id"], stdout=True)
assert output == "id\n", output
