"""Each operation has its route, command, method and documentation, and none lags behind."""

import inspect
import re
from datetime import datetime
from typing import get_args

import click
import pytest

from app import Client
from app.cli.commands import PURPOSES, vicinal
from app.cli.inputs import OPTION, PAIRS
from app.client import methods, replies
from app.client.reply import Fields
from app.operations import COMMANDS, OPERATIONS, Operation
from benchmarks.support.paths import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def gaps(operation, document):
    """What the operation lacks."""
    path, name = operation.path.replace(":path", ""), operation.command
    has = {
        "route": operation.method.lower() in document["paths"].get(path, ()),
        "api.md": f"{operation.method} {path}" in page("api.md"),
    }
    if name:
        method = name.replace("-", "_")
        has["command"] = name in PURPOSES
        has["method"] = callable(getattr(Client, method, None))
        has["command-line.md"] = bool(re.search(rf"`vicinal {name}[ `]", page("command-line.md")))
        has["python.md"] = f"`{method}(" in page("python.md")
    return [what for what, found in has.items() if not found]


def test_every_operation_is_offered_and_documented_in_every_way(client):
    document = client.get("/openapi.json").json()
    assert {one.route: found for one in OPERATIONS if (found := gaps(one, document))} == {}
    stray = Operation("stray", "GET /stray", "status.health", "")
    assert len(gaps(stray, document)) == 6


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_a_flag_or_argument_with_its_meaning(name):
    command = vicinal.get_command(click.Context(vicinal), name)
    taken = {one.name.removeprefix(OPTION).removeprefix(PAIRS) for one in command.params}
    assert COMMANDS[name].options.model_fields.keys() <= taken
    assert all(one.help for one in command.params if isinstance(one, click.Option))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_a_keyword_of_the_clients_method(name):
    parameters = dict(inspect.signature(getattr(Client, name.replace("-", "_"))).parameters)
    if shared := parameters.pop("options", None):
        [kind] = get_args(eval(shared.annotation, vars(methods)))
        parameters |= kind.__annotations__
    assert COMMANDS[name].options.model_fields.keys() <= parameters.keys()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_required_option_is_an_argument_or_is_asked_for(name):
    operation = COMMANDS[name]
    required = {key for key, one in operation.options.model_fields.items() if one.is_required()}
    assert required == {*operation.positional, *(["reason"] if operation.asks_why else [])}


def test_openapi_lists_if_match_for_the_questions_that_honour_it(client):
    paths = client.get("/openapi.json").json()["paths"]
    for name in "predict", "identify", "neighbours", "evaluate", "inspect":
        names = [one["name"] for one in paths[f"/{name}"]["post"]["parameters"]]
        assert ("If-Match" in names) == (name != "inspect")


def test_the_fields_that_the_client_declares_are_the_services(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    for name, kind in vars(replies).items():
        if getattr(kind, "__module__", "") == replies.__name__ and name in schemas:
            assert kind.__annotations__.keys() <= schemas[name]["properties"].keys(), name
    # A field that had the name of a dictionary's method could not be read as an attribute.
    fields = [field for one in schemas.values() for field in one.get("properties", {}).items()]
    assert {name for name, _ in fields}.isdisjoint(dir(dict))
    for name in {name for name, schema in fields if "date-time" in str(schema)}:
        assert isinstance(getattr(Fields({name: "2026-03-01T08:30:00Z"}), name), datetime), name
