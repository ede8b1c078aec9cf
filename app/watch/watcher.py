"""Answering each settled file once."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import PurePosixPath

from ..client.files import check_size
from ..core.errors import LimitError, StorageError, VicinalError, quote
from ..readers import Upload
from ..service.sheets import Row
from .arrivals import Arrival, Arrivals, Stamp, being_written, ends_mid_line
from .asking import Asker
from .results import Done, ResultsFile

_FAULTS_OF_THE_FILE = ("bad_input", "too_large", "internal")
_OPEN_FILE_PATIENCE = 6
"""A file that is empty or held open is waited for this many times as long as a cut one."""
_RETRY_SECONDS = 2
_NO_STAMP = Stamp(0, 0, 0)
"""No file has this stamp, so one that is marked with it is looked at again."""


class Watcher:
    def __init__(
        self,
        arrivals: Arrivals,
        results: ResultsFile,
        asker: Asker,
        patience: float,
        show: Callable[[list[Row]], None],
        tell: Callable[[str], None],
    ) -> None:
        """`show` gets each file's new rows, `tell` any message."""
        self._show, self._tell = show, tell
        self._arrivals, self._results, self._asker = arrivals, results, asker
        self._patience = patience
        self._next_try = 0.0
        self._model_is_there = False
        self.troubles: dict[str, VicinalError] = {}
        """What holds up each part of the work. Nothing is dropped meanwhile."""
        self.all_ok = True
        for name, done in list(results.done.items()):
            if done.failed_with not in (None, self._asker.options):
                # Other options, such as an encoding, may read it.
                results.done[name] = Done(stamp=_NO_STAMP, sha256="", answered=done.answered)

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
            self._asker.check_model()
            self._model_is_there = True
        folder = self._arrivals.folder.path
        held = being_written([folder / arrival.name for arrival in settled])
        unanswered = self._results.unanswered()
        for arrival in settled:
            unfinished = folder / arrival.name in held or not arrival.stamp.size
            if unfinished and self._quiet_for(arrival) < _OPEN_FILE_PATIENCE * self._patience:
                arrival.quiet_needed = self._quiet_for(arrival) + 1  # Looking is costly.
                continue
            try:
                if arrival.name in unanswered:
                    self._answer(arrival.name, unanswered.pop(arrival.name), _NO_STAMP)
                self._take(arrival)
            except VicinalError:
                arrival.failures += 1
                raise
        for name in unanswered.keys() - self._arrivals.waiting.keys():  # The file has gone.
            self._answer(name, unanswered[name], _NO_STAMP)

    def _quiet_for(self, arrival: Arrival) -> float:
        return self._arrivals.clock() - arrival.since

    def _put_off(self, arrival: Arrival) -> bool:
        """Wait longer for a file that looks unfinished, and tell whether time is left."""
        arrival.quiet_needed = self._patience
        return self._quiet_for(arrival) < self._patience

    def _take(self, arrival: Arrival) -> None:
        path = self._arrivals.folder.path / arrival.name
        try:
            check_size(path, arrival.stamp.size, self._asker.limits)
            content = path.read_bytes()
            if Stamp.of(path) != arrival.stamp:
                return
        except LimitError as error:
            self._record_failure(arrival, "", error)
        except OSError as error:
            self._wait_for_access(arrival, error)
        else:
            if not self._is_header_of_another(arrival):
                self._predict(arrival, content)

    def _is_header_of_another(self, arrival: Arrival) -> bool:
        """Tell whether this is an ENVI header, whose data file answers for both.

        That file is tried again if it came first and failed.
        """
        partners = (
            self._asker.partners(arrival.name) if arrival.name.lower().endswith(".hdr") else []
        )
        if not partners or not self._arrivals.folder.wants(partners[0].name):
            return False
        data = PurePosixPath(arrival.name).with_name(partners[0].name).as_posix()
        if data in self._results.done and self._results.done[data].failed_with:
            del self._results.done[data]
        self._record(arrival.name, Done(stamp=arrival.stamp, sha256="", answered=None), [])
        return True

    def _wait_for_access(self, arrival: Arrival, error: OSError) -> None:
        """Put off a file that cannot be opened. It may only be locked, so it is not marked bad."""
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
        if ends_mid_line(content) and self._put_off(arrival):
            return
        fault = self._answer(name, content, arrival.stamp)
        if fault and not self._put_off(arrival):
            self._record_failure(arrival, digest, fault)

    def _answer(self, name: str, content: bytes, stamp: Stamp) -> VicinalError | None:
        """Record a file's new rows. Return the error instead if the file is at fault."""
        before = self._results.done.get(name)
        self._results.note_sent(name, content)
        try:
            rows, answered = self._asker.answer(
                Upload(name, content), before.answered if before else None
            )
        except VicinalError as error:
            if error.code not in _FAULTS_OF_THE_FILE:
                raise
            self._results.forget_sent(name)
            return error
        digest = hashlib.sha256(content).hexdigest()
        self._record(name, Done(stamp=stamp, sha256=digest, answered=answered), rows)
        return None

    def _record_failure(self, arrival: Arrival, digest: str, error: VicinalError) -> None:
        before = self._results.done.get(arrival.name)
        answered = before.answered if before else None
        done = Done(
            stamp=arrival.stamp, sha256=digest, answered=answered, failed_with=self._asker.options
        )
        row = {"verdict": "error", "flags": error.code, "detail": str(error)}
        self._record(arrival.name, done, [row])

    def _record(self, name: str, done: Done, rows: list[Row]) -> None:
        time = datetime.now().astimezone().isoformat(" ", "seconds")
        shared = {
            "time": time,
            "file": name,
            "model": self._asker.call.fields["model"],
            "sha256": done.sha256,
        }
        rows = [shared | row for row in rows]
        self._results.record(name, done, rows)
        if done.stamp != _NO_STAMP:
            del self._arrivals.waiting[name]
        self._deliver()
        self.all_ok &= all(
            row["verdict"] == "ok" and row.get("conformity") in (None, "pass") for row in rows
        )
        self._show(rows)
