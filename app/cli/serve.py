"""`vicinal serve`."""

import errno
import ipaddress
import logging
import multiprocessing
import os
import shutil
import signal
import socket
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress
from threading import Thread
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from ..api.logs import JsonFormatter, start_logging
from ..core.errors import InputError, UnavailableError, quote
from ..service import Service, logger
from ..settings import Settings, read_settings
from .exits import Exit
from .flags import add_models_flag, settings_from
from .terminal import tell

_GRACE_SECONDS = 3
"""For requests under way at shutdown. A fit that is still waiting then gets a 503."""
_METRICS_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_METRICS_PREFIX = "vicinal-metrics-"


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="Default: 127.0.0.1. 0.0.0.0 serves the network.")
    add("--port", type=int, default=8000, help="Default: 8000. 0 takes any free port.")
    add("--workers", type=int, default=1, metavar="N", help="Serving processes. Default: 1.")
    add_models_flag(parser)
    add("--examples", action="store_true", help="First fit the example models that are absent.")
    parser.epilog = "Keys and limits are VICINAL_* environment variables, such as VICINAL_API_KEY."


def run(arguments: Namespace) -> Exit:
    if arguments.workers < 1:
        raise InputError(f"--workers is {arguments.workers}, but must be 1 or more.")
    settings = settings_from(arguments)
    if settings.models.exists() and not settings.models.is_dir():
        raise InputError(f"{str(settings.models)!r} is a file. --models takes a folder.")
    start_logging(settings.log_level)
    with _listen(arguments.host, arguments.port) as listener:
        if arguments.examples:
            _fit_examples(settings)
        _announce(listener, settings)
        with suppress(KeyboardInterrupt):  # uvicorn raises the signal again once it has stopped.
            if arguments.workers == 1:
                return _serve_here(listener, settings)
            return _serve_in_workers(listener, settings, arguments.workers)
    return Exit.OK


def _listen(host: str, port: int) -> socket.socket:
    """Before anything slow, so that a busy port is told at once and early callers are queued."""
    if not 0 <= port <= 65535:
        raise InputError(f"--port is {port}, but must be from 0 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        bound = socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UnavailableError(
                f"Port {port} is in use. Stop the program that has it, or choose another --port."
            ) from None
        reason = getattr(error, "strerror", None) or str(error)
        raise InputError(
            f"Cannot listen on {quote(host)}, port {port}: {reason.partition(' (while')[0]}. "
            "Check --host and --port."
        ) from None
    # asyncio turns off Nagle's delay only on sockets that name their protocol.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())


def _fit_examples(settings: Settings) -> None:
    from ..examples import fit_examples

    with closing(Service(settings, serving=False)) as service:
        if names := fit_examples(service):
            logger.info("The example models are fitted", extra={"fields": {"models": names}})


def _announce(listener: socket.socket, settings: Settings) -> None:
    host, port = listener.getsockname()[:2]
    if not ipaddress.ip_address(host).is_loopback and not settings.has_key:
        logger.warning(
            f"Listening on {host} with no key: anyone who can reach this machine can read, change "
            "and delete the models. Set VICINAL_API_KEY."
        )
    shown = f"[{host}]" if ":" in host else host
    tell(f"Vicinal is at http://{shown}:{port}, with the models in {settings.models.absolute()}")


def _configure(app: ASGIApp | str, settings: Settings, **more: Any) -> uvicorn.Config:
    log = {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"json": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["json"], "level": logging.WARNING},
    }
    return uvicorn.Config(
        app,
        log_config=log,
        log_level=settings.log_level,
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
        **more,
    )


def _serve_here(listener: socket.socket, settings: Settings) -> Exit:
    from ..api.application import create_app

    server = uvicorn.Server(_configure(create_app(settings), settings, workers=1))
    server.run([listener])
    return Exit.OK if server.started else Exit.FAILED


def _serve_in_workers(listener: socket.socket, settings: Settings, workers: int) -> Exit:
    from uvicorn.config import STARTUP_FAILURE
    from uvicorn.supervisors import Multiprocess

    config = _configure(
        f"{__name__}:worker_app",
        settings,
        factory=True,
        workers=workers,
        timeout_worker_healthcheck=60,  # A worker that parses a huge body is not hung.
    )
    with tempfile.TemporaryDirectory(prefix=_METRICS_PREFIX, ignore_cleanup_errors=True) as folder:
        os.environ.update({_METRICS_VARIABLE: folder, "VICINAL_MODELS": str(settings.models)})
        supervisor = Multiprocess(config, sockets=[listener])
        supervisor.run()
    failed = any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes)
    return Exit.FAILED if failed else Exit.OK


def worker_app() -> ASGIApp:
    from ..api.application import create_app

    app = create_app(read_settings())
    Thread(target=_end_with_parent, daemon=True).start()
    return app


def _end_with_parent() -> None:
    """A parent that is killed can neither stop its workers nor remove their metrics."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)
        shutil.rmtree(os.environ[_METRICS_VARIABLE], ignore_errors=True)
