"""Each reply's rows, with every value in full, for data frames and spreadsheets."""

from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

from ..service.sheets import answer_row
from .call import Json
from .sheet import Sheet

PREDICTION_HEADINGS = ("id", "value", "lower", "upper", "probability", "verdict", "flags", "detail")
_NEIGHBOUR_HEADINGS = ("id", "rank", "neighbour", "index", "distance", "target")
_BRIEF = ("model", "version", "created", "task", "target", "n_samples", "n_features")
_SCORES = ("rmse", "r2", "accuracy")
_NOTES = ("warnings", "damaged", "skipped")


def table_of(command: str, reply: Json) -> Sheet:
    if reply.keys() == {"job"}:
        return figures(reply)
    return _TABLES.get(command, figures if "recipe" in reply else listing)(reply)


def single_values(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if not isinstance(value, dict | list)}


def listing(reply: Json) -> Sheet:
    """For a reply with no table of its own: its first list of objects, or else its own values."""
    for name, items in reply.items():
        if name not in _NOTES and isinstance(items, list) and items and isinstance(items[0], dict):
            return Sheet.of(map(single_values, items))
    return Sheet.of([single_values(reply)])


def _flags(sample: Json) -> list[str]:
    flags = sample["flags"]
    codes = dict.fromkeys(flag["code"] for flag in flags)
    return [" ".join(codes), " ".join(flag["detail"] for flag in flags)]


def verdict_of(answer: Json) -> str:
    """`ok`, or what is in doubt about a prediction or an identification."""
    if "hits" not in answer:
        return str(answer["verdict"])
    if answer["confirmed"] is not None:
        return "ok" if answer["confirmed"] else "not_confirmed"
    return "ok" if answer["decision"] == "identified" else str(answer["decision"])


def answer_cells(answer: Json) -> Json:
    checks = answer.get("diagnostics", {})
    row = answer_row(answer) | ({"novelty": answer["novelty"]} if checks else {})
    for name, check in checks.items():
        row |= {name: check["value"], f"{name}.limit": check["limit"]}
    return row


def predictions(reply: Json) -> Sheet:
    source = {"model": reply["model"], "version": reply["version"]}
    rows = (answer_cells(one) | source for one in reply["predictions"])
    return Sheet.of(rows, (*PREDICTION_HEADINGS, *source))


def _neighbour_row(sample: Json, rank: int, one: Json) -> list[Any]:
    return [sample["id"], rank, one["id"], one["index"], one["distance"], one["target"]]


def neighbours(reply: Json) -> Sheet:
    rows = []
    for sample in reply["results"]:
        found = [_neighbour_row(sample, *pair) for pair in enumerate(sample["neighbours"], 1)]
        rows += [[*row, *_flags(sample)] for row in found or [[sample["id"], *[None] * 5]]]
    return Sheet((*_NEIGHBOUR_HEADINGS, "flags", "detail"), rows)


def explanations(reply: Json) -> Sheet:
    def cause(part: Json) -> str:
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


def figures(reply: Json) -> Sheet:
    """One row of a report's, evaluation's or job's single values."""
    flat = reply | (reply.get("validation") or {})
    kept = single_values(flat)
    if "recipe" in reply:
        for name in ("classes", "spectrum", "selected", "validation"):
            kept.pop(name, None)  # These are single values only when they are null.
        kept["recipe"] = to_json(reply["recipe"]).decode()
    return Sheet(list(kept), [list(kept.values())])


def _briefs(briefs: list[Json]) -> list[list[Any]]:
    return [
        [*(one[name] for name in _BRIEF), *map((one["validation"] or {}).get, _SCORES)]
        for one in briefs
    ]


def models(reply: Json) -> Sheet:
    return Sheet((*_BRIEF, *_SCORES), _briefs(reply["models"]))


def versions(reply: Json) -> Sheet:
    rows = [
        [*row, "current" if row[1] == reply["current"] else ""]
        for row in _briefs(reply["versions"])
    ]
    return Sheet((*_BRIEF, *_SCORES, "status"), rows)


def held_out(reply: Json) -> Sheet:
    headings = ("id", "index", "target", "value")
    return Sheet(headings, [[one[name] for name in headings] for one in reply["predictions"]])


def training_samples(reply: Json) -> Sheet:
    samples = reply["samples"]
    headings = ["id", "index", "target", *(samples[0]["columns"] if samples else ())]
    rows = [[one["id"], one["index"], one["target"], *one["columns"].values()] for one in samples]
    return Sheet(headings, rows)


def named_values(reply: Json) -> Sheet:
    """An inspection without its spectra."""
    samples = reply["samples"]
    headings = [*list(samples[0])[:1], *reply["columns"]] if samples else list(reply["columns"])
    return Sheet(headings, [[one[name] for name in headings] for one in samples])


def inspected(reply: Json) -> Sheet:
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


def axis_of(sample: Json, inspection: Json) -> list[Any]:
    own = sample.get("axis")
    if isinstance(own, list):
        return own
    return inspection["axis"] or list(range(len(sample["spectrum"])))


_TABLES: dict[str, Callable[[Json], Sheet]] = {
    "predict": predictions,
    "neighbours": neighbours,
    "evaluate": figures,
    "inspect": inspected,
    "models": models,
    "validation": held_out,
    "samples": training_samples,
    "versions": versions,
    "job": figures,
    "cancel": figures,
}
