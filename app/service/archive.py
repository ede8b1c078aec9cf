"""One version of a model as one file, to take it to another folder or server.

The file is a zip of `model.json` and .npy arrays. Nothing in it is pickled.
"""

import io
import re
import zipfile
from dataclasses import dataclass, replace

import numpy as np
from pydantic import ValidationError
from pydantic_core import from_json, to_json

from .. import __version__
from ..core.data.schema import Queries
from ..core.data.training_set import TrainingSet
from ..core.errors import InputError
from ..core.limits import Limits
from ..core.model import answers
from ..core.model.model import Model, ModelRecord
from ..core.training.plan import Plan
from ..core.training.runner import Runner
from ..readers import ReadOptions, Upload
from ..readers.archive import Archive
from ..readers.source import Budget, Source
from ..store import check_name
from ..store.manifest import FORMAT_VERSION
from . import Service
from .options import VersionOptions, WaitOptions
from .publishing import start_change
from .replies import File, Started
from .request import Request

_RECORD = "model.json"
_ARRAY = re.compile(r"(\w[\w.]{0,200})\.npy", re.ASCII)
_ROWS_TRIED = 3


def pack(model: Model) -> bytes:
    record, arrays = model.save()
    about = {"format_version": FORMAT_VERSION, "written_by": f"vicinal {__version__}"}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_RECORD), to_json(about | {"model": record}))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return content.getvalue()


def unpack(file: Upload, limits: Limits) -> Model:
    source = Source(file.name, file.content, ReadOptions(), Budget(limits))
    archive = Archive(source) if file.content.startswith(b"PK") else None
    if archive is None or _RECORD not in archive.names:
        raise source.refuse("it is not an exported model. Make one with `vicinal export`.")
    source.budget.add_files(len(archive.members), source.label)
    members = dict(archive.unpack(archive.members))
    try:
        about = from_json(members.pop(_RECORD))
        if about["format_version"] > FORMAT_VERSION:
            raise source.refuse("a newer release of Vicinal exported it. Upgrade this one.")
        arrays = {
            match[1]: np.load(io.BytesIO(content), allow_pickle=False)
            for name, content in members.items()
            if (match := _ARRAY.fullmatch(name))
        }
        model = Model.load(ModelRecord.model_validate(about["model"]), arrays)
        _try(model)
    except InputError:
        raise
    except Exception as error:  # An edited file can fail anywhere in the engine.
        what = "its record is wrong" if isinstance(error, ValidationError) else "its parts disagree"
        raise source.damaged(what) from error
    return model


def _try(model: Model) -> None:
    """So that what cannot answer never replaces a version that can."""
    training = model.training
    if training.values.shape != (model.summary.n_samples, model.summary.n_features):
        raise ValueError("The samples are not those of the report.")
    values = np.array(training.values[:_ROWS_TRIED])
    for instrument in [None, *model.instruments]:
        queries = Queries(values, [""] * len(values), [[] for _ in values])
        answers.predict(model.on(instrument), queries, answers.Question())


@dataclass(frozen=True)
class _Ready:
    """Stands in for a fit."""

    model: Model
    seconds: float = 0.0

    @property
    def training(self) -> TrainingSet:
        return self.model.training

    @property
    def plans(self) -> list[Plan]:
        return [*self.model.plans, *(one.summary.recipe for one in self.model.calibrations[:1])]

    def run(self, runner: Runner, /) -> Model:
        # Its history stays behind: here it comes from no earlier version.
        first: dict[str, object] = {
            "change": {"kind": "fit", "from": None, "ids": []},
            "added": None,
        }
        return replace(self.model, summary=self.model.summary.model_copy(update=first))


def export_version(service: Service, request: Request[VersionOptions]) -> File:
    stored = service.store.open(request.name, request.options.version)
    service.settings.check_unpacked(stored.manifest.size, "the model")
    name = f"{request.name}-{stored.identity.version}.zip"
    return File(pack(stored.model), "application/zip", name)


def publish_version(service: Service, request: Request[WaitOptions]) -> Started:
    check_name(request.name)
    service.store.check_free(request.name)

    def prepare() -> _Ready:
        batch = request.batch
        files = [*batch.uploads, *(Upload(str(path), path.read_bytes()) for path in batch.paths)]
        if len(files) != 1 or batch.references or batch.samples is not None:
            raise InputError("Send one file: a model that `vicinal export` or its route gave.")
        return _Ready(unpack(files[0], service.settings))

    return start_change(service, request, request.name, "publish", prepare)
