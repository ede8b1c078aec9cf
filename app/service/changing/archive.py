"""Exporting a version as one file, and publishing such a file as a model's next version."""

import numpy as np
from pydantic import ValidationError

from ...core.data.schema import Queries
from ...core.errors import InputError
from ...core.limits import Limits
from ...core.model.answering.answers import Question, estimate
from ...core.model.model import Model
from ...jobs.process import Imported
from ...readers import ReadOptions, Upload
from ...readers.archive import Archive
from ...readers.source import Budget, Source
from ...store import check_name
from ...store.arrays import is_derived
from ...store.export import EXPORT_RECORD, read_export, write_export
from .. import Service
from ..catalogue.history import imported_histories, own_history
from ..options import VersionOptions
from ..replies import File, Started
from ..request import Request
from .options import ChangeOptions
from .publishing import start_change

_ROWS_TRIED = 3
_BYTES_A_MEMBER = 4096
"""The memory that an array is counted beyond its content, which bounds their number."""


def unpack(file: Upload, limits: Limits) -> Model:
    return _import(file, limits).model


def _import(file: Upload, limits: Limits) -> Imported:
    """Read an exported model within the limits, and refuse one that cannot answer."""
    source = Source(file.name, file.content, ReadOptions(), Budget(limits))
    archive = Archive(source) if file.content.startswith(b"PK") else None
    if archive is None or EXPORT_RECORD not in archive.names:
        raise source.refuse("it is not an exported model. Make one with `vicinal export`.")
    needed = [member for member in archive.members if not is_derived(member.filename)]
    # A model of many targets has more arrays than a request may have files.
    source.budget.add_unpacked(_BYTES_A_MEMBER * len(needed), source.label)
    members = dict(archive.unpack(needed))
    try:
        model, histories = read_export(members)
        _check_answers(model)
    except InputError:
        raise
    except Exception as error:  # An edited file can fail anywhere in the engine.
        what = "its record is wrong" if isinstance(error, ValidationError) else "its parts disagree"
        raise source.damaged(what) from error
    return Imported(model, histories)


def _check_answers(model: Model) -> None:
    training = model.training
    if training.values.shape != (model.summary.n_samples, model.summary.n_features):
        raise ValueError("The samples are not those of the report.")
    values = np.array(training.values[:_ROWS_TRIED])
    for instrument in [None, *model.instruments]:
        queries = Queries(values, [""] * len(values), [[] for _ in values])
        estimate(model.on(instrument), queries, Question())


def export_version(service: Service, request: Request[VersionOptions]) -> File:
    stored = service.store.open(request.name, request.options.version)
    size = sum(array.nbytes for name, array in stored.arrays.items() if not is_derived(name))
    service.settings.check_unpacked(size, "the model")
    name = f"{request.name}-{stored.version_id.version}.zip"
    histories = [own_history(service.store, stored), *imported_histories(service.store, stored)]
    return File(write_export(stored.model, histories), "application/zip", name)


def publish_version(service: Service, request: Request[ChangeOptions]) -> Started:
    check_name(request.name)
    service.store.check_free(request.name)

    def prepare() -> Imported:
        batch = request.batch
        files = [*batch.uploads, *(Upload(str(path), path.read_bytes()) for path in batch.paths)]
        if len(files) != 1 or batch.references or batch.samples is not None:
            raise InputError("Send one file: a model that `vicinal export` or its route gave.")
        return _import(files[0], service.settings)

    return start_change(service, request, request.name, "publish", prepare)
