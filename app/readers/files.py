"""Gathers the files of a request, from uploads, zips or paths, and reads them as one table."""

import mmap
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..core.data.table import Table
from ..core.errors import InputError
from ..core.limits import MEGABYTE, Limits
from .merge import Part, merge
from .options import ReadOptions, Upload
from .recognise import NPY_SIGNATURE, read_as, recognise
from .source import Budget, Source

_CLUTTER = frozenset({"__macosx", ".ds_store", "thumbs.db", "desktop.ini"})


def read_files(uploads: Sequence[Upload], options: ReadOptions, limits: Limits) -> Table:
    """The samples of all files, zip members included, in the order given."""
    budget = Budget(limits)
    uploads = [upload for upload in uploads if not _is_clutter(upload.name)]
    budget.add_files(len(uploads), "all those sent")
    sources = (Source(upload.name, upload.content, options, budget) for upload in uploads)
    return merge((part for source in sources for part in _read(source)), limits)


def read_paths(paths: Sequence[Path], options: ReadOptions, limits: Limits) -> Table:
    """`read_files` for local files and folders. A .npy file is mapped, not loaded."""
    budget = Budget(limits)
    files = list_files(paths)
    budget.add_files(len(files), "all those named")
    return merge((part for path in files for part in _read_path(path, options, budget)), limits)


def list_files(paths: Sequence[Path]) -> list[Path]:
    """The paths, with each folder replaced by the visible files directly in it, by name."""
    files: list[Path] = []
    for path in paths:
        try:
            if stat.S_ISDIR(path.stat().st_mode):
                files += sorted(entry for entry in path.iterdir() if _is_listed(entry))
            else:
                files.append(path)
        except OSError as error:
            raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from error
    return files


def read_references(upload: Upload, options: ReadOptions, limits: Limits) -> Table:
    """A table of reference values: one sample a row, and every column named."""
    from .tabular.rows import read_rows

    source = Source(upload.name, upload.content, options, Budget(limits))
    match recognise(source):
        case "text":
            from .formats.text import open_grid
        case "xlsx":
            from .formats.xlsx import open_grid
        case _:
            raise source.refuse("`references` must be a CSV or xlsx table.")
    return read_rows(open_grid(source), with_spectra=False)


def _is_clutter(name: str) -> bool:
    """Whether a file is one that macOS, Windows or Excel leaves beside the user's own."""
    parts = name.lower().replace("\\", "/").split("/")
    return not _CLUTTER.isdisjoint(parts) or parts[-1].startswith(("._", "~$"))


def _is_listed(entry: Path) -> bool:
    return entry.is_file() and not entry.name.startswith(".") and not _is_clutter(entry.name)


def _read(source: Source) -> Iterator[Part]:
    module = recognise(source)
    if module != "zip":
        yield Part(source.name, source.label, read_as(module, source))
        return
    if source.archive is not None:
        raise source.refuse("a zip inside a zip is not supported. Send it on its own.")
    from .archive import Archive

    archive = Archive(source)
    members = [member for member in archive.members if not _is_clutter(member.filename)]
    if not members:
        raise source.refuse("the zip holds no files.")
    source.budget.add_files(len(members) - 1, source.label)
    for name, content in archive.unpack(members):
        yield from _read(replace(source, name=name, content=content, archive=source))


def _read_path(path: Path, options: ReadOptions, budget: Budget) -> Iterable[Part]:
    source = Source(str(path), b"", options, budget)
    try:
        with path.open("rb") as stream:
            start = stream.read(len(NPY_SIGNATURE))
            if start == NPY_SIGNATURE and path.is_file():
                from .formats.npy import read_buffer

                mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
                return [Part(source.name, source.label, read_buffer(source, mapped))]
            size = f"The size of {source.label}, in MB,"
            budget.limits.check("max_body_mb", -(-path.stat().st_size // MEGABYTE), size)
            content = start + stream.read()
    except OSError as error:
        raise source.refuse(f"{error.strerror}.") from error
    return _read(replace(source, content=content))
