"""Tells an export's maker and units from the notes above its numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...core.data.units import Units
from ..labels import units_in
from .grid import Row


@dataclass(frozen=True)
class Vendor:
    format: str
    mark: str
    """A pattern that only this maker's notes match, with tabs between their cells."""
    headings: tuple[str, ...] = ()
    """The headings of the columns, if the format fixes them and does not write them."""
    repeats_table: bool = False
    """Whether the same spectra follow again in other units."""


_VENDORS = (
    Vendor("rruff", r"^##(?:RRUFFID|NAMES)="),
    Vendor("jasco_txt", r"^ORIGIN\tJASCO"),
    Vendor("wasatch_csv", r"^ENLIGHTEN Version"),
    Vendor("bwtek_txt", r"^File Version\tBW"),
    Vendor("renishaw_txt", r"#Wave\t+#Intensity"),
    Vendor("horiba_txt", r"^#Acq\. time"),
    Vendor("ocean_txt", r"^>+Begin .*Spectral Data"),
    Vendor("avantes_txt", r"^Data measured with spectrometer"),
    Vendor("witec_txt", r"^//Exported ASCII-File"),
    Vendor("nirscan_csv", r"^(?:Scan Config Name|Pixel to Wavelength Coefficients)"),
    Vendor("neegala_txt", r"^integ_time\t.*\ninteg_unit\t"),
    Vendor("psi_csv", r"^Time\t.*\nIndex\t.*\nName\b", repeats_table=True),
    Vendor("sed", r"^Columns \[\d+\]:"),
    Vendor(
        "sig",
        r"\A.*Spectra\sVista\sSIG\sData",
        ("Wavelength (nm)", "Reference", "Target", "Reflectance (%)"),
    ),
    Vendor(
        "usgs_txt",
        r"\A(?:USGS\sDigital\sSpectral\sLibrary|(?:splib07|s07_)\w*\sRecord=)",
        ("Wavelength (um)", "Reflectance", "Standard deviation"),
    ),
)
_AXIS_SETTING = re.compile(
    r"""(?imx)(?:
        ^\#*x\ ?(?:axis)?units?\b    # JASCO, WITec and ECOSTRESS
      | ^\#AxisUnit\[1\]             # Horiba
      | ^\#GR\n                      # PerkinElmer
    )(.*)"""
)
_SIGNAL_SETTING = re.compile(
    r"""(?imx)(?:
        ^\#*(?:y|data)\ ?(?:axis)?units?\b    # JASCO, WITec and ECOSTRESS
      | ^\#AxisType\[0\]                      # Horiba
      | ^\#GR\n.*\n                           # PerkinElmer
      | ^Technique\t                          # Wasatch
      | \A(?=.*\nTime\t.*\nIndex\t)           # PSI
    )[\t\ :=]*(.*)"""
)
_TECHNIQUE = re.compile(r"(?im)^(?:#*data ?type|Technique\t)(.*)")


def as_lines(rows: Sequence[Row]) -> str:
    """Join the start of each row, with tabs between its cells, into one text to search."""
    return "\n".join("\t".join(row.cells[:12])[:200] for row in rows)


def vendor_of(notes: Sequence[Row]) -> Vendor | None:
    text = as_lines(notes)
    return next((one for one in _VENDORS if re.search(one.mark, text, re.MULTILINE)), None)


def stated_units(notes: Sequence[Row]) -> Units:
    """Read the units from settings such as "XUNITS, NANOMETERS"."""
    text = as_lines(notes)
    matches = (one.search(text) for one in (_AXIS_SETTING, _SIGNAL_SETTING, _TECHNIQUE))
    return units_in(*(match[1] if match else "" for match in matches))
