"""A recipe in words, for the dossier's appendix."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ....core.methods.recipe import Recipe
from .words import capitalised, count, limits, number

_MOST_FEATURES = 12
_DERIVATIVES = ["smoothing", *(f"{n} derivative" for n in ("first", "second", "third", "fourth"))]
_DISTANCES = {
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "cosine": "cosine",
    "correlation": "correlation",
}
_KERNELS = {"rbf": "Gaussian", "matern": "Matérn"}
_TRANSFORMS = {"sqrt": "square root", "log": "logarithm"}


class Member(NamedTuple):
    """One calculation of a recipe. A recipe that is no ensemble has only one."""

    share: float
    preprocessing: list[str]
    calculation: list[str]


def describe_members(recipe: Recipe) -> list[Member]:
    """Describe each member, the weightiest first."""
    members = [
        Member(share, _sentences(_preprocessing(leaf)), _sentences(_calculation(leaf)))
        for leaf, share in recipe.leaves()
    ]
    return sorted(members, key=lambda member: -member.share)


def _sentences(phrases: Iterator[str]) -> list[str]:
    return [f"{capitalised(phrase)}." for phrase in phrases]


def _setting(value: Any) -> str:
    return "chosen in the fit" if value in ("auto", None) else number(value)


def _preprocessing(recipe: Recipe) -> Iterator[str]:
    parts = recipe.model_dump()
    yield from map(_step, parts["preprocess"])
    for stage, describe in ("normalise", _scaling), ("select", _selection), ("project", _scores):
        if parts[stage]["kind"] != "none":
            yield describe(parts[stage])


def _step(step: dict[str, Any]) -> str:
    match step:
        case {"kind": "crop", "ranges": ranges}:
            return f"only the channels from {', and from '.join(map(limits, ranges))}"
        case {"kind": "savgol", "window": window, "order": order, "derivative": derivative}:
            what = _DERIVATIVES[derivative]
            return f"Savitzky-Golay {what}, over {window} channels, of degree {order}"
        case {"kind": "msc", "order": 0}:
            return "multiplicative scatter correction"
        case {"kind": "msc", "order": order}:
            return f"extended multiplicative scatter correction, of degree {order}"
        case {"kind": "baseline", "method": "modpoly", "order": order}:
            return f"removal of a baseline, by a polynomial of degree {order} under the peaks"
        case {"kind": "baseline", "smoothness": smoothness, "asymmetry": asymmetry}:
            return (
                "removal of a baseline, by asymmetric least squares with a smoothness of "
                f"{number(smoothness)} and an asymmetry of {number(asymmetry)}"
            )
    return {
        "snv": "standard normal variate",
        "unit_norm": "scaling of each spectrum to a length of 1",
    }[step["kind"]]


def _scaling(scaling: dict[str, Any]) -> str:
    if scaling["kind"] == "minmax":
        held = ", and held within it" if scaling["clip"] else ""
        return f"each variable is scaled to the range of the known samples{held}"
    if scaling["kind"] == "zscore":
        return "each variable is centred, and divided by its standard deviation"
    what = "standardised variables" if scaling["standardise"] else "variables"
    bands = " and then ".join(map(str, scaling["bands"]))
    return f"the {what} are weighted by what they tell of the target, a spectrum in {bands} bands"


def _selection(selection: dict[str, Any]) -> str:
    if selection["kind"] == "genetic":
        return (
            f"a genetic search selects the variables, with {selection['population']} trials in "
            f"each of up to {count(selection['generations'], 'generation')}"
        )
    if selection["kind"] == "local_maxima":
        sample = selection["reference"]
        whose = "the purest sample or of each class" if sample is None else f"the sample {sample}"
        return f"only the channels at the peaks of {whose}"
    features = selection["features"]
    names = ", ".join(map(_feature, features[:_MOST_FEATURES]))
    rest = len(features) - _MOST_FEATURES
    return f"only these variables: {names}" + (f" and {rest:,} more" if rest > 0 else "")


def _feature(feature: str | float | tuple[float, float]) -> str:
    if isinstance(feature, tuple):
        return limits(feature)
    return feature if isinstance(feature, str) else number(feature, 7)


def _scores(projection: dict[str, Any]) -> str:
    kind = {"pca": "principal components", "pls": "PLS components"}[projection["kind"]]
    whitened = ", each scaled to the same variance" if projection["whiten"] else ""
    return f"reduction to {kind} ({_setting(projection['components'])}){whitened}"


def _calculation(recipe: Recipe) -> Iterator[str]:
    yield _learner(recipe)
    if recipe.sole_learner.uses_neighbours:
        alike = recipe.weighting == "uniform"
        yield (
            f"nearness is by {_DISTANCES[recipe.distance]} distance, and "
            + ("all count alike" if alike else "the nearer count more")
        )
    if recipe.attribute_weights == "learned":
        yield "each variable's weight in the distance is learned"
    if recipe.missing_values == "impute":
        yield "a known sample's missing value is taken as the mean"
    if recipe.transform != "none":
        yield f"it is fitted to the {_TRANSFORMS[recipe.transform]} of the target"
    if recipe.fades:
        yield "it fades for unfamiliar samples"
    if recipe.tolerance is not None:
        yield f"its usual error is {number(recipe.tolerance, 3)}"


def _learner(recipe: Recipe) -> str:
    learner = recipe.sole_learner.model_dump()
    k = recipe.k
    nearest = count(k, "nearest known sample") if isinstance(k, int) else "nearest known samples"
    components, penalty = learner.get("components"), _setting(learner.get("penalty"))
    size = f" with {count(components, 'component')}" if isinstance(components, int) else ""
    match learner["kind"]:
        case "knn":
            return f"the mean or vote of the {nearest}"
        case "pls":
            return f"partial least squares regression{size}"
        case "local_pls":
            return f"partial least squares regression{size}, fitted anew on the {nearest}"
        case "ridge":
            return f"ridge regression (penalty {penalty})"
        case "kernel_ridge":
            kind = "robust kernel" if learner["robust"] else "kernel"
            shape = f"{_KERNELS[learner['kernel']]}, width {_setting(learner['width'])}"
            return f"{kind} ridge regression ({shape}, penalty {penalty})"
    return (
        f"a neural network with {count(learner['hidden'], 'hidden unit')} (penalty {penalty}), "
        f"the best of {count(learner['restarts'], 'start')}"
    )
