"""Data frames of pandas and polars, packed as readers/formats/frame.py reads them.

Neither library is imported: a frame is known by its attributes.
"""

import io
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from math import isinf
from numbers import Real
from typing import Any

import numpy as np
from pydantic_core import to_json

from ..core.data.cells import as_text, fold
from ..core.errors import InputError, quote, quote_some

_LARGEST_EXACT = 2**53


def is_frame(value: object) -> bool:
    return hasattr(type(value), "columns") and hasattr(value, "dtypes")


def as_cell(value: Any) -> Any:
    """Convert a value to one that JSON can hold. NaN, NaT and NA are missing."""
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, str | int):
        return value
    if isinstance(value, Real | Decimal):
        return None if value != value else float(value)
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else str(value)


@dataclass(frozen=True)
class FrameContents:
    headings: list[str] = field(default_factory=list)
    """The headings of the columns of `numbers`."""
    numbers: Any = None
    """The columns that may be channels: numbers, under a heading that holds a digit."""
    whole: list[str] = field(default_factory=list)
    """The headings of the columns of `numbers` that hold integers."""
    cells: dict[str, list[Any]] = field(default_factory=dict)
    """The columns that are not channels, by their names."""
    nominal: list[str] = field(default_factory=list)
    """The names of the other columns that are categories, even if numbered."""
    spectra: Any = None
    """The values of a column `spectrum` that holds an array in each row."""

    @classmethod
    def of(
        cls, frame: Any, id_column: str | None = None, *, all_named: bool = False
    ) -> "FrameContents":
        if not all(frame.shape):
            raise InputError(f"The data frame is empty: its shape is {tuple(frame.shape)}.")
        by_place = getattr(frame, "iloc", frame)
        names = [as_text(as_cell(name)) for name in frame.columns]
        types = [str(one).lower() for one in frame.dtypes]
        places = [
            place
            for place, (name, kind) in enumerate(zip(names, types, strict=True))
            if kind.startswith(("float", "int8", "int1", "int3", "int6", "uint"))
            and any(map(str.isdigit, name))
            and not all_named
        ]
        numbers = _as_matrix(by_place[:, places]) if places else None
        whole = {place for place in places if "int" in types[place]}
        if whole and numbers is not None:
            # Long serial numbers would lose their last digits.
            exact = ~(np.abs(numbers) >= _LARGEST_EXACT).any(axis=0)
            exact |= [place not in whole for place in places]
            numbers, places = numbers[:, exact], np.array(places)[exact].tolist()
        others = sorted(set(range(len(names))).difference(places))
        counts = Counter(names[place] for place in others)
        if twice := [name for name, count in counts.items() if count > 1]:
            raise InputError(f"The data frame has several columns named {quote_some(twice)}.")
        columns = {names[place]: by_place[:, place].to_list() for place in others}
        spectra = _take_spectra(columns)
        if not all_named:
            columns = _index_of(frame, names, id_column) | columns
        return cls(
            [names[place] for place in places],
            numbers if places else None,
            [names[place] for place in places if place in whole],
            {name: _cells(name, column) for name, column in columns.items()},
            [names[place] for place in others if types[place].startswith(("categor", "enum"))],
            spectra,
        )

    def pack(self) -> bytes:
        described = {key: getattr(self, key) for key in ("headings", "whole", "cells", "nominal")}
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            # With no date in it, the same frame is the same bytes, which an idempotency key needs.
            archive.writestr(zipfile.ZipInfo("frame.json"), to_json(described))
            for name in ("numbers", "spectra"):
                if (array := getattr(self, name)) is not None:
                    with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as out:
                        np.save(out, array)
        return content.getvalue()


def _as_matrix(part: Any) -> Any:
    numbers = part.to_numpy()
    if numbers.dtype == object:  # pandas' types that can hold NA.
        numbers = part.to_numpy(float, na_value=np.nan)
    return np.ascontiguousarray(numbers, None if numbers.dtype.kind == "f" else float)


def _take_spectra(columns: dict[str, list[Any]]) -> Any:
    for name, column in columns.items():
        if fold(name) == "spectrum" and np.ndim(column[0]):
            try:
                return np.array(columns.pop(name), float)
            except (TypeError, ValueError):
                raise InputError(
                    f"The column {quote(name)} must hold arrays of numbers of one length."
                ) from None
    return None


def _index_of(frame: Any, names: list[str], id_column: str | None) -> dict[str, list[Any]]:
    """Take the ids from pandas' index, unless a column has them, or it merely numbers the rows."""
    index = getattr(frame, "index", None) if hasattr(frame, "iloc") else None
    if index is None or (index.name is None and index.dtype.kind in "iu"):
        return {}
    if id_column is not None:
        return {id_column: index.to_list()} if id_column == index.name not in names else {}
    return {} if "id" in map(fold, names) else {"id": index.to_list()}


def _cells(name: str, column: list[Any]) -> list[Any]:
    cells = list(map(as_cell, column))
    for row, cell in enumerate(cells):
        if isinstance(cell, float) and isinf(cell):
            raise InputError(f"Column {quote(name)}, sample {row}: {cell} is not a finite number.")
    return cells
