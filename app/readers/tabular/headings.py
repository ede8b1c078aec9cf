"""What the words in an instrument's text export say about its columns and its maker."""

import re
from collections.abc import Sequence
from enum import IntEnum

from .grid import Row


class Role(IntEnum):
    """Axes, then values; in each group the most wanted first."""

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
    BLANK = 10

    @property
    def is_axis(self) -> bool:
        return self <= Role.PIXEL


_PER_CM = r"(?:cm\W{0,3}[1¹]|1/cm)\}?"
_LENGTH = r"(?:nm|[uµμ]m|nanomet(?:er|re)s|micromet(?:er|re)s|microns)"
_UNIT = rf"(?:[\s_/,.]*(?:in )?(?:[(\[].*[)\]]|{_PER_CM}\.?|{_LENGTH}\.?))?"
_PATTERNS = {
    Role.SHIFT: r"(?:raman[\s_.-]*)?shifts?|raman",
    Role.WAVENUMBER: rf"wave(?:[\s_.-]*numbers?)?|wn|wellenzahl|(?:x ?)?[(\[]?{_PER_CM}[)\]]?",
    Role.WAVELENGTH: rf"wave[\s_.-]*lengths?|wl|wellenlänge|lambda|λ|(?:x ?)?[(\[]?{_LENGTH}[)\]]?",
    Role.PIXEL: r"pixels?",
    Role.PROCESSED: r"processed|corrected|dark[\s_]*subtracted",
    Role.SIGNAL: (
        r"(?:raman[\s_]*)?intensity|counts?|abs(?:orbance)?|trans(?:mittance|mission)|"
        r"reflect(?:ance|ion)|signal|spectrum|% ?[tr]|[tr] ?%"
    ),
    Role.RAW: r"raw(?:[\s_]*data)?",
    Role.BACKGROUND: r"dark|reference",
}
_ROLES = {
    role: re.compile(rf"#? ?(?:{pattern})(?: ?#\d+)?{_UNIT}", re.IGNORECASE)
    for role, pattern in _PATTERNS.items()
}
_POSITIONS = frozenset({"#x", "#y", "#z", "#time"})
_OCEAN_LETTERS = {
    "W": Role.WAVELENGTH,
    "D": Role.BACKGROUND,
    "R": Role.BACKGROUND,
    "S": Role.RAW,
    "P": Role.PROCESSED,
}
_VENDORS = {
    "rruff": r"^##(?:RRUFFID|NAMES)=",
    "jasco_txt": r"^ORIGIN\tJASCO",
    "wasatch_csv": r"^ENLIGHTEN Version",
    "bwtek_txt": r"^File Version\tBW",
    "renishaw_txt": r"#Wave\t+#Intensity",
    "horiba_txt": r"^#Acq\. time",
    "ocean_txt": r"^>+Begin .*Spectral Data",
}


def roles(headings: Sequence[str]) -> list[Role]:
    if list(headings) == list(_OCEAN_LETTERS):
        return list(_OCEAN_LETTERS.values())
    return [_role(heading) for heading in headings]


def _role(heading: str) -> Role:
    if not heading:
        return Role.BLANK
    if heading.lower() in _POSITIONS:
        return Role.POSITION
    if len(heading) > 80 or (heading[0].isdigit() and not heading.startswith("1/")):
        return Role.OTHER
    return next((role for role, words in _ROLES.items() if words.fullmatch(heading)), Role.OTHER)


def as_lines(rows: Sequence[Row]) -> str:
    """The start of each row, with tabs between cells, for searching."""
    return "\n".join("\t".join(row.cells[:12])[:200] for row in rows)


def vendor_of(preamble: Sequence[Row]) -> str | None:
    text = as_lines(preamble)
    return next((name for name, mark in _VENDORS.items() if re.search(mark, text, re.M)), None)
