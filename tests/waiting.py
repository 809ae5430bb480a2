"""Waiting for other processes, but never for ever."""

import subprocess
import time
from contextlib import contextmanager

PATIENCE = 60  # seconds; only a test that fails waits so long


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def running(command, **streams):
    with subprocess.Popen(command, **streams) as process:
        try:
            yield process
        finally:
            process.kill()
