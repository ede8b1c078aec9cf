"""Everything that Vicinal does. The routes, OpenAPI and the commands are made from this table.

A row names its handler, a function `(Service, Request[Options]) -> Reply` in `service/`, whose
annotations give the options and the reply. Nothing is imported until a row is used.
"""

import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Union, get_args, get_type_hints

if TYPE_CHECKING:
    from .core.frozen import Frozen
    from .service import Service
    from .service.request import Request
    from .settings import Role

Access: TypeAlias = Literal["public", "read", "change"]

CSV = "text/csv; charset=utf-8"
HTML = "text/html; charset=utf-8"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Operation:
    command: str | None
    """Its name on the command line and in the Python client. Without one, only a server has it."""
    route: str
    handled_by: str
    """`module.function` in `service/`. The function's name is the operation's id in OpenAPI."""
    summary: str
    _: KW_ONLY
    takes_samples: bool = False
    samples_optional: bool = False
    """Whether it can use what is stored, such as recorded results, in place of samples."""
    takes_file: bool = False
    """Whether it takes one zip, which is not read as samples."""
    access: Access = "read"
    admin_only: bool = False
    """Whether it is a change that a key with the role `develop` may not make."""
    status: int = 200
    """The status of a success. No reply at all gives 204, and a job that is left to run 202."""
    files: tuple[str, ...] = ()
    """The media types of the files that it may answer with."""
    pins_version: bool = False
    """Whether it is a question for which If-Match can name the version that must answer."""
    keeps_unsent: bool = False
    """Whether an option that is not sent stays as it was, so that sending null clears it."""
    positional: tuple[str, ...] = ()
    """The options that the command line takes by position, after the values in the path."""
    asks_why: str | None = None
    """The question for its `reason`, which it needs, where the command line was given none."""
    deletes: bool = False
    """Whether it deletes something for good, so that the command line asks first."""
    strict_if: str | None = None
    """What makes the command fail under `--strict`. Without this, it has no such flag."""

    @property
    def name(self) -> str:
        return self.handled_by.rpartition(".")[2]

    @property
    def role(self) -> "Role | None":
        """The lowest role of a key that may use it, or None if it needs no key."""
        if self.access == "change":
            return "admin" if self.admin_only else "develop"
        return "predict" if self.access == "read" else None

    @property
    def needs_samples(self) -> bool:
        return self.takes_samples and not self.samples_optional

    @cached_property
    def method(self) -> str:
        return self.route.partition(" ")[0]

    @property
    def path(self) -> str:
        """Its path, in which `{id:path}` marks a value that may hold slashes."""
        return self.route.partition(" ")[2]

    @property
    def arguments(self) -> list[str]:
        """The names of the values in its path, in order."""
        return re.findall(r"\{(\w+)", self.path)

    @cached_property
    def handler(self) -> Callable[["Service", "Request[Any]"], Any]:
        module = import_module(f".service.{self.handled_by.rpartition('.')[0]}", __package__)
        handler: Callable[[Service, Request[Any]], Any] = getattr(module, self.name)
        return handler

    @cached_property
    def options(self) -> "type[Frozen]":
        options: type[Frozen] = get_args(get_type_hints(self.handler)["request"])[0]
        return options

    @cached_property
    def replies(self) -> dict[int, Any]:
        """The type of the JSON for each status of success; None where there is none."""
        from .service.replies import Accepted, Changed, File, Started

        answer = get_type_hints(self.handler)["return"]
        kinds = get_args(answer) or (answer,)
        plain = tuple(kind for kind in kinds if kind not in (File, Started, type(None)))
        reply = Union[plain] if plain else None  # noqa: UP007
        if Started in kinds:
            return ({200: reply} if reply else {}) | {self.status: Changed, 202: Accepted}
        return {self.status if reply or File in kinds else 204: reply}

    @property
    def starts_job(self) -> bool:
        return 202 in self.replies

    def perform(self, service: "Service", request: "Request[Any]") -> Any:
        """Run the handler, and give its reply, a `File`, a job that is `Started`, or None."""
        if self.access != "change":
            return self.handler(service, request)

        def change(request: "Request[Any]") -> Any:
            if request.is_conditional and "name" in request.path:
                if request.if_match is not None:
                    service.require(request.name)
                request.check_current(service.store, request.name, or_candidate=self.starts_job)
            return self.handler(service, request)

        if request.idempotency_key is None or getattr(request.options, "dry_run", False):
            return change(request)
        return service.idempotency.once(self.name, request, change, self.replies.get(self.status))


