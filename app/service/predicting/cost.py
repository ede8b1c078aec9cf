"""Telling in advance whether a question about samples will be answered at once."""

from dataclasses import replace
from typing import Any

from .. import Service
from ..request import Request
from .neighbours import NeighbourOptions
from .predict import PredictOptions

_INSTANT_SECONDS = 0.004
_SECONDS_A_NEIGHBOUR = 2e-5
"""The time that it takes to describe one neighbour in a reply."""


def as_instant(service: Service, request: Request[Any]) -> Request[Any] | None:
    """Give the request back if it needs only a few milliseconds of arithmetic, and no disk.

    It then holds the version that is in memory, so that a newer one cannot make it slow.
    """
    options, samples = request.options, request.batch.samples
    if isinstance(options, PredictOptions):
        if options.explain or options.spectra or options.average or options.format != "json":
            return None
        if options.records(service.settings):
            return None
        seconds = 0.0
    elif isinstance(options, NeighbourOptions):
        seconds = _SECONDS_A_NEIGHBOUR * (options.k or 0)
    else:
        return None
    if service.audit.enabled or not isinstance(samples, list):
        return None
    if (stored := service.store.peek(options.model, options.version)) is None:
        return None
    model = stored.model.on(options.instrument)
    # A model's first answer of each kind may import libraries and build its caches.
    is_warm = type(options) in service.answered.get(model, ())
    if not is_warm or len(samples) * (model.query_seconds + seconds) > _INSTANT_SECONDS:
        return None
    return replace(request, stored=stored)
