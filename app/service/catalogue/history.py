"""A version's past: in its own model, and in those that it was exported from."""

from contextlib import suppress

from ...core.errors import NotFoundError, UnreadableModelError
from ...store import Store, StoredModel
from ...store.history import History, Origin, PastVersion
from ..replies import naming


def own_history(store: Store, stored: StoredModel) -> History:
    """Gather the versions up to this one that can still be read, and their releases."""
    name, newest, _ = stored.version_id
    versions = []
    for number in (number for number in store.versions(name) if number <= newest):
        with suppress(NotFoundError, UnreadableModelError):
            version_id, manifest = store.describe(name, number)
            summary = manifest.model.summary
            versions.append(
                PastVersion(
                    version=number,
                    fingerprint=version_id.fingerprint,
                    created=manifest.created,
                    change=summary.change,
                    n_samples=summary.n_samples,
                    validation=summary.validation,
                )
            )
    return History(
        origin=Origin(**naming(stored.version_id), created=stored.manifest.created),
        versions=versions,
        releases=[one for one in store.releases(name) if one.version <= newest],
    )


def imported_histories(store: Store, stored: StoredModel) -> list[History]:
    """Follow a version's changes back, and give what the zip carried if they began with one."""
    name, version, _ = stored.version_id
    manifest = stored.manifest
    with suppress(NotFoundError, UnreadableModelError):
        while (change := manifest.model.summary.change) and 0 < (change["from"] or 0) < version:
            (_, version, _), manifest = store.describe(name, change["from"])
    return manifest.imported
