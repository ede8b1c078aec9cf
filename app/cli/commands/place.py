"""Where the models are: in a folder, or on a server."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...core.errors import InputError
from ...settings import Settings, read_settings

if TYPE_CHECKING:
    from ...client import Client


def models_flag() -> click.Option:
    meaning = "The folder of models. Default: VICINAL_MODELS, else ./models."
    return click.Option(["--models"], type=Path, metavar="DIR", help=meaning)


def place_flags() -> list[click.Option]:
    server = "A running server instead, such as http://127.0.0.1:8000."
    key = "The server's key. Default: VICINAL_API_KEY, else VICINAL_PREDICT_KEY."
    silence = "How long the server may stay silent. Default: 600."
    again = "How often to repeat a request that gets no answer. It is safe. Default: 0."
    return [
        models_flag(),
        click.Option(["--url"], metavar="URL", help=server),
        click.Option(["--key"], metavar="KEY", help=key),
        click.Option(
            ["--timeout"], default=600, type=click.IntRange(1), metavar="SECONDS", help=silence
        ),
        click.Option(["--retries"], default=0, type=click.IntRange(0), metavar="N", help=again),
    ]


def settings_for(models: Path | None) -> Settings:
    return read_settings().model_copy(update={"models": models} if models else {})


def connect(given: dict[str, Any]) -> "Client":
    from ...client import Client

    if given["url"] is not None and given["models"] is not None:
        raise InputError("--url is not allowed with --models. Name one place.")
    if given["url"] is None and given["key"]:
        raise InputError("--key is for a server. Name one with --url.")
    return Client(**{name: given[name] for name in ("url", "key", "models", "timeout", "retries")})
