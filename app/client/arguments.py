"""A method's parameters, and the call that its arguments make."""

from collections.abc import Callable, Sequence
from functools import cache
from inspect import Parameter, Signature
from typing import Any

from ..core.field_notes import field_notes
from ..operations import COMMANDS, Operation
from .call import Call
from .samples import as_json, as_references, gather_samples


def python_name(name: str) -> str:
    """The `name` in a path is a model's."""
    return "model" if name == "name" else name.replace("-", "_")


def leading(operation: Operation) -> list[str]:
    """What is given by position: the values in the path, required options, and then samples."""
    required = [name for name, one in operation.options.model_fields.items() if one.is_required()]
    body = ["samples"] * operation.takes_samples + ["file"] * operation.takes_file
    return [*operation.arguments, *required, *body]


def extras(operation: Operation) -> list[str]:
    """The keywords that are not options: a second file, and headers."""
    headers = ["if_match", "idempotency_key"] * (operation.access == "change")
    return ["references"] * operation.takes_samples + headers


@cache
def _positions(operation: Operation) -> Signature:
    return Signature(
        [
            Parameter(
                python_name(name),
                Parameter.POSITIONAL_OR_KEYWORD,
                default=None if name == "samples" else Parameter.empty,
            )
            for name in leading(operation)
        ]
        + [Parameter("options", Parameter.VAR_KEYWORD)]
    )


def describe(method: Callable[..., Any], operation: Operation) -> Callable[..., Any]:
    """Gives it the name, signature and documentation that a notebook shows."""
    fields, notes = operation.options.model_fields, field_notes(operation.options)
    keywords = [name for name in fields if name not in leading(operation)] + extras(operation)
    defaults = {name: one.default for name, one in fields.items() if not one.default_factory}
    parameters = [
        Parameter("self", Parameter.POSITIONAL_OR_KEYWORD),
        *list(_positions(operation).parameters.values())[:-1],
        *(Parameter(one, Parameter.KEYWORD_ONLY, default=defaults.get(one)) for one in keywords),
    ]
    method.__name__ = method.__qualname__ = python_name(operation.command or "")
    explained = (f"{name}: {notes[name]}" for name in fields if name in notes)
    method.__doc__ = "\n".join([f"{operation.summary} ({operation.route})", "", *explained])
    vars(method)["__signature__"] = Signature(parameters)
    return method


def bind(command: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> Call:
    operation = COMMANDS[command]
    given = _positions(operation).bind(*arguments, **keywords).arguments
    given |= given.pop("options", {})
    path = {name: str(given.pop(python_name(name))) for name in operation.arguments}
    more = {name: given.pop(name, None) for name in extras(operation)}
    if more.get("references") is not None:
        more["references"] = as_references(more["references"])
    body = "file" if operation.takes_file else "samples" if operation.takes_samples else ""
    if (samples := given.pop(body, None)) is not None:
        beside = keywords.get("references")
        more["paths"], more["uploads"] = gather_samples(samples, given, beside)
    # None asks for the default, but for a refit it clears what was first asked for.
    kept = {name: one for name, one in given.items() if one is not None or command == "refit"}
    return Call(command, {name: as_json(one) for name, one in kept.items()}, path, **more)
