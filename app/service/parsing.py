"""Reading options from JSON, a form, a query string or flags, and putting faults into words."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails, to_json

from ..core.errors import InputError, quote, quote_some
from ..core.frozen import Frozen
from ..core.limits import Limits
from ..readers import parse_json

Options = TypeVar("Options", bound=Frozen)

NESTED = frozenset({"axis", "columns", "recipe", "samples", "specification", "values", "y"})
"""These options are JSON when they come as text."""
REPEATABLE = frozenset({"background", "ignore", "index", "keep", "missing", "results"})
"""These options are lists. A lone item is a list of one, and text may be repeated for each."""

_PARTS_A_RECIPE = 40
_MOST_FAULTS = 5


def from_text(pairs: Iterable[tuple[str, str]], limits: Limits) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, text in pairs:
        opening = text.lstrip("\ufeff \t\r\n")[:1]
        if name in REPEATABLE:
            fields.setdefault(name, []).extend(_items(text, limits) if opening == "[" else [text])
        elif name == "target":
            _add_target(fields, _items(text, limits) if opening == "[" else [text], text)
        elif name in NESTED and opening in ("[", "{", '"'):
            add_fields(fields, {name: parse_json(text.encode(), f"`{name}`", limits)})
        else:
            add_fields(fields, {name: text})
    return fields


def _add_target(fields: dict[str, Any], items: list[Any], text: str) -> None:
    """One name stays text; several, or a JSON list of them, are a list."""
    names = items if all(isinstance(one, str) for one in items) else [text]
    earlier = fields.get("target", [])
    names = ([earlier] if isinstance(earlier, str) else earlier) + names
    fields["target"] = names[0] if len(set(names)) == 1 else names


def _items(text: str, limits: Limits) -> list[Any]:
    try:
        return list(parse_json(text.encode(), "a list", limits))
    except InputError:
        return [text]  # A column may be named [Fe].


def add_fields(fields: dict[str, Any], others: Mapping[str, Any]) -> None:
    for name, value in others.items():
        first = fields.setdefault(name, value)
        if first is not value and option_text(first) != option_text(value):
            raise InputError(
                f"The option {quote(name)} is given twice, as {quote(first)} and {quote(value)}. "
                "Keep one."
            )


def option_text(value: object) -> str:
    """Spell an option as a form or a query string carries it."""
    return value if isinstance(value, str) else to_json(value).decode()


def parse_options(kind: type[Options], fields: dict[str, Any], limits: Limits) -> Options:
    if "recipe" in fields:
        # The exact count comes later. This one spares building a million recipes to count them.
        fewest = to_json(fields["recipe"]).count(b"{") // _PARTS_A_RECIPE
        limits.check("max_recipes", fewest, "At the least, the number of recipes")
    if unknown := [name for name in fields if name not in kind.model_fields]:
        raise InputError(
            f"Unknown option {quote_some(unknown, 5)}.{_guess(unknown[0], kind.model_fields)} "
            f"The options here are: {', '.join(kind.model_fields) or 'none'}."
        )
    fields = fields | {
        name: [fields[name]]
        for name in REPEATABLE
        if isinstance(fields.get(name), str | int | float)
    }
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise InputError(_describe(error.errors(include_url=False), fields)) from None


def _guess(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name[:60].lower(), set(known) - {name}, 1, 0.7)
    return f" Did you mean `{close[0]}`?" if close else ""


def _all_fields(kind: type[Frozen]) -> Iterator[str]:
    yield from kind.model_fields
    for subclass in kind.__subclasses__():
        yield from _all_fields(subclass)


def _describe(faults: list[ErrorDetails], fields: dict[str, Any]) -> str:
    """Write one sentence for each place. The branches of a union fail at the same place."""
    places: dict[str, list[ErrorDetails]] = {}
    for fault in faults[: 10 * _MOST_FAULTS]:
        places.setdefault(_place(fault, fields), []).append(fault)
    return " ".join(_sentence(*entry) for entry in list(places.items())[:_MOST_FAULTS])


def _place(fault: ErrorDetails, value: Any) -> str:
    """Give the path to a fault, without the names that pydantic gives to the branches of unions."""
    place = ""
    for step in fault["loc"]:
        if isinstance(value, dict) and step in value:
            place, value = f"{place}.{quote(step)[1:-1]}", value[step]
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            place, value = f"{place}[{step}]", value[step]
    if fault["type"] == "missing" and isinstance(last := fault["loc"][-1], str):
        place += f".{last}"
    return place.removeprefix(".")[:200]


def _sentence(place: str, faults: list[ErrorDetails]) -> str:
    first = faults[0]
    if first["type"] == "extra_forbidden":
        return f"Unknown option `{place}`.{_guess(str(first['loc'][-1]), _all_fields(Frozen))}"
    if first["type"] == "missing":
        return f"`{place}` is missing."
    given = first["input"]
    shown = "" if isinstance(given, dict | list) else f" cannot be {quote(given)}"
    return f"`{place}`{shown}: {'; or '.join(dict.fromkeys(map(_reason, faults)))}."


def _reason(fault: ErrorDetails) -> str:
    match fault["type"]:
        case "union_tag_invalid" | "union_tag_not_found":
            known = fault.get("ctx", {}).get("expected_tags")
            return f"its kind must be one of {known}" if known else "it needs a `kind`"
        case "model_type" | "model_attributes_type" | "dict_type":
            return "it should be an object"
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should", 1)
    return (message[0].lower() + message[1:300]).rstrip(".")
