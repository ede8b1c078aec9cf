"""What a command asks of a route, gathered from its flags and files."""

import glob
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ..core.data.cells import as_typed
from ..core.errors import InputError, quote
from ..core.limits import MEGABYTE, Limits
from ..readers import Upload, list_files, parse_json
from ..service.parsing import NESTED, add_fields, from_text
from .flags import check_unicode, option_texts

Reply: TypeAlias = dict[str, Any]
"""A route's reply, as parsed JSON."""

_LISTS = ("y", "axis")


@dataclass(frozen=True)
class Request:
    command: str
    fields: dict[str, Any] = field(default_factory=dict)
    """The options, and `samples` if they came as JSON."""
    name: str = ""
    """The model in the route's path."""
    id: str = ""
    """The sample or job in the route's path."""
    paths: Sequence[Path] = ()
    uploads: Sequence[Upload] = ()
    references: Upload | None = None
    sources: Sequence[Path] = ()
    """Every file that the user named."""

    @property
    def waits(self) -> bool:
        return self.fields.get("wait") not in (False, "false")


def gather(arguments: Namespace, limits: Limits) -> Request:
    given = vars(arguments)
    pairs = option_texts(arguments)
    in_files = {name: Path(text.removeprefix("@")) for name, text in pairs if _is_path(name, text)}
    flags = from_text(pairs, limits)
    flags |= {name: _read_option(name, path, limits) for name, path in in_files.items()}

    references = given.get("references")
    # The table of references often lies in the folder of spectra.
    others = [*in_files.values(), *filter(None, [references])]
    named = [path for word in given.get("files", []) for path in _expand(word)]
    fields, paths = _read_arguments(named, others, limits)
    for part in ("name", "id"):
        check_unicode(given.get(part, ""), f"The {part}")
    return Request(
        arguments.command,
        fields | flags,
        given.get("name", ""),
        given.get("id", ""),
        paths,
        references=references and Upload(str(references), read_file(references, limits)),
        sources=[*named, *paths, *others],
    )


def _read_arguments(
    named: list[Path], others: list[Path], limits: Limits
) -> tuple[dict[str, Any], list[Path]]:
    """The fields in the JSON files that are named, and the files that are left to the readers."""
    fields: dict[str, Any] = {}
    paths: list[Path] = []
    spared = {path.resolve() for path in others}
    for path in named:
        if is_json(path.name):
            more = json_fields(Upload(str(path), read_file(path, limits)), limits)
            if isinstance(fields.get("samples"), list) and isinstance(more.get("samples"), list):
                fields["samples"] += more.pop("samples")
            add_fields(fields, more)
        elif found := list_files([path]):
            paths += [one for one in found if one == path or one.resolve() not in spared]
        else:
            raise InputError(f"The folder {str(path)!r} holds no files. Subfolders are not read.")
    if paths and "samples" in fields:
        raise InputError("Give samples in JSON or in other files, not both.")
    if named and not paths and "samples" not in fields:
        raise InputError("There are no samples. Name a file that holds some.")
    return fields, paths


def _expand(word: str) -> list[Path]:
    """Windows leaves wildcards to the program."""
    matches = [] if Path(word).exists() else sorted(glob.glob(word))  # noqa: PTH207
    return [Path(match) for match in matches or [word]]


def is_json(name: str) -> bool:
    return name.lower().endswith(".json")


def json_fields(file: Upload, limits: Limits) -> dict[str, Any]:
    """A file that holds a request's body, or just its samples."""
    content = parse_json(file.content, quote(file.name, 200), limits)
    return content if isinstance(content, dict) else {"samples": content}


def check_size(path: Path, size: int, limits: Limits) -> None:
    limits.check("max_body_mb", -(-size // MEGABYTE), f"The size of {str(path)!r}, in MB,")


def read_file(path: Path, limits: Limits) -> bytes:
    try:
        check_size(path, path.stat().st_size, limits)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from None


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
