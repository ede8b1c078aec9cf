"""Migrating identification from format 2 to format 3."""

from typing import Any

from ...core.numerics.arrays import Arrays

_SIMULATED = "simulated_distortions"
_NO_ERROR_KNOWN = (
    "This is a library, with few spectra of each substance. It has too few repeats to tell how "
    "often it is right."
)


def migrate_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    """Say where the limits come from, and withdraw the figures of simulated trials."""
    summary = manifest["model"]["summary"]
    for own in summary, *summary["targets"].values():
        if not (identification := own.get("identification")):
            continue
        simulated = identification["chosen_from"] == _SIMULATED
        identification["limits_from"] = "other_substances" if simulated else "repeats"
        if simulated:
            identification["first"] = None
            for warning in own["warnings"]:
                if warning["code"] == "library":
                    warning["detail"] = _NO_ERROR_KNOWN
        if own["validation"] and own["validation"]["scheme"] == _SIMULATED:
            own["validation"] = None
    return manifest


def migrate_arrays(arrays: Arrays) -> Arrays:
    """Keep a library's shapes, which are slow to make. Its limits are learnt by today's rule."""
    shapes = ".derived.identifier.search.shapes", ".identifier.derived.library.shapes"
    renamed = {name.replace(*shapes): array for name, array in arrays.items()}
    return {name: array for name, array in renamed.items() if ".derived.identifier." not in name}
