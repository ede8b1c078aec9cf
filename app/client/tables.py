"""Each reply's rows, with every value in full, for data frames and spreadsheets."""

from collections.abc import Callable

from pydantic_core import to_json

from ..service.sheets import answer_row, check_cells, target_names, verdict_of
from .call import Json
from .compared import compared
from .explored import explored
from .inspected import inspected
from .sheet import Sheet

PREDICTION_HEADINGS = ("id", "value", "lower", "upper", "probability", "verdict", "flags", "detail")
_NEIGHBOUR_HEADINGS = ("id", "rank", "neighbour", "index", "distance", "target")
_BRIEF = ("model", "version", "created", "task", "target", "n_samples", "n_features")
_SCORES = ("rmse", "r2", "accuracy")
_JOB = ("job", "model", "created", "state", "progress")
# Scripts may read columns by position, so these stay first and in this order.
_STATISTICS = ("n", "rmse", "max_error", "bias", "r2", "accuracy", "balanced_accuracy")
_OF_REPORTS = (
    *_BRIEF,
    "group",
    "chosen_by",
    "neighbour_space",
    "scheme",
    "folds",
    *_STATISTICS,
    "recipe",
)
_OF_SCORES = (
    "model",
    "version",
    "n_outliers",
    "n_unusable",
    "sep",
    "slope",
    "coverage",
    *_STATISTICS,
)
_OF_JOBS = ("job", "model", "state", "progress", "result", "error")
_NULL_OR_NESTED = (
    *("classes", "spectrum", "selected", "validation", "bounds", "identification"),
    *("tuned_pls", "classic_knn", "join", "added", "change"),
    *("fitness", "allowed_error", "reference_error", "specification", "origin"),
)
_MARKS = ("void", "check", "candidate")
_NOTES = ("warnings", "damaged", "skipped")


def table_of(command: str, reply: Json) -> Sheet:
    if reply.keys() == {"job"}:
        return figures(reply)
    return _TABLES.get(command, figures if "recipe" in reply else listing)(reply)


def single_values(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if not isinstance(value, dict | list)}


def listing(reply: Json) -> Sheet:
    """Tabulate any other reply by its first list of objects, or else by its own values."""
    for name, items in reply.items():
        if name not in _NOTES and isinstance(items, list) and items and isinstance(items[0], dict):
            return Sheet.of(map(single_values, items))
    return Sheet.of([single_values(reply)])


def _flags(sample: Json) -> Json:
    flags = sample["flags"]
    codes = dict.fromkeys(flag["code"] for flag in flags)
    return {"flags": " ".join(codes), "detail": " ".join(flag["detail"] for flag in flags)}


def is_accepted(answer: Json) -> bool:
    """Tell whether an answer is `ok`, and passes its specification if it has one."""
    return verdict_of(answer) == "ok" and answer.get("conformity", "pass") == "pass"


def answer_cells(answer: Json) -> Json:
    return answer_row(answer) | check_cells(answer)


def predictions(reply: Json) -> Sheet:
    source = {"model": reply["model"], "version": reply["version"]}
    rows = (answer_cells(one) | source for one in reply["predictions"])
    return Sheet.of(rows, (*PREDICTION_HEADINGS, *source))


def identifications(reply: Json) -> Sheet:
    source = {"model": reply["model"], "version": reply["version"]}
    first = ("id", "identity", "decision", "claimed", "confirmed", "best_hit", "score")
    return Sheet.of((answer_cells(one) | source for one in reply["results"]), first)


def results(reply: Json) -> Sheet:
    def row(one: Json) -> Json:
        targets = [*one.get("targets", ()), *one["references"]]
        references = {f"reference.{name}": one["references"].get(name) for name in targets}
        source = {name: one[name] for name in ("instrument", "version", "fingerprint")}
        answer = {"measured": one["measured"]} | answer_row(one) | references
        return answer | source | target_names(one) | {name: one.get(name, False) for name in marks}

    marks = [name for name in _MARKS if any(one.get(name) for one in reply["results"])]
    return Sheet.of(map(row, reply["results"]), ("id", "measured"))


def neighbour_row(sample: Json, rank: int, one: Json) -> Json:
    cells = sample["id"], rank, one["id"], one["index"], one["distance"], one["target"]
    return dict(zip(_NEIGHBOUR_HEADINGS, cells, strict=True))


def neighbours(reply: Json) -> Sheet:
    rows = []
    for sample in reply["results"]:
        found = [neighbour_row(sample, *pair) for pair in enumerate(sample["neighbours"], 1)]
        rows += [row | _flags(sample) for row in found or [{"id": sample["id"]}]]
    return Sheet.of(rows, _NEIGHBOUR_HEADINGS)


