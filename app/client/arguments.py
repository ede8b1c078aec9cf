"""Turning the arguments of a client's method into a call."""

from typing import Any

from ..operations import COMMANDS
from .call import Call
from .samples import as_json, as_references, gather_samples

_HEADERS = "if_match", "if_none_match", "idempotency_key"


def make_call(command: str, arguments: dict[str, Any]) -> Call:
    """Sort a method's arguments into the path, the headers, the files and the options."""
    operation = COMMANDS[command]
    given = {name: one for name, one in arguments.items() if name not in ("self", "options")}
    given |= arguments.get("options", {})
    path = {
        name: str(given.pop("model" if name == "name" else name)) for name in operation.arguments
    }
    parts = {name: given.pop(name, None) for name in _HEADERS}
    options = {
        name: one for name, one in given.items() if one is not None or operation.keeps_unsent
    }
    if operation.takes_samples or operation.takes_file:
        references = options.pop("references", None)
        if references is not None:
            parts["references"] = as_references(references)
        if (
            samples := options.pop("file" if operation.takes_file else "samples", None)
        ) is not None:
            parts["paths"], parts["uploads"] = gather_samples(samples, options, references)
    return Call(command, {name: as_json(one) for name, one in options.items()}, path, **parts)
