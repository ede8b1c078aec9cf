"""Tells a file's format from its content, and hands it to that format's module."""

import re
from importlib import import_module
from pathlib import PurePosixPath

import numpy as np

from ..core.data.table import Table
from ..core.errors import InputError
from .no_data import remove_no_data
from .overlap import remove_overlaps
from .source import Source
from .tabular.grid import Grid
from .unsupported import ARCHIVE, BY_SIGNATURE, BY_SUFFIX, Unsupported, in_zip

NPY_SIGNATURE = b"\x93NUMPY"

_SIGNATURES = {
    NPY_SIGNATURE: "npy",
    b"\n\n\xfe\xfe": "opus",
    b"WDF1": "wdf",
    b"Spectral Data File": "spa",
    b"PEPE2D": "pe_sp",
    b"MATLAB 5.0": "mat",
    b"\x1f\x8b\x08": "gzip",
}
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ASD_SIGNATURE = re.compile(rb"ASD|as[2-9d]")
# RRUFF's header lines also start with ##, but have none of these labels.
_JCAMP_LABEL = re.compile(rb"(?i)(?:^|[\r\n])[ \t]*##[ \t]*(?:JCAMP|XYDATA|XYPOINTS)")
_JCAMP_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:##|\$\$)")
_ARFF_START = re.compile(rb"(?i)(?:\xef\xbb\xbf)?(?:\s++|%[^\r\n]*+)*+@relation\s")
_ENVI_START = re.compile(rb"ENVI[ \t]*[\r\n]+[^=]{1,60}=")
_TRUEMATCH_START = re.compile(rb"(?:\xef\xbb\xbf)?\[WITEC_TRUEMATCH_ASCII_HEADER\]")
_ASP_START = re.compile(rb"(\d{1,9})\r?\n(?:\d+(?:[.,]\d+)?\r?\n){2}(?:\d{1,4}\r?\n){3}(?=\s*+\S)")
# AvaSoft fills the rest of a fixed-width field with zeros.
_PADDING = re.compile(rb"(?<=[ -~])\0{1,255}(?=[\r\n])")
_KNOWN = (
    "CSV and text exports, Excel, ARFF, MATLAB, NumPy, JCAMP-DX, SPC, OPUS, WDF, OMNIC, SP, ASP, "
    "ASD, ENVI with its .hdr, zip and gzip"
)


def recognise(source: Source) -> str:
    """Name the module that reads a file, or give "zip" or "gzip" for one that holds others."""
    start = source.content[:1024]
    if not start:
        raise source.refuse("it is empty.")
    for signature, module in _SIGNATURES.items():
        if start.startswith(signature):
            return module
    for pattern, unsupported in BY_SIGNATURE.items():
        if re.match(pattern, start, re.DOTALL):
            if unsupported is ARCHIVE:  # R packs its data files with xz or bzip2.
                _refuse_by_suffix(source)
            raise _refuse(source, unsupported)
    if start.startswith(_ZIP_SIGNATURES):
        return _recognise_zip(source)
    if start.startswith(_OLE_SIGNATURE):
        _refuse_by_suffix(source)
        return "xls"
    is_binary = start.count(0) >= 8 and 0 in _PADDING.sub(b"", start)
    return (is_binary and _recognise_binary(source)) or _recognise_text(source)


def _recognise_binary(source: Source) -> str | None:
    if _ASD_SIGNATURE.match(source.content):
        return "asd"
    # SPC has no signature, only a version byte, which is a letter that text may hold too.
    if source.content[1] in b"KLM":
        return "spc"
    _refuse_by_suffix(source)
    if source.options.encoding is None:
        raise source.refuse(
            f"it is damaged or in none of the known formats ({_KNOWN}). "
            "If it is text, name its `encoding`, such as utf-16."
        )
    return None


def _recognise_text(source: Source) -> str:
    if _JCAMP_START.match(source.content) and _JCAMP_LABEL.search(source.content):
        return "jcamp"
    if _ARFF_START.match(source.content):
        return "arff"
    if _TRUEMATCH_START.match(source.content):
        return "truematch"
    if _is_asp(source):
        return "asp"
    if _ENVI_START.match(source.content):
        raise source.refuse(
            "it is an ENVI header. Send its data file with it: the same name, without .hdr or "
            "with .sli, .img, .raw or .dat."
        )
    # A short run of numbers as bytes may hold no zero.
    if re.search(rb"[\x01-\x08\x0e-\x19]", source.content[:1024]) and not source.options.encoding:
        _refuse_by_suffix(source)
    return "text"


def _is_asp(source: Source) -> bool:
    """Tell ASP from any other column of numbers by its count of points, or by its suffix."""
    if (header := _ASP_START.match(source.content)) is None:
        return False
    n_values = source.content.rstrip().count(b"\n", header.end()) + 1
    return n_values == int(header[1]) or source.name.lower().endswith(".asp")


def _recognise_zip(source: Source) -> str:
    from .archive import Archive

    names = Archive(source).names
    if "frame.json" in names:
        return "frame"
    if "xl/workbook.xml" in names:
        return "xlsx"
    if unsupported := in_zip(names):
        raise _refuse(source, unsupported)
    arrays_only = all(name.endswith(".npy") for name in names)
    if source.name.lower().endswith(".npz") or (arrays_only and "spectra.npy" in names):
        return "npz"
    return "zip"


def _refuse_by_suffix(source: Source) -> None:
    if unsupported := BY_SUFFIX.get(PurePosixPath(source.name).suffix.lower()[1:]):
        raise _refuse(source, unsupported)


def _refuse(source: Source, unsupported: Unsupported) -> InputError:
    return source.refuse(f"it is {unsupported.name}, which is not supported. {unsupported.remedy}")


def open_grid(source: Source) -> Grid:
    """Open the cells of a file that must be a table."""
    if (module := recognise(source)) not in ("text", "xlsx", "xls", "arff"):
        raise source.refuse("`references` must be a CSV or xlsx table.")
    grid: Grid = import_module(f".formats.{module}", __package__).open_grid(source)
    return grid


def read_as(module: str, source: Source) -> Table:
    # Damaged numbers may overflow while they are scaled; the engine reports what is not finite.
    with np.errstate(all="ignore"):
        table: Table = import_module(f".formats.{module}", __package__).read(source)
        return finish(source, table)


def finish(source: Source, table: Table) -> Table:
    """Check the text, mend overlaps and leave out empty channels, whatever the format."""
    return remove_no_data(source, remove_overlaps(source.require_text(table), source.label))
