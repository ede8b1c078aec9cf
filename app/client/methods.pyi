"""Written by `python -m app.client.stubs`, from the table of operations."""

from typing import Any, Unpack

from . import options, replies
from .call import Document

class Methods:
    def predict(
        self, samples: Any = None, **options: Unpack[options.Predict]
    ) -> replies.Predictions:
        """Predict each sample, with an interval and a verdict on how far to trust it."""
    def fit(self, samples: Any = None, **options: Unpack[options.Fit]) -> replies.Changed:
        """Fit and validate a model, as the next version of its name."""
    def refit(self, model: str, **options: Unpack[options.Refit]) -> replies.Changed:
        """Fit again on the stored samples. Options that are not sent stay as they were asked for."""
    def neighbours(
        self, samples: Any = None, **options: Unpack[options.Neighbours]
    ) -> replies.Neighbourhoods:
        """Find the training samples nearest to each sample."""
    def identify(
        self, samples: Any = None, **options: Unpack[options.Identify]
    ) -> replies.Identifications:
        """Name each spectrum's substance, or say that it is unknown; check a claim or a mixture."""
    def evaluate(
        self, samples: Any = None, **options: Unpack[options.Evaluate]
    ) -> replies.Evaluation:
        """Score a model on samples whose reference values are known."""
    def inspect(
        self, samples: Any = None, **options: Unpack[options.Inspect]
    ) -> replies.Inspection:
        """Show how files are read."""
    def models(self) -> replies.Models:
        """List the models."""
    def report(self, model: str, **options: Unpack[options.Report]) -> replies.Report:
        """Show a model's report."""
    def validation(
        self, model: str, **options: Unpack[options.Validation]
    ) -> replies.HeldOutSamples:
        """Show each training sample's prediction while it was held out."""
    def importance(
        self, model: str, **options: Unpack[options.Importance]
    ) -> replies.VersionImportance:
        """Show how much a model leans on each channel and column."""
    def samples(self, model: str, **options: Unpack[options.Samples]) -> replies.TrainingSamples:
        """List a model's training samples."""
    def add(
        self, model: str, samples: Any = None, **options: Unpack[options.Add]
    ) -> replies.Changed:
        """Add training samples, as a new version with the same recipe."""
    def retire(self, model: str, id: str, **options: Unpack[options.Retire]) -> replies.Changed:
        """Retire the training samples with an id, as a new version with the same recipe."""
    def set_instrument(
        self,
        model: str,
        instrument: str,
        samples: Any = None,
        **options: Unpack[options.SetInstrument],
    ) -> replies.Changed:
        """Transfer a model to another instrument, from standards that were measured on it."""
    def remove_instrument(
        self, model: str, instrument: str, **options: Unpack[options.RemoveInstrument]
    ) -> replies.Changed:
        """Remove an instrument, as a new version."""
    def versions(self, model: str) -> replies.Versions:
        """List a model's versions."""
    def rollback(
        self, model: str, version: int, **options: Unpack[options.Rollback]
    ) -> replies.Report:
        """Make an earlier or later version the one that answers."""
    def export(self, model: str, **options: Unpack[options.Export]) -> Document:
        """Give one version as a file, for another folder or server to publish."""
    def publish(self, model: str, file: Any, **options: Unpack[options.Publish]) -> replies.Changed:
        """Make an exported model the next version of a name, with no new fit."""
    def delete_version(
        self, model: str, version: int, **options: Unpack[options.DeleteVersion]
    ) -> None:
        """Delete a version that is not current. Its number is not used again."""
    def delete(self, model: str, **options: Unpack[options.Delete]) -> None:
        """Delete a model and all its versions, and cancel its jobs."""
    def results(self, model: str, **options: Unpack[options.Results]) -> replies.Results:
        """List a model's recorded results, newest first."""
    def delete_results(
        self, model: str, **options: Unpack[options.DeleteResults]
    ) -> replies.DeletedResults:
        """Delete a model's recorded results, all or up to a time."""
    def references(
        self, model: str, samples: Any = None, **options: Unpack[options.References]
    ) -> replies.Matches:
        """Match the laboratory's values to recorded results, by id."""
    def monitor(self, model: str, **options: Unpack[options.Monitor]) -> replies.Monitor:
        """Show whether a model is in control, with its alarms and control charts."""
    def alarms(self) -> replies.ModelStates:
        """Show the state and alarms of every model that has recorded."""
    def dossier(self, model: str, **options: Unpack[options.Dossier]) -> Document:
        """Give a version's whole record as one HTML file, to print or file."""
    def jobs(self, **options: Unpack[options.Jobs]) -> replies.Jobs:
        """List the jobs, newest first."""
    def job(self, id: str) -> replies.JobStatus:
        """Show a job's state, progress and result."""
    def cancel(self, id: str, **options: Unpack[options.Cancel]) -> replies.JobStatus:
        """Cancel a job that has not ended."""
