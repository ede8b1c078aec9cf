"""Turning a command's flags and files into a call of its operation."""

from pathlib import Path
from typing import Any

import numpy as np

from ..client.call import Call
from ..client.files import expand, is_json, read_file, sort_files
from ..core.data.cells import as_typed
from ..core.errors import InputError, quote
from ..core.limits import Limits
from ..readers import Upload, parse_json
from ..service.parsing import NESTED, from_text

PATH, OPTION, PAIRS = "path_", "option_", "pairs_"
"""These prefixes mark a command's parameters that go to its operation: a value in the path, an
option, and an option that is given as words such as fat=12.1."""

_LISTS = ("y", "axis")


def gather(command: str, given: dict[str, Any], limits: Limits) -> tuple[Call, list[Path]]:
    """Return the call of the operation, and every file that the user named."""
    path, options, pairs = (_texts(given, prefix) for prefix in (PATH, OPTION, PAIRS))
    in_files = {key: Path(text.removeprefix("@")) for key, text in options if _is_path(key, text)}
    flags = from_text(options, limits)
    flags |= {name: _read_option(name, file, limits) for name, file in in_files.items()}
    for name, text in pairs:
        flags.setdefault(name, {}).update([_read_assignment(text)])

    references = given.get("references")
    others = [*in_files.values(), *filter(None, [references])]
    named = [file for word in given.get("files", []) for file in expand(word)]
    fields, paths = sort_files(named, others, limits)
    call = Call(
        command,
        fields | flags,
        dict(path),
        paths,
        [Upload(str(file), read_file(file)) for file in filter(None, [given.get("file")])],
        references=references and Upload(str(references), read_file(references, limits)),
        if_match=given.get("if_match"),
        idempotency_key=given.get("idempotency_key"),
    )
    return call, [*named, *paths, *others]


def _texts(given: dict[str, Any], prefix: str) -> list[tuple[str, str]]:
    """List the name and text of each value that the parameters with this prefix were given."""
    found = []
    for key, value in given.items():
        if key.startswith(prefix) and value is not None:
            texts = str(value).lower() if isinstance(value, bool) else value
            name = key.removeprefix(prefix)
            found += [(name, text) for text in ([texts] if isinstance(texts, str) else texts)]
    for name, text in found:
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError(f"The {name} is not valid text in this terminal's encoding.") from None
    return found


def _read_assignment(text: str) -> tuple[str, object]:
    """Read a word such as fat=12.1. With nothing after the sign, it removes the value."""
    name, sign, value = text.partition("=")
    if not (name and sign):
        raise InputError(f"{quote(text)} names no column and value. Write it as in fat=12.1.")
    return name, as_typed(value) if value else None


def _is_path(name: str, text: str) -> bool:
    if name not in NESTED or text.lstrip()[:1] in ("[", "{", '"', "'"):
        return False
    # A bare word is a recipe's name, such as auto, or a mistake for the service to explain.
    return name != "recipe" or not text.isidentifier()


def _read_option(name: str, path: Path, limits: Limits) -> object:
    content = read_file(path, limits)
    if name in _LISTS and content.startswith(b"\x93NUMPY"):
        return _read_array(path)
    if name in _LISTS and not is_json(path.name):
        return _read_lines(path, content)
    return parse_json(content, repr(str(path)), limits)


def _read_array(path: Path) -> object:
    try:
        values = np.atleast_1d(np.load(path, mmap_mode="r", allow_pickle=False).squeeze())
    except (ValueError, EOFError, SyntaxError):
        values = None
    if values is None or values.ndim != 1 or values.dtype.kind not in "biufU":
        raise InputError(f"{str(path)!r} must hold one whole column of numbers or text.")
    return values.tolist()


def _read_lines(path: Path, content: bytes) -> object:
    try:
        lines = [line.strip() for line in content.decode("utf-8-sig").rstrip().splitlines()]
    except UnicodeDecodeError:
        raise InputError(f"{str(path)!r} is not UTF-8 text with one value a line.") from None
    values = [as_typed(line) for line in lines]
    words = [row for row, value in enumerate(values) if isinstance(value, str)]
    if words == [0] and len(values) > 1:
        return values[1:]  # The first line is a heading.
    # Left alone, either of these would turn a concentration into classes.
    odd = [row for row in words if isinstance(as_typed(lines[row].replace(",", "")), int | float)]
    if odd or 0 < 2 * len(words) < len(values):
        row = (odd or words[1:] or words)[0]
        raise InputError(
            f"Line {row + 1} of {str(path)!r} is {quote(lines[row])}. Write one number a line, "
            "with a decimal point, or give a JSON list."
        )
    return lines if words else values
