"""The shapes of replies, read from the annotations of the operations' handlers."""

from functools import cache
from types import UnionType
from typing import Annotated, Any, NotRequired, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict

Records = tuple[type, ...]
"""Alternatives, such as the statistics of amounts and of classes. The client shows them as one."""


def alternatives(hint: Any) -> list[Any]:
    origin = get_origin(hint)
    if origin in (Annotated, NotRequired, Required):
        return alternatives(get_args(hint)[0])
    if origin in (Union, UnionType):
        return [one for member in get_args(hint) for one in alternatives(member)]
    return [hint]


def is_model(hint: Any) -> bool:
    return isinstance(hint, type) and hasattr(hint, "model_fields")


def records_in(hint: Any) -> Records:
    """Recipes are left out: they stay dictionaries, to be edited and sent again."""
    return tuple(
        one
        for one in alternatives(hint)
        if (is_typeddict(one) or is_model(one))
        and not any(part in one.__module__ for part in (".methods.", ".training.auto"))
    )


@cache
def fields_of(records: Records) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for record in records:
        hints = get_type_hints(record)
        for name in getattr(record, "model_fields", hints):
            fields[name] = fields[name] | hints[name] if name in fields else hints[name]
    return fields


def name_of(records: Records) -> str:
    """RegressionScores or ClassScores is Scores; AddedAmounts or AddedClasses is Added."""
    first, *others = names = [record.__name__ for record in records]
    endings = (first[start:] for start, letter in enumerate(first) if letter.isupper())
    shared = (ending for ending in endings if all(name.endswith(ending) for name in others))
    starts = (first[:end] for end in range(len(first) - 1, 0, -1) if first[end].isupper())
    alike = (start for start in starts if all(name.startswith(start) for name in others))
    return next(shared, None) or next(alike, "Or".join(names))
