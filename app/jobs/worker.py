"""The child process of a fit: an order comes in on stdin, and lines of JSON go out."""

import json
import os
import pickle
import signal
import sys
from contextlib import suppress
from threading import Thread

import psutil

from ..core.errors import FitFailedError, VicinalError
from .process import Order, kill_workers


def _end_with_server() -> None:
    """The server holds stdin open until it has the outcome, or dies."""
    os.read(sys.stdin.fileno(), 1)
    kill_workers(os.getpid())
    os._exit(0)


def main() -> None:
    # Ctrl-C reaches the whole group, and it is for the server to say what happens next.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(psutil.AccessDenied):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    # Whatever a library prints must stay out of the replies.
    replies = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def tell(**message: object) -> None:
        os.write(replies, json.dumps(message).encode() + b"\n")

    order: Order = pickle.load(sys.stdin.buffer)
    watcher = Thread(target=_end_with_server, daemon=True)
    watcher.start()
    from joblib.externals.loky import BrokenProcessPool

    try:
        order.run(lambda share: tell(progress=share))
        tell(done=True)
    except VicinalError as error:
        tell(code=error.code, detail=str(error))
    except BrokenProcessPool:
        detail = "A process of the fit died, perhaps for lack of memory. Nothing was published."
        tell(code=FitFailedError.code, detail=detail)
    watcher.join()


if __name__ == "__main__":
    main()
