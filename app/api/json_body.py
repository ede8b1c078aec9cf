"""A large JSON body, parsed a piece at a time so that other requests get their turns between.

The parser holds the interpreter until it is done. So the list of samples is cut where one seems to
end; a piece that parses on its own shows that one did.
"""

import re
import secrets
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from ..core.errors import InputError
from ..core.limits import Limits
from ..readers.json_samples import parse_json, parsed_size

_PIECE_BYTES = 64 * 1024
_MOST_FALSE_CUTS = 8
_BARE_LIST = re.compile(rb"\s*\[\s*(?=[\[{])")
_SAMPLES = re.compile(rb'"samples"\s*:\s*\[\s*(?=[\[{])')
_ENDS = {b"[": re.compile(rb"\]\s*,\s*(?=\[)"), b"{": re.compile(rb"\}\s*,\s*(?=\{)")}


def parse_body(body: bytes, limits: Limits) -> Any:
    if len(body) > 4 * _PIECE_BYTES:
        # Before any is parsed, so that a body past the limit takes no memory.
        pieces = (body[start : start + _PIECE_BYTES] for start in range(0, len(body), _PIECE_BYTES))
        limits.check_unpacked(sum(map(parsed_size, pieces)), "the body")
        # Parsed whole, a faulty body gives the place of its fault.
        with suppress(InputError, ValueError):
            if (content := _in_pieces(body.removeprefix(b"\xef\xbb\xbf"), limits)) is not None:
                return content
    return parse_json(body, "the body", limits)


def _in_pieces(body: bytes, limits: Limits) -> Any:
    bare = _BARE_LIST.match(body)
    if not (opening := bare or _SAMPLES.search(body)):
        return None
    head, start = body[: opening.end()], opening.end()
    if not bare and parse_json(head + b"]}", "the body", limits).get("samples") != []:
        return None
    ends, samples = _ENDS[body[start : start + 1]], []
    position, false_cuts = start + _PIECE_BYTES, 0
    while false_cuts < _MOST_FALSE_CUTS and (cut := ends.search(body, position)):
        piece = b"[" + body[start : cut.start() + 1] + b"]"
        try:
            samples += from_json(piece)
        except ValueError:
            position, false_cuts = cut.end(), false_cuts + 1
        else:
            start, position, false_cuts = cut.end(), cut.end() + _PIECE_BYTES, 0
    # A stand-in for those samples shows whether a later `samples` has replaced the list.
    stand_in = secrets.token_hex()
    content = parse_json(head + b'"%s",' % stand_in.encode() + body[start:], "the body", limits)
    rest = content if bare else content["samples"]
    if not isinstance(rest, list) or rest[:1] != [stand_in]:
        return None
    rest[:1] = samples
    return content
