"""The requests that the marking page makes."""

import logging
import unicodedata
from pathlib import Path
from typing import Annotated, Any

import fastapi
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from kwspot.audio.clips import read_clip
from kwspot.crowd.server import sounds
from kwspot.crowd.server.clerk import Clerk
from kwspot.crowd.server.desk import Offer, Refusal
from kwspot.crowd.server.invitation import farewell, matches
from kwspot.crowd.server.terms import MAX_ID, Invitation
from kwspot.errors import KwspotError
from kwspot.languages import UnknownLanguageError, language_code, language_name, understood
from kwspot.study.assignments import Timing
from kwspot.study.workers import pseudonyms

log = logging.getLogger("kwspot")

# The study's languages are listed among these, so that the list does not say which to deny.
DECOY_LANGUAGES = ("ar", "de", "en", "es", "fr", "hi", "it", "ja", "pl", "pt", "ru", "tr", "zh")

Seconds = Annotated[float | None, Field(strict=True, allow_inf_nan=False)]
Text = Annotated[str, Field(max_length=1000)]


class Joining(BaseModel):
    """Nothing is required here, so that a wrong key is the first thing that anyone is told."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    key: Text | None = None
    worker: Text = ""
    languages: list[Text] | None = Field(None, max_length=100)
    consent: bool = False


class Mark(BaseModel):
    word: Text
    start: Seconds = None
    end: Seconds = None


class Closing(BaseModel):
    assignment: Text
    seconds: Seconds = None
    listened: Seconds = None

    @property
    def timing(self) -> Timing:
        return Timing(self.seconds, self.listened)


class Answer(Closing, Mark):
    pass


class Report(Closing):
    reason: str = Field("", max_length=200)


def worker_routes(clerk: Clerk, invitation: Invitation) -> APIRouter:
    router, desk = APIRouter(prefix="/api"), clerk.desk
    # Keeps apart what one browser remembers of two studies at one address.
    study_id = pseudonyms(desk.study, [""])[0]
    exercises = sounds.practice()
    language_name("en")  # loads the tables of languages now, and not in the first request

    def check_key(key: str | None) -> None:
        if not matches(key or "", invitation.access_key):
            raise Refusal(403, "The access key is wrong.")

    @router.get("/study")
    async def study(key: str = "") -> dict[str, Any]:
        check_key(key)
        names = {
            language_name(code): code
            for code in (*understood(desk.pool.languages), *DECOY_LANGUAGES)
        }
        return {
            "id": study_id,
            "title": invitation.title,
            "consent": invitation.consent,
            "id_parameters": invitation.id_parameters,
            "languages": [{"code": names[name], "name": name} for name in sorted(names)],
            "tasks": desk.limits.per_worker,
            "practice": [
                {**exercise, "audio": f"/api/practice/{number}"}
                for number, (exercise, _) in enumerate(exercises)
            ],
            "declined": farewell(invitation, invitation.no_consent_code),
        }

    @router.get("/digits/{digits}")
    def digits(digits: Annotated[str, fastapi.Path(pattern="^[0-9]{3}$")]) -> Response:
        return Response(sounds.spoken_digits(digits), media_type="audio/wav")

    @router.get("/practice/{number}")
    async def practice(number: Annotated[int, fastapi.Path(ge=0, lt=len(exercises))]) -> Response:
        return Response(exercises[number][1], media_type="audio/wav")

    @router.post("/join")
    async def join(body: Joining) -> dict[str, Any]:
        check_key(body.key)
        if not body.consent:
            raise Refusal(422, "Nobody can take part without giving consent.")
        name, languages = _worker_id(body.worker), _languages(body.languages)
        token, has_tasks = await clerk.do(lambda: desk.join(name, languages, invitation.consent))
        return {"token": token, "has_tasks": has_tasks}

    @router.get("/next")
    async def next_task(request: Request, ahead: bool = False) -> dict[str, Any]:
        token = _token(request)
        given = await clerk.do(lambda: desk.ahead(token) if ahead else desk.next(token))
        if isinstance(given, Offer):
            return {**vars(given), "audio": f"/api/audio/{given.assignment}"}
        if given is None:
            return {}
        # Whoever is stopped early hears just what everyone else does.
        screened = given == "screened out"
        code = invitation.screen_out_code if screened else invitation.completion_code
        outcome = "screened_out" if screened else "finished"
        return {"done": True, "outcome": outcome, **farewell(invitation, code)}

    @router.get("/audio/{assignment}")
    async def audio(request: Request, assignment: Text) -> Response:
        token = _token(request)
        task, clip = await clerk.do(lambda: desk.clip(token, assignment))
        try:
            return await send_clip(clip)
        except Refusal:
            await clerk.do(lambda: desk.pool.allocation.withdraw(task))
            raise

    @router.post("/answer")
    async def answer(request: Request, body: Answer) -> dict[str, bool]:
        token, span = _token(request), (body.start, body.end)
        await clerk.do(lambda: desk.answer(token, body.assignment, body.word, span, body.timing))
        return {"saved": True}

    @router.post("/report")
    async def report(request: Request, body: Report) -> dict[str, bool]:
        token = _token(request)
        await clerk.do(lambda: desk.report(token, body.assignment, body.reason, body.timing))
        return {"saved": True}

    return router


async def send_clip(clip: Path | None) -> Response:
    """The samples alone: no name, date or tag of the file goes with them."""
    if clip:
        try:
            wav = await run_in_threadpool(lambda: sounds.as_wav(read_clip(clip)))
            return Response(wav, media_type="audio/wav")
        except (KwspotError, OSError) as error:
            log.warning("%s", error)
    raise Refusal(404, "This recording is missing.")


def _token(request: Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Refusal(401, "Join the study first.")
    return token.strip()


def _worker_id(given: str) -> str:
    name = unicodedata.normalize("NFC", given).strip()
    if not 0 < len(name) <= MAX_ID or not name.isprintable():
        raise Refusal(422, f"A participant ID is one line of at most {MAX_ID} characters.")
    return name


def _languages(given: list[str] | None) -> list[str]:
    if given is None:
        raise Refusal(422, 'Say which languages you know, such as "languages": ["en"].')
    try:
        return [language_code(name) for name in given]
    except UnknownLanguageError as error:
        raise Refusal(422, str(error)) from None
