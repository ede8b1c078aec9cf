"""What a model says of samples."""

from collections import Counter
from collections.abc import Iterator

from ...client import tables
from ...client.call import Json
from .words import count, title

_MOST_NOTES = 20


def _notes(samples: list[Json]) -> Iterator[str]:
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


def predictions(reply: Json) -> Iterator[str]:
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


def neighbours(reply: Json) -> Iterator[str]:
    sheet = tables.neighbours(reply)
    yield from (title(reply), "")
    yield from sheet.only(*sheet.headings[:-1]).lines()
    yield from _notes(reply["results"])
