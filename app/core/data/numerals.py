"""Reads numbers as people write them, with decimal commas and thousands separators."""

import re
from collections.abc import Iterable

GROUPING = " \u00a0\u202f\u2009'’"
OTHER_MARK = {".": ",", ",": "."}
_TWO_WAYS = r"[+−-]?[1-9][0-9]{0,2}[.,][0-9]{3}"


def _number_pattern(mark: str) -> str:
    whole = rf"[1-9][0-9]{{0,2}}(?:[{OTHER_MARK[mark]}{GROUPING}][0-9]{{3}})+|[0-9]+"
    return rf"[+−-]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+−-]?[0-9]+)?"


_NUMBER = {mark: re.compile(_number_pattern(mark)) for mark in OTHER_MARK}
_TO_PLAIN = {
    mark: str.maketrans(f"{mark}−", ".-", other + GROUPING) for mark, other in OTHER_MARK.items()
}
# These search many cells at once, joined one to a line.
AMBIGUOUS = re.compile(rf"(?m)^{_TWO_WAYS}$")
_EVIDENCE = {
    mark: re.compile(rf"(?m)^(?=[^.,\n]*[.,])(?!{_TWO_WAYS}$){_number_pattern(mark)}$")
    for mark in OTHER_MARK
}
_GROUPED_BY_POINTS = re.compile(r"\.[0-9]{3}\.")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．－", "0123456789.-")


def respell(cell: str, mark: str = ".") -> str | None:
    """Spell a number plainly, or give None. `mark` is the decimal mark if either could be."""
    if not cell.isascii():
        cell = cell.translate(_FULL_WIDTH)
    for candidate in (mark, OTHER_MARK[mark]):
        if _NUMBER[candidate].fullmatch(cell):
            return cell.translate(_TO_PLAIN[candidate])
    return None


def proven_marks(texts: Iterable[str]) -> set[str]:
    """Find the decimal marks that some cell proves, by being a number in only one notation."""
    found: set[str] = set()
    for text in texts:
        if "." not in found and _EVIDENCE["."].search(text):
            found.add(".")
        possible = "," not in found and ("," in text or _GROUPED_BY_POINTS.search(text))
        if possible and _EVIDENCE[","].search(text):
            found.add(",")
    return found
