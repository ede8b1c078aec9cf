"""Reads the units that a file states in words, such as "Wavelength (nm)" and "%R"."""

import re
from dataclasses import replace

from ..core.data.quantities import is_unit
from ..core.data.units import SHARES, AxisUnit, Signal, Units

PER_CM = r"(?:cm\W{0,3}[1¹]|1/cm)\}?"
_AXIS_UNITS: dict[AxisUnit, str] = {
    "raman_shift": r"raman|(?<!chemical )shift(?!.*ppm)",
    "nm": r"(?<![a-z])nm(?![a-z])|nanomet",
    "um": r"(?<![a-z])[uµμ]m(?![a-z])|micromet|micron",
    "cm-1": rf"{PER_CM}|wave[\s_.-]*number|wellenzahl",
}
_SIGNALS: dict[Signal, str] = {
    "absorbance": r"absorbance|(?<![a-z])abs(?![a-z])|^a$|log\W*(?:10)?\W*1/[rt]|-log",
    "reflectance": r"reflect|(?<![a-z])refl(?![a-z])|% ?r\b|^r ?%|tgt\./ref",
    "transmittance": r"transmi|% ?tr?\b|^t ?%",
    "intensity": r"intens|(?<![a-z])(?:counts?|cts|int)(?![a-z])",
}
DERIVED = {
    "kubelka-munk": r"kubelka\W*m[uo]nk|(?<![a-z])(?:k-m|(?-i:KM)|f\(r∞?\))(?![a-z])",
    "derivative": (
        r"(?:(?:[1-4](?:st|nd|rd|th)?|first|second)[\W_]*)?(?:deriv(?:ative|\.|(?![a-z]))|ableitung)"
        r"|(?<![a-z\d])(?:(?:1st|2nd)[\W_]*der(?![a-z])|d[12²]?(?:a|abs|r|t) ?/ ?d\S*)"
    ),
}
"""The labels of values that are computed from a signal, and cannot be converted back to it."""

SIGNAL_ORDER: tuple[Signal | None, ...] = (*_SIGNALS, None)
"""The order in which signals are preferred, where a file has a measurement in several forms."""


def axis_unit_in(label: str) -> AxisUnit | None:
    return next((unit for unit, words in _AXIS_UNITS.items() if _has(words, label)), None)


def signal_in(label: str) -> Signal | None:
    if _derived_in(label):
        return None
    return next((signal for signal, words in _SIGNALS.items() if _has(words, label)), None)


def _derived_in(label: str) -> str | None:
    return next((name for name, words in DERIVED.items() if _has(words, label)), None)


def is_unit_label(cell: str) -> bool:
    """Tell whether a cell belongs in a row of units or types: kg, [counts], rel. 1/cm, float."""
    if (
        cell[:1] + cell[-1:] in ("[]", "()", "--", "––")
        or cell in ("int", "float")
        or is_unit(cell)
    ):
        return True
    return len(cell) < 20 and bool(axis_unit_in(cell) or signal_in(cell))


def _has(words: str, label: str) -> bool:
    return re.search(words, label.strip()[:200], re.IGNORECASE) is not None


def units_in(axis_label: str, signal_label: str, technique: str = "") -> Units:
    """Read the units from a file's labels. In a `technique` such as Raman, cm⁻¹ are a shift."""
    axis_unit, signal = axis_unit_in(axis_label), signal_in(signal_label)
    if axis_unit == "cm-1" and _has("raman", technique):
        axis_unit = "raman_shift"
    is_infrared = signal in ("absorbance", *SHARES) or _has("infrared", technique)
    axis = Units(axis_unit, may_be_shift=axis_unit == "cm-1" and not is_infrared)
    if derived := _derived_in(signal_label) or _derived_in(technique):
        return replace(axis, derived=derived)
    in_per_cent = signal in SHARES and _has("%|per ?cent", signal_label)
    return replace(axis, signal=signal, full_scale=100.0 if in_per_cent else None)
