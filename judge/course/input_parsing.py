"""Parses text, numbers and dates as people type them. An ambiguous value raises `ValueError`."""

import contextlib
import functools
import re
import unicodedata
import zoneinfo
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo

from charset_normalizer import from_bytes
lazy from dateutil import parser

from judge.util.text import decode_text

# A few accented names cannot distinguish code pages, so the only legacy candidate is Excel's Western default.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "cp1252"]
_MISDECODED_SCRIPT = re.compile("[\xa1-\xff]{4}")  # Cyrillic or Chinese, decoded as cp1252
_NUMBER = re.compile(r"\+?([0-9]{1,9}([.,][0-9]{1,17})?|[.,][0-9]{1,17})")
_AMBIGUOUS_COMMA = re.compile(r"[1-9]\d{0,2},\d{3}")
_YEAR_FIRST = re.compile(r"\D*\d{4}")
_DOTTED_DATE = re.compile(r"\b\d{1,2}\.\s?\d{1,2}\.\s?\d{4}")
_TRAILING_ZONE = re.compile(r"(?P<time>.*) (?P<zone>Z|UTC|[A-Za-z]+(?:/[\w+-]+){1,2})")
_VALID_YEARS = range(1971, 9000)
# dateutil takes omitted fields from a default. Parsing under two defaults reveals which fields were omitted.
_FIRST_DEFAULT, _SECOND_DEFAULT = datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1)


def decode_saved_text(content: str | bytes) -> tuple[str, bool]:
    """Return the text of a file saved from an editor or a spreadsheet, and whether it was decoded as cp1252."""
    match = from_bytes(content, cp_isolation=_ENCODINGS).best() if isinstance(content, bytes) else content
    is_cp1252 = getattr(match, "encoding", None) == "cp1252"
    text = None if match is None else decode_text(str(match))
    if text is None or (is_cp1252 and _MISDECODED_SCRIPT.search(text)):
        raise ValueError("it is not text in Unicode or in Windows-1252. Save it as UTF-8")
    return text, is_cp1252


def parse_number(value: object) -> float:
    """Return `value` as a non-negative number. In a string, the decimal separator may be a comma."""
    if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip()):
        if _AMBIGUOUS_COMMA.fullmatch(text):
            raise ValueError(f"{value!r} could have a decimal comma or a thousands comma. Write it with a point")
        return float(text.replace(",", "."))
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e9:
        return float(value)
    raise ValueError(f"{value!r} is not a non-negative number")


def parse_optional_number(cell: str) -> float | None:
    """Return the number in an exported cell, such as "8,5", "1,000.00" or "1E+02", or None if it holds none."""
    cell = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"(?i)\d(\.\d{1,17})?e[+-]?0?\d", cell):
        return float(cell)
    if match := re.fullmatch(r"(\d{1,3})([.,])(\d{3})(?!\2)[.,](\d+)", cell):
        cell = f"{match[1]}{match[3]}.{match[4]}"
    try:
        return parse_number(cell)
    except ValueError:
        return None


def parse_fraction(value: object) -> float:
    """Return a fraction from 0 to 1, given as 0.1 or as "10%"."""
    is_percentage = isinstance(value, str) and value.strip().endswith("%")
    fraction = parse_number(str(value).strip()[:-1]) / 100 if is_percentage else parse_number(value)
    if fraction > 1:
        raise ValueError(f'{value!r} must be a fraction from 0 to 1, or a percentage such as "10%"')
    return fraction


def parse_datetime(text: str, zone: tzinfo | None = None, default: time = time.min) -> datetime:
    """Return the date and time in `text`.

    Args:
        text: A date in any unambiguous spelling.
        zone: The time zone if `text` has none. Without either, the result is naive.
        default: The time of day if `text` has none.
    """
    # dateutil reads UTC+2 in the POSIX sense, as two hours behind UTC.
    cleaned_text = re.sub(r"(?i)(UTC|GMT)\s*(?=[+-]\d)", "", " ".join(text[:200].split()))
    is_year_first, is_dotted = bool(_YEAR_FIRST.match(cleaned_text)), bool(_DOTTED_DATE.search(cleaned_text))
    parse = functools.partial(parser.parse, yearfirst=is_year_first, tzinfos=functools.partial(_resolve_zone, zone))
    try:
        first_parse = parse(cleaned_text, default=_FIRST_DEFAULT, dayfirst=is_dotted and not is_year_first)
        second_parse = parse(cleaned_text, default=_SECOND_DEFAULT, dayfirst=not is_year_first)
        if first_parse.year not in _VALID_YEARS:
            raise OverflowError
    except LookupError as error:
        raise ValueError(f"in {text!r}, {error}") from None
    except ValueError, ArithmeticError, TypeError:
        raise ValueError(f"{text!r} is not a date. Write it as in 2027-01-31 23:59") from None
    if first_parse.date() != second_parse.date():
        raise ValueError(f"{text!r} could be more than one day. Write it as in 2027-01-31 23:59")
    if first_parse.hour != second_parse.hour:
        first_parse = datetime.combine(first_parse.date(), default, first_parse.tzinfo)
    return first_parse if first_parse.tzinfo else first_parse.replace(tzinfo=zone)


def _resolve_zone(default_zone: tzinfo | None, abbreviation: str | None, offset: int | None) -> tzinfo | None:
    """Return the zone that a date names, or None for `default_zone`. Only its own abbreviations are accepted."""
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if abbreviation and abbreviation not in {
        datetime(2027, month, 1, tzinfo=default_zone).tzname() for month in (1, 7)
    }:
        raise LookupError(f'{abbreviation} may mean several time zones. Set timezone, as in "America/New_York"')
    return None


def parse_recorded_time(text: str, zone: tzinfo | None = None) -> datetime | None:
    """Return a time that an LMS wrote, in `zone` unless it names one; or None if it is ambiguous or not in English."""
    text = text.strip()
    if ":" not in text:
        return None
    with contextlib.suppress(ValueError, LookupError, OSError):
        if match := _TRAILING_ZONE.fullmatch(text):
            text, zone = match["time"], UTC if match["zone"] in ("Z", "UTC") else zoneinfo.ZoneInfo(match["zone"])
        with contextlib.suppress(ValueError):
            parsed_time = datetime.fromisoformat(text)  # much faster than dateutil
            return parsed_time.replace(tzinfo=parsed_time.tzinfo or zone) if parsed_time.year in _VALID_YEARS else None
        return parse_datetime(text, zone)
    return None
