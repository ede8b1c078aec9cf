"""The client's methods, one for each operation.

Each hands its arguments, by name, to `_call`. A keyword is an option of the operation's route, and
None asks for its default. The manual's page on the HTTP API, and a server's /docs, explain each.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

from .call import Document
from .keywords import (
    Asking,
    Changing,
    Explained,
    Reading,
    ReadingAndChanging,
    ReadingAndExplained,
    Recording,
    RecordingAndSaving,
    Refitting,
    Saving,
    Time,
)

if TYPE_CHECKING:
    from . import replies

# `_call` gives whichever reply its operation has, and each method names that type.
# mypy: disable-error-code="no-any-return"


class Methods(ABC):
    @abstractmethod
    def _call(self, command: str, arguments: dict[str, Any]) -> Any: ...

    # Asking about samples

    def predict(
        self,
        samples: Any = None,
        *,
        model: str | None = None,
        version: int | None = None,
        instrument: str | None = None,
        confidence: float | None = None,
        alarm_rate: float | None = None,
        average: bool | str | None = None,
        specification: Any = None,
        keep: str | Sequence[str] | None = None,
        explain: bool | None = None,
        diagnostics: bool | None = None,
        spectra: bool | None = None,
        **options: Unpack[RecordingAndSaving],
    ) -> replies.Predictions:
        """Predict each sample, with an interval and a verdict on how far to trust it."""
        return self._call("predict", locals())

    def identify(
        self,
        samples: Any = None,
        *,
        model: str | None = None,
        version: int | None = None,
        instrument: str | None = None,
        target: str | None = None,
        k: int | None = None,
        claimed: str | float | None = None,
        claimed_column: str | None = None,
        mixture: int | None = None,
        keep: str | Sequence[str] | None = None,
        spectra: bool | None = None,
        alarm_rate: float | None = None,
        **options: Unpack[RecordingAndSaving],
    ) -> replies.Identifications:
        """Name each spectrum's substance, or say that it is unknown; check a claim or a mixture."""
        return self._call("identify", locals())

    def neighbours(
        self,
        samples: Any = None,
        *,
        model: str | None = None,
        version: int | None = None,
        instrument: str | None = None,
        target: str | None = None,
        k: int | None = None,
        **options: Unpack[Asking],
    ) -> replies.Neighbourhoods:
        """Find the training samples nearest to each sample."""
        return self._call("neighbours", locals())

    def evaluate(
        self,
        samples: Any = None,
        *,
        model: str | None = None,
        version: int | None = None,
        instrument: str | None = None,
        target: str | Sequence[str] | None = None,
        y: Any = None,
        group: str | None = None,
        average: bool | str | None = None,
        confidence: float | None = None,
        alarm_rate: float | None = None,
        **options: Unpack[Recording],
    ) -> replies.Evaluation:
        """Score a model on samples whose reference values are known."""
        return self._call("evaluate", locals())

    def inspect(
        self,
        samples: Any = None,
        *,
        offset: int | None = None,
        limit: int | None = None,
        **options: Unpack[Reading],
    ) -> replies.Inspection:
        """Show how files are read."""
        return self._call("inspect", locals())

    def explore(
        self,
        samples: Any = None,
        *,
        select: int | None = None,
        method: Literal["auto", "kennard_stone"] | None = None,
        model: str | None = None,
        version: int | None = None,
        instrument: str | None = None,
        results: bool | None = None,
        since: Time | None = None,
        components: int | None = None,
        group: str | None = None,
        ignore: str | Sequence[str] | None = None,
        columns: dict[str, Any] | None = None,
        **options: Unpack[Reading],
    ) -> replies.Exploration:
        """Show samples that have no reference values, and choose which to analyse."""
        return self._call("explore", locals())

    # Making versions

    def fit(
        self,
        samples: Any = None,
        *,
        model: str | None = None,
        target: str | Sequence[str] | None = None,
        y: Any = None,
        task: Literal["regression", "classification"] | None = None,
        group: str | None = None,
        ignore: str | Sequence[str] | None = None,
        columns: dict[str, Any] | None = None,
        recipe: Any = None,
        validation: str | int | None = None,
        seed: int | None = None,
        amount: str | None = None,
        background: str | Sequence[str] | None = None,
        wait: bool | None = None,
        **options: Unpack[ReadingAndExplained],
    ) -> replies.Report:
        """Fit and validate a model, as the next version of its name."""
        return self._call("fit", locals())

    def refit(self, model: str, **options: Unpack[Refitting]) -> replies.Report:
        """Fit again on the stored samples.

        An option that is left out stays as it was first asked for, and None clears it.
        """
        return self._call("refit", locals())

    def add(
        self,
        model: str,
        samples: Any = None,
        *,
        target: str | Sequence[str] | None = None,
        y: Any = None,
        instrument: str | None = None,
        results: Any = None,
        dry_run: bool | None = None,
        force: bool | None = None,
        wait: bool | None = None,
        **options: Unpack[ReadingAndExplained],
    ) -> replies.Report:
        """Add training samples, or the recorded `results` with these ids, as a new version."""
        return self._call("add", locals())

    def edit(
        self,
        model: str,
        id: str,
        values: dict[str, Any],
        *,
        force: bool | None = None,
        wait: bool | None = None,
        **options: Unpack[Explained],
    ) -> replies.Report:
        """Correct a sample's reference values, group or notes, as a new version."""
        return self._call("edit", locals())

    def retire(
        self, model: str, id: str, *, wait: bool | None = None, **options: Unpack[Explained]
    ) -> replies.Report:
        """Retire the training samples with an id, as a new version with the same recipe."""
        return self._call("retire", locals())

    def set_instrument(
        self,
        model: str,
        instrument: str,
        samples: Any = None,
        *,
        target: str | Sequence[str] | None = None,
        y: Any = None,
        method: str | None = None,
        results: Any = None,
        wait: bool | None = None,
        **options: Unpack[ReadingAndExplained],
    ) -> replies.Report:
        """Transfer a model to another instrument, from standards that were measured on it."""
        return self._call("set-instrument", locals())

    def remove_instrument(
        self, model: str, instrument: str, *, wait: bool | None = None, **options: Unpack[Explained]
    ) -> replies.Report:
        """Remove an instrument, as a new version."""
        return self._call("remove-instrument", locals())

    def adjust(
        self,
        model: str,
        *,
        results: Any = None,
        since: Time | None = None,
        instrument: str | None = None,
        dry_run: bool | None = None,
        wait: bool | None = None,
        **options: Unpack[Explained],
    ) -> replies.Report:
        """Correct an instrument's bias from checked results, as a new version."""
        return self._call("adjust", locals())

    def remove_adjustment(
        self,
        model: str,
        *,
        instrument: str | None = None,
        wait: bool | None = None,
        **options: Unpack[Explained],
    ) -> replies.Report:
        """Remove an instrument's bias adjustment, as a new version."""
        return self._call("remove-adjustment", locals())

    # Looking at models

    def models(self) -> replies.Models:
        """List the models."""
        return self._call("models", locals())

    def report(self, model: str, *, version: int | None = None) -> replies.Report:
        """Show a model's report."""
        return self._call("report", locals())

    def validation(
        self, model: str, *, version: int | None = None, target: str | None = None
    ) -> replies.HeldOutSamples:
        """Show each training sample's prediction while it was held out."""
        return self._call("validation", locals())

    def importance(
        self, model: str, *, version: int | None = None, target: str | None = None
    ) -> replies.Importance:
        """Show how much a model leans on each channel and column."""
        return self._call("importance", locals())

    def samples(
        self,
        model: str,
        *,
        version: int | None = None,
        search: str | None = None,
        id: str | None = None,
        index: int | Sequence[int] | None = None,
        offset: int | None = None,
        limit: int | None = None,
        **options: Unpack[Saving],
    ) -> replies.TrainingSamples:
        """List a model's training samples."""
        return self._call("samples", locals())

    def versions(self, model: str) -> replies.Versions:
        """List a model's versions."""
        return self._call("versions", locals())

    def dossier(self, model: str, *, version: int | None = None) -> Document:
        """Give a version's whole record as one HTML file, to print or file."""
        return self._call("dossier", locals())

    # Keeping versions

    def compare(
        self,
        model: str,
        samples: Any = None,
        *,
        a: int | None = None,
        b: int | None = None,
        instrument: str | None = None,
        target: str | Sequence[str] | None = None,
        y: Any = None,
        group: str | None = None,
        **options: Unpack[Reading],
    ) -> replies.Comparison:
        """Say which of two versions errs less, on samples that neither was fitted on."""
        return self._call("compare", locals())

    def release(
        self,
        model: str,
        version: int | None = None,
        *,
        reason: str,
        force: bool | None = None,
        **options: Unpack[Changing],
    ) -> replies.Released:
        """Put a version, by default the newest, into service. Later changes make candidates."""
        return self._call("release", locals())

    def releases(self, model: str) -> replies.Releases:
        """List who released which version, when and why."""
        return self._call("releases", locals())

    def rollback(self, model: str, version: int, **options: Unpack[Explained]) -> replies.Report:
        """Make an earlier or later version the one that answers."""
        return self._call("rollback", locals())

    def export(self, model: str, *, version: int | None = None) -> Document:
        """Give one version as a file, for another folder or server to publish."""
        return self._call("export", locals())

    def publish(
        self, model: str, file: Any, *, wait: bool | None = None, **options: Unpack[Explained]
    ) -> replies.Report:
        """Make an exported model the next version of a name, with no new fit."""
        return self._call("publish", locals())

    def delete_version(
        self, model: str, version: int, *, force: bool | None = None, **options: Unpack[Explained]
    ) -> None:
        """Delete a version that is not current. Its number is not used again."""
        self._call("delete-version", locals())

    def delete(
        self, model: str, *, force: bool | None = None, **options: Unpack[Explained]
    ) -> None:
        """Delete a model and all its versions, and cancel its jobs."""
        self._call("delete", locals())

    # Routine use

    def results(
        self,
        model: str,
        *,
        id: str | None = None,
        search: str | None = None,
        instrument: str | None = None,
        verdict: str | None = None,
        referenced: bool | None = None,
        void: bool | None = None,
        check: bool | None = None,
        spectra: bool | None = None,
        since: Time | None = None,
        until: Time | None = None,
        offset: int | None = None,
        limit: int | None = None,
        **options: Unpack[Saving],
    ) -> replies.Results:
        """List a model's recorded results, newest first."""
        return self._call("results", locals())

    def references(
        self,
        model: str,
        samples: Any = None,
        *,
        target: str | Sequence[str] | None = None,
        y: Any = None,
        instrument: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        **options: Unpack[ReadingAndChanging],
    ) -> replies.Matches:
        """Match the laboratory's values to recorded results, by id."""
        return self._call("references", locals())

    def monitor(
        self,
        model: str,
        *,
        version: int | None = None,
        instrument: str | None = None,
        target: str | None = None,
        since: Time | None = None,
    ) -> replies.Monitor:
        """Show whether a model is in control, with its alarms and control charts."""
        return self._call("monitor", locals())

    def alarms(self) -> replies.ModelStates:
        """Show the state and alarms of every model that has recorded."""
        return self._call("alarms", locals())

    def correct_result(
        self,
        model: str,
        result: int,
        *,
        reason: str,
        void: bool | None = None,
        id: str | None = None,
        instrument: str | None = None,
        measured: Time | None = None,
        **options: Unpack[Changing],
    ) -> replies.RecordedResult:
        """Void a recorded result, or correct its id, instrument or time."""
        return self._call("correct-result", locals())

    def delete_results(
        self, model: str, *, until: Time | None = None, **options: Unpack[Explained]
    ) -> replies.DeletedResults:
        """Delete a model's recorded results, all or up to a time."""
        return self._call("delete-results", locals())

    # Changes that were sent with wait=False

    def jobs(
        self, *, model: str | None = None, state: str | None = None, limit: int | None = None
    ) -> replies.Jobs:
        """List the jobs, newest first."""
        return self._call("jobs", locals())

    def job(self, id: str) -> replies.JobStatus:
        """Show a job's state, progress and result."""
        return self._call("job", locals())

    def cancel(self, id: str, **options: Unpack[Changing]) -> replies.JobStatus:
        """Cancel a job that has not ended."""
        return self._call("cancel", locals())
