"""Commands: serve, and the commands that look after workers."""

from pathlib import Path
from typing import Annotated

import typer

from kwspot.aggregation.allocation.terms import Costs, Limits
from kwspot.cli.common import Encoding, StudyFolder
from kwspot.cli.simulate import Allocation, Budget, Confidence, PerTask, PerWorker
from kwspot.crowd.server import terms
from kwspot.errors import InputError

app = typer.Typer()


@app.command()
def serve(
    study: StudyFolder,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = terms.PORT,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    public_url: Annotated[str, typer.Option(help="Your proxy's address, for the links.")] = "",
    access_key: Annotated[str, typer.Option(help="In workers' link. Default: generated.")] = "",
    owner_secret: Annotated[str, typer.Option(help="In your own link. Default: generated.")] = "",
    budget: Budget = None,
    per_task: PerTask = None,
    per_worker: PerWorker = Limits.per_worker,
    allocation: Allocation = "adaptive",
    confidence: Confidence = Limits.confidence,
    abandon_after: Annotated[
        float, typer.Option(min=0.1, help="Seconds until an unanswered task returns to the pool.")
    ] = terms.ABANDON_AFTER,
    title: Annotated[str, typer.Option(help="The study's name on the page.")] = "",
    consent: Annotated[Path | None, typer.Option(help="A text file that workers agree to.")] = None,
    encoding: Encoding = None,
    id_parameter: Annotated[
        list[str] | None, typer.Option(help="The name of the worker's id in the link.")
    ] = None,
    completion_code: Annotated[str, typer.Option(help="Default: generated.")] = "",
    screen_out_code: Annotated[str, typer.Option(help="For those who know every language.")] = "",
    no_consent_code: Annotated[str, typer.Option(help="For those who do not agree.")] = "",
    redirect: Annotated[str, typer.Option(help="Where to hand in a code, put for {code}.")] = "",
    prolific: Annotated[bool, typer.Option("--prolific", help="Redirect to Prolific.")] = False,
    hourly_pay: Annotated[
        float, typer.Option(min=0, help="For the spend on your progress page.")
    ] = Costs.hourly_pay,
    least_fee: Annotated[
        float, typer.Option(min=0, help="Likewise: the least that a worker gets.")
    ] = Costs.least_fee,
) -> None:
    """Serve the marking page and collect answers, until Ctrl-C.

    The study remembers the budget, keys, codes, texts and redirect, so a restart keeps them.
    """
    from kwspot.crowd.server import run
    from kwspot.files.text import read_text

    consent_text = read_text(consent, encoding=encoding).strip() if consent else ""
    if consent and not consent_text:
        raise InputError(consent, "the file is empty. Put the text that workers agree to in it.")
    run.serve(
        study,
        host=host,
        port=port,
        public_url=public_url,
        allocation=allocation,
        limits=Limits(
            budget=budget, per_task=per_task, per_worker=per_worker, confidence=confidence
        ),
        invitation=terms.Invitation(
            access_key=access_key,
            owner_secret=owner_secret,
            title=title,
            consent=consent_text,
            id_parameters=tuple(id_parameter or ()),
            completion_code=completion_code,
            screen_out_code=screen_out_code,
            no_consent_code=no_consent_code,
            redirect=redirect or (terms.PROLIFIC_REDIRECT if prolific else ""),
        ),
        abandon_after=abandon_after,
        costs=Costs(hourly_pay=hourly_pay, least_fee=least_fee),
        on_start=_announce,
    )


@app.command()
def payments(
    study: StudyFolder,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Also write everyone who joined to this CSV file."),
    ] = None,
) -> None:
    """Print the ids of the workers to pay, one a line, as Prolific's bulk approval takes them."""
    from kwspot.crowd.prolific import payment_list
    from kwspot.files.tables import write_table
    from kwspot.study.destinations import check_holds_no_answers

    people = payment_list(study)
    if output:
        check_holds_no_answers(output)
        write_table(people, output)
    for worker in people["worker"][people["approve"]]:
        typer.echo(worker)
    outcomes = [f"{count:,} {name}" for name, count in people["outcome"].value_counts().items()]
    typer.echo(f"Workers: {', '.join(outcomes) or 'none have joined'}.", err=True)


@app.command()
def demographics(
    study: StudyFolder,
    export: Annotated[Path, typer.Argument(metavar="FILE", help="Prolific's demographic data.")],
    encoding: Encoding = None,
) -> None:
    """Add the languages that Prolific says workers know. Their answers in those are left out."""
    from kwspot.crowd.prolific import import_demographics

    found = import_demographics(study, export, encoding=encoding)
    typer.echo(f"Read the languages of {found.matched:,} workers.")
    if found.unmatched:
        typer.echo(f"Rows for people who never joined: {found.unmatched:,}.")
    if found.unknown_languages:
        typer.echo(f"Passed over, as not known languages: {', '.join(found.unknown_languages)}.")


@app.command()
def erase(
    study: StudyFolder,
    worker: Annotated[str, typer.Argument(metavar="WORKER", help="Their id or pseudonym.")],
) -> None:
    """Erase a worker who withdraws, with their answers. This cannot be undone."""
    from kwspot.study.erase import erase_worker

    erased = erase_worker(study, worker)
    typer.echo(f"Erased the worker and their {erased.answers:,} answers.")
    typer.echo(f"Exports and reports made before now call them {erased.pseudonym}: redo those.")


def _announce(serving: terms.Serving) -> None:
    invitation = serving.invitation
    lines = [
        f"Workers' link:  {serving.worker_link}",
        f"Your own page:  {serving.owner_link}  (keep it to yourself)",
        f"Access key:     {invitation.access_key}",
        f"Codes:          {invitation.completion_code} completed, "
        f"{invitation.screen_out_code} screened out, {invitation.no_consent_code} no consent",
        f"Answers:        {serving.answers:,} of a budget of {serving.budget:,}",
    ]
    if serving.answers >= serving.budget:
        lines.append("The budget is spent, so workers will get no tasks. Raise it with --budget.")
    if serving.without_clips:
        lines.append(f"Tasks left out because their clip is missing: {serving.without_clips:,}.")
    if invitation.consent == terms.CONSENT:
        lines.append("Workers see a general consent text. Give your own with --consent FILE.")
    typer.echo("\n".join([*lines, "Press Ctrl-C to stop."]))
