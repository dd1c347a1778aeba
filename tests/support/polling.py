"""Waits for a condition that another thread or process makes true."""

import time


def wait_until(condition, timeout=60):
    """Call `condition` until it returns a true value or `timeout` seconds pass, and return its last value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return value
