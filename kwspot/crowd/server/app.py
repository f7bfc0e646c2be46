"""The web application: routes, limits, and what runs beside the requests."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from kwspot.aggregation.allocation.terms import Costs
from kwspot.crowd.server.api import worker_routes
from kwspot.crowd.server.background import keep_refitting
from kwspot.crowd.server.clerk import Clerk
from kwspot.crowd.server.desk import Desk, Refusal
from kwspot.crowd.server.owner import owner_routes
from kwspot.crowd.server.pages import render
from kwspot.crowd.server.terms import MAX_BODY, Invitation
from kwspot.errors import KwspotError

# Sent with every reply. Links hold secrets, so no other site may learn them, and nothing is cached.
HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; media-src blob:; base-uri 'none'; form-action 'self'",
    ),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]


def create_app(desk: Desk, invitation: Invitation, costs: Costs) -> FastAPI:
    clerk = Clerk(desk)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with anyio.create_task_group() as beside:
            beside.start_soon(clerk.work)
            beside.start_soon(keep_refitting, desk)
            yield
            beside.cancel_scope.cancel()

    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,
        max_body_size=MAX_BODY,
        # Traces would hold IP addresses and the secrets in links.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.include_router(worker_routes(clerk, invitation))
    app.include_router(owner_routes(clerk, invitation, costs))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))

    @app.get("/")
    async def marking_page() -> HTMLResponse:
        return HTMLResponse(render("worker.html"))

    @app.exception_handler(Refusal)
    async def refuse(request: Request, refusal: Refusal) -> JSONResponse:
        return JSONResponse({"detail": refusal.detail}, refusal.status)

    @app.exception_handler(KwspotError)
    async def fail(request: Request, error: KwspotError) -> JSONResponse:
        logging.getLogger("kwspot").error("%s", error)  # it may name files, so it is not sent
        return JSONResponse({"detail": "This failed. The server's terminal says why."}, 503)

    @app.exception_handler(RequestValidationError)
    async def explain(request: Request, error: RequestValidationError) -> JSONResponse:
        # The default reply echoes the input, and fails where that is NaN.
        fault = error.errors()[0]
        return JSONResponse({"detail": f"{fault['loc'][-1]}: {fault['msg']}."}, 422)

    return app
