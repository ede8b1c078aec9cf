"""Looking at stored models."""

from contextlib import suppress

import numpy as np

from ..core.data.editing import as_table
from ..core.errors import NotFoundError, UnreadableModelError
from ..core.limits import Limits
from ..core.model.answers import held_out
from ..store import Store
from . import Service
from .options import NoOptions, PageOptions, VersionOptions
from .replies import (
    Brief,
    Damaged,
    File,
    HeldOutSamples,
    Models,
    Report,
    TrainingSample,
    TrainingSamples,
    Versions,
)
from .request import Request


class Catalogue:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits = store, limits

    def report(self, name: str, version: int | None = None) -> Report:
        identity, manifest = self._store.describe(name, version)
        return Report.of(name, identity.version, manifest)

    def models(self) -> Models:
        briefs, damaged = self._briefs([(name, None) for name in self._store.names()])
        return Models(models=briefs, damaged=damaged)

    def versions(self, name: str) -> Versions:
        current = None
        with suppress(UnreadableModelError):
            current = self._store.identify(name).version
        briefs, damaged = self._briefs([(name, number) for number in self._store.versions(name)])
        return Versions(model=name, current=current, versions=briefs, damaged=damaged)

    def _briefs(self, wanted: list[tuple[str, int | None]]) -> tuple[list[Brief], list[Damaged]]:
        briefs, damaged = [], []
        for name, version in wanted:
            try:
                report = self.report(name, version)
            except NotFoundError:
                continue  # Deleted meanwhile.
            except UnreadableModelError as error:
                damaged.append(Damaged(model=name, version=version, detail=str(error)))
            else:
                briefs.append(Brief(**{key: getattr(report, key) for key in Brief.model_fields}))
        return briefs, damaged

    def held_out(self, name: str, version: int | None) -> HeldOutSamples:
        stored = self._store.open(name, version)
        predictions = held_out(stored.model.calibration())
        return {"model": name, "version": stored.identity.version, "predictions": predictions}

    def samples(self, name: str, page: PageOptions) -> TrainingSamples:
        stored = self._store.open(name, page.version)
        training, total = stored.model.training, stored.model.summary.n_samples
        if max(page.index, default=0) >= total:
            raise NotFoundError(
                f"There is no sample at index {max(page.index)}: the model has {total}, from 0."
            )
        rows = page.index or range(total)[page.offset : page.offset + page.limit]
        size = 32 * len(rows) * stored.model.summary.n_features
        self._limits.check_unpacked(size, "the samples asked for")
        table = as_table(training, np.array(rows, int))
        target = training.schema.target
        columns = {key: cells for key, cells in table.columns.items() if key != target.name}
        spectra = table.spectra[0] if table.spectra else None
        samples: list[TrainingSample] = [
            {
                "id": str(training.ids[index]),
                "index": index,
                "target": table.columns[target.name][row],
                "spectrum": spectra.values[row].tolist() if spectra else None,
                "columns": {key: cells[row] for key, cells in columns.items()},
            }
            for row, index in enumerate(rows)
        ]
        axis = None if spectra is None or spectra.axis is None else spectra.axis.tolist()
        version = stored.identity.version
        return {"model": name, "version": version, "total": total, "axis": axis, "samples": samples}


def list_models(service: Service, request: Request[NoOptions]) -> Models:
    return service.catalogue.models()


def get_report(service: Service, request: Request[VersionOptions]) -> Report:
    return service.catalogue.report(request.name, request.options.version)


def list_versions(service: Service, request: Request[NoOptions]) -> Versions:
    return service.catalogue.versions(request.name)


def get_validation(service: Service, request: Request[VersionOptions]) -> HeldOutSamples:
    return service.catalogue.held_out(request.name, request.options.version)


def list_samples(service: Service, request: Request[PageOptions]) -> TrainingSamples | File:
    return service.catalogue.samples(request.name, request.options)
