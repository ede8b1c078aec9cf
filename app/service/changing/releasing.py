"""Releasing a version: putting it into service, with a record of who did so and why."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from ...core.data.statistics import ClassStatistics
from ...core.errors import (
    ConflictError,
    UnavailableError,
    UnreadableModelError,
    quote,
    quote_some,
)
from ...core.frozen import Frozen
from ...core.model.comparing.comparison import Comparison
from ...core.model.comparing.differences import describe_targets
from ...core.model.comparing.paired import FEWEST_TO_DECIDE, Statistics
from ...store import Store, StoredModel, VersionId
from ...store.releases import Release
from .. import Service
from ..options import NoOptions
from ..records.audit import caller
from ..replies import Released, Report
from ..request import Request
from .comparing import VersionPair
from .options import ReleaseOptions

_MOST_ATTEMPTS = 6
_MOST_OBJECTIONS = 5
_BASES = {"results": "checked results", "validation": "held-out samples"}


class Releases(Frozen):
    model: str
    releases: list[Release]
    """The oldest comes first."""


def list_releases(service: Service, request: Request[NoOptions]) -> Releases:
    service.store.versions(request.name)
    return Releases(model=request.name, releases=service.store.releases(request.name))


def release_version(service: Service, request: Request[ReleaseOptions]) -> Released:
    """Release a version that exists now. Going back is urgent, so this waits for no fit."""
    store, name, options = service.store, request.name, request.options
    stored = store.open_afresh(name, options.version or store.versions(name)[-1])
    service.audit.check()
    for _ in range(_MOST_ATTEMPTS):
        # The comparison may take long, so it holds no lock, and another release may cut in.
        current = _current(store, name)
        if current and current != stored.version_id and not options.force:
            _refuse_if_worse(service, current, stored)
        with service.jobs.locked():
            request.check_current(store, name)
            if _current(store, name) != current:
                continue
            released = _release(store, request, stored)
        service.announce("release", stored.version_id, reason=options.reason, force=options.force)
        return released
    raise ConflictError(f"The model {quote(name)} keeps changing. Try again.")


def _current(store: Store, name: str) -> VersionId | None:
    with suppress(UnreadableModelError):
        return store.look_up(name)
    return None


def _release(store: Store, request: Request[ReleaseOptions], stored: StoredModel) -> Released:
    version_id = stored.version_id
    release = Release(
        version=version_id.version,
        fingerprint=version_id.fingerprint,
        by=caller.get().name,
        reason=request.options.reason,
        time=datetime.now(UTC),
    )
    reply = Released(**dict(Report.of(version_id, stored.manifest, "current")) | dict(release))
    if request.note_release:
        request.note_release(reply)
    store.release(version_id.name, release)
    return reply


def _refuse_if_worse(service: Service, current: VersionId, stored: StoredModel) -> None:
    try:
        in_service = service.store.open(current.name, current.version)
    except UnreadableModelError:
        return  # A release is how a damaged version is taken out of service.
    try:
        objections = list(_objections(VersionPair(service, in_service, stored)))
    except UnavailableError as error:
        raise UnavailableError(
            f"{error} To release without comparing on the checked results, set `force`."
        ) from error
    if objections:
        raise ConflictError(
            f"Version {stored.version_id.version} was not released in place of version "
            f"{current.version}. {' '.join(objections[:_MOST_OBJECTIONS])} To release it anyway, "
            "set `force`."
        )


def _objections(pair: VersionPair) -> Iterator[str]:
    old, new = describe_targets(pair.a.model), describe_targets(pair.b.model)
    if old != new:
        yield (
            f"It has other targets or units: it gives {quote_some(sorted(new))}, in place of "
            f"{quote_some(sorted(old))}."
        )
    found = pair.on_results_or_validation()
    if found.basis == "results" and found.n_samples < FEWEST_TO_DECIDE:
        found = pair.on_validation()  # So few results would let any version pass.
    yield from (one.detail for one in found.warnings if one.code == "other_scale")
    yield from _worse_targets(found)


def _worse_targets(found: Comparison) -> Iterator[str]:
    worse = [(quote(name), one) for name, one in found.targets.items() if one.better == "a"]
    for name, one in worse[:1]:
        measure = "accuracy" if isinstance(one.a, ClassStatistics) else "RMSE"
        yield (
            f"It is worse for {name}: its {measure} on {one.n_samples} "
            f"{_BASES[found.basis]} is {_figure(one.b)}, against {_figure(one.a)}."
        )
    if others := [f"{name} ({_figure(one.b)} against {_figure(one.a)})" for name, one in worse[1:]]:
        more = ", and others" * (len(others) > _MOST_OBJECTIONS)
        yield f"It is also worse for {', '.join(others[:_MOST_OBJECTIONS])}{more}."


def _figure(statistics: Statistics) -> str:
    value = statistics.accuracy if isinstance(statistics, ClassStatistics) else statistics.rmse
    return "too large to state" if value is None else f"{value:.4g}"
