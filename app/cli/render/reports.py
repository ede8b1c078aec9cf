"""A model's report, an evaluation and a dry run, as lines for a person to read."""

from collections.abc import Iterable, Iterator

from ...client.call import Json
from ...client.sheet import Sheet
from .recipes import recipe_lines
from .words import STATISTICS, change, count, indented, local_time, pairs, some, title

_COUNTS = {
    "n_outliers": "Outliers, scored",
    "n_unusable": "Unusable, left out",
    "n_in_training": "In the training set",
}
_FITNESS = {"rpd": "RPD", "detection_limit": "Detection limit", "own_error": "Own error"}
_SHARES = ("coverage", "accuracy", "balanced_accuracy")
_OUTCOMES = ("n", "right", "wrong", "ambiguous", "mixture", "unknown")
_ORIGINS = {"user": "", "comparison": ", the best of the candidates", "auto": ", chosen by auto"}
_MOST_CLASSES = 15


def report(reply: Json) -> Iterator[str]:
    yield f"{title(reply)}, fitted {local_time(reply['created'])}"
    yield from pairs(_contents(reply))
    for name, one in reply["targets"].items():
        if len(reply["targets"]) > 1:
            yield from ("", f"== {_target(name, one)}, {count(one['n_samples'], 'sample')}")
        yield from _calibration(one, reply)
    if reply["instruments"]:
        yield from ("", "Other instruments, on their standards held out")
        yield from indented(_instruments(reply["instruments"]).lines())
    if reply["adjustments"]:
        yield from ("", "Biases that are taken off the answers")
        yield from _biases(reply["adjustments"])
    if reply["added"]:
        yield ""
        yield from _added(reply["added"])


def _target(name: str, one: Json) -> str:
    return f"{name} in {one['unit']}" if one["unit"] else name


def _contents(reply: Json) -> Iterator[tuple[str, object]]:
    if len(targets := reply["targets"]) > 1:
        yield "Targets", some(list(targets))
    else:
        yield "Target", f"{_target(reply['target'], reply)} ({reply['task']})"
    if reply["classes"]:
        yield "Classes", some(reply["classes"])
    grouped = f", grouped by {reply['group']}" if reply["group"] else ""
    yield "Samples", f"{reply['n_samples']:,}{grouped}"
    if (join := reply["join"]) and join["column"]:
        yield "References", f"{join['source']}, joined on {join['column']}"
    if spectrum := reply["spectrum"]:
        span = "{:g} to {:g} ".format(*spectrum["range"]) + (spectrum["axis_unit"] or "")
        parts = [count(spectrum["channels"], "channel"), span.strip(), spectrum["signal"]]
        yield "Spectrum", ", ".join(filter(None, parts))
    if reply["columns"]:
        yield "Columns", some([column["name"] for column in reply["columns"]])
    if reply["change"] and reply["change"]["from"]:
        yield "Change", change(reply["change"])
    yield from _history(reply)
    yield "Fingerprint", reply["fingerprint"]


def _history(reply: Json) -> Iterator[tuple[str, object]]:
    """Say who made the version and why, and whether it answers."""
    made = reply["change"] or {}
    for name, value in made.get("new", {}).items():
        yield "Edited", f"{name} from {made['old'][name]} to {value}"
    yield from ((name.capitalize(), made[name]) for name in ("by", "reason") if made.get(name))
    if origin := reply["origin"]:
        yield "Origin", f"an export of {origin['model']}, version {origin['version']}"
    if reply["status"] == "candidate":
        next_steps = "`vicinal compare` tries it, and `vicinal release` puts it to use"
        yield "Status", f"candidate: {next_steps}"


def _calibration(one: Json, reply: Json) -> Iterator[str]:
    matched = one["identification"]
    if not (matched and matched["predicts"]):
        yield from ("", f"Recipe{_ORIGINS[one['chosen_by']]}")
        yield from indented(recipe_lines(one["recipe"]))
        if (kept := one["selected"]) is not None:
            yield from pairs(
                [("Selected", f"{len(kept):,} of {reply['n_features']:,}: {some(kept)}")]
            )
        yield ""
        yield from _validation(one, "group" if reply["group"] else "sample")
    if len(one["candidates"]) > 1:
        yield from ("", "Candidates, on the same folds")
        yield from indented(_candidates(one["candidates"]).lines())
    if matched:
        way = "searching the library" if matched["method"] == "library" else "a model of each class"
        yield from ("", f"Identification, by {way}")
        trials = f"{matched['n_trials']:,} {(matched['chosen_from'] or 'trials').replace('_', ' ')}"
        first = "unknown, as there are no repeats to try"
        if matched["first"] is not None:
            first = f"{matched['first']:.1%} of {trials}"
        limits = matched["limits_from"].replace("_", " ")
        yield from pairs([("Right name first", first), ("Limits from", limits)])


