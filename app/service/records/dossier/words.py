"""The service's codes, numbers and messages, in words for a reader who has never seen the API."""

import re

AXES = {"nm": "Wavelength", "um": "Wavelength", "cm-1": "Wavenumber", "raman_shift": "Raman shift"}
AXIS_UNITS = {"nm": "nm", "um": "µm", "cm-1": "cm⁻¹", "raman_shift": "cm⁻¹"}
COLUMN_KINDS = {
    "continuous": "Number",
    "date": "Date",
    "nominal": "Category",
    "ordinal": "Ordered category",
}
CORRECTIONS = {
    "auto": "Chosen automatically",
    "bias": "Bias",
    "slope_bias": "Slope and bias",
    "pds": "Piecewise direct standardisation",
}
MONITOR_STATES = {
    "no_data": "It has no recorded results.",
    "unchecked": "It has no alarm, but no reference value or check sample has tested it.",
    "in_control": "It is in control.",
    "out_of_control": "It is out of control: see Monitoring.",
}

_OPTION_NOUNS = {
    "`references`": "the reference sheet",
    "`results`": "results",
    "`validation`": "the validation",
    "`balanced_accuracy`": "the balanced accuracy",
    "one `group`": "one group",
    "`instrument`": "each result",
}
_OPTION = re.compile(r"`([a-z_.]+)`")
_FOR_PROGRAMS = re.compile(rf'{_OPTION.pattern}|"auto"| /(identify|predict)\b')
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`])")


def in_plain_words(detail: str) -> str:
    """Keep what a warning found, and drop the advice that only a program could follow."""
    for option, noun in _OPTION_NOUNS.items():
        detail = detail.replace(option, noun)
    detail = re.sub(r"^recipe\[(\d+)\]", lambda found: f"Recipe {int(found[1]) + 1}", detail)
    finding, *rest = _SENTENCE_END.split(detail)
    finding = _OPTION.sub(lambda found: found[1].replace("_", " "), finding)
    kept = [sentence for sentence in rest if not _FOR_PROGRAMS.search(sentence)]
    return " ".join([capitalised(finding), *kept])


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def number(value: float | None, digits: int = 4) -> str:
    """Round to significant digits, but never to fewer than the whole part has."""
    if value is None:
        return "–"
    is_whole = 10**digits - 0.5 <= abs(value) < 1e12
    return f"{value:.0f}" if is_whole else f"{value:.{digits}g}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}".replace(".0%", "%")


def count(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def limits(ends: tuple[float | None, float | None]) -> str:
    low, high = (None if end is None else number(end, 7) for end in ends)
    if low and high:
        return f"{low} to {high}"
    return f"at least {low}" if low else f"at most {high}" if high else "none"
