"""Migrating intervals and outlier checks from format 2 to format 3.

They are computed again from the samples and their held-out predictions, by today's rule. Only the
channels that a query must cover are kept.
"""

import re
from typing import Any

from ...core.numerics.arrays import Arrays

_OF_RELIABILITY = re.compile(r"(targets\.\d+\.reliability\.)(.+)")
_NEEDED = "needed", "novelty.needed"


def migrate_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    arrays = {}
    for name, entry in manifest["arrays"].items():
        if not (parts := _OF_RELIABILITY.fullmatch(name)):
            arrays[name] = entry
        elif parts[2] in _NEEDED:
            arrays[f"{parts[1]}needed"] = entry
    return manifest | {"arrays": arrays}


def migrate_arrays(arrays: Arrays) -> Arrays:
    return arrays
