"""Writing a model as a version, and reading it back."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from .. import __version__
from ..core.errors import UnreadableModelError
from ..core.model.model import Model
from ..core.numerics.arrays import Arrays
from .arrays import ArrayReader, ArrayWriter, is_derived
from .disk import sync_folder, synced_file, writing
from .finding import VersionId
from .history import History
from .manifest import (
    FORMAT_VERSION,
    MANIFEST,
    MANIFEST_CHECKSUM,
    SHARED,
    ArrayPart,
    Manifest,
    damaged,
)
from .migration import migrate_arrays


@dataclass(frozen=True)
class StoredModel:
    """A loaded version: the model, and where and how it is stored."""

    version_id: VersionId
    manifest: Manifest
    model: Model
    arrays: Arrays
    files: ArrayReader


def write_version(
    model: Model, draft: Path, base: StoredModel | None = None, imported: Sequence[History] = ()
) -> None:
    """Write a model into a new folder for `Store.publish`, without what `base` has on the disk."""
    record, state = model.save()
    earlier = base.manifest.arrays if base else {}
    shared = {part.sha256 for parts in earlier.values() for part in parts if not part.file}
    writer = ArrayWriter(draft, shared)
    # The arrays of a migrated version are not those in its files, so it has no rows to share.
    loaded = base.arrays if base and base.manifest.format_version == FORMAT_VERSION else {}
    with writing():
        draft.mkdir()
        (draft / SHARED).mkdir()
        arrays: dict[str, list[ArrayPart]] = {}
        for name, array in state.items():
            if is_derived(name):
                arrays[name] = [writer.derived(name, array)]
            elif name in loaded:
                arrays[name] = writer.changed(array, loaded[name], earlier[name])
            else:
                arrays[name] = [writer.whole(array)]
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            written_by=f"vicinal {__version__}",
            created=datetime.now(UTC),
            model=record,
            arrays=arrays,
            imported=list(imported),
        )
        content = manifest.model_dump_json().encode()
        with synced_file(draft / MANIFEST) as stream:
            stream.write(content)
        with synced_file(draft / MANIFEST_CHECKSUM) as stream:
            stream.write(f"{hashlib.sha256(content).hexdigest()}  {MANIFEST}\n".encode())
        sync_folder(draft)
    # What cannot be read back must not replace a version that works.
    Manifest.model_validate_json(content)


def read_version(folder: Path, version_id: VersionId, manifest: Manifest) -> StoredModel:
    """Load a version from its folder, and verify the checksum of every file."""
    files, entries = ArrayReader(folder), manifest.arrays.items()
    state = {name: files.read(name, parts) for name, parts in entries if not is_derived(name)}
    # Only the newest version keeps these. If any is gone or damaged, all are computed again.
    with suppress(UnreadableModelError):
        state |= {name: files.read(name, parts) for name, parts in entries if is_derived(name)}
    files.finish()
    try:
        state = migrate_arrays(state, manifest.format_version, manifest.model)
        return StoredModel(version_id, manifest, Model.load(manifest.model, state), state, files)
    except (LookupError, ValueError, TypeError) as error:
        raise damaged(folder, MANIFEST, "its arrays do not fit its recipe") from error
