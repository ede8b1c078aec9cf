"""The nearest other samples of each training sample: what "usual" means for a model."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.folds import spread_rows
from ..data.samples import Samples
from ..numerics.arrays import Floats, Integers
from ..training.predictor import Predictor
from ..training.validation import place_apart

_MOST_ROWS = 1000
_MOST_VALUES = 500_000
_DEPTH = 8


@dataclass(frozen=True)
class TrainingNeighbours:
    rows: Integers
    neighbours: Integers
    """(rows, up to 8), nearest first and from other groups."""
    distances: Floats

    @classmethod
    def of(cls, predictor: Predictor, samples: Samples) -> "TrainingNeighbours":
        most = max(200, min(_MOST_ROWS, _MOST_VALUES // samples.layout.width))
        chosen, depth = spread_rows(samples, most, 0), min(_DEPTH, len(samples))
        rows, neighbours = [np.empty(0, int)], [np.empty((0, depth), int)]
        distances: list[Floats] = [np.empty((0, depth))]
        for part in predictor.blocks(len(chosen)):
            lookup, usable = place_apart(predictor.lead, samples, chosen[part], depth)
            if usable.any():
                found = lookup.neighbours.ties_by_row()
                rows.append(chosen[part][usable])
                neighbours.append(found.rows[:, :depth])
                distances.append(found.distances[:, :depth])
        return cls(np.concatenate(rows), np.concatenate(neighbours), np.concatenate(distances))


def answer_apart(predictor: Predictor, samples: Samples, rows: Integers, values: Floats) -> Floats:
    """The outputs for altered `values` of training `rows`, which are not their own neighbours."""
    outputs = []
    for part in predictor.blocks(len(rows)):
        places = []
        for pipeline in predictor.pipelines:
            lookup, usable = pipeline.place(values[part])
            apart = samples.groups[rows[part][usable]], samples.groups
            places.append((replace(lookup, apart=apart), usable))
        outputs.append(predictor.combine(places).outputs)
    return np.concatenate(outputs)
