"""The child process of a fit: an order comes in on stdin, and lines of JSON go out."""

import json
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from threading import Thread

import psutil

from ..core.errors import FitFailedError, VicinalError
from .process import FAULT, FitTask, kill_workers


def _end_with_server(orders: int) -> None:
    """The server holds stdin open until it has the outcome, or dies."""
    os.read(orders, 1)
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
        with suppress(OSError):  # The server has gone, and the watcher is about to act on it.
            os.write(replies, json.dumps(message).encode() + b"\n")

    try:
        order: FitTask = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        return  # The server died while sending it.
    # On Windows, a read that waits on stdin itself holds up the loading of libraries.
    orders = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    watcher = Thread(target=_end_with_server, args=(orders,), daemon=True)
    watcher.start()
    try:
        order.run(lambda share: tell(progress=share))
        tell(done=True)
    except VicinalError as error:
        tell(code=error.code, detail=str(error))
    except Exception:
        traceback.print_exc()
        tell(code=FitFailedError.code, detail=FAULT)
    watcher.join()


if __name__ == "__main__":
    main()
