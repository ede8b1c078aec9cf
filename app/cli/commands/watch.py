"""The command `vicinal watch`: its flags, its loop and the lines that it prints."""

import math
import time
from contextlib import closing, suppress
from pathlib import Path, PurePath
from typing import Any

import click

from ...client.sheet import show_alike
from ...core.errors import InputError, StorageError
from ...operations import COMMANDS
from ...service.parsing import parse_options
from ...service.sheets import Row, plain
from ...store import check_name
from ...watch.arrivals import Arrivals, Folder
from ...watch.asking import Asker
from ...watch.results import ResultsFile
from ...watch.watcher import Watcher
from ..exits import Exit, exit_for
from ..inputs import gather
from ..output import check_folder_of, semicolons_flag
from ..render.words import count
from ..terminal import tell
from .flags import Command, option_flags, switch
from .place import connect, place_flags, settings_for

_POLL_SECONDS = 0.25
_MOST_POLL_SECONDS = 5
_REST_PER_SCAN = 20
"""A folder that takes long to list is listed less often."""
_MOST_LINES_A_FILE = 20
_NOT_FOR_ROWS = ("explain", "format", "semicolons", "readable", "spectra", "measured", "rows")


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise click.BadParameter("it takes a number of seconds.")


def build(name: str) -> click.Command:
    def flag(name: str, metavar: str, meaning: str, **how: Any) -> click.Option:
        return click.Option([name], metavar=metavar, help=meaning, show_default=True, **how)

    asking = [COMMANDS[command].options for command in ("identify", "predict")]
    options = {one.name: one for kind in asking for one in option_flags(kind, _NOT_FOR_ROWS)}
    pattern = 'Only files whose names match, such as "*.spc". Repeat the flag for each.'
    settle = "How long a file must stay unchanged to count as complete."
    patience = "The same, for a file that ends in mid-line or cannot be predicted."
    flags = [
        click.Argument(["folder"], type=Path, metavar="DIR"),
        *options.values(),
        switch("--identify", "Name each sample's substance, as `vicinal identify` does."),
        *place_flags(),
        flag("--pattern", "GLOB", pattern, multiple=True),
        switch("--recursive", "Also look in subfolders."),
        flag("--settle", "SECONDS", settle, type=_seconds, default="2"),
        flag("--patience", "SECONDS", patience, type=_seconds, default="10"),
        switch("--once", "Stop when no file is left to do."),
        switch("--strict", f"With --once, exit with {Exit.NOT_ALL_OK} if a new row is not ok."),
        flag("--out", "FILE", "The CSV file to add rows to.", type=Path, default="results.csv"),
        semicolons_flag(),
    ]
    epilog = "\b\nExample:\n  vicinal watch incoming --model meat --out results.csv"
    return Command(name, params=flags, callback=_run, epilog=epilog)


def _run(folder: Path, out: Path, once: bool, strict: bool, **given: Any) -> Exit:
    settings = settings_for(given["models"])
    command = "identify" if given["identify"] else "predict"
    call = gather(command, given, settings)[0]
    if others := call.fields.keys() - call.operation.options.model_fields.keys():
        needs = "is not for" if given["identify"] else "needs"
        raise InputError(f"--{min(others).replace('_', '-')} {needs} --identify.")
    # Checked now, or a bad option would be recorded as the fault of every file.
    model = dict(parse_options(call.operation.options, call.fields, settings))["model"]
    check_name(model)
    check_folder_of(out)
    if out.suffix.lower() in (".xlsx", ".xls"):
        raise InputError("Rows cannot be added to a workbook. Name a .csv file, which Excel opens.")
    if not folder.is_dir():
        raise InputError(f"There is no folder {str(folder)!r}.")
    if strict and not once:
        raise InputError("--strict sets the exit code of --once. Add that, or leave it out.")
    patterns = list(map(_unquoted, given["pattern"]))
    watched = Folder(folder, patterns, given["recursive"], settings.models)
    arrivals = Arrivals(watched, given["settle"], time.monotonic)
    with connect(given) as client, closing(ResultsFile(out, model, given["semicolons"])) as results:
        asker = Asker(client, call.given(model=model), folder, settings)
        watcher = Watcher(arrivals, results, asker, given["patience"], _show, tell)
        earlier = f", after {count(len(results.done), 'file')} done" if results.done else ""
        tell(f"Watching {folder} with the model {model}. Rows go to {out}{earlier}.")
        try:
            _keep_watch(watcher, arrivals, once)
        except KeyboardInterrupt:
            if once:
                raise
            tell("Stopped.")
    return Exit.NOT_ALL_OK if strict and not watcher.all_ok else Exit.OK


def _unquoted(pattern: str) -> str:
    """Drop the quotes round a pattern, as cmd.exe hands single ones on to the program."""
    return pattern[1:-1] if len(pattern) > 2 and pattern[0] == pattern[-1] in "'\"" else pattern


def _keep_watch(watcher: Watcher, arrivals: Arrivals, once: bool) -> None:
    while True:
        before = dict(watcher.troubles)
        watcher.step()
        for part in before.keys() - watcher.troubles.keys():
            tell(f"The {part} is available again.")
        for part, error in watcher.troubles.items():
            if once or exit_for(error) is Exit.REFUSED:  # Waiting will not mend a key.
                raise error
            if str(error) != str(before.get(part)):
                tell(f"Waiting for the {part}, and losing nothing meanwhile: {error}")
        if once and all(arrival.locked for arrival in arrivals.waiting.values()):
            if arrivals.waiting:
                raise StorageError(f"{count(len(arrivals.waiting), 'file')} could not be opened.")
            return
        rest = min(_REST_PER_SCAN * arrivals.scan_seconds, _MOST_POLL_SECONDS)
        time.sleep(max(_POLL_SECONDS, rest))


def _show(rows: list[Row]) -> None:
    lines = [_line(row) for row in rows[:_MOST_LINES_A_FILE]]
    if others := len(rows) - len(lines):
        lines.append(f"... and {others:,} more from {rows[0]['file']}")
    for line in lines:
        print(plain(line), flush=True)


def _line(row: Row) -> str:
    def answer(ending: str) -> str:
        value, lower, upper = (row.get(key + ending) for key in ("value", "lower", "upper"))
        texts = show_alike([value, lower, upper], [value, lower, upper])
        interval = "" if lower is None else f" ({texts[1]} to {texts[2]})"
        return f"{ending[1:]} {texts[0]}{interval}".strip()

    start = f"{row['time'][11:19]}  {row['file']}"
    if row["verdict"] == "error":
        return f"{start}  error: {row['detail']}"
    sample = "" if row["id"] == PurePath(row["file"]).stem else f", sample {row['id']}"
    endings = [key.removeprefix("value") for key in row if key.startswith("value.")] or [""]
    answers = row.get("components") or ", ".join(map(answer, endings))
    parts = start + sample, answers, row["verdict"], row.get("conformity"), row["flags"]
    return "  ".join(filter(None, parts))
