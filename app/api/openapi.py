"""The OpenAPI document, made from the same classes that check requests and shape replies."""

from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from .. import __version__
from ..operations import Operation
from ..service.parsing import NESTED
from ..service.replies import Problem
from .problems import MEDIA_TYPE

Schema = dict[str, Any]

_DESCRIPTION = (
    "Predicts a concentration, class or price from the most similar known samples. "
    "Try `/fit` first: the other examples use the model that it makes."
)
_NUMBERS: Schema = {"type": "array", "items": {"type": "number"}, "minItems": 1}
_SAMPLE: Schema = {
    "description": "Named values, with any spectrum under `spectrum`; or a bare spectrum.",
    "anyOf": [{"type": "object", "additionalProperties": True}, _NUMBERS],
}
_FILE: Schema = {"type": "string", "format": "binary"}

_MODEL = "demo"
_TEXT: Schema = {"schema": {"type": "string"}}
_PATH_VALUES: dict[str, Schema] = {
    "name": _TEXT | {"example": _MODEL},
    "version": {"schema": {"type": "integer", "minimum": 1}},
}
_CHANGE_HEADERS = [
    {"name": name, "in": "header", "description": meaning} | _TEXT
    for name, meaning in {
        "If-Match": "Go on only if the current version has this fingerprint, else answer 412.",
        "If-None-Match": "With `*`, go on only if the model does not exist yet, else answer 412.",
        "Idempotency-Key": "A repeat with this key gets the first reply, and changes nothing.",
    }.items()
]
_VERSION_HEADER = {
    "name": "If-Match",
    "in": "header",
    "description": "Answer 412 unless the version that would answer has this fingerprint.",
} | _TEXT
_CACHE_HEADER = {
    "name": "If-None-Match",
    "in": "header",
    "description": "Answer 304 if the report still has this ETag.",
} | _TEXT
_CARS = [
    {"id": "a", "mileage": 18457, "doors": 2, "colour": "red", "price": 9500},
    {"id": "b", "mileage": 26292, "doors": 4, "colour": "blue", "price": 8900},
    {"id": "c", "mileage": 61230, "doors": 4, "colour": "red", "price": 5200},
    {"id": "d", "mileage": 80411, "doors": 2, "colour": "grey", "price": 3600},
    {"id": "e", "mileage": 45102, "doors": 4, "colour": "grey", "price": 7100},
]
_NEW_CAR = {"mileage": 30000, "doors": 4, "colour": "red"}
_EXAMPLES: dict[str, Schema] = {
    "fit": {"model": _MODEL, "target": "price", "samples": _CARS},
    "predict": {"model": _MODEL, "samples": [_NEW_CAR]},
    "neighbours": {"model": _MODEL, "k": 2, "samples": [_NEW_CAR]},
    "evaluate": {"model": _MODEL, "samples": [_NEW_CAR | {"price": 8200}]},
    "inspect": {"axis": [850, 852, 854], "samples": [[2.61, 2.62, 2.64]]},
    "add_samples": {"samples": [_NEW_CAR | {"price": 8200}]},
    "refit": {"recipe": {"k": 2}},
    "make_current": {"version": 1},
    "compare_versions": {"a": 1},
}


