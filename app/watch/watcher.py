"""Answering each settled file once."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from ..client import Client
from ..client.call import Call, Json
from ..client.files import check_size, is_json, json_fields
from ..client.tables import answer_cells, verdict_of
from ..core.errors import (
    InputError,
    LimitError,
    NotFoundError,
    StorageError,
    VicinalError,
    quote,
    quote_some,
)
from ..core.limits import Limits
from ..operations import COMMANDS
from ..readers import Upload
from ..service.sheets import Row
from .arrivals import Arrival, Arrivals, Stamp, being_written, ends_mid_line
from .results import Answered, Done, Results

_FAULTS_OF_THE_FILE = ("bad_input", "too_large", "internal")
_OPEN_FILE_PATIENCE = 6
"""A file that is empty or held open is waited for this many times as long as a doubtful one."""
_RETRY_SECONDS = 2


class Watcher:
    def __init__(
        self,
        arrivals: Arrivals,
        results: Results,
        client: Client,
        call: Call,
        limits: Limits,
        patience: float,
        show: Callable[[list[Row]], None],
        tell: Callable[[str], None],
    ) -> None:
        """`call` lacks only its samples. `show` gets each file's new rows, `tell` any message."""
        self._show, self._tell = show, tell
        self._arrivals, self._results, self._client = arrivals, results, client
        self._call, self._limits, self._patience = call, limits, patience
        self._options = json.dumps(call.fields, sort_keys=True)
        self._next_try = 0.0
        self._model_is_there = False
        self.troubles: dict[str, VicinalError] = {}
        """What holds up each part of the work. Nothing is dropped meanwhile."""
        self.all_ok = True
        for name, done in list(results.done.items()):
            if done.failed_with not in (None, self._options):
                # Other options, such as an encoding, may read it.
                results.done[name] = Done(stamp=(0, 0, 0), sha256="", answered=done.answered)

    def step(self) -> None:
        """Look at the folder once, and do whatever is due."""
        self._deliver()
        settled = []
        with self._attempt("folder"):
            try:
                settled = self._arrivals.settled(self._is_done)
            except OSError as error:
                folder = str(self._arrivals.folder.path)
                raise StorageError(f"Cannot read {folder!r}: {error.strerror}.") from None
        if self._arrivals.clock() < self._next_try:
            return
        with self._attempt("model"):
            try:
                self._work_through(settled)
            except VicinalError:
                self._model_is_there = False
                self._next_try = self._arrivals.clock() + _RETRY_SECONDS
                raise

    @contextmanager
    def _attempt(self, part: str) -> Iterator[None]:
        try:
            yield
        except VicinalError as error:
            self.troubles[part] = error.with_traceback(None)
        else:
            self.troubles.pop(part, None)

    def _deliver(self) -> None:
        with self._attempt("results file"):
            self._results.deliver()

    def _is_done(self, name: str, stamp: Stamp) -> bool:
        done = self._results.done.get(name)
        return done is not None and done.stamp == stamp

    def _work_through(self, settled: list[Arrival]) -> None:
        if not self._model_is_there:
            self._check_model()
            self._model_is_there = True
        folder = self._arrivals.folder.path
        held = being_written([folder / arrival.name for arrival in settled])
        for arrival in settled:
            unfinished = folder / arrival.name in held or not arrival.stamp.size
            if unfinished and self._quiet_for(arrival) < _OPEN_FILE_PATIENCE * self._patience:
                arrival.quiet_needed = self._quiet_for(arrival) + 1  # Looking is costly.
                continue
            try:
                self._take(arrival)
            except VicinalError:
                arrival.failures += 1
                raise

    def _check_model(self) -> None:
        """Or what the model lacks would be recorded as the fault of every file."""
        fields = self._call.fields
        version = {name: value for name, value in fields.items() if name == "version"}
        report = self._client.ask(Call("report", version, {"name": fields["model"]}))
        if "instrument" in fields and fields["instrument"] not in report["instruments"]:
            raise NotFoundError(
                f"The model has no instrument {quote(fields['instrument'])}. "
                f"It has: {quote_some(report['instruments'])}."
            )
        if self._call.command == "identify" and not (report["classes"] and report["spectrum"]):
            raise InputError("Only a model of spectra whose target is a class can identify.")

    def _quiet_for(self, arrival: Arrival) -> float:
        return self._arrivals.clock() - arrival.since

    def _put_off(self, arrival: Arrival) -> bool:
        """A file that looks unfinished gets longer, in case its writer has only paused."""
        arrival.quiet_needed = self._patience
        return self._quiet_for(arrival) < self._patience

    def _take(self, arrival: Arrival) -> None:
        path = self._arrivals.folder.path / arrival.name
        try:
            check_size(path, arrival.stamp.size, self._limits)
            content = path.read_bytes()
            if Stamp.of(path) != arrival.stamp:
                return
        except LimitError as error:
            self._record_failure(arrival, "", error)
        except OSError as error:
            self._wait_for_access(arrival, error)
        else:
            self._predict(arrival, content)

    def _wait_for_access(self, arrival: Arrival, error: OSError) -> None:
        """It may be locked for now, so it is never recorded as bad."""
        if isinstance(error, FileNotFoundError) or self._put_off(arrival):
            return
        arrival.quiet_needed = self._quiet_for(arrival) + self._patience
        if not arrival.locked:
            self._tell(f"Waiting: Cannot read {quote(arrival.name, 200)}: {error.strerror}.")
        arrival.locked = True

    def _predict(self, arrival: Arrival, content: bytes) -> None:
        name, digest = arrival.name, hashlib.sha256(content).hexdigest()
        before = self._results.done.get(name)
        if before and before.sha256 == digest:
            self._record(name, before.model_copy(update={"stamp": tuple(arrival.stamp)}), [])
            return
        if (mid_line := ends_mid_line(content)) and self._put_off(arrival):
            return
        try:
            rows, n_known = self._answer(Upload(name, content), before and before.answered)
        except VicinalError as error:
            if error.code not in _FAULTS_OF_THE_FILE:
                raise
            if not self._put_off(arrival):
                self._record_failure(arrival, digest, error)
            return
        answers = [row for row in rows if row["verdict"] != "error"]
        answered = Answered(
            size=len(content),
            sha256=digest,
            n_samples=len(answers),
            last_value=answers[-1]["value"],
            ends_mid_line=mid_line,
        )
        self._record(
            name, Done(stamp=arrival.stamp, sha256=digest, answered=answered), rows[n_known:]
        )

    def _answer(self, file: Upload, before: Answered | None) -> tuple[list[Row], int]:
        """All of its rows, and how many of the first are in the results already."""
        try:
            call = self._call_for(file)
            if before is None or not _starts_as_before(file.content, before):
                return _rows(self._client.ask(call), call), 0
            rows = _rows(reply := self._client.ask(call.given(record=False)), call)
            n_known = _count_known(before, rows[: len(rows) - len(reply.get("skipped", ()))])
            self._keep_new_results(call, n_known, len(rows) - len(reply.get("skipped", ())))
            return rows, n_known
        except VicinalError:
            raise
        except Exception as error:  # As on a server, one file's fault must not end the rest.
            raise InputError(f"This is a fault in Vicinal: {quote(error, 200)}") from error

    def _call_for(self, file: Upload) -> Call:
        # After a kill the file is sent again, with the same key, so that it is recorded only once.
        key = hashlib.sha256(ascii([file.name, self._options]).encode() + file.content).hexdigest()
        call = replace(self._call, idempotency_key=key)
        if not is_json(file.name):
            return replace(call, uploads=[file])
        # A file that is dropped in does not get to choose the model.
        sent = json_fields(file, self._limits)
        return call.given(**{name: sent[name] for name in ("samples", "axis") if name in sent})

    def _keep_new_results(self, call: Call, n_known: int, n_samples: int) -> None:
        """Of a table that has grown, only the new samples are to be recorded."""
        record = call.fields.get("record")
        if record is None:
            record = self._client.ask(Call("models")).get("record")
        if record not in (True, "true") or n_known == n_samples:
            return
        reading = COMMANDS["inspect"].options.model_fields.keys() | {"samples"}
        fields = {name: one for name, one in call.fields.items() if name in reading}
        read = self._client.ask(Call("inspect", fields | {"offset": n_known}, uploads=call.uploads))
        kept = {
            name: read[name]
            for name in ("samples", "axis", "axis_unit", "signal")
            if read.get(name)
        }
        self._client.ask(replace(call.given(**kept), uploads=()))

    def _record_failure(self, arrival: Arrival, digest: str, error: VicinalError) -> None:
        before = self._results.done.get(arrival.name)
        answered = before.answered if before else None
        done = Done(
            stamp=arrival.stamp, sha256=digest, answered=answered, failed_with=self._options
        )
        row = {"verdict": "error", "flags": error.code, "detail": str(error)}
        self._record(arrival.name, done, [row])

    def _record(self, name: str, done: Done, rows: list[Row]) -> None:
        time = datetime.now().astimezone().isoformat(" ", "seconds")
        shared = {
            "time": time,
            "file": name,
            "model": self._call.fields["model"],
            "sha256": done.sha256,
        }
        rows = [shared | row for row in rows]
        self._results.record(name, done, rows)
        del self._arrivals.waiting[name]
        self._deliver()
        self.all_ok &= all(row["verdict"] == "ok" for row in rows)
        self._show(rows)