def _validation(one: Json, unit: str) -> Iterator[str]:
    if not (validation := one["validation"]):
        yield "Not validated: its error on new samples is unknown."
        return
    by_folds = validation["scheme"] == "k_fold"
    yield "Validation, " + (
        f"in {validation['folds']} folds" if by_folds else f"leaving one {unit} out"
    )
    yield from _statistics(validation)
    for label, key in ("A tuned PLS", "tuned_pls"), ("The classic kNN", "classic_knn"):
        if peer := one[key]:
            yield from pairs([(label, f"{_headline(peer)}, on the same folds")])
    if fitness := one.get("fitness"):
        yield from pairs((label, fitness[key]) for key, label in _FITNESS.items() if fitness[key])
        yield from ("", fitness["summary"])


def _headline(scores: Json) -> str:
    if "rmse" in scores:
        return "-" if scores["rmse"] is None else f"RMSE {scores['rmse']:.4g}"
    return "-" if scores["accuracy"] is None else f"accuracy {scores['accuracy']:.1%}"


def _instruments(instruments: Json) -> Sheet:
    headings = ["instrument", "method", "standards", "paired", "target", "corrected", "uncorrected"]
    rows = [
        [
            *(name, one["method"], one["n_samples"], one["n_paired"], target),
            *(_headline(errors[key]) for key in ("validation", "uncorrected")),
        ]
        for name, one in instruments.items()
        for target, errors in one["targets"].items()
    ]
    return Sheet(headings, rows)


def evaluation(reply: Json) -> Iterator[str]:
    yield f"{title(reply)}, scored on {count(reply['n'], 'sample')}"
    yield from _scores(reply["targets"])


def dry_run(reply: Json) -> Iterator[str]:
    yield from (f"{title(reply)} is unchanged: this was a dry run.", "")
    if "added" in reply:
        yield from _added(reply["added"])
    else:
        yield "Biases that would be taken off the answers"
        yield from _biases(reply["adjustments"])


def _biases(adjustments: list[Json]) -> Iterator[str]:
    shown = "instrument", "target", "bias", "n_samples", "sep", "widening"
    return indented(Sheet.of(adjustments).only(*shown).lines())


def _added(added: Json) -> Iterator[str]:
    yield f"The {count(added['n_samples'], 'new sample')}, as predicted without them"
    if added["outliers"]:
        yield from pairs([("Unlike the others", some(added["outliers"]))])
    yield from _scores(added["targets"])


def _scores(targets: Json) -> Iterator[str]:
    for name, one in targets.items():
        if len(targets) > 1:
            yield from ("", f"== {_target(name, one)}, {count(one['n_samples'], 'sample')}")
        yield from pairs((label, one[key]) for key, label in _COUNTS.items() if one.get(key))
        yield from _statistics(one)
        if outcomes := one.get("identification"):
            each = outcomes["classes"] if len(outcomes["classes"]) <= _MOST_CLASSES else {}
            listed = [*each.items(), ("(all)", outcomes)]
            rows = [[label, *map(counts.get, _OUTCOMES)] for label, counts in listed]
            yield ""
            yield from indented(Sheet(["identified", *_OUTCOMES], rows).lines())


def _statistics(scores: Json) -> Iterator[str]:
    def figure(name: str) -> object:
        if scores.get(f"{name}_significant"):
            return f"{scores[name]:.4g}, significant"
        return f"{scores[name]:.1%}" if name in _SHARES else scores[name]

    known = (name for name in STATISTICS if scores.get(name) is not None)
    yield from pairs((STATISTICS[name], figure(name)) for name in known)
    confusion = scores.get("confusion")
    if confusion and 0 < len(confusion["labels"]) <= _MOST_CLASSES:
        labels = list(map(str, confusion["labels"]))
        rows = [[label, *row] for label, row in zip(labels, confusion["matrix"], strict=True)]
        yield ""
        yield from indented(Sheet(["true \\ predicted", *labels], rows).lines())


def _candidates(candidates: Iterable[Json]) -> Sheet:
    names = ("rmse", "max_error", "accuracy", "balanced_accuracy")
    rows = [
        [
            *map((one["validation"] or {}).get, names),
            one["n_selected"],
            recipe_lines(one["recipe"])[0],
        ]
        for one in candidates
    ]
    return Sheet([*(STATISTICS[name] for name in names), "Features", "Recipe"], rows)
