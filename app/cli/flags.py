"""Flags made from the routes' options, so that the two cannot drift apart."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from ..core.errors import InputError
from ..core.field_notes import field_notes
from ..core.frozen import Frozen
from ..settings import Settings, read_settings

OPTION_PREFIX = "option_"
_FROM_FILE = "JSON text, or a file that holds it."
_PLACEHOLDERS = {
    "COLUMN": ("target", "id", "group", "ignore"),
    "NAME": ("model", "encoding", "sheet"),
    "N": ("version", "k", "seed", "limit", "offset", "index"),
    "FILE": ("y", "axis"),
    "JSON": ("columns",),
    "SHARE": ("confidence",),
    "auto|leave_one_out|none|FOLDS": ("validation",),
}
_MORE_HELP = {
    "recipe": f"{_FROM_FILE} Default: the classic method, 3 nearest neighbours.",
    "columns": _FROM_FILE,
    "y": "A .npy file, a text file with one a line, or JSON.",
    "axis": "A .npy file, a text file with one a line, or JSON.",
    "ignore": "Repeat the flag for each.",
    "index": "Repeat the flag for each.",
}
_OWN_HELP = {"wait": "--no-wait leaves the fit to the server at --url, and prints its job."}


def add_models_flag(parser: Any) -> None:
    meaning = "The folder of models. Default: VICINAL_MODELS, else ./models."
    parser.add_argument("--models", type=Path, metavar="DIR", help=meaning)


def settings_from(arguments: Namespace) -> Settings:
    settings = read_settings()
    folder = arguments.models
    return settings if folder is None else settings.model_copy(update={"models": folder})


def add_place_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("where the models are")
    either = group.add_mutually_exclusive_group()
    add_models_flag(either)
    either.add_argument("--url", help="A running server, such as http://127.0.0.1:8000.")
    meaning = "The server's key. Default: VICINAL_API_KEY, else VICINAL_PREDICT_KEY."
    group.add_argument("--key", help=meaning)


def key_from(arguments: Namespace) -> str:
    keys = (arguments.key, os.getenv("VICINAL_API_KEY"), os.getenv("VICINAL_PREDICT_KEY"))
    key: str = next(filter(None, keys), "").strip()
    if not key.isprintable():
        raise InputError("The key holds a line break or another control character.")
    return key


def add_option_flags(
    parser: ArgumentParser, kind: type[Frozen], without: Collection[str] = ()
) -> None:
    """Values stay text, for the service to parse as it parses a form."""
    notes = field_notes(kind)
    for name, field in kind.model_fields.items():
        if name in without:
            continue
        meaning = f"{notes[name]} {_MORE_HELP.get(name, '')}"
        if isinstance(field.default, str | float | int) and field.annotation is not bool:
            meaning += f" Default: {field.default}."
        how: dict[str, Any] = {"action": "append", "metavar": _placeholder(name, field.annotation)}
        if field.annotation is bool:
            how = {"action": BooleanOptionalAction if field.default else "store_true"}
        meaning = _OWN_HELP.get(name, meaning).replace("%", "%%")
        parser.add_argument(
            f"--{name}", dest=OPTION_PREFIX + name, default=None, help=meaning, **how
        )


def _placeholder(name: str, annotation: object) -> str:
    for placeholder, names in _PLACEHOLDERS.items():
        if name in names:
            return placeholder
    literals = (one for one in (annotation, *get_args(annotation)) if get_origin(one) is Literal)
    return "|".join(choice for one in literals for choice in get_args(one)) or name.upper()


def option_texts(arguments: Namespace) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    for name, given in vars(arguments).items():
        if name.startswith(OPTION_PREFIX) and given is not None:
            texts = given if isinstance(given, list) else [str(given).lower()]
            pairs += [(name.removeprefix(OPTION_PREFIX), text) for text in texts]
    for name, text in pairs:
        check_unicode(text, f"--{name}")
    return pairs


def check_unicode(text: str, what: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} is not valid text in this terminal's encoding.") from None
