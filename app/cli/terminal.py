"""Messages, the progress bar and signals."""

import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FrameType

# Control characters, line separators, overrides of the writing direction, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Text that stays on its line and cannot steer a terminal."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def tell(message: str) -> None:
    """For the person. Results go to stdout, and nothing else does."""
    print(plain(message), file=sys.stderr, flush=True)


@contextmanager
def handling(
    signals: Iterable[signal.Signals], handler: Callable[[int, FrameType | None], object]
) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in signals}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Gives a function that takes a job's state and progress. Nothing shows until it is called."""
    if not sys.stderr.isatty():
        yield lambda state, share: None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        "Ctrl-C cancels",
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    )
    task = bar.add_task("", total=1)

    def show(state: str, share: float) -> None:
        bar.update(task, description="Queued" if state == "queued" else "Fitting", completed=share)
        bar.start()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
