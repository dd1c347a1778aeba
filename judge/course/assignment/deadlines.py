"""Parses the time zone, dates and extensions of an assignment file. Every error is a `ValueError`."""

import contextlib
import re
import zoneinfo
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from judge.course.assignment.late_policy import add_calendar_days, include_final_minute
from judge.course.input_parsing import parse_datetime, parse_number
from judge.errors import suggest_nearest

_MAX_ZONE_NAME_LENGTH = 60
_DURATION = re.compile(r"(?P<amount>[\d.,+]+) ?(?P<unit>day|hour)s?")


def resolve_zone_name(text: str) -> tzinfo:
    """Return the IANA time zone that `text` names, in any letter case."""
    name = text.strip().replace(" ", "_")[:_MAX_ZONE_NAME_LENGTH]
    with contextlib.suppress(ValueError, LookupError, OSError):
        return zoneinfo.ZoneInfo(name)
    zone_names = {zone_name.lower(): zone_name for zone_name in zoneinfo.available_timezones()}
    if name.lower() not in zone_names:
        raise ValueError(f'{text!r} is not a time zone such as "America/New_York".{suggest_nearest(name, zone_names)}')
    return zoneinfo.ZoneInfo(zone_names[name.lower()])


def parse_time(value: object, zone: tzinfo | None, default_time: time = time.min) -> datetime:
    """Return `value` as an aware time. A bare date gets `default_time`."""
    if not isinstance(value, str | date):
        raise ValueError(f"{value!r} is not a date. A name with a dot in it needs quotes")
    parsed_time = parse_datetime(str(value), zone, default_time)
    if not parsed_time.tzinfo:
        raise ValueError('this needs a time zone. Add a line such as timezone = "America/New_York"')
    return parsed_time


def parse_deadline(value: object, zone: tzinfo | None) -> datetime:
    """Return `value` as a deadline: a bare date means the end of that day, and 23:59 includes that minute."""
    return include_final_minute(parse_time(value, zone, time.max))


def parse_extension(value: object, due: datetime | None, zone: tzinfo | None) -> datetime:
    """Return the extended deadline that `value` gives: a date, or a duration after `due` such as "2 days"."""
    if not due:
        raise ValueError("an extension needs a due date")
    if isinstance(value, str) and (duration := _DURATION.fullmatch(value.strip().lower())):
        amount = parse_number(duration["amount"])
        if duration["unit"] == "day":
            deadline = add_calendar_days(due, amount, zone)
        else:
            deadline = due.astimezone(UTC) + timedelta(hours=amount)
        return parse_deadline(deadline, zone).astimezone(zone)
    if (deadline := parse_deadline(value, zone)) < due:
        raise ValueError(f"{value} is before the due date")
    return deadline