def figures(reply: Json) -> Sheet:
    """Tabulate the single values of a report, an evaluation or a job, with a row a target."""

    def row(fields: Json) -> Json:
        kept = single_values(fields | (fields.get("validation") or {}))
        if "recipe" in fields:
            kept = {name: one for name, one in kept.items() if name not in _NULL_OR_NESTED}
            kept["recipe"] = to_json(fields["recipe"]).decode()
        return kept

    reply = reply if "recipe" in reply else reply | reply.get("added", {})
    rows = [row(reply)]
    if len(targets := reply.get("targets", {})) > 1:
        shared = {name: one for name, one in reply.items() if name not in targets[reply["target"]]}
        rows = [row(shared | one | {"target": name}) for name, one in targets.items()]
    first = _OF_REPORTS if "recipe" in reply else _OF_SCORES if "n" in reply else _OF_JOBS
    return Sheet.of(rows, [name for name in first if name in rows[0]])


def _brief(one: Json) -> Json:
    scores = {name: (one["validation"] or {}).get(name) for name in _SCORES}
    lists = {name: ", ".join(one[name]) for name in ("targets", "instruments")}
    return {name: one[name] for name in (*_BRIEF, "fingerprint")} | scores | lists


def models(reply: Json) -> Sheet:
    return Sheet.of(map(_brief, reply["models"]), (*_BRIEF, *_SCORES))


def versions(reply: Json) -> Sheet:
    rows = (
        _brief(one)
        | {"status": "" if one["status"] == "earlier" else one["status"]}
        | {"change": one["change"] and one["change"]["kind"]}
        for one in reply["versions"]
    )
    return Sheet.of(rows, (*_BRIEF, *_SCORES, "status"))


def jobs(reply: Json) -> Sheet:
    rows = (
        {name: one[name] for name in _JOB}
        | {"version": (one["result"] or {}).get("version")}
        | {"error": (one["error"] or {}).get("detail")}
        for one in reply["jobs"]
    )
    return Sheet.of(rows, _JOB)


def held_out(reply: Json) -> Sheet:
    return Sheet.of(reply["predictions"], ("id", "index", "target", "value"))


def importance(reply: Json) -> Sheet:
    columns = {"feature": reply["features"], "importance": reply["importance"], "vip": reply["vip"]}
    if isinstance(coefficients := reply["coefficients"], dict):
        columns |= {f"coefficient.{label}": one for label, one in coefficients.items()}
    else:
        columns["coefficient"] = coefficients
    # The intercept is a column, so that every row stays a feature.
    n_features = len(reply["features"])
    if isinstance(intercept := reply["intercept"], dict):
        columns |= {f"intercept.{label}": [one] * n_features for label, one in intercept.items()}
    elif intercept is not None:
        columns["intercept"] = [intercept] * n_features
    kept = {name: column for name, column in columns.items() if column is not None}
    return Sheet(list(kept), list(zip(*kept.values(), strict=True)))


def chart_points(reply: Json) -> Sheet:
    rows = (
        {name: chart[name] for name in ("kind", "target", "instrument")}
        | point
        | {"rules": " ".join(point["rules"]), "centre": chart["centre"]}
        | dict(zip(("lower_action", "upper_action"), chart["action"] or (None, None), strict=True))
        for chart in reply["charts"]
        for point in chart["points"]
    )
    return Sheet.of(rows, ("kind", "target", "instrument", "id", "measured", "value", "rules"))


def alarms(reply: Json) -> Sheet:
    rows = (
        single_values(one) | alarm for one in reply["models"] for alarm in one["alarms"] or [{}]
    )
    return Sheet.of(rows, ("model", "version", "state", "code", "target", "instrument", "since"))


def matches(reply: Json) -> Sheet:
    return Sheet.of([single_values(reply) | {"unmatched": ", ".join(reply["unmatched"])}])


def training_samples(reply: Json) -> Sheet:
    samples = reply["samples"]
    headings = ["id", "index", "target", *(samples[0]["columns"] if samples else ())]
    rows = [[one["id"], one["index"], one["target"], *one["columns"].values()] for one in samples]
    others = list(samples[0]["targets"]) if samples and len(samples[0]["targets"]) > 1 else []
    rows = [
        [*row, *map(one["targets"].get, others)] for row, one in zip(rows, samples, strict=True)
    ]
    return Sheet([*headings, *(f"target.{name}" for name in others)], rows)


_TABLES: dict[str, Callable[[Json], Sheet]] = {
    "predict": predictions,
    "neighbours": neighbours,
    "identify": identifications,
    "evaluate": figures,
    "add": figures,
    "importance": importance,
    "results": results,
    "references": matches,
    "monitor": chart_points,
    "alarms": alarms,
    "jobs": jobs,
    "inspect": inspected,
    "explore": explored,
    "compare": compared,
    "models": models,
    "validation": held_out,
    "samples": training_samples,
    "versions": versions,
    "job": figures,
    "cancel": figures,
}
