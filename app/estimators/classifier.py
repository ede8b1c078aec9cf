"""Classes."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array

from ..client.frames import as_cell
from ..core.data.cells import as_text
from ..core.model.model import Model
from .base import VicinalEstimator


class VicinalClassifier(ClassifierMixin, VicinalEstimator):  # type: ignore[misc]
    """Predicts classes as Vicinal's service does.

    The parameters are the options of /fit; `n_jobs` is the number of cores. X is an array of
    spectra, or a data frame. With several targets, y has a column for each.
    """

    _task = "classification"

    def _check_y(self, y: Any) -> NDArray[Any]:
        y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
        values: NDArray[Any] = y.reshape(len(y), -1)
        # Column by column, as a frame's may differ in type.
        columns = [np.array(one.tolist()) if y.dtype == object else one for one in values.T]
        for column in columns:
            check_classification_targets(column)
            if len({as_text(as_cell(label)) for label in set(column)}) < len(set(column)):
                raise ValueError("y holds labels that differ only in outer spaces. Strip them.")
        self._set_classes([np.unique(column) for column in values.T])
        return values

    def _adopt(self, model: Model) -> None:
        super()._adopt(model)
        targets = model.training.schema.targets
        self._set_classes([np.unique(np.array(target.classes)) for target in targets])

    def _set_classes(self, classes: list[NDArray[Any]]) -> None:
        self.classes_ = classes if len(classes) > 1 else classes[0]

    def _votes(self, X: Any) -> list[tuple[NDArray[Any], NDArray[np.float64]]]:
        """For each target: its predicted classes, and their probabilities."""
        found, votes = self._answers(X), []
        classes = self.classes_ if isinstance(self.classes_, list) else [self.classes_]
        for known, target in zip(classes, self._model.training.schema.targets, strict=True):
            places = {as_text(as_cell(label)): place for place, label in enumerate(known)}
            answers = [one["targets"][target.name] for one in found]
            evens = dict.fromkeys(places, 1 / len(places))
            chances = np.array(
                [
                    [(one["probabilities"] or evens).get(name, 0.0) for name in places]
                    for one in answers
                ]
            )
            if unusable := sum(one["value"] is None for one in answers):
                detail = "They get the first class, and even probabilities. See predict_verdict."
                warnings.warn(f"{unusable} samples are unusable. {detail}", stacklevel=3)
            winners = np.array([places.get(as_text(one["value"]), 0) for one in answers])
            # A tie goes to the class with the nearest member, which argmax must find too.
            tied = np.flatnonzero(chances.argmax(axis=1) != winners)
            chances[tied, winners[tied]] = np.nextafter(chances[tied, winners[tied]], 2)
            votes.append((known[winners], chances))
        return votes

    def predict(self, X: Any) -> NDArray[Any]:
        """(samples,), or (samples, targets)."""
        labels = [one for one, _ in self._votes(X)]
        return np.column_stack(labels) if len(labels) > 1 else labels[0]

    def predict_proba(self, X: Any) -> Any:
        """(samples, classes), in the order of `classes_`; a list of these for several targets."""
        chances = [one for _, one in self._votes(X)]
        return chances if len(chances) > 1 else chances[0]
