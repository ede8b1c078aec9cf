"""The routes. Whatever may take long runs in a thread, off the event loop."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from functools import partial
from typing import Literal, TypeVar

from anyio import CapacityLimiter, to_thread
from pydantic_core import to_json
from starlette.responses import Response

from .. import __version__
from ..core.frozen import Frozen
from ..core.model.evaluation import Evaluation
from ..jobs.queue import Job, JobState, Record
from ..service import Service, inspection, options, replies
from ..service.batch import Batch
from ..service.metrics import Metrics
from ..service.options import NoOptions, VersionOptions
from ..service.replies import Problem
from ..store import StoredModel
from .call import Call
from .endpoint import Operation

Result = TypeVar("Result")
Query = TypeVar("Query", bound=options.QueryOptions)

_SMALL_BODY = 128 * 1024
_LARGE_BODIES_AT_ONCE = 4


class Accepted(Frozen):
    job: str


class JobStatus(Frozen):
    job: str
    model: str
    state: JobState
    progress: float
    """From 0 to 1."""
    result: replies.Report | None
    """Once it is done, unless the model was deleted since."""
    error: Problem | None


class Health(Frozen):
    status: Literal["ok"]
    version: str


def _reply(content: object, status: int = 200, location: str | None = None) -> Response:
    headers = {"Location": location} if location else None
    return Response(to_json(content, inf_nan_mode="null"), status, headers, "application/json")


class Routes:
    def __init__(self, service: Service, metrics: Metrics) -> None:
        self._service, self._metrics = service, metrics
        self._catalogue, self._changes = service.catalogue, service.changes
        self._large_bodies = CapacityLimiter(_LARGE_BODIES_AT_ONCE)

    def operations(self) -> list[Operation]:
        read, change = Operation, partial(Operation, access="change")
        ask = partial(Operation, "POST", takes_samples=True)
        train = partial(ask, access="change", replies={201: replies.Report, 202: Accepted})
        report, job, model = {200: replies.Report}, {200: JobStatus}, "/models/{name}"
        samples = f"{model}/samples"
        return [
            ask("/predict", self.predict, options.PredictOptions, {200: replies.Predictions}),
            train("/fit", self.fit, options.FitOptions),
            ask(
                "/neighbours",
                self.neighbours,
                options.NeighbourOptions,
                {200: replies.Neighbourhoods},
            ),
            ask("/evaluate", self.evaluate, options.EvaluateOptions, {200: Evaluation}),
            ask("/inspect", self.inspect, options.InspectOptions, {200: replies.Inspection}),
            read("GET", "/models", self.list_models, NoOptions, {200: replies.Models}),
            read("GET", model, self.get_report, VersionOptions, report),
            change("DELETE", model, self.delete_model, NoOptions, {204: None}),
            read(
                "GET", f"{model}/versions", self.list_versions, NoOptions, {200: replies.Versions}
            ),
            change("PUT", f"{model}/current", self.make_current, options.CurrentOptions, report),
            read(
                "GET",
                f"{model}/validation",
                self.get_validation,
                VersionOptions,
                {200: replies.HeldOutSamples},
            ),
            read(
                "GET",
                samples,
                self.list_samples,
                options.PageOptions,
                {200: replies.TrainingSamples},
            ),
            train(samples, self.add_samples, options.AdditionOptions),
            change(
                "DELETE",
                samples + "/{id:path}",
                self.retire_sample,
                options.WaitOptions,
                {**report, 202: Accepted},
            ),
            read("GET", "/jobs/{id}", self.get_job, NoOptions, job),
            change("DELETE", "/jobs/{id}", self.cancel_job, NoOptions, job),
            read("GET", "/health", self.health, NoOptions, {200: Health}, access="public"),
            read("GET", "/metrics", self.metrics, NoOptions, {200: str}),
        ]

    async def _in_thread(self, call: Call, work: Callable[[], Result]) -> Result:
        # Large bodies wait for each other, which bounds their memory and spares small requests.
        limiter = self._large_bodies if len(call.body) > _SMALL_BODY else None
        return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=limiter)

    async def _show(self, call: Call, find: Callable[[], object]) -> Response:
        return await self._in_thread(call, lambda: _reply(find()))

    async def _query(
        self,
        call: Call,
        kind: type[Query],
        answer: Callable[[Batch, Query, StoredModel | None], Mapping[str, object]],
        instantly: Callable[[Batch, Query, StoredModel], Awaitable[object]] | None = None,
    ) -> Response:
        queries, is_small = self._service.queries, len(call.body) <= _SMALL_BODY
        with queries.courtesy.small_request() if is_small else nullcontext():
            if not (is_small and call.is_json):
                return await self._show(call, lambda: answer(*call.samples(kind), None))
            batch, chosen = call.samples(kind)
            if stored := queries.if_instant(batch, chosen):
                asked = batch, chosen, stored
                return _reply(await instantly(*asked) if instantly else answer(*asked))
            return await self._show(call, lambda: answer(batch, chosen, None))

    async def _run(self, call: Call, start: Callable[[], tuple[Job, bool]], done: int) -> Response:
        job, wait = await self._in_thread(call, start)
        job.outcome.add_done_callback(lambda _: self._metrics.count_job(job.record.state))
        if not wait:
            return _reply(Accepted(job=job.id), 202, f"/jobs/{job.id}")
        name, version = job.record.model, await asyncio.wrap_future(job.outcome)
        report = await to_thread.run_sync(self._catalogue.report, name, version)
        return _reply(report, done, f"/models/{name}?version={version}" if done == 201 else None)

    async def predict(self, call: Call) -> Response:
        """Predict each sample's value, with an interval and a verdict on how far to trust it."""
        return await self._query(call, options.PredictOptions, self._predict, self._predict_now)

    def _predict(
        self, batch: Batch, chosen: options.PredictOptions, stored: StoredModel | None
    ) -> replies.Predictions:
        return self._count(self._service.queries.predict(batch, chosen, stored))

    async def _predict_now(
        self, batch: Batch, chosen: options.PredictOptions, stored: StoredModel
    ) -> replies.Predictions:
        return self._count(await self._service.queries.predict_instantly(batch, chosen, stored))

    def _count(self, reply: replies.Predictions) -> replies.Predictions:
        verdicts = (one["verdict"] for one in reply["predictions"])
        self._metrics.count_predictions(reply["model"], verdicts)
        return reply

    async def fit(self, call: Call) -> Response:
        """Fit and validate a model, and publish it as the next version of its name."""

        def start() -> tuple[Job, bool]:
            batch, chosen = call.samples(options.FitOptions)
            return self._changes.fit(batch, chosen), chosen.wait

        return await self._run(call, start, 201)

    async def neighbours(self, call: Call) -> Response:
        """Find the k training samples nearest to each sample, nearest first."""
        return await self._query(call, options.NeighbourOptions, self._service.queries.neighbours)

    async def evaluate(self, call: Call) -> Response:
        """Score a model on samples whose reference values are known."""
        queries = self._service.queries
        return await self._show(
            call, lambda: queries.evaluate(*call.samples(options.EvaluateOptions))
        )

    async def inspect(self, call: Call) -> Response:
        """Show how files are read."""
        limits = self._service.settings
        return await self._show(
            call, lambda: inspection.inspect(*call.samples(options.InspectOptions), limits)
        )

    async def list_models(self, call: Call) -> Response:
        """List the models."""
        call.options(NoOptions)
        return await self._show(call, self._catalogue.models)

    async def get_report(self, call: Call) -> Response:
        """Give a model's report."""
        version = call.options(VersionOptions).version
        return await self._show(call, lambda: self._catalogue.report(call.path["name"], version))

    async def delete_model(self, call: Call) -> Response:
        """Delete a model and all its versions."""
        await self._in_thread(call, lambda: call.options(NoOptions))
        await self._in_thread(call, lambda: self._changes.delete(call.path["name"]))
        return Response(status_code=204)

    async def list_versions(self, call: Call) -> Response:
        """List a model's versions."""
        call.options(NoOptions)
        return await self._show(call, lambda: self._catalogue.versions(call.path["name"]))

    async def make_current(self, call: Call) -> Response:
        """Roll back or forward to a version."""
        chosen = await self._in_thread(call, lambda: call.options(options.CurrentOptions))
        name = call.path["name"]
        return await self._show(call, lambda: self._changes.make_current(name, chosen.version))

    async def get_validation(self, call: Call) -> Response:
        """Give what was predicted for each training sample while it was held out."""
        version = call.options(VersionOptions).version
        return await self._show(call, lambda: self._catalogue.held_out(call.path["name"], version))

    async def list_samples(self, call: Call) -> Response:
        """Give a page of a model's training samples."""
        page = call.options(options.PageOptions)
        return await self._show(call, lambda: self._catalogue.samples(call.path["name"], page))

    async def add_samples(self, call: Call) -> Response:
        """Add training samples, as a new version with the same recipe."""

        def start() -> tuple[Job, bool]:
            batch, chosen = call.samples(options.AdditionOptions)
            return self._changes.add(call.path["name"], batch, chosen), chosen.wait

        return await self._run(call, start, 201)

    async def retire_sample(self, call: Call) -> Response:
        """Retire the training samples with this id, as a new version with the same recipe."""

        def start() -> tuple[Job, bool]:
            wait = call.options(options.WaitOptions).wait
            return self._changes.retire(call.path["name"], call.path["id"]), wait

        return await self._run(call, start, 200)

    async def get_job(self, call: Call) -> Response:
        """Give a job's state, progress and result."""
        return await self._show(call, lambda: self._job_status(call, self._changes.jobs.read))

    async def cancel_job(self, call: Call) -> Response:
        """Cancel a job, unless it has ended."""
        return await self._show(call, lambda: self._job_status(call, self._changes.jobs.cancel))

    def _job_status(self, call: Call, find: Callable[[str], Record]) -> JobStatus:
        call.options(NoOptions)
        record = find(call.path["id"])
        return JobStatus(
            job=call.path["id"],
            model=record.model,
            state=record.state,
            progress=record.progress,
            result=self._changes.result(record),
            error=Problem.of(record.error.code, record.error.detail) if record.error else None,
        )

    async def health(self, call: Call) -> Response:
        """Say that the service is up. It needs no key."""
        return _reply(Health(status="ok", version=__version__))

    async def metrics(self, call: Call) -> Response:
        """Give the metrics of all workers, in Prometheus's text format."""
        content = await self._in_thread(call, self._metrics.render)
        return Response(content, media_type="text/plain; version=0.0.4")
