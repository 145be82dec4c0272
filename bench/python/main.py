"""The benchmark contract (see compare.py) on the official Python client."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from kubernetes import client, config, watch

NAMESPACE = "bench"
THREADS = 16


def print_sums(pods: Iterable["client.V1Pod"]) -> None:
    count = containers = 0
    for pod in pods:
        count += 1
        containers += len(pod.spec.containers)
    print(f"pods={count} containers={containers}")


def scan(api: "client.CoreV1Api") -> Iterator["client.V1Pod"]:
    token = None
    while True:
        page = api.list_namespaced_pod(NAMESPACE, limit=500, _continue=token)
        token = page.metadata._continue
        yield from page.items
        del page  # Otherwise it would stay alive while the next one is decoded.
        if not token:
            return


def patch(api: "client.CoreV1Api", count: int) -> None:
    total = 0
    for n in range(1, count + 1):
        reply = api.patch_namespaced_config_map(
            "counter", NAMESPACE, {"data": {"n": str(n)}}, _content_type="application/merge-patch+json"
        )
        total += int(reply.data["n"])
    print(f"patches={count} total={total}")


def pooled_client() -> "client.ApiClient":
    configuration = client.Configuration.get_default_copy()
    configuration.connection_pool_maxsize = THREADS
    return client.ApiClient(configuration)


def main() -> None:
    config.load_kube_config()
    match sys.argv[1:]:
        case ["version"]:
            print(client.VersionApi().get_code().git_version)
        case ["get", count]:
            api = client.CoreV1Api()
            print_sums(api.read_namespaced_pod("pod-00000", NAMESPACE) for _ in range(int(count)))
        case ["list"]:
            print_sums(client.CoreV1Api().list_namespaced_pod(NAMESPACE).items)
        case ["scan"]:
            print_sums(scan(client.CoreV1Api()))
        case ["watch", count]:
            events = watch.Watch().stream(client.CoreV1Api().list_namespaced_pod, NAMESPACE)
            print_sums(event["object"] for event in islice(events, int(count)))
        case ["patch", count]:
            patch(client.CoreV1Api(), int(count))
        case ["threads", count]:
            api = client.CoreV1Api(pooled_client())
            with ThreadPoolExecutor(THREADS) as pool:
                print_sums(
                    pool.map(lambda _: api.read_namespaced_pod("pod-00000", NAMESPACE), range(int(count)))
                )
        case ["--gzip", "list"]:
            api_client = client.ApiClient(header_name="Accept-Encoding", header_value="gzip")
            print_sums(client.CoreV1Api(api_client).list_namespaced_pod(NAMESPACE).items)
        case _:
            sys.exit("usage: version | get N | list | scan | watch N | patch N | threads N")


if __name__ == "__main__":
    main()
