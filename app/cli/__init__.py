"""The command `vicinal`: a command for each operation, `watch` and `serve`."""

import os
import signal
import sys
from collections.abc import Sequence
from io import TextIOWrapper

import click

from ..core.errors import VicinalError
from ..jobs.cores import pin_blas
from .commands import vicinal
from .exits import Exit, exit_for
from .terminal import tell


def _run(words: list[str]) -> int:
    if not words:
        print(vicinal.get_help(vicinal.make_context("vicinal", [], resilient_parsing=True)))
        return Exit.BAD_INPUT
    pin_blas()  # Before numpy loads, so that it starts no threads.
    try:
        # Not Click's own main(), which would expand `--pattern *.spc` on Windows.
        with vicinal.make_context("vicinal", words) as context:
            return int(vicinal.invoke(context))
    except click.exceptions.Exit as done:  # After --help or --version.
        return done.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "vicinal"
        tell(f"Error: {error.format_message()} See `{command} --help`.")
        return Exit.BAD_INPUT


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        outcome = _run(list(sys.argv[1:] if words is None else words))
        sys.stdout.flush()
    except VicinalError as error:
        needs_key = error.code == "unauthorised"
        advice = "The server needs a valid key. Give it with --key or in VICINAL_API_KEY."
        tell(f"Error: {advice if needs_key else error}")
        return exit_for(error)
    except KeyboardInterrupt as interruption:
        tell(f"Interrupted. {interruption}".strip())
        return Exit.CANCELLED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.FAILED
    finally:
        signal.signal(signal.SIGTERM, before)
    return outcome
