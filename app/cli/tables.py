"""Each reply's rows, with every value in full."""

from typing import Any

from pydantic_core import to_json

from .request import Reply
from .sheet import Sheet

PREDICTION_HEADINGS = ("id", "value", "lower", "upper", "probability", "verdict", "flags", "detail")
_NEIGHBOUR_HEADINGS = ("id", "rank", "neighbour", "index", "distance", "target")
_BRIEF = ("model", "version", "created", "task", "target", "n_samples", "n_features")
_SCORES = ("rmse", "r2", "accuracy")


def _flags(sample: Reply) -> list[str]:
    flags = sample["flags"]
    codes = dict.fromkeys(flag["code"] for flag in flags)
    return [" ".join(codes), " ".join(flag["detail"] for flag in flags)]


def prediction_row(one: Reply) -> list[Any]:
    """Labels are text, so that a table does not round them."""
    chances = one["probabilities"]
    value = str(one["value"]) if chances else one["value"]
    interval = one["interval"] or (None, None)
    chance = max(chances.values()) if chances else None
    return [one["id"], value, *interval, chance, one["verdict"], *_flags(one)]


def predictions(reply: Reply) -> Sheet:
    source = [reply["model"], reply["version"]]
    rows = [[*prediction_row(one), *source] for one in reply["predictions"]]
    return Sheet((*PREDICTION_HEADINGS, "model", "version"), rows)


def _neighbour_row(sample: Reply, rank: int, one: Reply) -> list[Any]:
    return [sample["id"], rank, one["id"], one["index"], one["distance"], one["target"]]


def neighbours(reply: Reply) -> Sheet:
    rows = []
    for sample in reply["results"]:
        found = [_neighbour_row(sample, *pair) for pair in enumerate(sample["neighbours"], 1)]
        rows += [[*row, *_flags(sample)] for row in found or [[sample["id"], *[None] * 5]]]
    return Sheet((*_NEIGHBOUR_HEADINGS, "flags", "detail"), rows)


def explanations(reply: Reply) -> Sheet:
    def cause(part: Reply) -> str:
        place = "{:g} to {:g}".format(*part["band"]) if part["band"] else part["column"]
        return f"{place} ({part['share']:.0%})"

    rows = [
        [
            *_neighbour_row(sample, rank, one),
            one["weight"],
            ", ".join(map(cause, one["contributions"][:3])),
        ]
        for sample in reply["predictions"]
        for rank, one in enumerate(sample.get("neighbours", ()), 1)
    ]
    return Sheet((*_NEIGHBOUR_HEADINGS, "weight", "differs most in"), rows)


def figures(reply: Reply) -> Sheet:
    """One row of a report's, evaluation's or job's single values."""
    flat = reply | (reply.get("validation") or {})
    kept = {name: value for name, value in flat.items() if not isinstance(value, dict | list)}
    if "recipe" in reply:
        for name in ("classes", "spectrum", "selected", "validation"):
            kept.pop(name, None)  # These are single values only when they are null.
        kept["recipe"] = to_json(reply["recipe"]).decode()
    return Sheet(list(kept), [list(kept.values())])


def _briefs(briefs: list[Reply]) -> list[list[Any]]:
    return [
        [*(one[name] for name in _BRIEF), *map((one["validation"] or {}).get, _SCORES)]
        for one in briefs
    ]


def models(reply: Reply) -> Sheet:
    return Sheet((*_BRIEF, *_SCORES), _briefs(reply["models"]))


def versions(reply: Reply) -> Sheet:
    rows = [
        [*row, "current" if row[1] == reply["current"] else ""]
        for row in _briefs(reply["versions"])
    ]
    return Sheet((*_BRIEF, *_SCORES, "status"), rows)


def held_out(reply: Reply) -> Sheet:
    headings = ("id", "index", "target", "value")
    return Sheet(headings, [[one[name] for name in headings] for one in reply["predictions"]])


def training_samples(reply: Reply) -> Sheet:
    samples = reply["samples"]
    headings = ["id", "index", "target", *(samples[0]["columns"] if samples else ())]
    rows = [[one["id"], one["index"], one["target"], *one["columns"].values()] for one in samples]
    return Sheet(headings, rows)


def named_values(reply: Reply) -> Sheet:
    """An inspection without its spectra."""
    samples = reply["samples"]
    headings = [*list(samples[0])[:1], *reply["columns"]] if samples else list(reply["columns"])
    return Sheet(headings, [[one[name] for name in headings] for one in samples])


def inspected(reply: Reply) -> Sheet:
    """One spectrum a row, or, where they differ in axis, one point a row."""
    named = named_values(reply)
    pairs = list(zip(named.rows, reply["samples"], strict=True))
    spectra = [one["spectrum"] for _, one in pairs if isinstance(one.get("spectrum"), list)]
    if not spectra:
        return named
    if any(
        isinstance(one.get("axis"), list) or len(one["spectrum"]) != len(spectra[0])
        for _, one in pairs
    ):
        rows = [
            [*row, *point]
            for row, one in pairs
            for point in zip(axis_of(one, reply), one["spectrum"], strict=True)
        ]
        return Sheet([*named.headings, "axis", "value"], rows)
    headings = [*named.headings, *axis_of(pairs[0][1], reply)]
    return Sheet(headings, [[*row, *one["spectrum"]] for row, one in pairs])


def axis_of(sample: Reply, inspection: Reply) -> list[Any]:
    own = sample.get("axis")
    if isinstance(own, list):
        return own
    return inspection["axis"] or list(range(len(sample["spectrum"])))
