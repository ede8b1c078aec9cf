"""The samples of one request, however they were sent."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydantic_core import to_json

from ..core.data.table import Table
from ..core.errors import InputError
from ..core.limits import Limits
from ..readers import (
    ReadOptions,
    Upload,
    apply_options,
    attach_references,
    list_files,
    read_files,
    read_paths,
    read_references,
    read_samples,
)
from .options import SourceOptions


@dataclass(frozen=True)
class Batch:
    """A batch holds its samples in one of `samples`, `uploads`, `paths` and `table`."""

    samples: object = None
    """The samples as parsed JSON."""
    body: bytes = b""
    """The bytes that `samples` came in."""
    uploads: Sequence[Upload] = ()
    paths: Sequence[Path] = ()
    references: Upload | None = None
    table: Table | None = None
    """Samples that were read from `body` already."""

    @property
    def is_parsed(self) -> bool:
        """Whether it holds no file."""
        return not (self.uploads or self.paths or self.references)

    @property
    def is_empty(self) -> bool:
        return self.samples is None and self.table is None and self.is_parsed

    @property
    def size(self) -> int:
        """The number of bytes that were sent, roughly. It is 0 if there are no samples."""
        if self.body or self.table or self.samples is not None:
            return len(self.body) or 1
        sent = sum(len(upload.content) for upload in self.uploads)
        return sent + sum(path.stat().st_size for path in list_files(self.paths))

    def read(self, options: SourceOptions, limits: Limits, *, training: bool = False) -> Table:
        table = self._read_samples(options, limits, training)
        if options.axis is not None:
            table = _with_axis(table, options.axis, limits)
        sheet = read_references(self.references, options, limits) if self.references else None
        return attach_references(table, sheet, options, options.id)

    def read_values(self, options: ReadOptions, limits: Limits) -> Table:
        """Read a table of ids and values, in which no column is taken for a spectrum."""
        if self.samples is not None:
            return read_samples(self.samples, limits, options, refuse_nested=True)
        sheets = [*self.uploads, *([self.references] if self.references else [])]
        sheets += [Upload(str(path), path.read_bytes()) for path in list_files(self.paths)]
        if len(sheets) != 1:
            raise InputError("Send one table of ids and values, as a file or as `samples`.")
        return read_references(sheets[0], options, limits)

    def _read_samples(self, options: SourceOptions, limits: Limits, training: bool) -> Table:
        if self.table is not None:
            return apply_options(self.table, options)
        if self.samples is not None:
            if self.uploads:
                raise InputError("Send `samples` or files, not both.")
            return read_samples(self.samples, limits, options, refuse_nested=training)
        if self.uploads:
            return read_files(self.uploads, options, limits)
        if self.paths:
            return read_paths(self.paths, options, limits)
        raise InputError(
            "There are no samples. Send them as `samples` in JSON, as multipart parts named "
            "`file`, or as a raw body labelled text/csv or application/x-npy."
        )

    def digests(self) -> list[dict[str, str]]:
        """Give the SHA-256 of each file, or of the body."""
        sent = list(self.uploads)
        if self.samples is not None or self.table:
            sent.append(Upload("", self.body or to_json(self.samples)))
        sent += [self.references] if self.references else []
        found = [(one.name, hashlib.sha256(one.content).hexdigest()) for one in sent]
        for path in list_files(self.paths):
            with path.open("rb") as stream:
                found.append((path.name, hashlib.file_digest(stream, "sha256").hexdigest()))
        return [{"name": name, "sha256": digest} for name, digest in found]


def _with_axis(table: Table, axis: list[float], limits: Limits) -> Table:
    limits.check("max_channels", len(axis), "The length of `axis`")
    if not table.spectra:
        raise InputError("`axis` is given, but the samples have no spectrum. Leave it out.")
    positions = np.array(axis)
    spectra = (replace(one, axis=positions) if one.axis is None else one for one in table.spectra)
    return replace(table, spectra=tuple(spectra))
