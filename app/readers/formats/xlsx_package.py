"""Goes through a workbook's XML once, for what calamine does not tell.

calamine ends the process if a sheet does not fit in memory, so sizes are checked here first. It
also keeps no number formats, hidden rows, errors or formulas. openpyxl keeps them, but only by
loading every sheet twice, as objects that are slower to make and have no bound on their size.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from xml.parsers import expat

import numpy as np

from ...core.errors import quote
from ...core.numerics.arrays import Flags
from ..archive import Archive
from ..source import Source
from .workbook import BYTES_A_CELL, Position, changes_value

_REFERENCE = re.compile(r"\$?([A-Za-z]{1,7})\$?([0-9]{1,10})")
_STRINGS, _STYLES, _WORKBOOK = "xl/sharedstrings.xml", "xl/styles.xml", "xl/workbook.xml"
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_TRUE = ("1", "true")
_MOST_COLUMNS = 16_384


@dataclass
class SheetContents:
    """What one sheet holds, gathered as its XML goes by."""

    string_sizes: list[int]
    styles: dict[str, str]
    """The number format of each style whose format changes the value shown."""
    n_rows: int = 0
    n_columns: int = 0
    claimed_cells: int = 0
    text_size: int = 0
    errors: dict[Position, str] = field(default_factory=dict)
    formats: dict[Position, str] = field(default_factory=dict)
    results: dict[Position, str | None] = field(default_factory=dict)
    """The stored result of each formula, or None if it has none."""
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: Flags = field(default_factory=lambda: np.zeros(_MOST_COLUMNS, bool))
    _row: int = 0
    _column: int = 0
    _type: str | None = None
    """The type of the cell being read. Outside cells, rules of validation have formulas too."""
    _value: str | None = None

    def uncalculated(self, asks_to_calculate: bool) -> list[Position]:
        """List formulas with no result. XlsxWriter stores 0 for all, and asks to calculate."""
        if asks_to_calculate and {*self.results.values()} == {"0"}:
            return list(self.results)
        return [position for position, result in self.results.items() if result is None]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "c":
            self._type = attributes.get("t", "")
            if "r" in attributes:
                self._row, self._column = _position(attributes["r"])
            else:
                self._column += 1
            if number_format := self.styles.get(attributes.get("s", "0")):
                self.formats[self._here] = number_format
        elif tag in ("v", "is"):
            self._value = ""
            self.n_rows = max(self.n_rows, self._row)
            self.n_columns = max(self.n_columns, self._column)
        elif tag == "f" and self._type is not None:
            self.results[self._here] = None
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            if attributes.get("hidden") in _TRUE and self._row > 0:
                self.hidden_rows.append(self._row - 1)
        elif tag == "col" and attributes.get("hidden") in _TRUE:
            first, last = max(int(attributes["min"]), 1), int(attributes["max"])
            self.hidden_columns[first - 1 : last] = True
        elif tag == "dimension" and attributes.get("ref"):
            rows, columns = _position(attributes["ref"].rpartition(":")[2])
            self.claimed_cells = rows * columns

    def text(self, text: str) -> None:
        if self._value is not None and len(self._value) < 100:
            self._value += text

    def end(self, tag: str) -> None:
        if tag == "v" and self._value is not None:
            if self._value and self._type == "s":
                self.text_size += self.string_sizes[int(self._value)]
            elif self._value and self._type == "e":
                self.errors[self._here] = self._value
            if self.results and self._here in self.results:
                # A formula whose result is text may give an empty one.
                has_result = self._value or self._type == "str"
                self.results[self._here] = self._value if has_result else None
        elif tag == "c":
            self._type = None
        self._value = None

    @property
    def _here(self) -> Position:
        if self._row < 1:
            raise ValueError(self._row)
        return self._row - 1, self._column - 1


def _position(reference: str) -> tuple[int, int]:
    """Give the row and column, from 1, of a reference such as AB12."""
    match = _REFERENCE.fullmatch(reference)
    if match is None or int(match[2]) == 0:
        raise ValueError(reference)
    column = 0
    for letter in match[1].upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(match[2]), column


class Package:
    """The XML parts of a workbook."""

    def __init__(self, source: Source) -> None:
        self._source = source
        archive = Archive(source)
        wanted = [m for m in archive.members if m.filename.lower().endswith((".xml", ".rels"))]
        self._parts = {name.lower(): (name, content) for name, content in archive.unpack(wanted)}
        self._string_sizes = self._measure_strings()
        self._styles = self._read_styles()

    def repack(self) -> bytes:
        """Make a zip of just these parts, so that calamine reads the bytes that were checked."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in self._parts.values():
                archive.writestr(name, content)
        return packed.getvalue()

    def measure(self, sheet: str) -> SheetContents:
        """Go through a sheet, and refuse one that would not fit the limits once loaded."""
        contents = SheetContents(self._string_sizes, self._styles)
        self._parse(self._part_of(sheet), contents.start, contents.text, contents.end)
        label = f"the sheet {quote(sheet)} of {self._source.label}"
        self._source.limits.check_unpacked(contents.claimed_cells * BYTES_A_CELL, label)
        size = contents.n_rows * contents.n_columns * BYTES_A_CELL + contents.text_size
        self._source.budget.add_unpacked(size, label)
        return contents

    def asks_to_calculate(self) -> bool:
        return any(
            one.get("fullCalcOnLoad") in _TRUE for one in self._elements(_WORKBOOK, "calcPr")
        )

    def _read_styles(self) -> dict[str, str]:
        codes, styles, lists = dict(_BUILT_IN_FORMATS), list[str](), [""]

        def start(tag: str, attributes: dict[str, str]) -> None:
            if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
                lists.append(tag)
            elif tag == "numFmt" and lists[-1] == "numFmts":
                codes[attributes["numFmtId"]] = attributes["formatCode"][:255]
            elif tag == "xf" and lists[-1] == "cellXfs":
                styles.append(codes.get(attributes.get("numFmtId", ""), ""))

        if _STYLES in self._parts:
            self._parse(_STYLES, start)
        return {str(index): code for index, code in enumerate(styles) if changes_value(code)}

    def _part_of(self, sheet: str) -> str:
        links = [
            value
            for attributes in self._elements(_WORKBOOK, "sheet")
            if attributes.get("name") == sheet
            for key, value in attributes.items()
            if key.endswith(":id")
        ]
        targets = [
            attributes.get("Target", "")
            for attributes in self._elements("xl/_rels/workbook.xml.rels", "Relationship")
            if attributes.get("Id") in links
        ]
        if len(links) != 1 or len(targets) != 1:
            raise self._source.damaged(f"the sheet {quote(sheet)} cannot be found in it")
        folder = "/" if targets[0].startswith("xl/") else "/xl"
        return posixpath.normpath(posixpath.join(folder, targets[0])).lstrip("/").lower()

    def _measure_strings(self) -> list[int]:
        """Give the size of each shared string, which is copied into every cell that uses it."""
        sizes: list[int] = []

        def start(tag: str, attributes: dict[str, str]) -> None:
            if tag == "si":
                sizes.append(0)
            elif tag == "sst":
                claimed = BYTES_A_CELL * int(attributes.get("uniqueCount", 0))
                self._source.limits.check_unpacked(claimed, self._source.label)

        def text(text: str) -> None:
            if sizes:
                sizes[-1] += len(text)

        if _STRINGS in self._parts:
            self._parse(_STRINGS, start, text)
        return sizes

    def _elements(self, part: str, wanted: str) -> list[dict[str, str]]:
        found: list[dict[str, str]] = []
        self._parse(part, lambda tag, attributes: found.extend([attributes] * (tag == wanted)))
        return found

    def _parse(
        self,
        part: str,
        start: Callable[[str, dict[str, str]], None],
        text: Callable[[str], None] | None = None,
        end: Callable[[str], None] | None = None,
    ) -> None:
        def refuse_entities(*_: object) -> None:
            raise ValueError("a workbook has no document type")

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = refuse_entities
        parser.StartElementHandler = lambda tag, found: start(tag.rpartition(":")[2], found)
        parser.CharacterDataHandler = text
        if end is not None:
            parser.EndElementHandler = lambda tag: end(tag.rpartition(":")[2])
        try:
            parser.Parse(self._parts[part][1], True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise self._source.damaged(f"its part {quote(part)} is missing or wrong") from error
