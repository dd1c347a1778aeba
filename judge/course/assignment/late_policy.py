"""The late policy, and calendar arithmetic in an assignment's time zone."""

import math
from datetime import UTC, datetime, timedelta, tzinfo

from msgspec import Struct

_MAX_WINDOW_DAYS = 7000  # a longer late window is treated as endless, which also prevents date overflow


def convert_to_utc(time: datetime, zone: tzinfo | None) -> datetime:
    """Return `time` in UTC, reading a naive `time` in `zone`.

    Python compares two times of one zone by wall clock, which is wrong in the hour that daylight saving repeats.
    """
    return time.replace(tzinfo=time.tzinfo or zone or UTC).astimezone(UTC)


def add_calendar_days(time: datetime, days: float, zone: tzinfo | None) -> datetime:
    """Return, in UTC, the same wall-clock time in `zone` after `days` days, which may last 23 or 25 hours."""
    return (time.astimezone(zone or time.tzinfo) + timedelta(days=days)).astimezone(UTC)


def count_days_late(due: datetime, time: datetime, zone: tzinfo | None) -> int:
    """Return the number of calendar days after `due` that have begun by `time`, which must be later."""
    days = max(1, (time - due).days)  # a lower bound, since the offset changes by less than a day
    while add_calendar_days(due, days, zone) < time:
        days += 1
    return days


def include_final_minute(deadline: datetime) -> datetime:
    """Extend a deadline such as 23:59 to the end of that minute."""
    if deadline.minute == 59 and deadline.second in (0, 59):
        return deadline.replace(second=59, microsecond=999_999)
    return deadline


class LatePolicy(Struct, frozen=True):
    """Penalties for late work, as fractions of the points earned."""

    flat: float = 0.0
    per_day: float = 0.0  # for each calendar day begun
    grace_minutes: float = 0.0
    cutoff_days: float | None = None  # later work earns nothing

    @property
    def is_flat(self) -> bool:
        """Whether the penalty is the same however late the work is."""
        return not (self.per_day or self.grace_minutes) and self.cutoff_days is None

    def compute_penalty(self, due: datetime, time: datetime, zone: tzinfo | None) -> float:
        """Return the fraction lost by work sent at `time`, after `due` and its grace period. Both are in UTC."""
        has_cutoff = self.cutoff_days is not None and self.cutoff_days <= _MAX_WINDOW_DAYS
        if has_cutoff and time > add_calendar_days(due, self.cutoff_days or 0, zone):
            return 1.0
        return round(min(1.0, self.flat + self.per_day * count_days_late(due, time, zone)), 9)

    def compute_closing_time(self, due: datetime, zone: tzinfo | None) -> datetime | None:
        """Return the time after which work earns nothing, or None if the penalty never reaches 100%."""
        days = math.inf if self.cutoff_days is None else self.cutoff_days
        if self.flat == 1:
            days = 0
        elif self.per_day:
            days = min(days, math.ceil(round((1 - self.flat) / max(self.per_day, 1e-9), 6)) - 1)
        grace_period = timedelta(minutes=self.grace_minutes)
        if max(days, grace_period.days) > _MAX_WINDOW_DAYS:
            return None
        return max(add_calendar_days(due, days, zone), due.astimezone(UTC) + grace_period)
