"""Dates as people type them and as an LMS prints them, in any language."""

import re
from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from functools import cache
from typing import Any

END_OF_DAY = time(23, 59, 59)
LONGEST_DATE = 100


def read_date(text: str, zone: tzinfo, *, needs_time: bool = False) -> datetime:
    """The moment that a text names, in `zone` unless it gives its own.

    A day alone means the end of that day. Raises ValueError rather than guess.
    """
    text = " ".join(text.split())
    value = _iso(text) or _spelled(text)
    if not isinstance(value, datetime):
        if needs_time:
            raise ValueError(f'"{text}" has no time of day')
        value = datetime.combine(value, END_OF_DAY)
    return value if value.tzinfo else value.replace(tzinfo=zone)


def _iso(text: str) -> date | None:
    for kind in (date, datetime):
        with suppress(ValueError):
            return kind.fromisoformat(text)
    return None


def _spelled(text: str) -> date:
    readings = set()
    plain = re.sub(r"(\d) h (\d\d)", r"\1:\2", text)  # as French is printed
    year_first = re.match(r"\d{4}[-/.](\d+)", text)
    if year_first and int(year_first[1]) > 12:
        raise ValueError(f'"{text}" has no month {year_first[1]}')  # the parser would swap them
    numeric_month = re.search(r"\d\W+\d+\W+\d", re.sub(r"\d+(:\d\d)+", "", plain))
    for order in ["YMD"] if year_first else ["DMY", "MDY"] if numeric_month else ["DMY"]:
        found = _parser(order).get_date_data(plain if len(text) <= LONGEST_DATE else "")
        if found.date_obj:
            readings.add(found.date_obj if found.period == "time" else found.date_obj.date())
    if not readings:
        raise ValueError(f'"{text[:LONGEST_DATE]}" is not a whole date, such as 2027-01-22 23:59')
    if len(readings) > 1:
        first, second = (f"{reading:%Y-%m-%d}" for reading in sorted(readings))
        raise ValueError(f'"{text}" could be {first} or {second}: write it in one of those forms')
    return readings.pop()


@cache
def _parser(order: str) -> Any:
    from dateparser.date import DateDataParser

    return DateDataParser(
        settings={
            "DATE_ORDER": order,
            "PARSERS": ["absolute-time"],
            "STRICT_PARSING": True,
            "RETURN_TIME_AS_PERIOD": True,
        }
    )
