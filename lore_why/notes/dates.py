"""Reads a date however a person spelled it, and refuses one that could mean two days."""

import re
import time
import warnings
from datetime import datetime, timedelta

from lore_why.errors import LoreError
from lore_why.text import iso_time, shorten

_AGO = r"([0-9]{1,6}|an?|last)[ .]*([a-z]+?)s?(?:[ .]+ago)?"
_UNIT_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}


def now() -> str:
    return iso_time(time.time())


def read_moment(text: str, *, end_of_day: bool = False) -> str:
    """An `iso_time`. Without a zone it is local; without a time, the day's start or end."""
    text = text.strip()
    if re.fullmatch(r"\d{10}(\d{3})?", text):  # seconds or milliseconds since 1970
        return iso_time(int(text[:10]))
    try:
        moment = _parse(text)
        if end_of_day and ":" not in text and moment.time() == datetime.min.time():
            moment += timedelta(days=1, seconds=-1)
        return iso_time(moment.timestamp())
    except (ValueError, ArithmeticError, OSError, Warning) as error:
        raise LoreError(
            f"'{shorten(text, 40)}' is not a date; write it as 2026-03-31.", "invalid"
        ) from error


def read_since(text: str) -> str:
    """As `read_moment`, or a time ago: "3d", "2 weeks ago", "last month"."""
    found = re.fullmatch(_AGO, text.strip().lower())
    units = [x for x in _UNIT_DAYS if x.startswith(found[2])] if found else []
    if not (found and len(units) == 1):
        return read_moment(text)
    number = int(found[1]) if found[1].isdigit() else 1
    return iso_time(time.time() - number * _UNIT_DAYS[units[0]] * 86400)


def _parse(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    if text.lower() in ("today", "yesterday"):
        midnight = datetime.combine(datetime.now(), datetime.min.time())
        return midnight - timedelta(days=text.lower() == "yesterday")
    return _parse_loosely(re.sub(r"(\d+)年(\d+)月(\d+)日", r"\1-\2-\3 ", text))


def _parse_loosely(text: str) -> datetime:
    from dateutil.parser import parse

    if re.match(r"\d{4}", text):
        day_orders = [False]
    else:
        day_orders = [True] if re.match(r"\d\d?\.\d\d?\.", text) else [True, False]
    with warnings.catch_warnings(action="error"):  # an unknown zone is only a warning there
        # Two defaults show whether the text gave the year, the month and the day.
        readings = {
            parse(text, dayfirst=day_first, default=default)
            for day_first in day_orders
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
    if len(readings) > 1:
        raise LoreError(
            f"'{text}' could be more than one day; write it as 2026-03-31.", "ambiguous"
        )
    return readings.pop()
