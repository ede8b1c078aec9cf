"""Reads JCAMP-DX: labelled records in blocks, which a compound file nests.

McDonald and Wilks, Applied Spectroscopy 42 (1988) 151.
"""

import math
import re
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ...core.data.table import Spectra, Table
from ...core.data.units import Units
from ...core.errors import quote
from ..labels import units_in
from ..source import Source, spectra_table
from .jcamp_values import decode_ordinates, decode_pairs

_Block: TypeAlias = dict[str, str]

_COMMENT = re.compile(r"\$\$[^\n]*")
_RECORD_START = re.compile(r"(?m)^[ \t]*##")
_IGNORED_IN_LABELS = re.compile(r"[\s/_-]")
_MOST_PER_CENT = 200


def read(source: Source) -> Table:
    blocks = [block for block in _split_blocks(source) if "XYDATA" in block or "XYPOINTS" in block]
    if not blocks:
        raise source.refuse(
            "it has no ##XYDATA or ##XYPOINTS. Peak tables and NTUPLES are not supported."
        )
    # Repeats let a few bytes stand for many points, so all are counted before any is decoded.
    stated = [max(0, int(_number(source, block, "NPOINTS", 0))) for block in blocks]
    source.check_shape(len(blocks), max(1, *stated))
    source.budget.add_unpacked(16 * sum(stated), source.label)
    samples = [block for block in blocks if not _is_background(block)] or blocks
    spectra = [_read_spectrum(source, block) for block in samples]
    if len(samples) == len(blocks):
        return spectra_table("jcamp", spectra)
    what = "the sample's spectrum, without the dark and reference scans,"
    # SpectraSuite labels the sample's block with the mode's unit, even where it holds counts.
    if spectra[0].units.full_scale and np.median(spectra[0].values) > _MOST_PER_CENT:
        spectra = [replace(one, units=Units(one.units.axis_unit, "intensity")) for one in spectra]
        what += " which is in counts whatever its label says,"
    return spectra_table("jcamp", spectra, warnings=[source.taken(what)])


def _is_background(block: _Block) -> bool:
    """Spot Ocean's dark and reference scans. Elsewhere, a "reference spectrum" is a sample."""
    words = f"{block.get('TITLE', '')} {block.get('SAMPLEDESCRIPTION', '')}".upper()
    is_ocean = "OCEAN" in block.get("ORIGIN", "").upper() or "SPECTRASUITE" in words
    return is_ocean and ("DARK SPECTRUM" in words or "REFERENCE SPECTRUM" in words)


def _split_blocks(source: Source) -> list[_Block]:
    # Only labels and numbers matter, and Latin-1 decodes any byte.
    text = source.content.removeprefix(b"\xef\xbb\xbf").decode("latin-1")
    text = _COMMENT.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    ended: list[_Block] = []
    nested: list[_Block] = []
    for record in _RECORD_START.split(text)[1:]:
        written, _, value = record.partition("=")
        label = _IGNORED_IN_LABELS.sub("", written).upper()
        if label == "END":
            ended += nested[-1:]
            del nested[-1:]
        elif not nested or (label == "TITLE" and "TITLE" in nested[-1]):
            nested.append({label: value})
        elif label in ("XYDATA", "XYPOINTS") and label in nested[-1]:
            raise source.damaged("two spectra share one block")
        else:
            nested[-1][label] = value
    # Some writers leave out the last ##END of a compound file; its count shows that it is whole.
    for block in nested:
        if "BLOCKS" in block and len(ended) >= _number(source, block, "BLOCKS"):
            continue
        if "TITLE" in block or "XYDATA" in block or "XYPOINTS" in block or not ended:
            raise source.damaged("a block has no ##END")
    return ended


def _number(source: Source, block: _Block, label: str, default: float | None = None) -> float:
    text = block.get(label, "").strip()
    if not text and default is not None:
        return default
    try:
        # A decimal comma is against the standard, but writers follow their locale.
        number = float(text.split()[0].replace(",", "."))
    except (IndexError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise source.damaged(f"##{label} is missing or not a number")
    return number


def _read_spectrum(source: Source, block: _Block) -> Spectra:
    written, _, table = block.get("XYDATA", block.get("XYPOINTS", "")).partition("\n")
    form = "".join(written.split()).upper()
    if form in ("(XY..XY)", "(XY)"):
        pairs = decode_pairs(source, table)
        axis, values = pairs[:, 0] * _number(source, block, "XFACTOR", 1), pairs[:, 1]
        n_points = int(_number(source, block, "NPOINTS", len(values)))
        source.check_shape(1, len(values))
    elif form == "(X++(Y..Y))":
        n_points = int(_number(source, block, "NPOINTS"))
        source.check_shape(1, n_points)
        ends = _number(source, block, "FIRSTX"), _number(source, block, "LASTX")
        axis = source.even_axis(*ends, n_points)
        values = decode_ordinates(source, table, n_points)
    else:
        raise source.refuse(f"its data have the form {quote(form)}, which is not supported.")
    if len(values) != n_points:
        raise source.damaged(f"it has {len(values)} points where ##NPOINTS states {n_points}")
    # A label stands in for a unit that is arbitrary.
    x, y = (f"{block.get(f'{one}UNITS', '')} {block.get(f'{one}LABEL', '')}" for one in "XY")
    units = units_in(x, y, f"{block.get('DATATYPE', '')} {block.get('DATAPROCESSING', '')}")
    return Spectra((values * _number(source, block, "YFACTOR", 1))[np.newaxis], axis, units)
