"""Lists of models, versions, samples and jobs."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...client import tables
from ...client.call import Json
from ...client.sheet import Sheet
from .words import count, local_time, title

_MOST_INSPECTED, _MOST_INSPECTED_COLUMNS = 20, 12


def _briefs(sheet: Sheet) -> Iterator[str]:
    when = sheet.headings.index("created")
    rows = [[*row[:when], local_time(row[when]), *row[when + 1 :]] for row in sheet.rows]
    return Sheet([name.removeprefix("n_") for name in sheet.headings], rows).lines()


def models(reply: Json) -> Iterable[str]:
    if not reply["models"]:
        return ["There are no models here. Make one with `vicinal fit`, or check --models."]
    return _briefs(tables.models(reply))


def versions(reply: Json) -> Iterator[str]:
    return _briefs(tables.versions(reply))


def held_out(reply: Json) -> Iterator[str]:
    yield from (f"{title(reply)}: each sample's value while it was held out", "")
    yield from tables.held_out(reply).lines(alike=("target", "value"))


def training_samples(reply: Json) -> Iterator[str]:
    shown, total = len(reply["samples"]), reply["total"]
    more = ". --offset and --limit choose others" if shown < total else ""
    yield from (f"{title(reply)}: {shown:,} of {count(total, 'sample')}{more}", "")
    yield from tables.training_samples(reply).lines()


def inspection(reply: Json) -> Iterator[str]:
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


def job(reply: Json) -> Iterator[str]:
    progress = f", {reply['progress']:.0%}" if reply["state"] == "running" else ""
    yield f"Job {reply['job']} for the model {reply['model']}: {reply['state']}{progress}"
    if reply["result"]:
        yield f"It made version {reply['result']['version']}."
    if reply["error"]:
        yield reply["error"]["detail"]
