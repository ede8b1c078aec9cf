"""Tells what the columns of an export hold, from the words in their headings."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum

from ..labels import DERIVED, PER_CM, is_unit_label
from .grid import Row, numbers_in

NAMES_SAMPLES = frozenset({"id", "name", "sample", "file"})


class Role(IntEnum):
    """What a column holds. Axes come before values, and in each group the most wanted first."""

    SHIFT = 0
    WAVENUMBER = 1
    WAVELENGTH = 2
    PIXEL = 3
    PROCESSED = 4
    SIGNAL = 5
    OTHER = 6
    RAW = 7
    BACKGROUND = 8
    POSITION = 9
    SPREAD = 10
    BLANK = 11

    @property
    def is_axis(self) -> bool:
        return self <= Role.PIXEL


_LENGTH = r"(?:nm|[uµμ]m|nanomet(?:er|re)s|micromet(?:er|re)s|microns)"
_UNIT = rf"(?:[\s_/,.]*(?:in )?(?:[(\[].*[)\]]|{PER_CM}\.?|%|{_LENGTH}\.?))?"
_OF_LIGHT = r"(?:[\s_]*(?:data|signal|counts|intensity|spectrum))?"
_PATTERNS = {
    Role.SHIFT: r"(?:raman[\s_.-]*)?shifts?|raman",
    Role.WAVENUMBER: (
        rf"wave(?:[\s_.-]*numbers?)?|wn|wellenzahl|(?:x ?|rel\. ?)?[(\[]?{PER_CM}[)\]]?"
    ),
    Role.WAVELENGTH: (
        rf"wave[\s_.-]*lengths?|wv?l|wellenlänge|lambda|λ|x[ _-]?axis|"
        rf"(?:x ?)?[(\[]?{_LENGTH}[)\]]?"
    ),
    Role.PIXEL: r"pixels?|chan\. ?#",
    Role.PROCESSED: rf"processed{_OF_LIGHT}|scope|"
    r"(?:scope ?)?corrected(?: ?for ?dark)?|dark[\s_]*subtracted",
    Role.SIGNAL: (
        r"(?:raman[\s_]*)?intensity|counts?|abs(?:orbance)?|trans(?:mittance|mission)|"
        r"reflect(?:ance|ion|\.)|tgt\./ref\.|(?:absolute ?)?(?:ir)?radiance|signal|spectrum|"
        rf"% ?[tr]|[tr] ?%|-log reflect\.|(?:abs\w*\W+)?(?:{'|'.join(DERIVED.values())})"
    ),
    Role.RAW: rf"(?:raw|sample|target){_OF_LIGHT}|.*\(target\)",
    Role.BACKGROUND: rf"(?:dark|ref(?:erence|\.)?|background){_OF_LIGHT}|.*\(ref\.?\)",
    Role.SPREAD: r"(?:standard|std\.?)[\s_]*(?:dev(?:iation|\.)?|error)|stdev|sd|uncertainty",
}
_ROLES = {
    role: re.compile(rf"(?:[xy]_axis:|# ?)?(?:{pattern})(?: ?#\d+)?{_UNIT}", re.IGNORECASE)
    for role, pattern in _PATTERNS.items()
}
_FREE = re.compile("(?i)sample|target")
_POSITIONS = frozenset({"#x", "#y", "#z", "#time"})
_OCEAN_LETTERS = {
    "W": Role.WAVELENGTH,
    "D": Role.BACKGROUND,
    "R": Role.BACKGROUND,
    "S": Role.RAW,
    "P": Role.PROCESSED,
}


def roles(headings: Sequence[str]) -> list[Role]:
    if "W" in headings[:1] and "P" in headings[-1:] and _OCEAN_LETTERS.keys() >= {*headings}:
        return [_OCEAN_LETTERS[letter] for letter in headings]
    found = [_role(unicodedata.normalize("NFKC", heading)) for heading in headings]
    if Role.BACKGROUND in found:
        return found
    # Only beside a dark or a reference scan is "sample" a raw signal.
    pairs = zip(headings, found, strict=True)
    return [Role.OTHER if role is Role.RAW and _FREE.match(cell) else role for cell, role in pairs]


def _role(heading: str) -> Role:
    if not heading:
        return Role.BLANK
    if heading.lower() in _POSITIONS:
        return Role.POSITION
    if len(heading) > 80 or heading[:2].isdigit():
        return Role.OTHER
    return next((role for role, words in _ROLES.items() if words.fullmatch(heading)), Role.OTHER)


def is_unit_row(row: Row) -> bool:
    """Tell whether a row holds only units, such as "nm, AU, AU"."""
    first = row.cells[0]
    is_axis = not first or is_unit_label(first) or roles([first])[0].is_axis
    return is_axis and any(map(is_unit_label, row.cells[1:3])) and not numbers_in(row.cells)
