"""Where and when work runs."""

from collections.abc import Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")


class Scheduler:
    def blocking(self, work: Coroutine[Any, Any, Result] | Result) -> Result:
        """Finishes a coroutine in this thread, which needs no event loop."""
        if not isinstance(work, Coroutine):
            return work
        try:
            work.send(None)
        except StopIteration as end:
            result: Result = end.value
            return result
        raise RuntimeError("Only the scheduler may be awaited here.")
