"""Looking at stored models."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

from ...core.data.statistics import Validation
from ...core.data.target import TaskName
from ...core.errors import NotFoundError, UnreadableModelError
from ...core.frozen import Frozen
from ...core.model.answering.answers import Question
from ...core.model.calibration import Calibration
from ...core.model.reports.change import Change
from ...core.model.reports.importance import Importance, importance
from ...store import Store
from .. import Service
from ..options import NoOptions, TargetOptions, VersionOptions
from ..predicting.answers import held_out
from ..predicting.shapes import HeldOutSample
from ..replies import (
    NamedVersion,
    Report,
    StoredVersion,
    naming,
)
from ..request import Request


class Brief(StoredVersion):
    task: TaskName
    target: str
    unit: str | None
    targets: list[str]
    instruments: list[str]
    n_samples: int
    n_features: int
    validation: Validation | None
    change: Change | None

    @classmethod
    def of(cls, report: Report) -> "Brief":
        fields = {key: getattr(report, key) for key in cls.model_fields}
        return cls(**fields | {key: list(fields[key]) for key in ("targets", "instruments")})


class ListedModel(Brief):
    released: bool
    """Whether the model has been released, so that its changes make candidates."""
    candidate: int | None
    """The newest candidate since the last release, from which the next change starts."""


class Damaged(Frozen):
    model: str
    version: int | None
    detail: str


class Models(Frozen):
    models: list[ListedModel]
    """The current version of each model."""
    damaged: list[Damaged]
    record: bool
    """Whether answers are recorded unless a request says otherwise."""


class Versions(Frozen):
    model: str
    current: int | None
    """The version that answers. It is null if the record of that is damaged."""
    versions: list[Brief]
    """The oldest comes first."""
    damaged: list[Damaged]


class HeldOutSamples(NamedVersion):
    target: str
    predictions: list[HeldOutSample]
    limits: dict[str, float]


class VersionImportance(Importance):
    model: str
    version: int
    fingerprint: str


Described = TypeVar("Described", bound=Brief)

_importances: WeakKeyDictionary[Calibration, Importance] = WeakKeyDictionary()
"""An importance may take seconds, so it is kept for as long as its model is loaded."""


def list_models(service: Service, request: Request[NoOptions]) -> Models:
    store = service.store

    def listed(name: str, version: int | None) -> ListedModel:
        brief, start = _brief(store, name, version), store.starting_point(name).version
        candidate = None if start == brief.version else start
        return ListedModel(**dict(brief), released=store.is_released(name), candidate=candidate)

    models, damaged = _describe_each(listed, [(name, None) for name in store.names()])
    return Models(models=models, damaged=damaged, record=service.settings.record)


def get_report(service: Service, request: Request[VersionOptions]) -> Report:
    return _report(service.store, request.name, request.options.version)


def _report(store: Store, name: str, version: int | None) -> Report:
    version_id, manifest = store.describe(name, version)
    return Report.of(
        version_id, manifest, "current" if version is None else store.status(version_id)
    )


def list_versions(service: Service, request: Request[NoOptions]) -> Versions:
    store, name, current = service.store, request.name, None
    with suppress(UnreadableModelError):
        current = store.look_up(name).version
    wanted = [(name, number) for number in store.versions(name)]
    briefs, damaged = _describe_each(partial(_brief, store), wanted)
    return Versions(model=name, current=current, versions=briefs, damaged=damaged)


def _brief(store: Store, name: str, version: int | None) -> Brief:
    return Brief.of(_report(store, name, version))


def _describe_each(
    describe: Callable[[str, int | None], Described], wanted: Sequence[tuple[str, int | None]]
) -> tuple[list[Described], list[Damaged]]:
    briefs, damaged = [], []
    for name, version in wanted:
        try:
            briefs.append(describe(name, version))
        except NotFoundError:
            continue  # It was deleted meanwhile.
        except UnreadableModelError as error:
            damaged.append(Damaged(model=name, version=version, detail=str(error)))
    return briefs, damaged


def get_importance(service: Service, request: Request[TargetOptions]) -> VersionImportance:
    stored = service.store.open(request.name, request.options.version)
    if (calibration := stored.model.calibration(request.options.target)) not in _importances:
        _importances[calibration] = importance(calibration)
    found = dict(_importances[calibration])
    bias = stored.model.biases.get(calibration.target.name)
    if bias and found["intercept"] is not None:
        # A bias cannot be put into an equation on a transformed scale.
        is_plain = calibration.predictor.lead.recipe.transform == "none"
        found["intercept"] = found["intercept"] - bias.bias if is_plain else None
    return VersionImportance(**naming(stored.version_id), **found)


def get_validation(service: Service, request: Request[TargetOptions]) -> HeldOutSamples:
    stored = service.store.open(request.name, request.options.version)
    calibration = stored.model.calibration(request.options.target)
    target, predictions = calibration.target.name, held_out(calibration)
    limits = calibration.reliability.limits(Question().alarm_rate)
    return {
        **naming(stored.version_id),
        "target": target,
        "predictions": predictions,
        "limits": limits,
    }
