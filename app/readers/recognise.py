"""Tells a file's format from its content, and hands it to that format's module."""

import re
from importlib import import_module

import numpy as np

from ..core.data.table import Table
from .source import Source

NPY_SIGNATURE = b"\x93NUMPY"

_SIGNATURES = {
    NPY_SIGNATURE: "npy",
    b"\n\n\xfe\xfe": "opus",
    b"WDF1": "wdf",
    b"Spectral Data File": "spa",
    b"PEPE2D": "pe_sp",
}
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# RRUFF's header lines also start with ##, but have none of these labels.
_JCAMP_LABEL = re.compile(rb"(?i)(?:^|[\r\n])[ \t]*##[ \t]*(?:JCAMP|XYDATA|XYPOINTS)")
_JCAMP_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:##|\$\$)")
_KNOWN = "CSV and text exports, xlsx, npy, npz, JCAMP-DX, SPC, OPUS, WDF, SPA, SP and zip"


def recognise(source: Source) -> str:
    """The module that reads this file, or "zip" for an archive of other files."""
    start = source.content[:1024]
    if not start:
        raise source.refuse("it is empty.")
    for signature, module in _SIGNATURES.items():
        if start.startswith(signature):
            return module
    if start.startswith(_ZIP_SIGNATURES):
        return _recognise_zip(source)
    if start.startswith(_OLE_SIGNATURE):
        raise source.refuse(
            "old .xls workbooks, workbooks with a password and Shimadzu's .spc are not supported. "
            "Save it as xlsx or text."
        )
    binary = start.count(0) >= 8
    # SPC has no signature, only a version byte, which is a letter that text may hold too.
    if binary and start[1] in b"KLM":
        return "spc"
    if _JCAMP_START.match(start) and _JCAMP_LABEL.search(source.content):
        return "jcamp"
    if binary and source.options.encoding is None:
        raise source.refuse(
            f"it is damaged or in none of the known formats ({_KNOWN}). "
            "If it is text, name its `encoding`, such as utf-16."
        )
    return "text"


def _recognise_zip(source: Source) -> str:
    from .archive import Archive

    names = Archive(source).names
    if "xl/workbook.xml" in names:
        return "xlsx"
    if "xl/workbook.bin" in names or "META-INF/manifest.xml" in names:
        raise source.refuse("xlsb and OpenDocument files are not supported. Save it as xlsx.")
    arrays_only = all(name.endswith(".npy") for name in names)
    if source.name.lower().endswith(".npz") or (arrays_only and "spectra.npy" in names):
        return "npz"
    return "zip"


def read_as(module: str, source: Source) -> Table:
    # Damaged numbers may overflow while they are scaled; the engine reports what is not finite.
    with np.errstate(all="ignore"):
        table: Table = import_module(f".formats.{module}", __package__).read(source)
    return table
