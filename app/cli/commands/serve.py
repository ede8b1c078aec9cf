"""The flags of `vicinal serve`."""

from functools import partial
from pathlib import Path

import click

from ..exits import Exit
from ..serve import run
from .place import models_flag, settings_for


def build(name: str) -> click.Command:
    def serve(host: str, port: int, workers: int, models: Path | None, examples: bool) -> Exit:
        return run(host, port, workers, settings_for(models), examples)

    flag = partial(click.Option, show_default=True)
    flags: list[click.Parameter] = [
        flag(["--host"], default="127.0.0.1", help="0.0.0.0 serves the network."),
        flag(["--port"], default=8000, help="0 takes any free port."),
        flag(["--workers"], default=1, metavar="N", help="Serving processes."),
        models_flag(),
        flag(["--examples"], is_flag=True, help="First fit the example models, once."),
    ]
    epilog = "Keys and limits are VICINAL_* environment variables, such as VICINAL_API_KEY."
    return click.Command(name, params=flags, callback=serve, epilog=epilog)
