"""What is asked of an operation, by whatever way it came."""

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Generic, TypeVar

from ..core.errors import NotFoundError, PreconditionError, quote
from ..core.frozen import Frozen, read_only
from ..store import Store, StoredModel
from .batch import Batch
from .replies import Released

Options = TypeVar("Options", bound=Frozen, covariant=True)


@read_only
class Request(Generic[Options]):
    options: Options
    path: Mapping[str, str] = field(default_factory=dict)
    """The values in the operation's path."""
    batch: Batch = field(default_factory=Batch)
    if_match: str | None = None
    """Fingerprints, quoted or not, or `*`. A change goes on only from such a current version."""
    idempotency_key: str | None = None
    """A change that repeats this key gets the first reply, and changes nothing."""
    if_none_match: str | None = None
    """Fingerprints, or `*`. A change goes on only if no such version is current."""
    note_job: Callable[[str], None] | None = None
    """Takes the id of that key's job, before the job can change anything."""
    note_release: Callable[[Released], None] | None = None
    """Takes the reply to that key's release, just before the release is made."""
    stored: StoredModel | None = None
    """The version that is to answer, if it has been looked up already."""

    @property
    def name(self) -> str:
        """The model in the path."""
        return self.path["name"]

    @property
    def is_conditional(self) -> bool:
        return self.if_match is not None or self.if_none_match is not None

    def check_current(self, store: Store, name: str, *, or_candidate: bool = False) -> None:
        """Raise unless the model's current version meets `if_match` and `if_none_match`.

        With `or_candidate`, `if_match` may instead name the candidate that a change starts from.
        """
        if not self.is_conditional:
            return
        try:
            current = store.look_up(name)
        except NotFoundError:
            if self.if_match is None:
                return
            raise PreconditionError(
                f"If-Match names a version of the model {quote(name)}, which does not exist."
            ) from None
        allowed = [current, store.starting_point(name)] if or_candidate else [current]
        if self.if_match is not None and not any(
            names_tag(self.if_match, one.fingerprint) for one in allowed
        ):
            raise PreconditionError(
                f"The model {quote(name)} has changed: its current version, {current.version}, is "
                "not the one in If-Match. Nothing was done. Look at it again, then decide."
            )
        if self.if_none_match is not None and names_tag(self.if_none_match, current.fingerprint):
            raise PreconditionError(
                f"The model {quote(name)} exists, and If-None-Match rules out its current "
                f"version, {current.version}. Nothing was done."
            )


def names_tag(header: str, fingerprint: str) -> bool:
    """Tell whether an If-Match or If-None-Match header covers this fingerprint."""
    # A proxy that compresses a reply marks its ETag as weak.
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")}
    return not tags.isdisjoint(("*", fingerprint))
