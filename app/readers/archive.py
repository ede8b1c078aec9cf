"""Unpacks zips (xlsx and npz too) and gzip streams, in memory and within the limits."""

import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from ..core.errors import LimitError, quote
from ..core.limits import MEGABYTE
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
_ENCRYPTED, _MARKED_UTF_8 = 0x1, 0x800
_UNIX_AND_MACOS = (3, 19)
_MOST_RATIO = 1032
"""Deflate cannot pack tighter than this."""
_MOST_USUAL_RATIO, _ALWAYS_UNPACKED = 100, 32 * MEGABYTE
"""A stream may hide its size, so its ratio stops a bomb long before the limit would."""


class Archive:
    def __init__(self, source: Source, stream: BinaryIO | None = None) -> None:
        self._source = source
        try:
            self._zip = zipfile.ZipFile(stream or io.BytesIO(source.content))
        except _FAILURES as error:
            raise source.damaged("its zip directory is missing or wrong") from error
        self.members = [
            member for member in self._zip.infolist() if not member.filename.endswith("/")
        ]
        self.names = {member.filename for member in self.members}

    def reserve(self, members: Sequence[zipfile.ZipInfo]) -> None:
        """Check the sizes of all the members, before the first is unpacked."""
        total = sum(member.file_size for member in members)
        self._source.budget.add_unpacked(total, self._source.label)

    def unpack(self, members: Sequence[zipfile.ZipInfo]) -> Iterator[tuple[str, bytes]]:
        """Yield each member's name and bytes."""
        self.reserve(members)
        for member in members:
            yield member.filename, self.read(member)

    def read(self, member: zipfile.ZipInfo) -> bytes:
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


def name_of(member: zipfile.ZipInfo) -> str:
    """Give a member's name. macOS and Linux write names in UTF-8, but may not mark them so."""
    is_marked = member.flag_bits & _MARKED_UTF_8 or member.filename != member.orig_filename
    if is_marked or member.create_system not in _UNIX_AND_MACOS:
        return member.filename
    return member.orig_filename.encode("cp437").decode(errors="replace")


def gunzip(source: Source) -> bytes:
    try:
        # A whole stream ends in its size, modulo 4 GB. That refuses most bombs at once.
        stated = int.from_bytes(source.content[-4:], "little")
        if stated <= _MOST_RATIO * len(source.content):
            source.limits.check_unpacked(stated, source.label)
        with gzip.GzipFile(fileobj=io.BytesIO(source.content)) as stream:
            return _gather(source, iter(lambda: stream.read(MEGABYTE), b""))
    except _FAILURES as error:
        raise source.damaged("it does not unpack") from error


def inflate(source: Source, packed: memoryview, size_field: struct.Struct) -> bytes:
    """Unpack a zlib stream whose content starts with a field that states its size."""
    stream, step = zlib.decompressobj(), 4 * MEGABYTE // _MOST_RATIO
    try:
        (stated,) = size_field.unpack(zlib.decompressobj().decompress(packed, size_field.size))
        source.limits.check_unpacked(stated, source.label)
        pieces = (stream.decompress(packed[at : at + step]) for at in range(0, len(packed), step))
        content = _gather(source, pieces)
    except (zlib.error, struct.error) as error:
        raise source.damaged("it does not unpack") from error
    if not stream.eof:
        raise source.damaged("its packed data stop early")
    return content


def _gather(source: Source, pieces: Iterator[bytes]) -> bytes:
    content = io.BytesIO()
    for piece in pieces:
        source.budget.add_unpacked(len(piece), source.label)
        content.write(piece)
        if content.tell() > max(_ALWAYS_UNPACKED, _MOST_USUAL_RATIO * len(source.content)):
            raise LimitError(
                f"{source.label} unpacks to over {_MOST_USUAL_RATIO} times its size, which "
                "measurements do not. If it is sound, send it uncompressed or in a zip."
            )
    return content.getvalue()
