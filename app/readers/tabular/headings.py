"""What the words in an instrument's text export say about its columns and its maker."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum

from ...core.data.units import Units
from ..labels import PER_CM, units_in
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
    Role.PROCESSED: r"processed|scope|(?:scope ?)?corrected(?: ?for ?dark)?|dark[\s_]*subtracted",
    Role.SIGNAL: (
        r"(?:raman[\s_]*)?intensity|counts?|abs(?:orbance)?|trans(?:mittance|mission)|"
        r"reflect(?:ance|ion|\.)|tgt\./ref\.|(?:absolute ?)?(?:ir)?radiance|signal|spectrum|"
        r"% ?[tr]|[tr] ?%|-log reflect\."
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
_VENDORS = {
    "rruff": r"^##(?:RRUFFID|NAMES)=",
    "jasco_txt": r"^ORIGIN\tJASCO",
    "wasatch_csv": r"^ENLIGHTEN Version",
    "bwtek_txt": r"^File Version\tBW",
    "renishaw_txt": r"#Wave\t+#Intensity",
    "horiba_txt": r"^#Acq\. time",
    "ocean_txt": r"^>+Begin .*Spectral Data",
    "avantes_txt": r"^Data measured with spectrometer",
    "witec_txt": r"^//Exported ASCII-File",
    "nirscan_csv": r"^(?:Scan Config Name|Pixel to Wavelength Coefficients)",
    "sed": r"^Columns \[\d+\]:",
    "sig": r"Spectra\sVista\sSIG\sData",
    "usgs_txt": r"^USGS\sDigital\sSpectral\sLibrary|^(?:splib07|s07_)\w*\sRecord=",
}
UNWRITTEN_HEADINGS = {
    "sig": ["Wavelength (nm)", "Reference", "Target", "Reflectance (%)"],
    "usgs_txt": ["Wavelength (um)", "Reflectance", "Standard deviation"],
}
"""For exports whose columns are fixed by their format."""
# In turn: JASCO, WITec and ECOSTRESS; Horiba; PerkinElmer.
_AXIS_SETTING = re.compile(r"(?im)(?:^#*x ?(?:axis)?units?\b|^#AxisUnit\[1\]|^#GR\n)(.*)")
_SIGNAL_SETTING = re.compile(
    r"(?im)(?:^#*(?:y|data) ?(?:axis)?units?\b|^#AxisType\[0\]|^#GR\n.*\n)[\t :=]*(.*)"
)
_TECHNIQUE = re.compile(r"(?im)^#*data ?type(.*)")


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
    if len(heading) > 80 or (heading[0].isdigit() and not heading.startswith("1/")):
        return Role.OTHER
    return next((role for role, words in _ROLES.items() if words.fullmatch(heading)), Role.OTHER)


def as_lines(rows: Sequence[Row]) -> str:
    """The start of each row, with tabs between cells, for searching."""
    return "\n".join("\t".join(row.cells[:12])[:200] for row in rows)


def vendor_of(preamble: Sequence[Row]) -> str | None:
    text = as_lines(preamble)
    return next((name for name, mark in _VENDORS.items() if re.search(mark, text, re.M)), None)


def stated_units(preamble: Sequence[Row]) -> Units:
    """From settings such as "XUNITS, NANOMETERS" above the numbers."""
    text = as_lines(preamble)
    matches = (one.search(text) for one in (_AXIS_SETTING, _SIGNAL_SETTING, _TECHNIQUE))
    return units_in(*(match[1] if match else "" for match in matches))
