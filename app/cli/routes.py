"""The commands that each stand for one route."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import CancelledError, InputError, StorageError, quote
from ..core.frozen import Frozen
from ..service import options
from . import reports, tables, views
from .connection import connect
from .exits import Exit
from .flags import OPTION_PREFIX, add_option_flags, add_place_flags, settings_from
from .request import Reply, Request, gather, is_json
from .sheet import Sheet, add_csv_style_flag, as_csv, check_out_path
from .terminal import plain, tell


@dataclass(frozen=True)
class Route:
    example: str
    """The words after the command."""
    arguments: tuple[str, ...]
    options: type[Frozen]
    lines: Callable[[Reply], Iterable[str]] = reports.report
    rows: Callable[[Reply], Sheet] = tables.figures


_FILES, _NAME = ("files",), ("name",)
ROUTES = {
    "fit": Route(
        "spectra --references lab.xlsx --target fat --model meat --recipe auto",
        _FILES,
        options.FitOptions,
    ),
    "predict": Route(
        "scan.spc --model meat",
        _FILES,
        options.PredictOptions,
        views.predictions,
        tables.predictions,
    ),
    "neighbours": Route(
        "scan.spc --model meat --k 5",
        _FILES,
        options.NeighbourOptions,
        views.neighbours,
        tables.neighbours,
    ),
    "evaluate": Route("test.csv --model meat", _FILES, options.EvaluateOptions, reports.evaluation),
    "inspect": Route(
        "scan.spc", _FILES, options.InspectOptions, views.inspection, tables.inspected
    ),
    "models": Route("--models models", (), options.NoOptions, views.models, tables.models),
    "report": Route("meat --version 2", _NAME, options.VersionOptions),
    "validation": Route(
        "meat --out held-out.csv", _NAME, options.VersionOptions, views.held_out, tables.held_out
    ),
    "samples": Route(
        "meat --limit 500",
        _NAME,
        options.SampleOptions,
        views.training_samples,
        tables.training_samples,
    ),
    "add": Route("meat new --references lab.xlsx", ("name", "files"), options.AdditionOptions),
    "retire": Route("meat s017", ("name", "id"), options.WaitOptions),
    "versions": Route("meat", _NAME, options.NoOptions, views.versions, tables.versions),
    "rollback": Route("meat 1", ("name", "version"), options.NoOptions),
    "delete": Route("meat --yes", _NAME, options.NoOptions),
    "job": Route("ID --url http://127.0.0.1:8000", ("id",), options.NoOptions, views.job),
    "cancel": Route("ID --url http://127.0.0.1:8000", ("id",), options.NoOptions, views.job),
}
_FILES_HELP = (
    "Tables, instrument files, zips, or folders of them. A .json file holds samples, or a whole "
    "request whose options the flags override."
)


def add_flags(parser: ArgumentParser) -> None:
    command = parser.get_default("command")
    route, add = ROUTES[command], parser.add_argument
    words = {"name": "MODEL", "id": "ID", "version": "VERSION", "files": "FILE..."}
    parser.usage = " ".join([parser.prog, *map(words.__getitem__, route.arguments), "[options]"])
    parser.epilog = f"example:\n  {parser.prog} {route.example}"
    if "name" in route.arguments:
        add("name", metavar="MODEL", help="The model's name.")
    if "id" in route.arguments:
        add("id", metavar="ID", help=f"The {'sample' if command == 'retire' else 'job'}'s id.")
    if "version" in route.arguments:
        meaning = "The version that is to answer from now on."
        add(f"{OPTION_PREFIX}version", nargs=1, metavar="VERSION", help=meaning)
    if "files" in route.arguments:
        add("files", nargs="+", metavar="FILE", help=_FILES_HELP)
        meaning = "A CSV or xlsx table of reference values, joined to the files by their names."
        add("--references", type=Path, metavar="FILE", help=meaning)
    add_option_flags(parser, route.options)
    if command == "predict":
        meaning = f"Exit with {Exit.NOT_ALL_OK} if any sample's verdict is not ok."
        add("--strict", action="store_true", help=meaning)
    add_place_flags(parser)
    if command == "delete":
        add("--yes", action="store_true", help="Do not ask first.")
        return
    group = parser.add_argument_group("output")
    either = group.add_mutually_exclusive_group()
    either.add_argument("--json", action="store_true", help="Give the route's reply as it is.")
    either.add_argument("--csv", action="store_true", help="Give CSV for a spreadsheet.")
    meaning = "Write to this file: CSV, or JSON with --json or a name that ends in .json."
    group.add_argument("--out", type=Path, metavar="FILE", help=meaning)
    add_csv_style_flag(group)


def run(arguments: Namespace) -> Exit:
    settings = settings_from(arguments)
    request = gather(arguments, settings)
    with closing(connect(arguments, settings, request.paths)) as connection:
        if request.command == "delete":
            if not arguments.yes:
                versions = connection.send(Request("versions", name=request.name))["versions"]
                _confirm(f"{quote(request.name)} and its {views.count(len(versions), 'version')}")
            connection.send(request)
            tell(f"Deleted the model {request.name}.")
            return Exit.OK
        _check_out(arguments, request)
        reply = connection.send(request)
    _present(reply, request, arguments)
    if getattr(arguments, "strict", False) and any(
        one["verdict"] != "ok" for one in reply["predictions"]
    ):
        return Exit.NOT_ALL_OK
    return Exit.OK


def _confirm(what: str) -> None:
    if not sys.stdin.isatty():
        raise InputError(f"This would delete {what} for good. Add --yes to go ahead.")
    print(f"Delete {what} for good? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CancelledError("Nothing was deleted.")


def _check_out(arguments: Namespace, request: Request) -> None:
    """Before the work, which may be long."""
    if (out := arguments.out) is None:
        return
    check_out_path(out)
    if out.exists() and any(path.exists() and out.samefile(path) for path in request.sources):
        raise InputError(f"--out would overwrite {str(out)!r}, which is also an input.")


def _present(reply: Reply, request: Request, arguments: Namespace) -> None:
    route, out = ROUTES[request.command], arguments.out
    if arguments.json or (out and is_json(out.name) and not arguments.csv):
        indent = 2 if sys.stdout.isatty() and not out else None
        _write(json.dumps(reply, indent=indent) + "\n", out)
    elif arguments.csv or arguments.semicolons or out:
        sheet = route.rows(reply)
        _write(as_csv([sheet.headings, *sheet.rows], arguments.semicolons), out)
    else:
        lines = route.lines(reply) if request.waits else [reply["job"]]
        sys.stdout.writelines(plain(line) + "\n" for line in lines)
    sys.stdout.flush()
    for notice in [*reply.get("warnings", ()), *reply.get("damaged", ())]:
        tell(f"Warning: {notice['detail']}")


def _write(text: str, out: Path | None) -> None:
    if out is None:
        sys.stdout.write(text.replace("\r\n", "\n"))
        return
    try:
        # Excel reads UTF-8 only after a byte order mark, which other programs do not all expect.
        out.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))
    except OSError as error:
        raise StorageError(
            f"The command ran, but {str(out)!r} cannot be written: {error.strerror}. "
            "If it is open in another program, close it."
        ) from None
    tell(f"Wrote {out}")
