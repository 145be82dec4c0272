"""Just enough of an API client, on the standard library, to prepare the benchmark."""

from __future__ import annotations

import base64
import http.client
import json
import os
import ssl
import subprocess
import sys
import tempfile
import threading
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

NAMESPACE = "bench"
BASE = f"/api/v1/namespaces/{NAMESPACE}"
JSON = "application/json"
PROTOBUF = "application/vnd.kubernetes.protobuf"
MERGE_PATCH = "application/merge-patch+json"


class Api:
    """The current context of $KUBECONFIG, with one kept-alive connection for each thread."""

    def __init__(self) -> None:
        if not os.environ.get("KUBECONFIG"):
            sys.exit("set KUBECONFIG to a throwaway cluster")
        view = ["kubectl", "config", "view", "--raw", "--minify", "--flatten", "--output=json"]
        config = json.loads(subprocess.check_output(view))
        cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]

        self.server: str = cluster["server"]
        self.compresses = not cluster.get("disable-compression")
        self.headers = {"Authorization": f"Bearer {user['token']}"} if "token" in user else {}
        self.ca_pem = base64.b64decode(cluster["certificate-authority-data"])
        fields = ("client-certificate-data", "client-key-data")
        self.identity_pem = b"\n".join(base64.b64decode(user[name]) for name in fields if name in user)

        self._local = threading.local()
        self._tls = ssl.create_default_context(cadata=self.ca_pem.decode())
        if self.identity_pem:
            with tempfile.NamedTemporaryFile() as file:
                file.write(self.identity_pem)
                file.flush()
                self._tls.load_cert_chain(file.name)

    def send(self, method: str, path: str, body: Json | None = None, accept: str = JSON) -> bytes:
        """Return the reply's body. Creating something that already exists is not an error."""
        if not hasattr(self._local, "connection"):
            host = urlsplit(self.server).netloc
            self._local.connection = http.client.HTTPSConnection(host, context=self._tls)
        connection: http.client.HTTPSConnection = self._local.connection
        content_type = MERGE_PATCH if method == "PATCH" else JSON
        headers = {**self.headers, "Accept": accept, "Content-Type": content_type}
        connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
        reply = connection.getresponse()
        data = reply.read()
        if reply.status >= 300 and (method, reply.status) != ("POST", 409):
            raise RuntimeError(f"{method} {path}: {reply.status} {data[:500]!r}")
        return data

    def count(self, path: str) -> int:
        """Return how many objects a collection has, without listing them."""
        first = json.loads(self.send("GET", f"{path}?limit=1"))
        return len(first["items"]) + int(first["metadata"].get("remainingItemCount", 0))