_ask = partial(Operation, takes_samples=True)
_read = Operation
_change = partial(Operation, access="change")

OPERATIONS = (
    _ask(
        "predict",
        "POST /predict",
        "predicting.predict.predict",
        "Predict each sample, with an interval and a verdict on how far to trust it.",
        pins_version=True,
        strict_if="any sample is not ok or does not pass",
        files=(CSV, XLSX),
    ),
    _change(
        "fit",
        "POST /fit",
        "changing.changes.fit",
        "Fit and validate a model, as the next version of its name.",
        takes_samples=True,
        status=201,
    ),
    _change(
        "refit",
        "POST /models/{name}/refit",
        "changing.changes.refit",
        "Fit again on the stored samples. Options that are not sent stay as they were asked for.",
        keeps_unsent=True,
        status=201,
    ),
    _ask(
        "neighbours",
        "POST /neighbours",
        "predicting.neighbours.neighbours",
        "Find the training samples nearest to each sample.",
        pins_version=True,
    ),
    _ask(
        "identify",
        "POST /identify",
        "predicting.identify.identify",
        "Name each spectrum's substance, or say that it is unknown; check a claim or a mixture.",
        pins_version=True,
        strict_if="any sample is not identified or confirmed",
        files=(CSV, XLSX),
    ),
    _ask(
        "evaluate",
        "POST /evaluate",
        "predicting.evaluate.evaluate",
        "Score a model on samples whose reference values are known.",
        pins_version=True,
    ),
    _ask("inspect", "POST /inspect", "inspection.inspect", "Show how files are read."),
    _ask(
        "explore",
        "POST /explore",
        "exploring.explore",
        "Show samples that have no reference values, and choose which to send to the laboratory.",
        samples_optional=True,
    ),
    _read("models", "GET /models", "catalogue.models.list_models", "List the models."),
    _read("report", "GET /models/{name}", "catalogue.models.get_report", "Show a model's report."),
    _read(
        "validation",
        "GET /models/{name}/validation",
        "catalogue.models.get_validation",
        "Show each training sample's prediction while it was held out.",
    ),
    _read(
        "importance",
        "GET /models/{name}/importance",
        "catalogue.models.get_importance",
        "Show how much a model leans on each channel and column.",
    ),
    _read(
        "samples",
        "GET /models/{name}/samples",
        "catalogue.samples.list_samples",
        "List a model's training samples.",
        files=(CSV, XLSX),
    ),
    _change(
        "add",
        "POST /models/{name}/samples",
        "changing.changes.add_samples",
        "Add training samples, as a new version with the same recipe.",
        takes_samples=True,
        samples_optional=True,
        status=201,
    ),
    _change(
        "edit",
        "PATCH /models/{name}/samples/{id:path}",
        "changing.changes.edit_sample",
        "Correct a sample's reference values, group or notes, as a new version.",
        positional=("values",),
    ),
    _change(
        "retire",
        "DELETE /models/{name}/samples/{id:path}",
        "changing.changes.retire_sample",
        "Retire the training samples with an id, as a new version with the same recipe.",
    ),
    _change(
        "set-instrument",
        "PUT /models/{name}/instruments/{instrument}",
        "changing.changes.set_instrument",
        "Transfer a model to another instrument, from standards that were measured on it.",
        takes_samples=True,
        samples_optional=True,
        status=201,
    ),
    _change(
        "remove-instrument",
        "DELETE /models/{name}/instruments/{instrument}",
        "changing.changes.remove_instrument",
        "Remove an instrument, as a new version.",
    ),
    _change(
        "adjust",
        "POST /models/{name}/adjustment",
        "changing.adjusting.adjust",
        "Correct an instrument's bias from checked results, as a new version.",
        status=201,
    ),
    _change(
        "remove-adjustment",
        "DELETE /models/{name}/adjustment",
        "changing.adjusting.remove_adjustment",
        "Remove an instrument's bias adjustment, as a new version.",
    ),
    _read(
        "versions",
        "GET /models/{name}/versions",
        "catalogue.models.list_versions",
        "List a model's versions.",
    ),
    _ask(
        "compare",
        "POST /models/{name}/compare",
        "changing.comparing.compare_versions",
        "Say which of two versions errs less, on samples that neither was fitted on.",
        samples_optional=True,
    ),
    _change(
        "release",
        "POST /models/{name}/releases",
        "changing.releasing.release_version",
        "Put a version into service. From then on, a change makes a candidate.",
        asks_why="Why is this version released?",
        status=201,
        admin_only=True,
    ),
    _read(
        "releases",
        "GET /models/{name}/releases",
        "changing.releasing.list_releases",
        "List who released which version, when and why.",
    ),
    _change(
        "rollback",
        "PUT /models/{name}/current",
        "changing.changes.make_current",
        "Make an earlier or later version the one that answers.",
        positional=("version",),
    ),
    _read(
        "export",
        "GET /models/{name}/export",
        "changing.archive.export_version",
        "Give one version as a file, for another folder or server to publish.",
        files=("application/zip",),
    ),
    _change(
        "publish",
        "POST /models/{name}/versions",
        "changing.archive.publish_version",
        "Make an exported model the next version of a name, with no new fit.",
        takes_file=True,
        status=201,
    ),
    _change(
        "delete-version",
        "DELETE /models/{name}/versions/{version}",
        "changing.changes.delete_version",
        "Delete a version that is not current. Its number is not used again.",
        deletes=True,
        admin_only=True,
    ),
    _change(
        "delete",
        "DELETE /models/{name}",
        "changing.changes.delete_model",
        "Delete a model and all its versions, and cancel its jobs.",
        deletes=True,
        admin_only=True,
    ),
    _read(
        "results",
        "GET /models/{name}/results",
        "records.results.list_results",
        "List a model's recorded results, newest first.",
        files=(CSV, XLSX),
    ),
    _change(
        "correct-result",
        "PATCH /models/{name}/results/{result}",
        "records.corrections.correct_result",
        "Void a recorded result, or correct its id, instrument or time.",
        asks_why="Why is this result corrected?",
    ),
    _change(
        "delete-results",
        "DELETE /models/{name}/results",
        "records.results.delete_results",
        "Delete a model's recorded results, all or up to a time.",
        deletes=True,
        admin_only=True,
    ),
    _change(
        "references",
        "POST /models/{name}/references",
        "records.references.add_references",
        "Match the laboratory's values to recorded results, by id.",
        takes_samples=True,
    ),
    _read(
        "monitor",
        "GET /models/{name}/monitor",
        "records.monitor.get_monitor",
        "Show whether a model is in control, with its alarms and control charts.",
    ),
    _read(
        "alarms",
        "GET /monitor",
        "records.monitor.list_states",
        "Show the state and alarms of every model that has recorded.",
    ),
    _read(
        "dossier",
        "GET /models/{name}/dossier",
        "records.dossier.get_dossier",
        "Give a version's whole record as one HTML file, to print or file.",
        files=(HTML,),
    ),
    _read("jobs", "GET /jobs", "catalogue.status.list_jobs", "List the jobs, newest first."),
    _read(
        "job",
        "GET /jobs/{id}",
        "catalogue.status.get_job",
        "Show a job's state, progress and result.",
    ),
    _change(
        "cancel",
        "DELETE /jobs/{id}",
        "catalogue.status.cancel_job",
        "Cancel a job that has not ended.",
    ),
    _read(
        None,
        "POST /sheet",
        "sheets.writing.write_sheet",
        "Write rows as CSV or as a workbook, for the web page.",
        files=(CSV, XLSX),
    ),
    _read(
        None,
        "GET /health",
        "catalogue.status.health",
        "Say that the service is up.",
        access="public",
    ),
    _read(
        None,
        "GET /metrics",
        "catalogue.status.metrics",
        "Give the metrics of all workers, in Prometheus's text format.",
        files=("text/plain",),
    ),
)

COMMANDS = {operation.command: operation for operation in OPERATIONS if operation.command}
