"""Phrases that the renderings share."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from ...client.call import Json
from ...client.sheet import show


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def title(reply: Json) -> str:
    return f"Model {reply['model']}, version {reply['version']}"


def local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"


def pairs(entries: Iterable[tuple[str, object]]) -> Iterator[str]:
    return (f"  {name:<20}{show(value)}" for name, value in entries)
