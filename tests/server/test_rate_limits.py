"""Counting, refunding and expiry in `RateLimit`."""

import time

import pytest

from judge.server.http import HttpError
from judge.server.rate_limits import RateLimit


def test_limit_is_counted_for_each_key_and_expires(monkeypatch):
    limit = RateLimit("2 per minute", "Expiry test.")
    for key in "aab":
        limit.consume(key)
    with pytest.raises(HttpError) as raised:
        limit.consume("a")
    assert raised.value.status == 429 and 0 < raised.value.retry_after_seconds <= 60
    later_time = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later_time)
    limit.consume("a")


def test_refunded_and_rejected_costs_are_not_counted():
    limit = RateLimit("10 per minute", "Cost test.")
    limit.consume("key")
    limit.refund("key")
    with pytest.raises(HttpError):
        limit.consume("key", 11)
    limit.consume("key", 9)
    limit.add_cost("key", 5)
    with pytest.raises(HttpError):
        limit.consume("key")
