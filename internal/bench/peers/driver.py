"""The command line that the Python drivers share: DRIVER VARIANT URL MODE."""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

VARIANT, URL, MODE = sys.argv[1:]


def _keep_to_loopback(event: str, args: tuple[Any, ...]) -> None:
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host != "127.0.0.1":
        print(f"stopped before reaching for {host}", file=sys.stderr, flush=True)
        os._exit(1)  # a telemetry thread would swallow an exception


# The hook slows imports, so only the first, untimed run has it.
if MODE == "guarded":
    sys.addaudithook(_keep_to_loopback)


def main(job: Callable[[], str]) -> None:
    """Prints the answer and the job's time. The mode `warm` does it once before, for lazy imports."""
    if MODE == "warm":
        job()
    began = time.perf_counter()
    answer = job()
    print(json.dumps({"answer": answer, "seconds": time.perf_counter() - began}))
