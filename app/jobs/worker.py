"""The child process of a fit: its task comes in on stdin, and lines of JSON go out."""

import json
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress

import psutil

from ..core.errors import FitFailedError, VicinalError
from .parent import end_with, exit_with_workers
from .process import FAULT, FitTask


def main(server: int) -> None:
    # Ctrl-C reaches the whole group, and it is for the server to say what happens next.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with(server)
    with suppress(psutil.AccessDenied):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    # Whatever a library prints must stay out of the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def tell(**message: object) -> None:
        with suppress(OSError):  # The server has gone, and the watcher is about to act on it.
            replies.write(json.dumps(message).encode() + b"\n")
            replies.flush()

    try:
        task: FitTask = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        return  # The server died while sending it.
    try:
        task.run(lambda share: tell(progress=share))
        tell(done=True)
    except VicinalError as error:
        tell(code=error.code, detail=str(error))
    except Exception:
        traceback.print_exc()
        tell(code=FitFailedError.code, detail=FAULT)
    exit_with_workers()


if __name__ == "__main__":
    main(int(sys.argv[1]))
