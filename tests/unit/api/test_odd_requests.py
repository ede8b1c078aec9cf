"""Well-formed but odd fits and queries, which get further than requests made from a schema alone.

SCHEMA_EXAMPLES raises their number.
"""

import os
import re
from functools import cache
from random import Random

import jsonschema_rs
import pytest

from app.jobs.process import FitTask

NUMBERS = [0, 1, -1, 0.5, 3, 1e-300, 1e-12, 1e12, 1e50, -1e50, 0.1 + 0.2]
LEVELS = ["a", "A", "b", "", "2", "é<", None, True]
SLOW = {"population": 6, "generations": 3, "restarts": 1, "effort": 0.1}
RECIPE = {"$ref": "Recipe-Input"}
PLANS = [*[RECIPE] * 8, {"$ref": "AutoRecipe-Input"}, {"type": "array", "items": RECIPE}]
UNREADABLE = "Column 'kind', sample .* is not a number"
UNFITTABLE = "|".join(
    [
        UNREADABLE,
        r"`(preprocess|local_maxima|transform|baseline|recipe[\w.\[\]]*)`",
        "needs at least|too many for|is wider than|k is \\d+|for continuous columns only",
        "blank or flat|which has no (sqrt|log)|No feature is left|keeps no",
    ]
)
"""The recipe does not suit the samples."""


def invent(schema, shared, draw):
    """Some value that a schema of the recipe allows."""
    if "$ref" in schema:
        return invent(shared[schema["$ref"].rpartition("/")[2]], shared, draw)
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        return invent(draw.choice(branches), shared, draw)
    if "genetic" in schema.get("enum", ()):
        return "local_maxima"  # A genetic search with its defaults is slow.
    if "const" in schema or "enum" in schema:
        return draw.choice(schema.get("enum") or [schema["const"]])
    match schema["type"]:
        case "object":
            fields, needed = schema["properties"], {"kind", *schema.get("required", ())}
            chosen = [name for name in fields if name in needed or draw.random() < 0.25]
            small = {name: value for name, value in SLOW.items() if name in fields}
            return {name: invent(fields[name], shared, draw) for name in chosen} | small
        case "array":
            items = schema.get("prefixItems") or [schema["items"]] * draw.randint(1, 2)
            return [invent(item, shared, draw) for item in items]
        case "integer":
            return schema.get("minimum", 0) + draw.choice([0, 0, 1, 2, 4, 30])
        case "number":
            ends = [schema[key] for key in ("minimum", "maximum") if key in schema]
            return draw.choice([0.01, 0.5, 1, 6, *ends])
    return {"string": "x", "boolean": draw.random() < 0.5, "null": None}[schema["type"]]


def numbers(draw):
    scale, offset = draw.choice(NUMBERS), draw.choice(NUMBERS)
    return draw.choice(
        [
            *[draw.random] * 5,
            lambda: draw.randint(0, 2),
            lambda: draw.choice(NUMBERS),
            lambda: (offset + scale * draw.random()) / 2,
        ]
    )


def sample_maker(draw):
    width, channel, cell = draw.choice([0, 0, 1, 3, 12, 12, 40]), numbers(draw), numbers(draw)
    makers = {
        "x": lambda: None if draw.random() < 0.1 else cell(),
        "kind": lambda: draw.choice(LEVELS),
        "batch": lambda: draw.randint(0, 6),
        "y": draw.choice([numbers(draw), numbers(draw), lambda: draw.choice("pqr")]),
    }
    if width:
        makers["spectrum"] = lambda: [channel() for _ in range(width)]
    return lambda count: [{name: make() for name, make in makers.items()} for _ in range(count)]


@pytest.mark.parametrize("part", range(4))
def test_a_reply_within_its_schema_or_a_refusal(start, monkeypatch, part):
    # In this process, numpy's warnings are errors.
    monkeypatch.setattr(FitTask, "run_apart", lambda task, progress, _: task.run(progress))
    client = start(cores=1)
    document = client.get("/openapi.json").json()
    shared, n_fitted = document["components"]["schemas"], 0

    @cache
    def validator(path, method, status):
        content = document["paths"][path][method]["responses"][str(status)]["content"]
        schema = content["application/json"]["schema"] | {"components": document["components"]}
        return jsonschema_rs.validator_for(schema)

    def call(method, path, body=None, causes=None):
        """It must succeed, or else be refused for one of `causes`."""
        reply = client.request(method, path.format(name="default", id=0), json=body)
        if not reply.is_success:
            detail = reply.json()["detail"]
            assert reply.status_code == 422, (seed, path, detail)
            assert causes, (seed, path, detail)
            assert re.search(causes, detail), (seed, path, detail)
            return None
        validator(path, method, reply.status_code).validate(reply.json())
        return reply.json()

    seeds = range(part, 4 * int(os.environ.get("SCHEMA_EXAMPLES", "15")), 4)
    for seed in seeds:
        draw = Random(seed)
        make = sample_maker(draw)
        fit = {"samples": (known := make(draw.choice([1, 2, 4, 9, 25, 25]))), "target": "y"}
        fit["recipe"] = invent(draw.choice(PLANS), shared, draw)
        fit["validation"] = draw.choice(["auto", "none", 2, 3])
        fit |= draw.choice([{}, {}, {"group": "batch"}, {"columns": {"x": {}, "kind": {}}}])
        if not (report := call("post", "/fit", fit, UNFITTABLE)):
            continue
        n_fitted += 1
        assert report["n_samples"] == len(known)
        asked = {"samples": known, "explain": True, "confidence": 0.5}
        for answer in call("post", "/predict", asked)["predictions"]:
            assert (answer["value"] is None) == (answer["verdict"] == "unusable")
            low, high = answer["interval"] or (answer["value"],) * 2
            assert answer["value"] is None or low <= answer["value"] <= high
        assert len(call("post", "/neighbours", {"samples": known})["results"]) == len(known)
        assert call("post", "/evaluate", {"samples": known})["n_samples"] == len(known)
        assert call("get", "/models/{name}/samples")["total"] == len(known)
        call("get", "/models/{name}/validation")
        new = {"samples": make(3)}
        call("post", "/predict", new, UNREADABLE)
        added = call("post", "/models/{name}/samples", new, f"{UNREADABLE}|{UNFITTABLE}")
        assert not added or added["n_samples"] == len(known) + 3
        retired = call("delete", "/models/{name}/samples/{id}", None, f"last training|{UNFITTABLE}")
        assert not retired or retired["n_samples"] == (added or report)["n_samples"] - 1
    assert n_fitted >= len(seeds) / 8