def describe(operations: Sequence[Operation]) -> Schema:
    wanted: list[tuple[Any, JsonSchemaMode]] = [(Problem, "serialization")]
    for one in operations:
        wanted.append((one.options, "validation"))
        wanted += [(kind, "serialization") for kind in one.replies.values() if kind]
    found, shared = TypeAdapter.json_schemas(
        [(kind, mode, TypeAdapter(kind)) for kind, mode in dict.fromkeys(wanted)],
        ref_template="#/components/schemas/{model}",
    )
    schemas = shared["$defs"]
    replies = {kind: schema for (kind, mode), schema in found.items() if mode == "serialization"}
    inputs = {found[one.options, "validation"]["$ref"].rpartition("/")[2] for one in operations}
    paths: dict[str, Schema] = {}
    for one in operations:
        options = schemas[found[one.options, "validation"]["$ref"].rpartition("/")[2]]
        path = paths.setdefault(one.path.replace(":path", ""), {})
        path[one.method.lower()] = _operation(one, options, replies)
    schemas = {name: schema for name, schema in schemas.items() if name not in inputs}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Vicinal", "version": __version__, "description": _DESCRIPTION},
        "servers": [{"url": "."}],
        "paths": paths,
        "components": {
            "schemas": {"Sample": _SAMPLE, **schemas},
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(operation: Operation, options: Schema, replies: dict[Any, Schema]) -> Schema:
    parameters = [
        {"name": name, "in": "path", "required": True} | _PATH_VALUES.get(name, _TEXT)
        for name in operation.arguments
    ]
    has_body = operation.method in ("POST", "PUT", "PATCH")
    if operation.takes_samples or operation.takes_file or not has_body:
        parameters += _query_parameters(options)
    if operation.access == "change":
        parameters += _CHANGE_HEADERS
    if operation.pins_version:
        parameters.append(_VERSION_HEADER)
    responses: Schema = {
        str(status): {"description": "Accepted as a job" if status == 202 else "Success"}
        | _content("application/json", replies.get(kind))
        for status, kind in operation.replies.items()
    }
    if operation.name == "get_report":
        parameters.append(_CACHE_HEADER)
        responses["304"] = {"description": "The report is still the one in If-None-Match"}
    for media_type in operation.files:
        files = responses[str(operation.status)].setdefault("content", {})
        files[media_type] = _TEXT if media_type.startswith("text/") else {"schema": _FILE}
    for statuses, meaning in ("4XX", "The request is refused"), ("5XX", "The server failed"):
        responses[statuses] = {"description": meaning} | _content(MEDIA_TYPE, replies[Problem])
    described: Schema = {
        "operationId": operation.name,
        "summary": operation.summary,
        "description": f"A key needs the role `{operation.role}`." if operation.role else "",
        "parameters": parameters,
        "responses": responses,
        "security": [] if operation.access == "public" else [{}, {"key": []}],
    }
    if operation.takes_file:
        described["requestBody"] = {"required": True} | _content("application/octet-stream", _FILE)
    elif has_body:
        content = _sample_bodies(options) if operation.takes_samples else {}
        as_json = content.setdefault("application/json", {"schema": options})
        if operation.name in _EXAMPLES:
            as_json["example"] = _EXAMPLES[operation.name]
        required = operation.needs_samples or bool(options.get("required"))
        described["requestBody"] = {"required": required, "content": content}
    return described


def _content(media_type: str, schema: Schema | None) -> Schema:
    return {} if schema is None else {"content": {media_type: {"schema": schema}}}


def _as_text(name: str, field: Schema) -> Schema:
    """Describe an option in a query string. With no default, /docs sends only what is filled in."""
    description = field.get("description", "")
    if name in NESTED:
        return {"type": "string", "description": f"{description} As JSON text."}
    if field.get("default") not in (None, []):
        description += f" Default: {str(field['default']).lower()}."
    kept = {key: value for key, value in field.items() if key not in ("default", "anyOf", "title")}
    branches = [branch for branch in field.get("anyOf", []) if branch != {"type": "null"}]
    kept |= branches[0] if len(branches) == 1 else {"anyOf": branches} if branches else {}
    return kept | {"description": description.strip()}


def _query_parameters(options: Schema) -> list[Schema]:
    fields = {name: _as_text(name, field) for name, field in options["properties"].items()}
    return [
        {"name": name, "in": "query", "description": field.pop("description"), "schema": field}
        for name, field in fields.items()
    ]


def _sample_bodies(options: Schema) -> Schema:
    samples = {"type": "array", "minItems": 1, "items": {"$ref": "#/components/schemas/Sample"}}
    whole = {"type": "object", "additionalProperties": False}
    as_json = {"samples": samples, **options["properties"]}
    as_form = {"file": {"type": "array", "items": _FILE}, "references": _FILE}
    return {
        "application/json": {"schema": whole | {"properties": as_json, "required": ["samples"]}},
        # Options may be form fields too. /docs would fill those with made-up values.
        "multipart/form-data": {
            "schema": {"type": "object", "properties": as_form, "required": ["file"]}
        },
        "text/csv": {"schema": {"type": "string"}},
        "application/x-npy": {"schema": _FILE},
    }
