"""Well-formed but odd fits and queries, which get further than requests made from a schema alone.

SCHEMA_EXAMPLES raises their number.
"""

import os
from random import Random

import jsonschema_rs
import pytest

from app.jobs.process import FitTask

NUMBERS = [0, 1, -1, 0.5, 3, 1e-300, 1e-12, 1e12, 1e50, -1e50, 0.1 + 0.2]
LEVELS = ["a", "A", "b", "", "2", "é<", None, True]
SLOW = {"population": 6, "generations": 3, "restarts": 1, "effort": 0.1}
RECIPE = {"$ref": "Recipe-Input"}
PLANS = [*[RECIPE] * 8, {"$ref": "AutoRecipe"}, {"type": "array", "items": RECIPE}]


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
    monkeypatch.setattr(FitTask, "run_apart", lambda order, progress, _: order.run(progress))
    client = start(cores=1)
    document = client.get("/openapi.json").json()
    shared, n_fitted = document["components"]["schemas"], 0

    def call(method, path, body=None):
        reply = client.request(method, path.format(name="default", id=0), json=body)
        assert reply.status_code in (200, 201, 413, 422), (seed, path, reply.text)
        if reply.is_success:
            described = document["paths"][path][method]["responses"][str(reply.status_code)]
            schema = described["content"]["application/json"]["schema"]
            jsonschema_rs.validate(schema | {"components": document["components"]}, reply.json())
        return reply.is_success

    for seed in range(part, 4 * int(os.environ.get("SCHEMA_EXAMPLES", "25")), 4):
        draw = Random(seed)
        make = sample_maker(draw)
        fit = {"samples": make(draw.choice([1, 2, 4, 9, 25, 25])), "target": "y"}
        fit["recipe"] = invent(draw.choice(PLANS), shared, draw)
        fit["validation"] = draw.choice(["auto", "none", 2, 3])
        fit |= draw.choice([{}, {}, {"group": "batch"}, {"columns": {"x": {}, "kind": {}}}])
        if call("post", "/fit", fit):
            n_fitted += 1
            queries = {"samples": make(3) + fit["samples"][:1]}
            call("post", "/predict", queries | {"explain": True, "confidence": 0.5})
            call("post", "/neighbours", queries)
            call("post", "/evaluate", queries)
            call("get", "/models/{name}/validation")
            call("get", "/models/{name}/samples")
            call("post", "/models/{name}/samples", queries)
            call("delete", "/models/{name}/samples/{id}")
    assert n_fitted
