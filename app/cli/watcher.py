"""Predicting each settled file once."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import PurePath
from typing import Any

from ..core.errors import InputError, LimitError, StorageError, VicinalError, quote
from ..core.limits import Limits
from ..readers import Upload
from .arrivals import Arrival, Arrivals, Stamp, being_written, ends_mid_line
from .connection import Connection
from .request import Reply, Request, check_size, is_json, json_fields
from .results import HEADINGS, Answered, Done, Results
from .sheet import show_alike
from .tables import PREDICTION_HEADINGS, prediction_row
from .terminal import plain, tell

_FAULTS_OF_THE_FILE = ("bad_input", "too_large", "internal")
_OPEN_FILE_PATIENCE = 6
"""A file that is empty or held open is waited for this many times as long as a doubtful one."""
_RETRY_SECONDS = 2
_MOST_LINES_A_FILE = 20

Row = dict[str, Any]


class Watcher:
    def __init__(
        self,
        arrivals: Arrivals,
        results: Results,
        connection: Connection,
        fields: dict[str, Any],
        limits: Limits,
        patience: float,
    ) -> None:
        self._arrivals, self._results, self._connection = arrivals, results, connection
        self._fields, self._limits, self._patience = fields, limits, patience
        self._options = json.dumps(fields, sort_keys=True)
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
            version = {name: value for name, value in self._fields.items() if name == "version"}
            self._connection.send(Request("report", version, self._fields["model"]))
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
            tell(f"Waiting: Cannot read {quote(arrival.name, 200)}: {error.strerror}.")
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
            reply = self._ask(Upload(name, content))
        except VicinalError as error:
            if error.code not in _FAULTS_OF_THE_FILE:
                raise
            if not self._put_off(arrival):
                self._record_failure(arrival, digest, error)
            return
        samples = reply["predictions"]
        answered = Answered(
            size=len(content),
            sha256=digest,
            n_samples=len(samples),
            last_value=samples[-1]["value"],
            ends_mid_line=mid_line,
        )
        done = Done(stamp=arrival.stamp, sha256=digest, answered=answered)
        new = samples[_already_recorded(before.answered if before else None, content, samples) :]
        self._record(name, done, [_row(one, reply) for one in new])

    def _ask(self, file: Upload) -> Reply:
        try:
            if not is_json(file.name):
                return self._connection.send(Request("predict", self._fields, uploads=[file]))
            # A file that is dropped in does not get to choose the model.
            sent = json_fields(file, self._limits)
            kept = {name: sent[name] for name in ("samples", "axis") if name in sent}
            return self._connection.send(Request("predict", self._fields | kept))
        except VicinalError:
            raise
        except Exception as error:  # As on a server, one file's fault must not end the rest.
            raise InputError(f"This is a fault in Vicinal: {quote(error, 200)}") from error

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
        shared = {"time": time, "file": name, "model": self._fields["model"], "sha256": done.sha256}
        rows = [shared | row for row in rows]
        self._results.record(name, done, [[row.get(key) for key in HEADINGS] for row in rows])
        del self._arrivals.waiting[name]
        self._deliver()
        self.all_ok &= all(row["verdict"] == "ok" for row in rows)
        lines = [_line(row) for row in rows[:_MOST_LINES_A_FILE]]
        if others := len(rows) - len(lines):
            lines.append(f"... and {others:,} more from {name}")
        for line in lines:
            print(plain(line), flush=True)


def _already_recorded(before: Answered | None, content: bytes, samples: list[Reply]) -> int:
    """In a file that has only been added to, how many of the first samples have their rows."""
    if before is None or hashlib.sha256(content[: before.size]).hexdigest() != before.sha256:
        return 0
    count = before.n_samples
    if len(samples) < count:
        return 0
    last_was_whole = len(samples) > count and not before.ends_mid_line
    if last_was_whole or samples[count - 1]["value"] == before.last_value:
        return count
    # With no new sample, it is the spectra that grew, and a file may hold one in each column.
    return count - 1 if len(samples) > count else 0


def _row(sample: Reply, reply: Reply) -> Row:
    cells = prediction_row(sample | {"flags": [*sample["flags"], *reply["warnings"]]})
    return dict(zip(PREDICTION_HEADINGS, cells, strict=True), version=reply["version"])


def _line(row: Row) -> str:
    start = f"{row['time'][11:19]}  {row['file']}"
    if row["verdict"] == "error":
        return f"{start}  error: {row['detail']}"
    sample = "" if row["id"] == PurePath(row["file"]).stem else f", sample {row['id']}"
    numbers = [row["value"], row["lower"], row["upper"]]
    value, lower, upper = show_alike(numbers, numbers)
    interval = "" if row["lower"] is None else f" ({lower} to {upper})"
    return f"{start}{sample}  {value}{interval}  {row['verdict']}  {row['flags']}".strip()
