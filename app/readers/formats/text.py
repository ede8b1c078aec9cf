"""Splits CSV, TSV and instruments' text exports into rows of cells."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import islice
from statistics import median_low

from ...core.data.table import Table
from ..source import Source
from ..tabular.grid import Grid, Row, numbers_in
from ..tabular.layout import read_grid
from ..tabular.notation import rough_number

_SAMPLE_LINES = 500
_PADDED_LINES = 8
_SPACED_LINES = 50
_SAMPLE_CHARACTERS = 1 << 20
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\r\n])"?[,;\t]*\s*', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_NUMBERS_ONLY = re.compile(r"[-+−0-9.,;|eE\s]+")
_PADDED_PAIR = re.compile(r"\s*[^\s;|]*[0-9]\s+[^\s,;|][^\s;|]*\s*")
_SPACE_BETWEEN_NUMBERS = re.compile(r"[0-9] +[-+−.]?[0-9]")
_SETTING = re.compile(r"#[^=,;\t]*=")
_QUOTED_WORDS = re.compile(r'"[^"]*"(?: "[^"]*")+\s*')
_GUARD = re.compile(r"""(?<![^,;])'(?=[\s"]*[=+\-@＝＋－＠])""")
"""The apostrophe that keeps a spreadsheet from taking text for a formula."""
_FENCE = re.compile("```[a-z]*")


def read(source: Source) -> Table:
    return read_grid(open_grid(source))


def open_grid(source: Source) -> Grid:
    sample = _sample(source)
    declared = _SEPARATOR_LINE.fullmatch(sample[0]) if sample else None
    separator = declared[1] if declared else _find_separator(sample)
    return Grid(
        source,
        format="csv",
        rows=partial(_rows, source, separator, skip=1 if declared else 0),
        decimal=source.options.decimal,
        separator=separator,
    )


def _sample(source: Source) -> list[str]:
    lines: list[str] = []
    room = _SAMPLE_CHARACTERS
    for line in islice(source.lines(), _SAMPLE_LINES):
        lines.append(_tidy(line[:room]))
        if (room := room - len(line)) <= 0:
            break
    return lines


def _tidy(line: str) -> str:
    if _SETTING.match(line):  # Free text in an instrument's header, where quotes need not pair.
        line = line.replace('"', "")
    return unicodedata.normalize("NFC", line.replace("\0", "").replace("\x1a", ""))


def _find_separator(sample: list[str]) -> str:
    lines = [line for line in _QUOTED.sub("q", "".join(sample)).split("\n") if line.strip()]
    numeric = [line for line in lines if _NUMBERS_ONLY.fullmatch(line)]
    if not lines:
        return ","
    if len(numeric) == len(lines) and all(map(_PADDED_PAIR.fullmatch, lines)):
        return " "
    # An instrument's header and footer follow no rule, so its numbers alone decide.
    evidence = numeric if len(numeric) >= min(5, len(lines) / 2) else lines
    commas = {line.count(",") for line in lines}
    for mark in "\t;|":
        in_most = 2 * sum(mark in line for line in evidence) > len(evidence)
        below_long_notes = len(lines) > 1 and lines[-2].count(mark) == lines[-1].count(mark) > 2
        if in_most or below_long_notes:
            only_in_values = mark not in lines[0] and len(commas) == 1 and commas != {0}
            return "," if only_in_values else mark
    if 2 * sum(bool(_SPACE_BETWEEN_NUMBERS.search(line)) for line in numeric) > len(evidence):
        return " "
    if _QUOTED_WORDS.fullmatch(sample[0]) or _are_spaced(lines):
        return " "
    if "," in lines[0]:
        return ","
    telling = lines[:1] if any("," in line for line in evidence) else lines
    return next((mark for mark in "\t;" if any(mark in line for line in telling)), ",")


def _are_spaced(lines: list[str]) -> bool:
    """Tell whether the lines are words and numbers between spaces, as R's write.table has them."""
    rows = [line.split() for line in lines[:_SPACED_LINES]]
    if any(
        re.search("[,;|]", word) and rough_number(word) is None
        for row in rows[-20:]
        for word in row
    ):
        return False
    width = median_low(map(len, rows))
    alike = sum(len(row) == width and bool(numbers_in(row)) for row in rows)
    return width > 1 and 2 * alike >= len(rows) and not any("\t" in line for line in lines[:2])


def _lines(source: Source, separator: str) -> Iterator[str]:
    most = source.limits.max_channels + source.limits.max_columns
    after_quote = re.compile(rf'" +(?={re.escape(separator)}|$)')
    for number, line in enumerate(source.lines()):
        if "\0" * 8 in line and not (number < _PADDED_LINES and _is_padded(line, separator)):
            raise source.damaged("its text gives way to zero bytes")
        if separator == " ":
            line = line.replace("\t", " ").rstrip() + "\n"
        # Counted first, because splitting takes many times the line's own memory.
        if len(line) > most and len(line.split(separator.strip(" ") or None, most)) > most:
            what = f"The number of cells in a line of {source.label}"
            source.limits.check("max_channels", line.count(separator) + 1, what)
        yield _tidy(after_quote.sub('"', line) if '" ' in line else line)


def _is_padded(line: str, separator: str) -> bool:
    """Tell a note that AvaSoft filled up with zeros from what is left of lost rows."""
    return line.endswith("\0\n") and (separator not in line or ":" in line)


def _rows(source: Source, separator: str, skip: int) -> Iterator[Row]:
    lines = islice(_lines(source, separator), skip, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line, is_guarded = skip + 1, b"'" in source.content
    try:
        for fields in reader:
            cells = list(map(str.strip, fields))
            if is_guarded:
                cells = [_GUARD.sub("", cell) if "'" in cell else cell for cell in cells]
            if any(cells) and not (len(cells) == 1 and _FENCE.fullmatch(cells[0])):
                yield Row(line, cells)
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise source.refuse(
            f"line {line} has a misplaced quote or an overlong cell ({error}). "
            "A quoted cell must end with its closing quote."
        ) from error
