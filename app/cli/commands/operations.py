"""The commands that each stand for one operation."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from ...client import Client
from ...client.call import Call, Document, Json
from ...client.tables import is_accepted
from ...core.errors import InputError, NotFoundError, quote
from ...core.limits import Limits
from ...operations import COMMANDS, Operation
from ...service.options import FormatOptions
from ...service.parsing import parse_options
from ...service.sheets import answers_as_file
from ..exits import Exit
from ..inputs import PATH, gather
from ..output import Output, output_flags
from ..render.words import count
from ..terminal import ask_for_reason, confirm_deleting, tell
from .flags import Command, option_argument, option_flags, switch
from .place import connect, place_flags, settings_for

EXAMPLES = {
    "fit": "spectra --references lab.xlsx --target fat --model meat",
    "predict": "scan.spc --model meat",
    "neighbours": "scan.spc --model meat --k 5",
    "evaluate": "test.csv --model meat",
    "inspect": "scan.spc",
    "explore": "spectra --select 30 --out for-the-lab.xlsx",
    "report": "meat --version 2",
    "validation": "meat --out held-out.csv",
    "samples": "meat --limit 500",
    "add": "meat new --references lab.xlsx",
    "retire": "meat s017",
    "edit": 'meat s017 fat=12.1 --reason "Mistyped"',
    "compare": "meat test.csv",
    "release": 'meat --version 3 --reason "Adds the new harvest"',
    "rollback": "meat 1",
    "refit": "meat --recipe auto",
    "identify": "bag7.spc --model drugs --claimed caffeine --strict",
    "importance": "meat --out importance.csv",
    "set-instrument": "meat line2 standards",
    "adjust": "meat --since 2026-03-01",
    "export": "meat --out meat.zip",
    "publish": "meat meat.zip --url http://127.0.0.1:8000",
    "results": "meat --since 2026-03-01 --out march.xlsx",
    "correct-result": 'meat 412 --void --reason "Dirty window"',
    "references": "meat lab.xlsx",
    "monitor": "meat",
    "dossier": "meat --out meat.html",
    "job": "ID --url http://127.0.0.1:8000",
}
"""`--help` shows these words after the command as its example."""

_FILES = (
    "A FILE is a table, an instrument file, a zip, or a folder of them. A .json file holds "
    "samples, or a whole request whose options the flags override."
)


def build(name: str) -> click.Command:
    operation = COMMANDS[name]
    example = [f"\b\nExample:\n  vicinal {name} {EXAMPLES[name]}"] if name in EXAMPLES else []
    return Command(
        name,
        params=[*_arguments(operation), *_flags(operation)],
        callback=partial(_run, name),
        epilog="\n\n".join([_FILES] * operation.takes_samples + example),
        # So that an id may be a negative number. A mistyped flag is then one argument too many.
        context_settings={"ignore_unknown_options": "{id:path}" in operation.path},
    )


def _arguments(operation: Operation) -> Iterator[click.Argument]:
    for name in operation.arguments:
        yield click.Argument([PATH + name], metavar="MODEL" if name == "name" else name.upper())
    yield from (option_argument(operation.options, name) for name in operation.positional)
    if operation.takes_samples:
        needed = operation.needs_samples
        shown = "FILE..." if needed else "[FILE...]"
        yield click.Argument(["files"], nargs=-1, required=needed, metavar=shown)
    if operation.takes_file:
        yield click.Argument(["file"], type=Path)


def _flags(operation: Operation) -> list[click.Option]:
    # Every command has --semicolons among its output flags.
    flags = list(option_flags(operation.options, without=[*operation.positional, "semicolons"]))
    if operation.takes_samples:
        meaning = "A CSV or xlsx table of reference values, joined to the files by their names."
        flags.append(click.Option(["--references"], type=Path, metavar="FILE", help=meaning))
    if operation.access == "change":
        meaning = "Go on only if the current version has this fingerprint."
        flags.append(click.Option(["--if-match"], metavar="FINGERPRINT", help=meaning))
        meaning = "A repeat with the same key gets the first reply, and changes nothing."
        flags.append(click.Option(["--idempotency-key"], metavar="KEY", help=meaning))
    if operation.pins_version:
        meaning = "Answer only with the version that has this fingerprint."
        flags.append(click.Option(["--if-match"], metavar="FINGERPRINT", help=meaning))
    if operation.strict_if:
        flags.append(switch("--strict", f"Exit with {Exit.NOT_ALL_OK} if {operation.strict_if}."))
    if operation.deletes:
        flags.append(switch("--yes", "Do not ask first."))
    answers = operation.files or any(operation.replies.values())
    return flags + place_flags() + (output_flags() if answers else [])


def _run(command: str, **given: Any) -> Exit:
    operation = COMMANDS[command]
    settings = settings_for(given["models"])
    call, sources = gather(command, given, settings)
    if not call.waits and given["url"] is None:
        raise InputError("Jobs that run unattended need a server. Name one with --url.")
    output = Output.of(given)
    output.check(sources)  # Before the work, which may be long.
    if operation.asks_why and "reason" not in call.fields:
        call = call.given(reason=ask_for_reason(operation.asks_why))
    with connect(given) as client:
        if operation.deletes:
            what = _what_goes(client, call)
            tell(f"Deleting {what}.") if given["yes"] else confirm_deleting(what)
        if given.get("strict"):
            return _run_strictly(client, output.asking(call), output, settings)
        reply = client.send(output.asking(call))
    if not reply:
        tell(f"Deleted the model {call.path['name']}." if command == "delete" else "Done.")
        return Exit.OK
    output.present(command, reply)
    return Exit.OUT_OF_CONTROL if _is_out_of_control(reply) else Exit.OK


def _run_strictly(client: Client, call: Call, output: Output, limits: Limits) -> Exit:
    """Judge the answers. That takes their JSON, so a file that is asked for is written here."""
    fields = {name: one for name, one in call.fields.items() if name in FormatOptions.model_fields}
    wanted = parse_options(FormatOptions, fields, limits)
    reply = client.ask(call.given(format="json"))
    if wanted.format == "json":
        output.present(call.command, reply)
    else:
        file = answers_as_file(wanted, reply)
        output.present(call.command, Document(file.content, file.media_type))
    answers = reply.get("predictions") or reply["results"]
    return Exit.OK if all(map(is_accepted, answers)) else Exit.NOT_ALL_OK


def _what_goes(client: Client, call: Call) -> str:
    model = {"name": call.path["name"]}
    name = quote(model["name"])
    if call.command == "delete-version":
        return f"version {call.path['version']} of {name}"
    if call.command == "delete-results":
        try:
            total = client.ask(Call("results", call.fields | {"limit": 0}, model))["total"]
        except NotFoundError:  # A model's results outlive it.
            return f"any recorded results that {name} left"
        return f"{count(total, 'recorded result')} of {name}"
    try:
        versions = client.ask(Call("versions", path=model))["versions"]
    except NotFoundError:
        if call.idempotency_key is None:
            raise
        versions = []  # This may repeat a deletion, whose first reply is still to be had.
    return f"{name} with its {count(len(versions), 'version')}"


def _is_out_of_control(reply: Json | Document) -> bool:
    models = [reply, *reply.get("models", ())] if isinstance(reply, dict) else []
    return any(one.get("state") == "out_of_control" for one in models)
