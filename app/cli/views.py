"""Each reply as lines for a person to read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from . import tables
from .request import Reply
from .sheet import Sheet, show

_MOST_INSPECTED, _MOST_INSPECTED_COLUMNS, _MOST_NOTES = 20, 12, 20


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def title(reply: Reply) -> str:
    return f"Model {reply['model']}, version {reply['version']}"


def local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"


def pairs(entries: Iterable[tuple[str, object]]) -> Iterator[str]:
    return (f"  {name:<20}{show(value)}" for name, value in entries)


def _notes(samples: list[Reply]) -> Iterator[str]:
    """What the flags mean, with those of doubtful samples first. A shared one is said once."""
    owners: dict[str, list[str]] = {}
    for sample in sorted(samples, key=lambda one: one.get("verdict", "ok") == "ok"):
        for flag in sample["flags"]:
            owners.setdefault(flag["detail"], []).append(sample["id"])
    if owners:
        yield ""
    for detail, ids in list(owners.items())[:_MOST_NOTES]:
        others = f" and {len(ids) - 1:,} more" if len(ids) > 1 else ""
        yield f"{ids[0]}{others}: {detail}"
    if len(owners) > _MOST_NOTES:
        yield f"... and {count(len(owners) - _MOST_NOTES, 'more note')}. --csv gives them all."


def predictions(reply: Reply) -> Iterator[str]:
    samples = reply["predictions"]
    verdicts = Counter(one["verdict"] for one in samples)
    yield f"{title(reply)}: " + ", ".join(f"{n:,} {name}" for name, n in verdicts.most_common())
    yield ""
    sheet = tables.predictions(reply).only(*tables.PREDICTION_HEADINGS[:-1])
    yield from sheet.lines(alike=("value", "lower", "upper"))
    if (explained := tables.explanations(reply)).rows:
        yield ""
        yield from explained.lines()
    yield from _notes(samples)


def neighbours(reply: Reply) -> Iterator[str]:
    sheet = tables.neighbours(reply)
    yield from (title(reply), "")
    yield from sheet.only(*sheet.headings[:-1]).lines()
    yield from _notes(reply["results"])


def _briefs(sheet: Sheet) -> Iterator[str]:
    when = sheet.headings.index("created")
    rows = [[*row[:when], local_time(row[when]), *row[when + 1 :]] for row in sheet.rows]
    return Sheet([name.removeprefix("n_") for name in sheet.headings], rows).lines()


def models(reply: Reply) -> Iterable[str]:
    if not reply["models"]:
        return ["There are no models here. Make one with `vicinal fit`, or check --models."]
    return _briefs(tables.models(reply))


def versions(reply: Reply) -> Iterator[str]:
    return _briefs(tables.versions(reply))


def held_out(reply: Reply) -> Iterator[str]:
    yield from (f"{title(reply)}: each sample's value while it was held out", "")
    yield from tables.held_out(reply).lines(alike=("target", "value"))


def training_samples(reply: Reply) -> Iterator[str]:
    shown, total = len(reply["samples"]), reply["total"]
    more = ". --offset and --limit choose others" if shown < total else ""
    yield from (f"{title(reply)}: {shown:,} of {count(total, 'sample')}{more}", "")
    yield from tables.training_samples(reply).lines()


def inspection(reply: Reply) -> Iterator[str]:
    yield f"{count(reply['n_samples'], 'sample')}, read as {reply['format']}"
    for kind in ("continuous", "nominal"):
        if names := [name for name, column in reply["columns"].items() if column["kind"] == kind]:
            yield f"Columns of {'numbers' if kind == 'continuous' else 'text'}: {', '.join(names)}"
    samples = reply["samples"][:_MOST_INSPECTED]
    if not samples:
        return
    named = tables.named_values(reply | {"samples": samples})
    headings = list(named.headings[:_MOST_INSPECTED_COLUMNS])
    # As they were read: rounding would hide a misread number.
    rows: list[list[Any]] = [
        [None if cell is None else str(cell) for cell in row[: len(headings)]] for row in named.rows
    ]
    if isinstance(samples[0].get("spectrum"), list):
        headings += ["channels", "axis", "values"]
        for row, one in zip(rows, samples, strict=True):
            axis, values = tables.axis_of(one, reply), one["spectrum"]
            row += [
                len(values),
                f"{axis[0]:g} to {axis[-1]:g}",
                f"{min(values):g} to {max(values):g}",
            ]
    yield ""
    yield from Sheet(headings, rows).lines()
    if reply["n_samples"] > len(samples):
        yield f"... and {reply['n_samples'] - len(samples):,} more. --csv and --json give them."


def job(reply: Reply) -> Iterator[str]:
    progress = f", {reply['progress']:.0%}" if reply["state"] == "running" else ""
    yield f"Job {reply['job']} for the model {reply['model']}: {reply['state']}{progress}"
    if reply["result"]:
        yield f"It made version {reply['result']['version']}."
    if reply["error"]:
        yield reply["error"]["detail"]
