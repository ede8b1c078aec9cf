"""Reads dates in their ordinary spellings, as days since 1970."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import islice

from .cells import Cell, as_text, is_missing

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_TIME = (
    r"(?:(?:T|,? +| @ | at )\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
    r"(?: ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d))?)?"
)
_YEAR_LAST = re.compile(
    rf"(\d\d?)(?:([/-])|(\.) ?)(\d\d?)(?:\2|\3 ?)([12]\d{{3}}|(?(3)(?<=\d\d\.))\d\d)({_TIME})", re.I
)
_UNMISTAKABLE = re.compile(
    rf"(?:[12]\d{{3}}[-/.]\d\d?[-/.]\d\d?|(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:{_DAY}[-/ ]?{_MONTH},?[-/ ]?|{_MONTH}[- ]{_DAY},?[- ])\d\d(?:\d\d)?|"
    rf"\d{{4}}[- ]{_MONTH}[- ]\d\d?){_TIME}",
    re.I,
)
_WHOLE_MONTH = re.compile(rf"(?:19|20)\d\d[-/]\d\d|(?:\d\d/|{_MONTH}[- ])\d{{4}}", re.I)
_COMPACT = re.compile(r"(?:19|20)\d{6}")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CELLS_EXAMINED = 100


def as_days(cell: Cell, day_first: bool, zone: tzinfo = UTC) -> float | None:
    """Read a date as days since 1970, or give None. A time with no zone is in `zone`."""
    text = as_text(cell)
    if match := _YEAR_LAST.fullmatch(text):
        first, _, _, second, year, time = match.groups()
        day, month = (first, second) if day_first else (second, first)
        if int(month) > 12:
            return None
        century = "" if len(year) == 4 else "19" if year >= "69" else "20"
        text = f"{century}{year}-{month:0>2}-{day:0>2}{time}"
    elif not any(form.fullmatch(text) for form in (_UNMISTAKABLE, _WHOLE_MONTH, _COMPACT)):
        return None
    try:
        moment = _parse(text)
        return (moment.replace(tzinfo=moment.tzinfo or zone) - _EPOCH) / timedelta(days=1)
    except (ValueError, OverflowError):
        return None


def _parse(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil.parser import parse

    return parse(text.upper().replace("@", ""), default=datetime(1970, 1, 1))


def spell_date(days: float) -> str:
    moment = datetime(1970, 1, 1) + timedelta(milliseconds=round(days * 86_400_000))
    return moment.isoformat().removesuffix("T00:00:00")


def holds_dates(cells: Iterable[Cell]) -> bool:
    """Tell whether a column is meant to be dates, even if it has a few stray words."""
    texts = (
        cell for cell in dict.fromkeys(cells) if isinstance(cell, str) and not is_missing(cell)
    )
    examined = list(islice(texts, _CELLS_EXAMINED))
    dates = [c for c in examined if as_days(c, True) is not None or as_days(c, False) is not None]
    # 2011-12 beside 2012-13 is a season.
    whole_dates = [cell for cell in dates if not _WHOLE_MONTH.fullmatch(cell.strip())]
    return 0 < len(dates) == len(examined) or 2 * len(whole_dates) > len(examined)


def day_order(cells: Iterable[Cell]) -> tuple[bool | None, Cell]:
    """Tell whether the cells prove that the day is first, and give one that reads both ways."""
    votes, ambiguous = 0, None
    for cell in dict.fromkeys(cells):
        if isinstance(cell, str) and (match := _YEAR_LAST.fullmatch(cell.strip())):
            first, second = int(match[1]), int(match[4])
            if second > 12:
                votes -= 1
            elif first > 12 or match[3]:  # Those who write points put the day first.
                votes += 1
            elif first != second:
                ambiguous = ambiguous or cell
    return votes > 0 if votes else None, ambiguous
