"""Phrases that the renderings share."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from ...client.call import Json
from ...client.sheet import show

STATISTICS = {
    "rmse": "RMSE",
    "sep": "SEP",
    "max_error": "Largest error",
    "bias": "Bias",
    "slope": "Slope",
    "intercept": "Intercept",
    "r2": "R2",
    "rpd": "RPD",
    "repeatability": "Repeatability",
    "coverage": "In their interval",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
}
"""Each statistic's label, in the order in which they are shown."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def title(reply: Json) -> str:
    return f"Model {reply['model']}, version {reply['version']}"


def local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"


def pairs(entries: Iterable[tuple[str, object]]) -> Iterator[str]:
    return (f"  {name:<20}{show(value)}" for name, value in entries)


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def some(values: Sequence[object], most: int = 25) -> str:
    shown = ", ".join(f"{one:g}" if isinstance(one, float) else str(one) for one in values[:most])
    return shown + (f" and {len(values) - most:,} more" if values[most:] else "")


def change(made: Json) -> str:
    ids = f" {some(made['ids'], 3)}" if made["ids"] else ""
    return str(made["kind"]) + ids + (f", from version {made['from']}" if made["from"] else "")
