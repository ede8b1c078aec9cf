"""Choosing between a folder of models and a server. Both give the same replies."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from ..core.errors import InputError
from ..settings import Settings
from .flags import key_from
from .request import Reply, Request


class Connection(Protocol):
    def send(self, request: Request) -> Reply: ...

    def close(self) -> None: ...


def connect(arguments: Namespace, settings: Settings, paths: Sequence[Path] = ()) -> Connection:
    if arguments.url is not None:
        from .remote import Remote

        return Remote(arguments.url, key_from(arguments))
    if arguments.key:
        raise InputError("--key is for a server. Name one with --url.")
    from .local import Local

    return Local(settings, paths)
