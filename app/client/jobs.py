"""Waiting for a change that runs as a job: its progress, and Ctrl-C."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeAlias, cast

from ..core.errors import NotFoundError, UnavailableError, error_of
from .call import Call, Connection, Document, Json

Progress: TypeAlias = Callable[[str, float], object]

_PATIENCE_SECONDS = 30
"""A server may be silent this long about a job, as it is while it restarts."""
_QUIET_SECONDS = 0.3
_BAR_WIDTH = 30


def run_job(
    connection: Connection, call: Call, progress: bool | Progress | None
) -> Json | Document:
    """Start a job and poll it, so that no connection has to outlast a long fit."""
    job = None
    try:
        with _interrupts_put_off() as interrupted:
            reply = connection.send(replace(call.given(wait=False), interrupted=interrupted))
            if isinstance(reply, Document) or reply.keys() != {"job"}:
                return reply  # It was a dry run.
            job = reply["job"]
        with _showing(progress) as show:
            status = _follow(connection, job, show)
    except KeyboardInterrupt:
        if job is None:
            raise
        raise KeyboardInterrupt(_cancel(connection, job)) from None
    if status["error"]:
        raise error_of(status["error"]["code"], status["error"]["detail"])
    if not status["result"]:
        raise NotFoundError(f"The job {job} is done, but its model was deleted since.")
    return cast(Json, status["result"])


def _follow(connection: Connection, job: str, show: Progress) -> Json:
    started = heard = time.monotonic()
    while True:
        try:
            status = cast(Json, connection.send(Call("job", path={"id": job})))
        except UnavailableError as error:
            if time.monotonic() - heard > _PATIENCE_SECONDS:
                raise UnavailableError(f"{error} The job {job} may still be running.") from None
        else:
            heard = time.monotonic()
            if status["state"] not in ("queued", "running"):
                return status
            if heard - started > _QUIET_SECONDS:
                show(status["state"], status["progress"])
        time.sleep(min(0.01 + (time.monotonic() - started) / 10, 0.5))


def _cancel(connection: Connection, job: str) -> str:
    """Cancel the job, and say what became of it."""
    try:
        status = cast(Json, connection.send(Call("cancel", path={"id": job})))
    except UnavailableError as error:
        return f"{error} The job {job} may still be running."
    if status["result"]:
        return f"The job {job} had already made version {status['result']['version']}."
    return f"The job {job} was cancelled. Nothing was published."


@contextmanager
def _interrupts_put_off() -> Iterator[Callable[[], bool]]:
    """Hold Ctrl-C back until the job's id is known, or the job would run on unseen.

    A second Ctrl-C acts at once.
    """
    noted: list[int] = []

    def note(number: int, _: object) -> None:
        if noted:
            raise KeyboardInterrupt
        noted.append(number)

    in_main = threading.current_thread() is threading.main_thread()
    numbers = [
        number
        for number in (signal.SIGINT, signal.SIGTERM)
        if in_main and signal.getsignal(number) is signal.default_int_handler
    ]
    for number in numbers:
        signal.signal(number, note)
    try:
        yield lambda: bool(noted)
    finally:
        for number in numbers:
            signal.signal(number, signal.default_int_handler)
        if noted:
            raise KeyboardInterrupt


@contextmanager
def _showing(progress: bool | Progress | None) -> Iterator[Progress]:
    """Show progress as one line that rewrites itself, as terminals and notebooks both can."""
    if callable(progress):
        yield progress
        return
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    started, width = time.monotonic(), 0

    def show(state: str, share: float) -> None:
        nonlocal width
        bar = ("#" * round(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
        doing, seconds = "Queued " if state == "queued" else "Fitting", time.monotonic() - started
        width = len(line := f"{doing} {bar} {share:4.0%} {seconds:4.0f} s  Ctrl-C cancels")
        print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show if progress else lambda *_: None
    finally:
        if width:
            print(f"\r{' ' * (width + 2)}\r", end="", file=sys.stderr, flush=True)
