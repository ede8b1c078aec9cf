"""Zip containers (plain zips, xlsx, npz), unpacked in memory and within the limits."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence

from ..core.errors import quote
from .source import Source

_FAILURES = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)
_ENCRYPTED = 0x1


class Archive:
    def __init__(self, source: Source) -> None:
        self._source = source
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(source.content))
        except _FAILURES as error:
            raise source.damaged("its zip directory is missing or wrong") from error
        self.members = [
            member for member in self._zip.infolist() if not member.filename.endswith("/")
        ]
        self.names = {member.filename for member in self.members}

    def unpack(self, members: Sequence[zipfile.ZipInfo]) -> Iterator[tuple[str, bytes]]:
        """Each member's name and bytes. All sizes are checked before the first is unpacked."""
        total = sum(member.file_size for member in members)
        self._source.budget.add_unpacked(total, self._source.label)
        for member in members:
            yield member.filename, self._read(member)

    def _read(self, member: zipfile.ZipInfo) -> bytes:
        name = quote(member.filename)
        if member.flag_bits & _ENCRYPTED:
            raise self._source.refuse(f"{name} has a password. Pack it without one.")
        # zipfile cannot bound the output of the other methods.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self._source.refuse(f"{name} has an unusual compression. Pack it with Deflate.")
        try:
            with self._zip.open(member) as stream:
                content = stream.read(member.file_size + 1)
        except _FAILURES as error:
            raise self._source.damaged(f"{name} does not unpack") from error
        if len(content) != member.file_size:
            raise self._source.damaged(f"{name} is not of its stated size")
        return content
