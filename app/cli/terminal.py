"""What is said to the person, and asked. Results go to stdout, and nothing else does."""

import sys

from ..core.errors import CancelledError, InputError


def tell(message: str) -> None:
    from ..service.sheets import plain

    print(plain(message), file=sys.stderr, flush=True)


def confirm_deleting(what: str) -> None:
    if not sys.stdin.isatty():
        raise InputError(f"This would delete {what} for good. Add --yes to go ahead.")
    print(f"Delete {what} for good? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CancelledError("Nothing was deleted.")
