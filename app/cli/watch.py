"""`vicinal watch`."""

import math
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing, suppress
from pathlib import Path

from ..core.errors import InputError, StorageError
from ..service.options import PredictOptions
from ..service.parsing import parse_options
from ..store import check_name
from .arrivals import Arrivals, Folder
from .connection import connect
from .exits import Exit, exit_for
from .flags import add_option_flags, add_place_flags, settings_from
from .request import gather
from .results import Results
from .sheet import add_csv_style_flag, check_out_path
from .terminal import tell
from .views import count
from .watcher import Watcher

_POLL_SECONDS = 0.25
_MOST_POLL_SECONDS = 5
_REST_PER_SCAN = 20
"""A folder that takes long to list is listed less often."""


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise ArgumentTypeError("it takes a number of seconds")


def add_flags(parser: ArgumentParser) -> None:
    parser.usage = f"{parser.prog} DIR [options]"
    parser.epilog = f"example:\n  {parser.prog} incoming --model meat --out results.csv"
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="The folder that the instrument writes to.")
    add_option_flags(parser, PredictOptions, without=["explain"])
    add_place_flags(parser)

    add = parser.add_argument_group("which files, and when").add_argument
    meaning = "Only files whose names match, such as '*.spc'. Repeat the flag for each."
    add("--pattern", action="append", default=[], metavar="GLOB", help=meaning)
    add("--recursive", action="store_true", help="Also look in subfolders.")
    meaning = "How long a file must stay unchanged to count as complete. Default: 2."
    add("--settle", type=_seconds, default=2.0, metavar="SECONDS", help=meaning)
    meaning = "The same, for a file that ends in mid-line or cannot be predicted. Default: 10."
    add("--patience", type=_seconds, default=10.0, metavar="SECONDS", help=meaning)
    add("--once", action="store_true", help="Stop when no file is left to do.")
    meaning = f"With --once, exit with {Exit.NOT_ALL_OK} if any new row's verdict is not ok."
    add("--strict", action="store_true", help=meaning)

    output = parser.add_argument_group("output")
    meaning = "The CSV file that rows are added to. Default: results.csv."
    output.add_argument("--out", type=Path, default="results.csv", metavar="FILE", help=meaning)
    add_csv_style_flag(output)


def run(arguments: Namespace) -> Exit:
    settings = settings_from(arguments)
    fields = gather(arguments, settings).fields
    # Checked now, or a bad option would be recorded as the fault of every file.
    fields["model"] = model = parse_options(PredictOptions, fields, settings).model
    check_name(model)
    check_out_path(arguments.out)
    if not arguments.folder.is_dir():
        raise InputError(f"There is no folder {str(arguments.folder)!r}.")
    if arguments.strict and not arguments.once:
        raise InputError("--strict sets the exit code of --once. Add that, or leave it out.")
    folder = Folder(arguments.folder, arguments.pattern, arguments.recursive, settings.models)
    arrivals = Arrivals(folder, arguments.settle, time.monotonic)
    with (
        closing(connect(arguments, settings)) as connection,
        closing(Results(arguments.out, model, arguments.semicolons)) as results,
    ):
        watcher = Watcher(arrivals, results, connection, fields, settings, arguments.patience)
        earlier = f", after {count(len(results.done), 'file')} done" if results.done else ""
        tell(f"Watching {folder.path} with the model {model}. Rows go to {results.path}{earlier}.")
        try:
            _keep_watch(watcher, arrivals, arguments.once)
        except KeyboardInterrupt:
            if arguments.once:
                raise
            tell("Stopped.")
    return Exit.NOT_ALL_OK if arguments.strict and not watcher.all_ok else Exit.OK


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
