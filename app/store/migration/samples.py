"""Migrating the training samples and the summary from format 2 to format 3."""

from typing import Any

import numpy as np

from ...core.numerics.arrays import Arrays


def migrate_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    """The first instrument's spectra of the standards were called their twins."""
    arrays = {
        name.replace(".standards.twins", ".standards.counterparts"): parts
        for name, parts in manifest["arrays"].items()
    }
    return manifest | {"arrays": arrays}


def migrate_arrays(arrays: Arrays) -> Arrays:
    """Every sample was in its calibrations, however few values it had."""
    return arrays | {"training.incomplete": np.empty(0, int)}
