"""Replies whose fields are attributes. Nothing is converted until it is read."""

import reprlib
from datetime import datetime
from functools import cache
from html import escape
from importlib import import_module
from typing import Any, ClassVar, Literal, get_args, get_origin

from ..core.errors import InputError
from ..operations import COMMANDS
from .call import Json
from .shapes import Records, alternatives, fields_of, name_of, records_in
from .sheet import Sheet, show
from .tables import table_of

_MOST_SHOWN = 20
_SHORT = reprlib.Repr()
_SHORT.maxother = 300


class Record:
    """Part of a reply."""

    _kinds: ClassVar[Records] = ()

    def __init__(self, fields: Json) -> None:
        self._fields = fields

    def to_dict(self) -> Json:
        """As the route's JSON has it."""
        return self._fields

    def __getitem__(self, name: str) -> Any:
        return _typed(self._fields[name], fields_of(self._kinds).get(name))

    def __dir__(self) -> list[str]:
        return [*(name for name in dir(type(self)) if name[0] != "_"), *self._fields]

    def __reduce__(self) -> tuple[Any, ...]:
        return record_of, (self._kinds, self._fields)

    def __eq__(self, other: object) -> bool:
        return self._fields == (other._fields if isinstance(other, Record) else other)

    def __repr__(self) -> str:
        fields = (f"{name}={_brief(self[name])}" for name in self._fields)
        return f"{type(self).__name__}({', '.join(fields)})"


def _attribute(self: Record, name: str) -> Any:
    if name.startswith("_") or name not in self._fields:
        raise AttributeError(f"This {type(self).__name__} has no {name!r}.", name=name, obj=self)
    value = vars(self)[name] = self[name]
    return value


class Reply(Record):
    """What an operation answers."""

    def __init__(self, fields: Json, command: str) -> None:
        super().__init__(fields)
        self._command = command

    def to_frame(self, library: Literal["pandas", "polars"] = "pandas") -> Any:
        """Its table, with the columns of the command's --csv. Needs that library."""
        sheet = table_of(self._command, self._fields)
        if library not in ("pandas", "polars"):
            raise InputError('The library of a frame is "pandas" or "polars".')
        frame = import_module(library).DataFrame
        if library == "pandas":
            return frame(sheet.rows, columns=sheet.headings)
        names = list(map(str, sheet.headings))
        return frame(sheet.rows, names, orient="row", infer_schema_length=None, strict=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return reply_of, (self._command, self._fields)

    def _shown(self) -> tuple[str, Sheet, list[str]]:
        """A title, the start of its table, and notes."""
        fields, sheet = self._fields, table_of(self._command, self._fields)
        about = (f"{name} {fields[name]}" for name in ("model", "version") if name in fields)
        notes = [f"Warning: {one['detail']}" for one in fields.get("warnings", ())]
        if (others := len(sheet.rows) - _MOST_SHOWN) > 0:
            notes.insert(0, f"... and {others:,} more rows, which to_frame() gives.")
        if "recipe" in fields or "n" in fields:  # Many figures for each target: on its side.
            sides = zip(sheet.headings, *sheet.rows, strict=True)
            rows = [
                [name, *(show(cell)[:64] for cell in cells)]
                for name, *cells in sides
                if name not in ("model", "version", "target", "recipe")
                and any(one is not None for one in cells)
            ]
            start = Sheet(["", *(row[sheet.headings.index("target")] for row in sheet.rows)], rows)
        else:
            rows = [list(row[:_MOST_SHOWN]) for row in sheet.rows[:_MOST_SHOWN]]
            start = Sheet(sheet.headings[:_MOST_SHOWN], rows)
        return ", ".join([type(self).__name__, *about]), start, notes

    def __str__(self) -> str:
        title, sheet, notes = self._shown()
        return "\n".join([title, *sheet.lines(), *notes])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Any) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(show(one))}</{tag}>' for one in cells)}</tr>"

        title, sheet, notes = self._shown()
        body = "".join(row("td", cells) for cells in sheet.rows)
        table = f"<table><thead>{row('th', sheet.headings)}</thead><tbody>{body}</tbody></table>"
        return f"<b>{escape(title)}</b>{table}" + "".join(f"<p>{escape(one)}</p>" for one in notes)


def record_of(records: Records, fields: Json) -> Any:
    return _class_of(records)(fields)


@cache
def _class_of(records: Records) -> type:
    """`__getattr__` is added here, out of a type checker's sight, so that it can report a typo."""
    members = {"_kinds": records, "__getattr__": _attribute}
    return type(name_of(records), (Record,), members)


def reply_of(command: str, fields: Json) -> Reply | None:
    choices = [records_in(hint) for hint in COMMANDS[command].replies.values() if hint]
    if not fields or not choices:
        return None
    records = min(choices, key=lambda one: len(fields_of(one).keys() ^ fields.keys()))
    reply: Reply = _reply_class(records)(fields, command)
    return reply


@cache
def _reply_class(records: Records) -> type:
    return type(name_of(records), (Reply, _class_of(records)), {})


def _typed(value: Any, hint: Any) -> Any:
    if isinstance(value, str):
        return datetime.fromisoformat(value) if datetime in alternatives(hint) else value
    if not isinstance(value, dict | list):
        return value
    if isinstance(value, dict) and (records := records_in(hint)):
        return record_of(records, value)
    for one in alternatives(hint):
        origin, inner = get_origin(one), get_args(one)
        if isinstance(value, dict) and origin is dict:
            return {key: _typed(item, inner[1]) for key, item in value.items()}
        if isinstance(value, list) and origin in (list, tuple):
            if value and not isinstance(value[0], dict | list | str):
                return origin(value)
            return origin(_typed(item, inner[0]) for item in value)
    return value


def _brief(value: object) -> str:
    if isinstance(value, list | tuple) and value and isinstance(value[0], Record):
        return f"[{len(value):,} × {type(value[0]).__name__}]"
    return repr(value) if isinstance(value, str | Record) else _SHORT.repr(value)
