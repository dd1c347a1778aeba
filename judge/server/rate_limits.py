"""The site's rate limits. Counters are held in memory, so a restart resets them."""

import math
import threading
import time
from collections.abc import Hashable

import limits
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from judge.server.http import HttpError

STORAGE = MemoryStorage()
_limiter = FixedWindowRateLimiter(STORAGE)
_lock = threading.Lock()  # makes the test and the increment one step


class RateLimit:
    """A limit such as "10 per 5 minutes", counted separately for each key."""

    def __init__(self, rate: str, message: str) -> None:
        self._item = limits.parse(rate)
        self._message = message

    def consume(self, key: Hashable, cost: int = 1) -> None:
        """Add `cost` to the counter of `key`. Raise status 429 if that would exceed the limit."""
        identifier = self._build_identifier(key)
        with _lock:
            if _limiter.test(self._item, identifier, cost=cost):
                _limiter.hit(self._item, identifier, cost=cost)
                return
            seconds = max(1, math.ceil(_limiter.get_window_stats(self._item, identifier).reset_time - time.time()))
        delay = f"{seconds} s" if seconds < 120 else f"{math.ceil(seconds / 60)} minutes"
        raise HttpError(429, f"{self._message} Try again in {delay}.", seconds)

    def add_cost(self, key: Hashable, cost: int) -> None:
        """Add a `cost` that was not known in advance, even past the limit. It counts against the next request."""
        with _lock:
            _limiter.hit(self._item, self._build_identifier(key), cost=cost)

    def refund(self, key: Hashable) -> None:
        """Undo one `consume` of cost 1."""
        with _lock:
            STORAGE.decr(self._item.key_for(self._build_identifier(key)))

    def _build_identifier(self, key: Hashable) -> str:
        return repr((self._message, key))


JOBS = RateLimit("120 per minute", "Too many runs and submissions in a minute.")
STORED_BYTES = RateLimit("20000000 per hour", "Too much code and output in an hour.")
DRAFTS = RateLimit("240 per minute", "Too many drafts in a minute.")
FAILED_LOGINS = RateLimit("10 per 5 minutes", "Too many failed logins.")  # by account and address
# This is more than one address can reach, so one client cannot lock an account.
FAILED_LOGINS_BY_ACCOUNT = RateLimit("200 per hour", "Too many failed logins to this account.")
# A lecture hall may share one address.
FAILURES_BY_ADDRESS = RateLimit("500 per 5 minutes", "Too many failed logins from your network.")
NEW_ACCOUNTS = RateLimit("1000 per hour", "Too many new accounts from your network.")
