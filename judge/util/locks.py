"""A readers-writer lock."""

import contextlib
import threading
from collections.abc import Iterator


class ReadWriteLock:
    """A lock with any number of shared holders or one exclusive holder. A waiting writer blocks new readers."""

    def __init__(self) -> None:
        self._entry_lock = threading.Lock()
        self._reader_released = threading.Condition()
        self._reader_count = 0

    @contextlib.contextmanager
    def acquire_shared(self) -> Iterator[None]:
        """Hold the lock together with other shared holders."""
        with self._entry_lock, self._reader_released:
            self._reader_count += 1
        try:
            yield
        finally:
            with self._reader_released:
                self._reader_count -= 1
                self._reader_released.notify()

    @contextlib.contextmanager
    def acquire_exclusive(self) -> Iterator[None]:
        """Block new holders, and wait until the current ones have released the lock."""
        with self._entry_lock:
            with self._reader_released:
                self._reader_released.wait_for(lambda: not self._reader_count)
            yield
