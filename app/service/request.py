"""What is asked of an operation, by whatever way it came."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ..core.frozen import Frozen
from .batch import Batch

Options = TypeVar("Options", bound=Frozen, covariant=True)


@dataclass(frozen=True)
class Request(Generic[Options]):
    options: Options
    path: Mapping[str, str] = field(default_factory=dict)
    """The values in the operation's path."""
    batch: Batch = field(default_factory=Batch)
    if_match: str | None = None
    """Fingerprints, quoted or not, or `*`. A change goes on only from such a current version."""
    idempotency_key: str | None = None
    """A change that repeats it gets the first reply, and changes nothing."""

    @property
    def name(self) -> str:
        """The model in the path."""
        return self.path["name"]
