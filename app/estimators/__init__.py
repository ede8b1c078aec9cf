"""scikit-learn estimators that run the service's engine in this process."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        "The estimators need scikit-learn. Install Vicinal with its extra `sklearn`.",
        name="sklearn",
    )

from .classifier import VicinalClassifier
from .regressor import VicinalRegressor

__all__ = ["VicinalClassifier", "VicinalRegressor"]
