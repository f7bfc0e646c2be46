"""Commands: simulate, plan and batch."""

from pathlib import Path
from typing import Annotated

import typer

from kwspot.aggregation.allocation.terms import PER_TASK, Costs, CrowdName, Limits, Policy
from kwspot.cli.common import Encoding, Gold, Seed, StudyFolder, counted, show_progress

app = typer.Typer()

PerWorker = Annotated[int, typer.Option(min=1, help="The most tasks that one worker gets.")]
PerTask = Annotated[
    float | None,
    typer.Option(help=f"Answers a task on average, without a --budget. Default: {PER_TASK}."),
]
Budget = Annotated[int | None, typer.Option(min=1, metavar="ANSWERS", help="Answers in all.")]
Confidence = Annotated[float, typer.Option(help="A task is settled at this confidence.")]
Blind = Annotated[bool, typer.Option("--blind", help="Use neither keys nor the aligner's spans.")]
Allocation = Annotated[
    Policy, typer.Option(help="Ask where it helps most, or evenly as the keyword paper did.")
]


@app.command()
def simulate(
    study: StudyFolder,
    gold: Gold = None,
    crowd: Annotated[
        CrowdName, typer.Option(help="The keyword paper's crowd, or one with more human faults.")
    ] = "human",
    allocation: Allocation = "adaptive",
    per_task: PerTask = None,
    budget: Budget = None,
    per_worker: PerWorker = Limits.per_worker,
    confidence: Confidence = Limits.confidence,
    blind: Blind = False,
    seed: Seed = 0,
    encoding: Encoding = None,
) -> None:
    """Rehearse the study on a simulated crowd. The first real answer replaces these."""
    from kwspot.crowd.rehearsal import simulate

    with show_progress() as progress:
        done = simulate(
            study,
            gold=gold,
            crowd=crowd,
            allocation=allocation,
            per_task=per_task,
            budget=budget,
            per_worker=per_worker,
            confidence=confidence,
            blind=blind,
            seed=seed,
            encoding=encoding,
            progress=progress,
        )
    typer.echo(
        f"Simulated {counted(done.answers, 'answer')} ({done.answers / done.tasks:.1f} a task) "
        f"from {counted(done.workers, 'worker')} of the {crowd} crowd, "
        f"with {allocation} allocation."
    )
    if done.truth == "gold":
        typer.echo("The truth was the gold.")
    elif done.truth == "aligner":
        typer.echo("With no gold, the truth was the keys with the aligner's spans.")
    else:
        typer.echo(
            f"With no gold, the truth was the keys with made-up spans ({done.made_up:,}): "
            "the results' times say nothing of the audio."
        )
    if done.without_truth:
        typer.echo(f"Tasks with no truth, and so no answers: {done.without_truth:,}.")
    if allocation == "adaptive":
        typer.echo(
            f"Tasks settled: {done.settled:,} of {done.tasks:,}; left for review: "
            f"{done.hopeless:,}. Workers stopped early: {done.dismissed:,}."
        )


@app.command()
def plan(
    study: StudyFolder,
    hourly_pay: Annotated[float, typer.Option(min=0, help="In any currency.")] = Costs.hourly_pay,
    least_fee: Annotated[
        float, typer.Option(min=0, help="What a worker gets however short their run.")
    ] = Costs.least_fee,
    answering: Annotated[
        float, typer.Option(min=0, help="Seconds an answer, besides playing the clip twice.")
    ] = Costs.answering,
    briefing: Annotated[
        float, typer.Option(min=0, help="Seconds a worker for consent, sound check and practice.")
    ] = Costs.briefing,
    crowd: Annotated[
        CrowdName, typer.Option(help="The crowd to assume until there are answers.")
    ] = "human",
    allocation: Allocation = "adaptive",
    per_worker: PerWorker = Limits.per_worker,
    confidence: Confidence = Limits.confidence,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Plan as if there were no answers yet.")
    ] = False,
    blind: Blind = False,
    seed: Seed = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write the table to this CSV file.")
    ] = None,
) -> None:
    """Forecast accuracy against answers, hours and money."""
    from kwspot.crowd.planning import plan

    costs = Costs(
        hourly_pay=hourly_pay, least_fee=least_fee, answering=answering, briefing=briefing
    )
    with show_progress() as progress:
        found = plan(
            study,
            crowd=crowd,
            allocation=allocation,
            per_worker=per_worker,
            confidence=confidence,
            costs=costs,
            afresh=afresh,
            blind=blind,
            seed=seed,
            output=output,
            progress=progress,
        )
    basis = f"the default crowd ({crowd}), before any answers"
    if found.answers:
        kind = "simulated answer" if found.simulated else "answer"
        workers = counted(found.workers, "worker")
        basis = f"the crowd fitted to {counted(found.answers, kind)} from {workers}"
    typer.echo(f"A simulated forecast for {allocation} allocation, from {basis}.")
    typer.echo(f"Pay: {hourly_pay:g} an hour, and at least {least_fee:g} a worker.\n")
    line = "{:<9}{:>16}{:>10}{:>17}{:>14}{:>10}{:>12}".format
    typer.echo(
        line(
            "language",
            "answers a task",
            "accuracy",
            "90% interval",
            "more answers",
            "hours",
            "cost",
        )
    )
    for _, rows in found.table.groupby("language", sort=False):
        for row in rows.itertuples():
            typer.echo(
                line(
                    row.language,
                    f"{row.per_task:.1f}",
                    f"{row.accuracy:.1%}",
                    f"{row.low:.1%} to {row.high:.1%}",
                    f"{row.answers:,}",
                    f"{row.hours:,.1f}",
                    f"{row.cost:,.2f}",
                )
            )
        typer.echo()
    if found.simulated:
        typer.echo("This carries on from a rehearsal. To plan the real study, add --afresh.")


@app.command()
def batch(
    study: StudyFolder,
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.")],
    budget: Budget = None,
    allocation: Allocation = "adaptive",
    confidence: Confidence = Limits.confidence,
) -> None:
    """List the tasks that need more answers, for a platform that takes them in batches."""
    from kwspot.crowd.planning import write_batch

    done = write_batch(study, output, allocation=allocation, budget=budget, confidence=confidence)
    wanted = f"{counted(done.answers, 'more answer')} wanted on {counted(done.tasks, 'task')}"
    typer.echo(f"Wrote {output}: {wanted}.")
    typer.echo(f"Tasks settled: {done.settled:,}; left for review: {done.hopeless:,}.")
    if done.simulated:
        typer.echo("The answers so far are simulated, so this list is not one to buy answers for.")
