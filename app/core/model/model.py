"""A fitted model: it answers queries, and turns into JSON and arrays and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import cast

import numpy as np

from ..data.cells import as_text
from ..data.schema import Queries
from ..data.table import Table
from ..data.training_set import TrainingRecord, TrainingSet
from ..diagnostics.data_warnings import sparse_rows
from ..diagnostics.explain import distances_and_causes, weighted_neighbours
from ..diagnostics.intervals import Intervals
from ..diagnostics.novelty import Novelty
from ..diagnostics.replies import (
    ExplainedNeighbour,
    HeldOutSample,
    Neighbour,
    Neighbourhood,
    Prediction,
)
from ..errors import quote
from ..frozen import Frozen, Notice
from ..neighbours.nearest import Neighbours
from ..numerics.arrays import Arrays, Floats, Integers, nest, unnest
from ..training.predictor import Answers, Predictor
from ..training.tuning import needs_only_a_search
from .summary import Summary

_UNUSABLE = (
    "No distance can be computed: the spectrum is blank or flat, or the sample shares no known "
    "value with the training set. Measure it again."
)
_INCOMPLETE = (
    "The nearest training sample, {}, lacks most of its values, so the answer rests on little. "
    "Fill that sample in, or retire it."
)


class ModelRecord(Frozen):
    summary: Summary
    training: TrainingRecord


@dataclass(frozen=True, eq=False)
class Model:
    summary: Summary
    training: TrainingSet
    predictor: Predictor
    novelty: Novelty
    intervals: Intervals
    held_rows: Integers
    held_values: Floats

    def save(self) -> tuple[ModelRecord, Arrays]:
        record, training = self.training.save()
        state = nest("training", training) | nest("predictor", self.predictor.save())
        state |= nest("novelty", self.novelty.state) | nest("intervals", self.intervals.state)
        state |= {"held_out.rows": self.held_rows, "held_out.values": self.held_values}
        return ModelRecord(summary=self.summary, training=record), state

    @classmethod
    def load(cls, record: ModelRecord, state: Arrays) -> "Model":
        training = TrainingSet.load(record.training, unnest("training", state))
        samples, recipe = training.samples, record.summary.recipe
        return cls(
            record.summary,
            training,
            Predictor.load(recipe, unnest("predictor", state), samples.layout, samples.y),
            Novelty(unnest("novelty", state), samples),
            Intervals(unnest("intervals", state)),
            state["held_out.rows"],
            state["held_out.values"],
        )

    @property
    def k(self) -> int:
        return int(self.predictor.lead.recipe.k or 1)

    @cached_property
    def query_seconds(self) -> float:
        """A rough time for one prediction, by which a server decides where to run it."""
        values = self.predictor.lead.space.index.scan_size()
        seconds = 0.0
        for pipeline in self.predictor.pipelines:
            values += sum(array.size for array in pipeline.learned.values() if array.ndim > 1)
            seconds += sum(step.cost(1, 0) for step in pipeline.recipe.preprocess) + 1e-4
            seconds += 2e-3 * (pipeline.recipe.learner.kind == "local_pls")
        return seconds + 3e-10 * values

    @cached_property
    def same_in_any_batch(self) -> bool:
        """To the last digit. A matrix product may round a row differently beside others."""
        recipes = [pipeline.recipe for pipeline in self.predictor.pipelines]
        return all(needs_only_a_search(recipe) and not recipe.preprocess for recipe in recipes)

    def encode(self, table: Table, id_column: str | None) -> Queries:
        return self.training.schema.encode(table, self.novelty.needed, id_column)

    def predict(self, queries: Queries, confidence: float, explain: bool) -> list[Prediction]:
        """For one of the predictor's `blocks`."""
        answers = self.predictor.answer(queries.values)
        values = answers.values.tolist()
        predictions: list[Prediction] = [
            {
                "id": name,
                "value": value,
                "interval": None,
                "probabilities": None,
                "verdict": "ok",
                "flags": flags,
            }
            for name, value, flags in zip(queries.ids, values, queries.flags, strict=True)
        ]
        if self.summary.classes:
            self._add_classes(predictions, answers)
        else:
            self._add_intervals(predictions, answers.values, confidence)
        self._judge(predictions, queries.values, answers)
        for one, value in zip(predictions, values, strict=True):
            if isfinite(value):
                continue
            one["value"] = one["interval"] = one["probabilities"] = None
            one["verdict"] = "unusable"
            one["flags"].append(Notice(code="unusable", detail=_UNUSABLE))
        if explain:
            for row, one in enumerate(predictions):
                usable = one["verdict"] != "unusable"
                one["neighbours"] = self._explain(queries, answers, row) if usable else []
        return predictions

    def _add_classes(self, predictions: list[Prediction], answers: Answers) -> None:
        target = self.training.schema.target
        names = [as_text(label) for label in target.classes]
        codes = np.nan_to_num(answers.values).tolist()
        for one, code, shares in zip(predictions, codes, answers.outputs.tolist(), strict=True):
            one["value"] = target.label(code)
            one["probabilities"] = dict(zip(names, shares, strict=True))
        for row in answers.tied.nonzero()[0]:
            detail = "The vote was tied, and went to the class with the nearest member."
            predictions[row]["flags"].append(Notice(code="tied_vote", detail=detail))

    @cached_property
    def _target_range(self) -> tuple[float, float]:
        y = self.training.samples.y
        margin = 0.05 * float(np.ptp(y)) + 1e-9 * float(np.abs(y).max())
        return float(y.min()) - margin, float(y.max()) + margin

    def _add_intervals(
        self, predictions: list[Prediction], values: Floats, confidence: float
    ) -> None:
        low, high = self._target_range
        reason = self.intervals.why_not(confidence)
        widths = values if reason else self.intervals.half_widths(values, confidence)
        for one, width in zip(predictions, widths.tolist(), strict=True):
            value = cast(float, one["value"])
            if reason:
                one["flags"].append(Notice(code="no_interval", detail=reason))
            else:
                one["interval"] = value - width, value + width
            if value < low or value > high:
                detail = "The value lies beyond the reference values of the training set."
                one["flags"].append(Notice(code="extrapolated", detail=detail))

    def _judge(self, predictions: list[Prediction], values: Floats, answers: Answers) -> None:
        for row, notice in self.novelty.out_of_range(values):
            predictions[row]["flags"].append(notice)
        lookup, placed = answers.places[0]
        if not len(lookup.features):
            return
        found, rows = lookup.neighbours, placed.nonzero()[0]
        values = values if len(rows) == len(values) else values[rows]
        for own, reasons in self.novelty.judge(values, found.rows, found.distances).items():
            predictions[rows[own]]["verdict"] = "outlier"
            predictions[rows[own]]["flags"] += reasons
        if len(self._sparse_rows):
            for own, notice in self._incomplete_neighbours(found.nearest(1)):
                predictions[rows[own]]["flags"].append(notice)

    def _incomplete_neighbours(self, nearest: Neighbours) -> Iterator[tuple[int, Notice]]:
        sparse = np.isin(nearest.rows, self._sparse_rows) & (nearest.distances < np.inf)
        for own in np.flatnonzero(sparse.any(axis=1)).tolist():
            name = min(self.training.samples.ids[nearest.rows[own, sparse[own]]].tolist())
            yield own, Notice(code="incomplete_neighbour", detail=_INCOMPLETE.format(quote(name)))

    @cached_property
    def _sparse_rows(self) -> Integers:
        """Training samples that can mislead a kNN: on few values, they are near to much."""
        samples, is_knn = self.training.samples, self.predictor.lead.recipe.learner.kind == "knn"
        return sparse_rows(samples) if is_knn and samples.layout.columns else np.empty(0, int)

    def _describe(self, rows: Integers, distances: Floats) -> list[Neighbour]:
        samples, label = self.training.samples, self.training.schema.target.label
        columns = samples.ids[rows], rows, distances, samples.y[rows]
        return [
            {"id": name, "index": row, "distance": distance, "target": label(y)}
            for name, row, distance, y in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def _explain(self, queries: Queries, answers: Answers, query: int) -> list[ExplainedNeighbour]:
        rows, weights = weighted_neighbours(self.predictor, answers, query)
        distances, causes = distances_and_causes(
            self.predictor.lead, queries.values[query], self.training.samples.values[rows]
        )
        explained: list[ExplainedNeighbour] = [
            {
                "id": one["id"],
                "index": one["index"],
                "distance": one["distance"] if one["distance"] < np.inf else None,
                "target": one["target"],
                "weight": weights[place] if weights else None,
                "contributions": causes[place],
            }
            for place, one in enumerate(self._describe(rows, distances))
        ]
        return [explained[place] for place in np.lexsort((rows, distances))]

    def neighbours(self, queries: Queries, k: int) -> list[Neighbourhood]:
        """For one of the predictor's `blocks`."""
        results: list[Neighbourhood] = [
            {"id": name, "neighbours": [], "flags": flags}
            for name, flags in zip(queries.ids, queries.flags, strict=True)
        ]
        lookup, placed = self.predictor.lead.place(queries.values, k)
        if len(lookup.features):
            found = lookup.neighbours.ties_by_row()
            for own, row in enumerate(placed.nonzero()[0]):
                count = min(k, np.count_nonzero(found.distances[own] < np.inf))
                nearest = found.rows[own, :count], found.distances[own, :count]
                results[row]["neighbours"] = self._describe(*nearest)
        for result in results:
            if not result["neighbours"]:
                result["flags"].append(Notice(code="unusable", detail=_UNUSABLE))
        return results

    def held_out(self) -> list[HeldOutSample]:
        samples, label = self.training.samples, self.training.schema.target.label
        rows = self.held_rows
        columns = samples.ids[rows], rows, samples.y[rows], self.held_values
        return [
            {
                "id": name,
                "index": row,
                "target": label(y),
                "value": label(value) if np.isfinite(value) else None,
            }
            for name, row, y, value in zip(*(column.tolist() for column in columns), strict=True)
        ]
