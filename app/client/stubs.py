"""Writes the client's .pyi files from the table of operations: `python -m app.client.stubs`."""

import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from typing_extensions import is_typeddict

from ..operations import COMMANDS, Operation
from .arguments import extras, leading, python_name
from .shapes import Records, alternatives, fields_of, is_model, name_of, records_in

_NOTE = '"""Written by `python -m app.client.stubs`, from the table of operations."""\n\n'
_LIBRARIES = "from datetime import datetime\nfrom typing import Any, Literal"
_LOOSE_OPTIONS = ("y", "axis", "index", "results", "recipe", "columns", "references")
"""These also take arrays, series or frames."""


class _Stubs:
    def __init__(self) -> None:
        self.records: dict[str, Records] = {}
        self.replies: set[str] = set()

    def reply_type(self, hint: Any) -> str:
        """As reply.py converts it."""
        records = records_in(hint)
        others = (self._plain(one) for one in alternatives(hint) if one not in records)
        names = dict.fromkeys([*([self._record(records)] if records else []), *others])
        return " | ".join(sorted(names, key="None".__eq__))

    def _record(self, records: Records) -> str:
        name = name_of(records)
        if name in self.records and fields_of(self.records[name]) != fields_of(records):
            name = records[0].__module__.rpartition(".")[2].title().replace("_", "") + name
        if name not in self.records:
            self.records[name] = records
            for hint in fields_of(records).values():
                self.reply_type(hint)
            for parent in getattr(records[0], "__orig_bases__", ()):
                if is_typeddict(parent):
                    self._record((parent,))
        return name

    def _plain(self, hint: Any) -> str:
        origin, inner = get_origin(hint), get_args(hint)
        if origin in (list, tuple, dict):
            items = ("..." if one is ... else self.reply_type(one) for one in inner)
            return f"{origin.__name__}[{', '.join(items)}]"
        return "dict[str, Any]" if is_model(hint) else _simple(hint)

    def reply_classes(self) -> dict[str, list[str]]:
        """Those of the engine are `parts`, from which the service builds its `replies`."""
        start = f"{_NOTE}{_LIBRARIES}\n\nfrom .parts import *\nfrom .reply import Record, Reply\n"
        files = {"replies": [start], "parts": [start.replace("from .parts import *\n", "")]}
        written: dict[str, set[str]] = {}
        for name, records in sorted(self.records.items(), key=_parents_first):
            hints = fields_of(records).items()
            lines = [f"{key}: {self.reply_type(hint)}" for key, hint in hints if key != "from"]
            parents = [
                other
                for other in written
                if written[other] <= {*lines}
                and all(_descends(one, self.records[other]) for one in records)
            ]
            bases = sorted(parents, key=lambda other: len(written[other]))[-1:]
            own = [line for line in lines if not bases or line not in written[bases[0]]]
            if name in self.replies and not self.replies.intersection(bases):
                bases.append("Reply")
            written[name] = {*lines}
            file = files["parts" if ".core." in records[0].__module__ else "replies"]
            file.append(f"class {name}({', '.join(bases) or 'Record'}):")
            file += (f"    {line}" for line in own or ["..."])
        return files

    def method(self, operation: Operation) -> Iterator[str]:
        hints = fields_of((operation.options,))
        parameters = [
            "samples: Any = None"
            if name == "samples"
            else f"{python_name(name)}: {_option_type(name, hints.get(name, _in_path(name)))}"
            for name in leading(operation)
        ]
        if _keywords(operation):
            parameters.append(f"**options: Unpack[options.{_options_name(operation)}]")
        kinds = [hint for _, hint in sorted(operation.replies.items()) if hint]
        names = [self._record(records_in(hint)) for hint in kinds]
        self.replies.update(names)
        start = f"    def {python_name(operation.command or '')}({', '.join(['self', *parameters])}"
        usual = operation.replies.get(operation.status)
        result = f"replies.{self._record(records_in(usual))}" if usual else "None"
        if operation.files and not usual:
            result = "Document"
        yield f'{start}) -> {result}:\n        """{operation.summary}"""'


def _parents_first(entry: tuple[str, Records]) -> tuple[int, int]:
    return len(fields_of(entry[1])), len(entry[1][0].__mro__)


def _descends(record: type, others: Records) -> bool:
    """TypedDicts keep their parents only in `__orig_bases__`."""
    bases = (*record.__bases__, *getattr(record, "__orig_bases__", ()))
    return any(b in others or (isinstance(b, type) and _descends(b, others)) for b in bases)


def _simple(hint: Any) -> str:
    if get_origin(hint) is Literal:
        return f"Literal[{', '.join(map(repr, get_args(hint)))}]"
    if hint in (str, int, float, bool, datetime):
        return str(hint.__name__)
    return "None" if hint is type(None) else "Any"


def _in_path(name: str) -> Any:
    return {"version": int, "file": Any}.get(name, str)


def _option_type(name: str, hint: Any) -> str:
    def text(one: Any) -> str:
        if get_origin(one) is list:
            return f"Sequence[{_option_type('', get_args(one)[0])}]"
        return "datetime | str" if one is datetime else _simple(one)

    texts = dict.fromkeys(map(text, alternatives(hint)))
    return "Any" if name in _LOOSE_OPTIONS or "Any" in texts else " | ".join(texts)


def _options_name(operation: Operation) -> str:
    return python_name(operation.command or "").title().replace("_", "")


def _keywords(operation: Operation) -> dict[str, str]:
    hints = fields_of((operation.options,)) | dict.fromkeys(extras(operation), str | None)
    return {
        name: _option_type(name, hint)
        for name, hint in hints.items()
        if name not in leading(operation)
    }


def _option_classes() -> Iterator[str]:
    yield f"{_NOTE}from collections.abc import Sequence\n{_LIBRARIES}, TypedDict\n"
    shared = {
        "_Samples": _keywords(COMMANDS["predict"]).items() & _keywords(COMMANDS["inspect"]).items(),
        "_Change": _keywords(COMMANDS["delete"]).items() & _keywords(COMMANDS["fit"]).items(),
    }
    for name, pairs in shared.items():
        yield f"class {name}(TypedDict, total=False):"
        yield from (f"    {key}: {kind}" for key, kind in sorted(pairs))
    for operation in filter(_keywords, COMMANDS.values()):
        keywords = _keywords(operation).items()
        bases = [name for name, pairs in shared.items() if pairs <= keywords]
        own = [pair for pair in keywords if not any(pair in shared[base] for base in bases)]
        yield f"class {_options_name(operation)}({', '.join(bases) or 'TypedDict'}, total=False):"
        yield from [f"    {key}: {kind}" for key, kind in own] or ["    ..."]


def stubs() -> dict[str, str]:
    """Each file's text, before it is formatted."""
    made = _Stubs()
    methods = [
        f"{_NOTE}from typing import Any, Unpack\n",
        "from . import options, replies\nfrom .call import Document\n\nclass Methods:",
        *(line for operation in COMMANDS.values() for line in made.method(operation)),
    ]
    files = {"methods": methods, "options": list(_option_classes()), **made.reply_classes()}
    return {f"{name}.pyi": "\n".join(lines) + "\n" for name, lines in files.items()}


if __name__ == "__main__":
    folder = Path(__file__).parent
    for file, text in stubs().items():
        (folder / file).write_text(text, encoding="utf-8")
        subprocess.run([sys.executable, "-m", "ruff", "format", "-q", folder / file], check=True)
