"""A model's report and an evaluation, as lines for a person to read."""

from collections.abc import Iterator
from typing import Any

from ...client.call import Json
from ...client.sheet import Sheet, show
from ...core.methods.recipe import Recipe
from .words import count, local_time, pairs, title

_STATISTICS = {
    "rmse": "RMSE",
    "sep": "SEP",
    "max_error": "Largest error",
    "bias": "Bias",
    "slope": "Slope",
    "r2": "R2",
    "coverage": "In their interval",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
}
_SHARES = ("coverage", "accuracy", "balanced_accuracy")
_ORIGINS = {"user": "", "comparison": ", the best of the candidates", "auto": ", chosen by auto"}
_NAMING_PARAMETERS = ("window", "derivative", "components", "hidden")
_MOST_LISTED, _MOST_CLASSES = 25, 15


def report(reply: Json) -> Iterator[str]:
    yield f"{title(reply)}, fitted {local_time(reply['created'])}"
    yield from pairs(_contents(reply))
    yield from ("", f"Recipe{_ORIGINS[reply['chosen_by']]}")
    yield from (f"  {line}" for line in _recipe_lines(reply["recipe"]))
    yield ""
    if validation := reply["validation"]:
        left_out = "group" if reply["group"] else "sample"
        by_folds = validation["scheme"] == "k_fold"
        scheme = f"in {validation['folds']} folds" if by_folds else f"leaving one {left_out} out"
        yield f"Validation, {scheme}"
        yield from _statistics(validation)
    else:
        yield "Not validated: its error on new samples is unknown."
    if len(reply["candidates"]) > 1:
        yield from ("", "Candidates, on the same folds")
        yield from (f"  {line}" for line in _candidates(reply["candidates"]).lines())


def evaluation(reply: Json) -> Iterator[str]:
    yield f"{title(reply)}, scored on {count(reply['n'], 'sample')}"
    doubtful = {"Outliers, scored": reply["n_outliers"], "Unusable, left out": reply["n_unusable"]}
    yield from pairs((name, number) for name, number in doubtful.items() if number)
    yield from _statistics(reply)


def _some(values: list[Any]) -> str:
    shown = ", ".join(
        f"{one:g}" if isinstance(one, float) else str(one) for one in values[:_MOST_LISTED]
    )
    return shown + (f" and {len(values) - _MOST_LISTED:,} more" if values[_MOST_LISTED:] else "")


def _contents(reply: Json) -> Iterator[tuple[str, object]]:
    yield "Target", f"{reply['target']} ({reply['task']})"
    if reply["classes"]:
        yield "Classes", _some(reply["classes"])
    grouped = f", grouped by {reply['group']}" if reply["group"] else ""
    yield "Samples", f"{reply['n_samples']:,}{grouped}"
    if spectrum := reply["spectrum"]:
        low, high = spectrum["range"]
        yield "Spectrum", f"{count(spectrum['channels'], 'channel')}, {low:g} to {high:g}"
    if reply["columns"]:
        yield "Columns", _some([column["name"] for column in reply["columns"]])
    if (selected := reply["selected"]) is not None:
        yield "Selected", f"{len(selected):,} of {reply['n_features']:,}: {_some(selected)}"


def _statistics(scores: Json) -> Iterator[str]:
    def figure(name: str) -> object:
        is_share = name in _SHARES and scores[name] is not None
        return f"{scores[name]:.1%}" if is_share else scores[name]

    known = (name for name in _STATISTICS if scores.get(name) is not None)
    yield from pairs((_STATISTICS[name], figure(name)) for name in known)
    confusion = scores.get("confusion")
    if confusion and len(confusion["labels"]) <= _MOST_CLASSES:
        labels = list(map(str, confusion["labels"]))
        rows = [[label, *row] for label, row in zip(labels, confusion["matrix"], strict=True)]
        yield ""
        yield from (f"  {line}" for line in Sheet(["true \\ predicted", *labels], rows).lines())


def _candidates(candidates: list[Json]) -> Sheet:
    names = ("rmse", "max_error", "accuracy", "balanced_accuracy")
    rows = [
        [
            *map((one["validation"] or {}).get, names),
            one["n_selected"],
            _recipe_lines(one["recipe"])[0],
        ]
        for one in candidates
    ]
    return Sheet([*(_STATISTICS[name] for name in names), "Features", "Recipe"], rows)


def _recipe_lines(recipe: Json) -> list[str]:
    if recipe["learner"]["kind"] != "ensemble":
        return [_steps(recipe)]
    leaves = list(Recipe.model_validate(recipe).leaves())
    members = (f"{share:5.0%}  {_steps(leaf.model_dump(mode='json'))}" for leaf, share in leaves)
    return [f"ensemble of {len(leaves)}", *members]


def _steps(recipe: Json) -> str:
    """In the order applied, with the parameters that tell recipes apart. --json has the rest."""
    methods = [*recipe["preprocess"], recipe["normalise"], recipe["select"], recipe["project"]]
    steps = [_method(method) for method in methods if method["kind"] != "none"]
    if recipe["attribute_weights"] == "learned":
        steps.append("learned weights")
    search = []
    if recipe["learner"]["kind"] in ("knn", "local_pls"):
        search = [f"k {recipe['k']}", recipe["distance"]]
    transform = "" if recipe["transform"] == "none" else f" on {recipe['transform']} of the target"
    return " > ".join([*steps, _method(recipe["learner"], *search)]) + transform


def _method(method: Json, *more: str) -> str:
    given = [f"{name} {show(method[name])}" for name in _NAMING_PARAMETERS if method.get(name)]
    ranges = (f"{low:g} to {high:g}" for low, high in method.get("ranges", ()))
    details = ", ".join([*given, *ranges, *more])
    return f"{method['kind']} ({details})" if details else str(method["kind"])
