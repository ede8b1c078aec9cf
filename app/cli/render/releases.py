"""A comparison of two versions, and releases, as lines for a person to decide from."""

from collections.abc import Iterable, Iterator

from ...client.call import Json
from ...client.sheet import Sheet, show
from .words import STATISTICS, count, indented, local_time, pairs, some, title

_BASES = {
    "samples": "the samples sent",
    "results": "checked results",
    "validation": "the held-out errors of the samples that both have",
}
_LONGEST_VALUE = 70
_MOST_EDITS = 8


def comparison(reply: Json) -> Iterator[str]:
    names = {side: f"version {reply[side]['version']} ({reply[side]['status']})" for side in "ab"}
    yield f"Model {reply['model']}: {names['a']} and {names['b']}, on {_BASES[reply['basis']]}"
    for name, one in reply["targets"].items():
        unit = f" in {one['unit']}" if one["unit"] else ""
        yield from ("", f"{name}{unit}, {count(one['n_samples'], 'sample')}")
        if one["n_samples"]:
            rows = [
                [label, show(one["a"][key]), show(one["b"][key])]
                for key, label in STATISTICS.items()
                if key in one["a"]
            ]
            yield from indented(Sheet(["", names["a"], names["b"]], rows).lines())
            yield f"  {_verdict(reply, one['better'])} (p = {one['p_value']:.2g})."
    yield from ("", f"From version {reply['a']['version']} to {reply['b']['version']}")
    yield from list(pairs(_differences(reply))) or ["  The same samples and recipe."]
    yield from ("", _conclusion(reply))


def _verdict(reply: Json, better: str | None) -> str:
    return f"Version {reply[better]['version']} is better" if better else "No clear difference"


def _conclusion(reply: Json) -> str:
    if not reply["n_samples"]:
        return "There is nothing to compare the versions on."
    if not reply["better"] and any(one["better"] for one in reply["targets"].values()):
        return "Each version is better for some target."
    if not reply["better"]:
        return "There is no clear difference between the versions."
    return f"{_verdict(reply, reply['better'])}."


def _differences(reply: Json) -> Iterator[tuple[str, str]]:
    differences = reply["differences"]
    for kind in "added", "retired", "edited":
        if ids := differences[kind]:
            yield kind.capitalize(), f"{count(len(ids), 'sample')}: {some(ids, 8)}"
    for one in reply["edits"][:_MOST_EDITS]:
        old, new = ("empty" if one[side] is None else one[side] for side in "ab")
        yield "", f"{one['id']}: {one['column']} {old} -> {new}"
    for name, values in differences["recipe"].items():
        before, after = (_briefly(values[side]) for side in "ab")
        change = "other settings" if before == after else f"{before} -> {after}"
        yield "Recipe", f"{name}: {change}"


def _briefly(value: object) -> str:
    """Word a field of a recipe. A method with many settings is named by its kind alone."""
    if isinstance(value, list):
        return ", ".join(map(_briefly, value)) or "none"
    if not isinstance(value, dict):
        return show(value)
    kind = str(value.get("kind", "set"))
    settings = (f"{key} {show(one)}" for key, one in value.items() if key != "kind" and one)
    words = ", ".join(settings)
    return f"{kind} ({words})" if 0 < len(words) <= _LONGEST_VALUE else kind


def released(reply: Json) -> Iterator[str]:
    yield f"{title(reply)} is released, and answers from now on."
    entries = (
        ("By", reply["by"]),
        ("Reason", reply["reason"]),
        ("Fingerprint", reply["fingerprint"]),
    )
    yield from pairs(entry for entry in entries if entry[1])


def releases(reply: Json) -> Iterable[str]:
    if not reply["releases"]:
        return [f"The model {reply['model']} was never released, so each change answers at once."]
    rows = (one | {"time": local_time(one["time"])} for one in reply["releases"])
    return Sheet.of(rows).only("version", "time", "by", "reason").lines()
