"""The command `vicinal`. Only the chosen command's module is imported, to keep start-up short."""

import os
import signal
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

from .. import __version__
from ..core.errors import InputError, VicinalError, quote
from ..jobs.cores import pin_blas
from .exits import Exit, exit_for
from .terminal import handling, tell

COMMANDS = {
    "serve": ("serve", "Run the HTTP service and its web page."),
    "fit": ("routes", "Fit and validate a model, as the next version of its name."),
    "predict": ("routes", "Predict each sample, with an interval and a verdict."),
    "neighbours": ("routes", "Find the training samples nearest to each sample."),
    "evaluate": ("routes", "Score a model on samples whose reference values are known."),
    "inspect": ("routes", "Show how files are read."),
    "watch": ("watch", "Predict each file that arrives in a folder, once."),
    "models": ("routes", "List the models."),
    "report": ("routes", "Show a model's report."),
    "validation": ("routes", "Show each training sample's prediction while it was held out."),
    "samples": ("routes", "List a model's training samples."),
    "add": ("routes", "Add training samples, as a new version with the same recipe."),
    "retire": ("routes", "Retire a training sample, as a new version with the same recipe."),
    "versions": ("routes", "List a model's versions."),
    "rollback": ("routes", "Make an earlier or later version the one that answers."),
    "delete": ("routes", "Delete a model and all its versions."),
    "job": ("routes", "Show the state of a fit that was started with --no-wait."),
    "cancel": ("routes", "Cancel a fit that was started with --no-wait."),
}
"""Each command's module, which has `add_flags` and `run`, and its purpose."""

_OVERVIEW = """\
usage: vicinal COMMAND [ARGUMENTS]

Predicts a concentration, class or price from the most similar known samples.

commands:
{commands}

examples:
  vicinal fit spectra --references lab.xlsx --target fat --model meat --recipe auto
  vicinal predict scan.spc --model meat
  vicinal watch incoming --model meat --out results.csv

`vicinal COMMAND --help` lists a command's flags. `vicinal --version` gives the version."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def build_parser(command: str) -> ArgumentParser:
    if command not in COMMANDS:
        close = get_close_matches(command[:60], COMMANDS, 1)
        guess = f" Did you mean `{close[0]}`?" if close else ""
        raise InputError(f"There is no command {quote(command)}.{guess} See `vicinal --help`.")
    module_name, purpose = COMMANDS[command]
    module = import_module(f".{module_name}", __package__)
    # No abbreviations, as a flag added later would break the scripts that use them.
    parser = _Parser(
        f"vicinal {command}",
        description=purpose,
        allow_abbrev=False,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=command, run=module.run)
    module.add_flags(parser)
    return parser


def _dispatch(words: Sequence[str]) -> Exit:
    if not words or words[0] in ("-h", "--help"):
        lines = (f"  {name:<12}{purpose}" for name, (_, purpose) in COMMANDS.items())
        print(_OVERVIEW.format(commands="\n".join(lines)))
        return Exit.OK if words else Exit.BAD_INPUT
    if words[0] == "--version":
        print(f"vicinal {__version__}")
        return Exit.OK
    pin_blas()  # Before numpy loads, so that it starts no threads.
    parser = build_parser(words[0])
    # Files may stand between flags, but argparse's way of allowing that loses "--".
    parse = parser.parse_args if "--" in words else parser.parse_intermixed_args
    arguments = parse(words[1:])
    return Exit(arguments.run(arguments))


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with handling([signal.SIGTERM], signal.default_int_handler):
            outcome = _dispatch(sys.argv[1:] if words is None else words)
        sys.stdout.flush()
    except VicinalError as error:
        tell(f"Error: {error}")
        return exit_for(error)
    except KeyboardInterrupt:
        tell("Interrupted.")
        return Exit.CANCELLED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.FAILED
    return outcome
