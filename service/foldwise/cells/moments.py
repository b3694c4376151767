"""Dates and times as people write them, as seconds since 1970 in UTC."""

import re
from datetime import UTC, date, datetime, timedelta

EPOCH = datetime(1970, 1, 1)
FIRST_SECOND = (datetime(1, 1, 2) - EPOCH).total_seconds()
LAST_SECOND = (datetime(9999, 12, 31, 23, 59, 59) - EPOCH).total_seconds()

# A date whose day and month could be swapped, in the syntax that Python and polars share.
EITHER_ORDER = r"^[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.]"

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, 9)
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
# Hours east of UTC. The American names are those of RFC 5322; IST and the like have several.
_ZONES = (
    {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
    | {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
    | {"msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11}
)
_TIME = (
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)"
    r"(?:[:.](?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)? ?(?P<half>[ap]m)?"
    rf" ?(?P<zone>{'|'.join(_ZONES)})?"
    r"(?:(?P<sign>[-+])(?P<east>[01]?\d):?(?P<east_minutes>[0-5]\d)?(?: \([a-z ]+\))?)?"
)
_CLOCK = rf"(?:(?:t|,? {{1,2}}| at ){_TIME})?"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_PATTERNS = [
    re.compile(_WEEKDAY + day + _CLOCK, re.ASCII)
    for day in (
        r"(?P<year>\d{4})(?P<gap>[-/.] ?)(?P<month>\d\d?|[a-z]{3})(?P=gap)(?P<day>\d\d?)\.?",
        r"(?P<first>\d\d?)(?P<gap>[-/.] ?)(?P<next>\d\d?)(?P=gap)(?P<year>\d{4})",
        r"(?P<first>\d\d?)/(?P<next>\d\d?)/(?P<year>\d\d)",
        # Two digits each, or a version such as 1.2.10 would be a date.
        r"(?P<first>\d\d)(?P<gap>[-.])(?P<next>\d\d)(?P=gap)(?P<year>\d\d)",
        rf"{_DAY}[-/ ]?{_NAME},?[-/ ]?(?P<year>\d{{4}}|\d\d)",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ])(?P<year>\d{{4}}|\d\d)",
        rf"{_NAME}[- ](?P<year>\d{{4}})",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
        r"(?P<year>[12]\d{3})(?:(?P<month>\d\d)(?P<day>\d\d))?",
    )
]
# As C's ctime and the date command write it, with the year last.
_PATTERNS.append(re.compile(rf"{_WEEKDAY}{_NAME} +{_DAY} {_TIME} (?P<year>\d{{4}})", re.ASCII))


def parse_moment(text: str, day_first: bool) -> float | None:
    """The moment in trimmed `text`, or None. One without a zone is taken to be in UTC."""
    lowered = text.lower().replace("\u202f", " ")
    for pattern in _PATTERNS:
        if match := pattern.fullmatch(lowered):
            try:
                return _seconds(match.groupdict(), day_first)
            except ValueError, KeyError:
                return None
    return None


def _seconds(parts: dict[str, str], day_first: bool) -> float:
    day, month = parts.get("day") or "1", parts.get("month") or "1"
    if "first" in parts:
        day, month = (parts["first"], parts["next"])[:: 1 if day_first else -1]
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900  # The POSIX rule.
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    local = datetime(
        year,
        int(month) if month.isdigit() else _MONTHS[month],
        int(day),
        hour,
        int(parts["minute"] or 0),
        int(parts["second"] or 0),
        int((parts["fraction"] or "").ljust(6, "0")[:6]),
    )
    east = timedelta(hours=int(parts["east"] or 0), minutes=int(parts["east_minutes"] or 0))
    if not parts["sign"]:
        east = timedelta(hours=_ZONES.get(parts["zone"], 0))
    return (local - EPOCH - (-east if parts["sign"] == "-" else east)).total_seconds()


def seconds_of(value: date) -> float:
    """A date or a datetime as seconds."""
    if not isinstance(value, datetime):
        return (value - EPOCH.date()).total_seconds()
    return (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()


def moment_at(seconds: float) -> datetime:
    """The datetime at `seconds`, held to the years that Python has."""
    return EPOCH + timedelta(seconds=min(max(seconds, FIRST_SECOND), LAST_SECOND))


def spell_moment(seconds: float) -> str:
    """ISO 8601, without the time at midnight."""
    return moment_at(seconds).isoformat().removesuffix("T00:00:00")