def _starts_as_before(content: bytes, before: Answered) -> bool:
    return hashlib.sha256(content[: before.size]).hexdigest() == before.sha256


def _count_known(before: Answered, samples: list[Row]) -> int:
    """In a file that has only been added to, how many of the first samples have their rows."""
    count = before.n_samples
    if len(samples) < count:
        return 0
    last_was_whole = len(samples) > count and not before.ends_mid_line
    if last_was_whole or samples[count - 1]["value"] == before.last_value:
        return count
    # With no new sample, it is the spectra that grew, and a file may hold one in each column.
    return count - 1 if len(samples) > count else 0


def _rows(reply: Json, call: Call) -> list[Row]:
    """A row for each sample, and then one for each that `skip_bad` left out."""
    source = {"version": reply["version"]}
    source |= {name: one for name, one in call.fields.items() if name == "instrument"}
    rows = [
        answer_cells(one | {"flags": [*one["flags"], *reply["warnings"]]})
        | {
            "value": one.get("identity") if "hits" in one else one["value"],
            "verdict": verdict_of(one),
        }
        | source
        for one in reply.get("predictions") or reply["results"]
    ]
    skipped = reply.get("skipped", ())
    return rows + [
        {"verdict": "error", "flags": "skipped", "detail": one["detail"]} for one in skipped
    ]
