"""Three small models of real data, for a first try. README.md in this folder credits the data."""

from contextlib import suppress
from pathlib import Path

from ..core.errors import ConflictError
from ..service import Service
from ..service.batch import Batch
from ..service.changing.changes import fit
from ..service.changing.options import FitOptions
from ..service.request import Request

FOLDER = Path(__file__).parent
_MARKER = ".examples"

# Nothing is left to tune, so that the server starts at once.
_MEAT_RECIPE = {
    "preprocess": [{"kind": "savgol", "window": 11, "order": 2, "derivative": 2}, "snv"],
    "normalise": "none",
    "k": 50,
    "learner": {"kind": "local_pls", "components": 8},
}
_OPTIONS: dict[str, dict[str, object]] = {
    "meat": {
        "target": "fat",
        "columns": {"fat": {"unit": "%"}},
        "recipe": _MEAT_RECIPE,
        "validation": 10,
    },
    "cars": {"target": "price", "columns": {"price": {"unit": "USD"}}},
    "penguins": {"target": "species"},
}


def fit_examples(service: Service) -> list[str]:
    """Fit each example whose name is free, and return those names.

    A models folder gets them once, so that one that is deleted stays so.
    """
    if (marker := service.store.root / _MARKER).exists():
        return []
    fitted = []
    for name, options in _OPTIONS.items():
        if name in service.store.names():
            continue
        batch = Batch(paths=[FOLDER / f"{name}.csv"])
        with suppress(ConflictError):  # The name is taken, in other letter case or by a file.
            chosen = FitOptions.model_validate({"model": name, **options})
            fit(service, Request(chosen, batch=batch)).outcome.result()
            fitted.append(name)
    with suppress(OSError):  # Nothing can be deleted from a read-only folder either.
        marker.touch()
    return fitted
