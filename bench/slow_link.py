#!/usr/bin/env python3
"""Run a command whose kubeconfig leads through a slow link on loopback, with compression on.

The link delays each direction by half of the round trip, and limits its rate.
"""

from __future__ import annotations

import argparse
import json
import os
import queue
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

PIECE_BYTES = 16 << 10
# About what a TCP window would hold, so that the sender feels the limit.
PIECES_IN_FLIGHT = 256


def carry(source: socket.socket, sink: socket.socket, delay: float, bytes_per_second: float) -> None:
    in_flight: queue.Queue[tuple[float, bytes]] = queue.Queue(PIECES_IN_FLIGHT)

    def deliver() -> None:
        with suppress(OSError):
            while (piece := in_flight.get())[1]:
                time.sleep(max(0.0, piece[0] - time.monotonic()))
                sink.sendall(piece[1])
            sink.shutdown(socket.SHUT_WR)

    threading.Thread(target=deliver, daemon=True).start()
    link_free_at = 0.0
    with suppress(OSError):
        while data := source.recv(PIECE_BYTES):
            link_free_at = max(link_free_at, time.monotonic()) + len(data) / bytes_per_second
            in_flight.put((link_free_at + delay, data))
    in_flight.put((0.0, b""))


def serve(listener: socket.socket, port: int, delay: float, bytes_per_second: float) -> None:
    while True:
        near, _ = listener.accept()
        far = socket.create_connection(("127.0.0.1", port))
        for source, sink in ((near, far), (far, near)):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=carry, args=(source, sink, delay, bytes_per_second), daemon=True).start()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--round-trip-ms", type=float, default=30, help="default: %(default)s")
    parser.add_argument("--mbit", type=float, default=100, help="default: %(default)s")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()

    view = ["kubectl", "config", "view", "--raw", "--minify", "--flatten", "--output=json"]
    config = json.loads(subprocess.check_output(view))
    cluster = config["clusters"][0]["cluster"]
    server = urlsplit(cluster["server"])
    if server.hostname != "127.0.0.1":
        sys.exit("KUBECONFIG must name a throwaway cluster on 127.0.0.1")
    listener = socket.create_server(("127.0.0.1", 0))
    link = (listener, server.port, args.round_trip_ms / 2000, args.mbit * 1e6 / 8)
    threading.Thread(target=serve, args=link, daemon=True).start()

    cluster |= {"server": f"https://127.0.0.1:{listener.getsockname()[1]}", "disable-compression": False}
    with tempfile.NamedTemporaryFile("w") as kubeconfig:
        json.dump(config, kubeconfig)
        kubeconfig.flush()
        status = subprocess.call(args.command, env={**os.environ, "KUBECONFIG": kubeconfig.name})
    sys.exit(status)


if __name__ == "__main__":
    main()
