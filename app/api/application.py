"""Putting the ASGI application together."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Thread
from typing import Any

from anyio import to_thread
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from ..core.errors import StorageError, quote
from ..operations import OPERATIONS, Operation
from ..service import Service
from ..service.metrics import Metrics
from ..settings import Settings
from .endpoint import Endpoint
from .guard import Guard
from .logs import start_logging
from .observer import Observer
from .problems import refuse

_STATIC = Path(__file__).with_name("static")
_PAGE_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src 'self' data:"}
_SWITCH_SECONDS = 0.0002
"""How long a thread with a large batch may keep the event loop waiting for the interpreter."""


def create_app(settings: Settings) -> FastAPI:
    metrics, guard = Metrics(), Guard(settings)
    service = Service(settings, metrics=metrics)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        start_logging(settings.log_level)
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.freeze()  # Else a large reply makes the collector walk every imported module.
        with suppress(StorageError):  # A read-only folder still serves.
            service.sweep()
        Thread(target=service.preload, daemon=True).start()
        yield
        await to_thread.run_sync(service.close)

    app = FastAPIOffline(
        redoc_url=None,
        title="Vicinal",
        lifespan=lifespan,
        exception_handlers={HTTPException: _no_route},
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    by_path: dict[str, list[Operation]] = {}
    for operation in OPERATIONS:
        by_path.setdefault(operation.path, []).append(operation)
    # First, as the router tries each path in turn.
    app.router.routes[:0] = [
        Route(path, Endpoint(operations, service, guard)) for path, operations in by_path.items()
    ]
    app.add_route("/", _page)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(Observer, metrics=metrics)

    @cache
    def document() -> dict[str, Any]:
        from .openapi import describe

        return describe(OPERATIONS)

    app.openapi = document  # type: ignore[method-assign]
    return app


async def _page(request: Request) -> Response:
    return FileResponse(_STATIC / "index.html", headers=_PAGE_POLICY)


async def _no_route(request: Request, error: Any) -> Response:
    if error.status_code == 405:
        return refuse("method_not_allowed", "This path takes GET.", {"Allow": "GET, HEAD"})
    return refuse("not_found", f"There is no path {quote(request.scope['path'])}. See /docs.")
