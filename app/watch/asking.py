"""Asking a model about one file, and the rows that its answers make."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from ..client import Client
from ..client.call import Call, Json
from ..client.files import is_json, json_fields, read_file
from ..client.tables import answer_cells
from ..core.data.cells import find_name
from ..core.data.table import Table
from ..core.errors import InputError, NotFoundError, VicinalError, quote, quote_some
from ..core.limits import Limits
from ..readers import Upload, list_files
from ..service.batch import Batch
from ..service.options import SourceOptions
from ..service.parsing import parse_options
from ..service.predicting.skipping import skipped_samples
from ..service.sheets import Row, verdict_of
from .results import PredictedFile
from .rows import as_ranges, new_rows, row_digests


@dataclass
class Asker:
    client: Client
    call: Call
    """The call of `predict` or `identify`, which lacks only its samples."""
    folder: Path
    limits: Limits
    _report: Json = field(default_factory=dict, init=False)
    """The model's report, as `check_model` last read it."""

    @property
    def options(self) -> str:
        return json.dumps(self.call.fields, sort_keys=True)

    def check_model(self) -> None:
        """Refuse a model that cannot answer, or its fault would be blamed on every file."""
        fields = self.call.fields
        version = {name: value for name, value in fields.items() if name == "version"}
        report = self._report = self.client.ask(Call("report", version, {"name": fields["model"]}))
        if "instrument" in fields and fields["instrument"] not in report["instruments"]:
            raise NotFoundError(
                f"The model has no instrument {quote(fields['instrument'])}. "
                f"It has: {quote_some(report['instruments'])}."
            )
        if self.call.command == "identify" and not (report["classes"] and report["spectrum"]):
            raise InputError("Only a model of spectra whose target is a class can identify.")

    def answer(self, file: Upload, before: PredictedFile | None) -> tuple[list[Row], PredictedFile]:
        """Answer the samples that a file did not have before, and say what to remember of it."""
        try:
            call = self._call_for(file)
            table = self._read(call)
            digests = row_digests(table, self._report, call.fields)
            new, answered = new_rows(file.content, digests, before)
            rows, skipped = [], self._unread_rows(table)
            if new:
                is_whole = len(new) == table.n_rows
                reply = self.client.ask(call if is_whole else call.given(rows=as_ranges(new)))
                rows, skipped = _rows(reply, call), reply["skipped"]
            reported = before.skipped if before and len(new) < table.n_rows else []
            errors = [_skipped_row(one) for one in skipped if one["detail"] not in reported]
            reasons = [one["detail"] for one in skipped]
            return rows + errors, answered.model_copy(update={"skipped": reasons})
        except VicinalError:
            raise
        except Exception as error:  # As on a server, one file's fault must not end the rest.
            raise InputError(f"This is a fault in Vicinal: {quote(error, 200)}") from error

    def _read(self, call: Call) -> Table:
        """Read the call's file as the service will."""
        fields = {key: one for key, one in call.fields.items() if key in SourceOptions.model_fields}
        options = parse_options(SourceOptions, fields, self.limits)
        return Batch(call.fields.get("samples"), uploads=call.uploads).read(options, self.limits)

    def _unread_rows(self, table: Table) -> list[Json]:
        named = self.call.fields.get("id") or self._report["id_column"] or "id"
        return list(map(dict, skipped_samples(table, find_name(named, table.columns), None)))

    def _call_for(self, file: Upload) -> Call:
        # After a kill the file is sent again, with the same key, so that it is recorded only once.
        key = hashlib.sha256(ascii([file.name, self.options]).encode() + file.content).hexdigest()
        call = replace(self.call, idempotency_key=key)
        if not is_json(file.name):
            partners = [
                Upload(PurePosixPath(file.name).with_name(path.name).as_posix(), read_file(path))
                for path in self.partners(file.name)
            ]
            return replace(call, uploads=[file, *partners])
        # A file that is dropped in does not get to choose the model.
        sent = json_fields(file, self.limits)
        return call.given(**{name: sent[name] for name in ("samples", "axis") if name in sent})

    def partners(self, name: str) -> list[Path]:
        """Return the other file of an ENVI pair, if this file is one of a pair."""
        with suppress(InputError):
            return list_files([self.folder / name])[1:]
        return []


def _rows(reply: Json, call: Call) -> list[Row]:
    source = {"version": reply["version"]}
    source |= {name: one for name, one in call.fields.items() if name == "instrument"}
    return [
        answer_cells(one | {"flags": [*one["flags"], *reply["warnings"]]})
        | {
            "value": one.get("identity") if "hits" in one else one["value"],
            "verdict": verdict_of(one),
        }
        | source
        for one in reply.get("predictions") or reply["results"]
    ]


def _skipped_row(one: Json) -> Row:
    return {"id": one.get("id"), "verdict": "error", "flags": "skipped", "detail": one["detail"]}
