"""Commands: simulate and plan."""

from typing import Annotated

import typer

from kwspot.aggregation.allocation.terms import CrowdName, Limits, Policy
from kwspot.cli.common import Encoding, Gold, Seed, StudyFolder, show_progress

app = typer.Typer()

PerWorker = Annotated[int, typer.Option(min=1, help="The most tasks that one worker gets.")]
PerTask = Annotated[float, typer.Option(help="Answers a task on average, without a --budget.")]
Budget = Annotated[int | None, typer.Option(min=1, metavar="ANSWERS", help="Answers in all.")]
Confidence = Annotated[float, typer.Option(help="A task is settled at this confidence.")]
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
    per_task: PerTask = Limits.per_task,
    budget: Budget = None,
    per_worker: PerWorker = Limits.per_worker,
    confidence: Confidence = Limits.confidence,
    blind: Annotated[
        bool, typer.Option("--blind", help="Allocate without the keys and the aligner's spans.")
    ] = False,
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
        f"Simulated {done.answers:,} answers ({done.answers / done.tasks:.1f} a task) from "
        f"{done.workers:,} workers of the {crowd} crowd, with {allocation} allocation."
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
