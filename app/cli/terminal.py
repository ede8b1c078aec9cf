"""Messages and questions for the user. They go to stderr, as stdout holds only results."""

import sys

from ..core.errors import CancelledError, InputError


def tell(message: str) -> None:
    from ..service.sheets import plain

    print(plain(message), file=sys.stderr, flush=True)


def ask_for_reason(question: str) -> str:
    if not sys.stdin.isatty():
        raise InputError("This change needs a reason, which is kept with it. Add --reason.")
    print(f"{question} ", end="", file=sys.stderr, flush=True)
    if not (reason := sys.stdin.readline().strip()):
        raise CancelledError("Nothing was changed.")
    return reason


def confirm_deleting(what: str) -> None:
    if not sys.stdin.isatty():
        raise InputError(f"This would delete {what} for good. Add --yes to go ahead.")
    print(f"Delete {what} for good? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CancelledError("Nothing was deleted.")
