"""The owner's pages: progress, the review plots, and accepting or correcting a result."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from kwspot.aggregation.allocation.terms import Costs
from kwspot.crowd.server.api import send_clip
from kwspot.crowd.server.clerk import Clerk
from kwspot.crowd.server.desk import Refusal
from kwspot.crowd.server.invitation import matches
from kwspot.crowd.server.overview import read_overview
from kwspot.crowd.server.pages import render
from kwspot.crowd.server.reviewer import Reviewer, Verdict
from kwspot.crowd.server.terms import Invitation
from kwspot.errors import InputError
from kwspot.report.plots import plot_case
from kwspot.study.cases import Case

PLOTS_A_PAGE = 10
LONGEST_TABLE = 200


def owner_routes(clerk: Clerk, invitation: Invitation, costs: Costs) -> APIRouter:
    async def check_secret(secret: str) -> None:
        if not matches(secret, invitation.owner_secret):
            raise Refusal(403, "This is not the owner's link. `kwspot serve` prints it.")

    router = APIRouter(prefix="/owner/{secret}", dependencies=[Depends(check_secret)])
    desk, reviewer = clerk.desk, Reviewer(clerk)

    async def page(template: str, **values: Any) -> HTMLResponse:
        home = f"/owner/{quote(invitation.owner_secret)}"
        study = desk.study.folder.resolve().name
        return HTMLResponse(
            await run_in_threadpool(render, template, home=home, study=study, **values)
        )

    @router.get("/")
    async def progress() -> HTMLResponse:
        standing, allocation = await reviewer.standing(), desk.pool.allocation
        flags = {"settled": allocation.settled(), "given_up": allocation.hopeless()}
        overview = await reviewer.sideline.run(
            partial(read_overview, desk.study.folder, standing, **flags)
        )
        return await page(
            "progress.html",
            **vars(overview),
            budget=desk.pool.budget,
            out=int(allocation.held.sum()),
            without_clips=desk.pool.clips.count(None),
            costs=costs,
            spend=(overview.workers["minutes"] / 60 * costs.hourly_pay).clip(costs.least_fee).sum(),
            longest=LONGEST_TABLE,
        )

    @router.get("/review")
    async def review(skip: Annotated[int, Query(ge=0)] = 0, decided: bool = False) -> HTMLResponse:
        standing, given_up = await reviewer.standing(), desk.pool.allocation.hopeless()
        tasks: list[int] = []
        if standing:
            tasks = (standing.decided() if decided else standing.to_review(given_up)).tolist()
        shown = tasks[skip : skip + PLOTS_A_PAGE]
        return await page(
            "review.html",
            cases=await reviewer.cases(shown) if shown else {},
            given_up=[task for task in shown if given_up[task : task + 1].any()],
            decided=decided,
            skip=skip,
            step=PLOTS_A_PAGE,
            total=len(tasks),
        )

    @router.get("/tasks/{task}")
    async def correction(task: int) -> HTMLResponse:
        return await page("correct.html", task=task, case=(await reviewer.cases([task]))[task])

    @router.get("/tasks/{task}/plot")
    async def plot(task: int) -> Response:
        case = (await reviewer.cases([task]))[task]
        return Response(await reviewer.sideline.run(partial(_plot, case)), media_type="image/png")

    @router.get("/tasks/{task}/audio")
    async def audio(task: int) -> Response:
        return await send_clip((await reviewer.cases([task]))[task].clip)

    @router.post("/tasks/{task}")
    async def store(task: int, verdict: Verdict) -> dict[str, bool]:
        await reviewer.decide(task, verdict)
        return {"saved": True}

    @router.post("/tasks/{task}/undo")
    async def undo(task: int) -> dict[str, bool]:
        await reviewer.undo(task)
        return {"saved": True}

    return router


def _plot(case: Case) -> bytes:
    try:
        return plot_case(case)
    except InputError:  # the clip is missing, but the marks still tell something
        return plot_case(replace(case, clip=None))
