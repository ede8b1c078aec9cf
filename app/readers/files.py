"""Gathers the files of a request, from uploads, zips or paths, and reads them as one table."""

import mmap
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..core.data.table import Table
from ..core.errors import InputError
from ..core.limits import MEGABYTE, Limits
from .merge import Part, merge
from .no_data import remove_no_data
from .options import ReadOptions, Upload
from .recognise import NPY_SIGNATURE, finish, open_grid, read_as, recognise
from .source import Budget, Source, apply_options

_CLUTTER = frozenset({"__macosx", ".ds_store", "thumbs.db", "desktop.ini"})
_ENVI_SUFFIXES = ("", ".sli", ".img", ".raw", ".dat", ".bil", ".bip", ".bsq")


@dataclass(frozen=True)
class _File:
    """A file that has not been loaded yet."""

    source: Source
    load: Callable[[], bytes]
    path: Path | None = None

    def loaded(self) -> Source:
        return replace(self.source, content=self.load())


def read_files(uploads: Sequence[Upload], options: ReadOptions, limits: Limits) -> Table:
    """Read the samples of all files, zip members included, in the order given."""
    budget = Budget(limits)
    uploads = [upload for upload in uploads if not _is_clutter(upload.name)]
    budget.add_files(len(uploads), "all those sent")
    files = [
        _File(Source(one.name, b"", options, budget), partial(bytes, one.content))
        for one in uploads
    ]
    return apply_options(merge(_read_all(files), limits), options)


def read_paths(paths: Sequence[Path], options: ReadOptions, limits: Limits) -> Table:
    """Read local files and folders. Arrays are read in place, whatever their size."""
    budget = Budget(limits)
    sources = [(Source(str(path), b"", options, budget), path) for path in list_files(paths)]
    budget.add_files(len(sources), "all those named")
    files = [_File(source, partial(_load, source, path), path) for source, path in sources]
    return apply_options(merge(_read_all(files), limits), options)


def list_files(paths: Sequence[Path]) -> list[Path]:
    """List the paths, with each folder replaced by the visible files directly in it, by name.

    One file of an ENVI pair brings the other.
    """
    files: list[Path] = []
    named = set(paths)
    for path in paths:
        try:
            if stat.S_ISDIR(path.stat().st_mode):
                files += sorted(entry for entry in path.iterdir() if _is_listed(entry))
            else:
                partners = [one for one in map(Path, _envi_partners(str(path))) if one.is_file()]
                files += [path, *partners[:1]] if named.isdisjoint(partners) else [path]
        except OSError as error:
            raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from error
    return files


def read_references(upload: Upload, options: ReadOptions, limits: Limits) -> Table:
    """Read a table of reference values, with one sample a row and every column named."""
    from .tabular.rows import read_rows

    source = Source(upload.name, upload.content, options, Budget(limits))
    if recognise(source) == "frame":
        from .formats.frame import read

        return apply_options(read(source, with_spectra=False), options)
    table = source.require_text(read_rows(open_grid(source), with_spectra=False))
    return apply_options(remove_no_data(source, table), options)


def _is_clutter(name: str) -> bool:
    """Tell whether a file is one that macOS, Windows or Excel leaves beside the user's own."""
    parts = name.lower().replace("\\", "/").split("/")
    return not _CLUTTER.isdisjoint(parts) or parts[-1].startswith(("._", "~$"))


def _is_listed(entry: Path) -> bool:
    return entry.is_file() and not entry.name.startswith(".") and not _is_clutter(entry.name)


def _envi_partners(name: str) -> list[str]:
    """List the names that an ENVI header's data may have, or that the data's header may."""
    stem, dot, suffix = name.rpartition(".")
    if suffix.lower() == "hdr":
        return [stem + (end.upper() if suffix.isupper() else end) for end in _ENVI_SUFFIXES]
    header = ".HDR" if dot and suffix.isupper() else ".hdr"
    return [name + header, *[stem + header] * (f".{suffix.lower()}" in _ENVI_SUFFIXES)]


def _read_all(files: Sequence[_File]) -> Iterator[Part]:
    names = {file.source.name for file in files}
    headers = {
        data: file
        for file in files
        if file.source.name.lower().endswith(".hdr")
        for data in [name for name in _envi_partners(file.source.name) if name in names][:1]
    }
    paired = {header.source.name for header in headers.values()}
    for file in files:
        source = file.source
        try:
            if source.name not in paired:
                yield from _read(file, headers.get(source.name))
        except InputError as error:
            if not source.options.skip_bad:
                raise
            yield Part(source.name, source.label, Table(0), failure=str(error))


def _read(file: _File, envi_header: _File | None) -> Iterator[Part]:
    source = file.source
    try:
        table = _read_envi(file, envi_header) if envi_header else _read_in_place(file)
    except OSError as error:
        raise source.refuse(f"{error.strerror}.") from error
    if table is not None:
        yield Part(source.name, source.label, table)
        return
    content = file.loaded()
    if (module := recognise(content)) == "gzip":
        from .archive import gunzip

        name = source.name[:-3] if source.name.lower().endswith(".gz") else source.name
        content = replace(content, name=name, content=gunzip(content), archive=source)
        module = recognise(content)
    if module not in ("zip", "gzip"):
        yield Part(source.name, source.label, read_as(module, content))
    elif content.archive is not None:
        raise content.refuse("a zip inside a zip or gzip is not supported. Send it on its own.")
    else:
        yield from _read_all(_members(content))


def _members(source: Source) -> list[_File]:
    from .archive import Archive, name_of

    archive = Archive(source)
    members = [member for member in archive.members if not _is_clutter(member.filename)]
    if not members:
        raise source.refuse("the zip holds no files.")
    source.budget.add_files(len(members) - 1, source.label)
    archive.reserve(members)
    return [
        _File(replace(source, name=name_of(one), archive=source), partial(archive.read, one))
        for one in members
    ]


def _read_envi(file: _File, header: _File) -> Table:
    from .formats.envi import read_pair

    return read_pair(file.source, _map(file.path) if file.path else file.load(), header.loaded())


def _read_in_place(file: _File) -> Table | None:
    """Read a local .npy or .npz, which may be larger than any request. Other files give None."""
    if file.path is None or not file.path.is_file():
        return None
    with file.path.open("rb") as stream:
        if stream.read(len(NPY_SIGNATURE)) == NPY_SIGNATURE:
            from .formats.npy import read_buffer

            return finish(file.source, read_buffer(file.source, _map(file.path)))
        if file.path.suffix.lower() == ".npz":
            from .formats.npz import read

            return finish(file.source, read(file.source, stream))
    return None


def _map(path: Path) -> bytes | mmap.mmap:
    with path.open("rb") as stream:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) if stream.read(1) else b""


def _load(source: Source, path: Path) -> bytes:
    try:
        size = -(-path.stat().st_size // MEGABYTE)
        source.limits.check("max_body_mb", size, f"The size of {source.label}, in MB,")
        return path.read_bytes()
    except OSError as error:
        raise source.refuse(f"{error.strerror}.") from error
