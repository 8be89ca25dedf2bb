"""Waiting for a Jupyter server that a test has started on loopback."""

import json
import socket
import time


def wait_for_jupyter(server, runtime, seconds):
    """What the server says of itself, once it answers. None if it ends or takes too long."""
    deadline = time.monotonic() + seconds
    while server.poll() is None and time.monotonic() < deadline:
        # Jupyter writes its description, then this page, and only then listens.
        if list(runtime.glob("jpserver-*-open.html")):
            description = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", description["port"])) == 0:
                    return description
        time.sleep(0.1)
    return None
