"""Commands: labels."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kwspot.cli.common import Encoding, Seed, show_progress

app = typer.Typer()


@app.command()
def labels(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="Answers, in the columns task, worker, label.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Where to write task, label, confidence.")
    ],
    method: Annotated[
        Literal["auto", "ds", "wc", "vote"] | None,
        typer.Option(
            help="An average of models, Dawid-Skene, worker clustering or a majority vote. "
            "Default: auto, or wc if --clusters is given."
        ),
    ] = None,
    clusters: Annotated[
        str | None,
        typer.Option(
            metavar="L", help="For wc: how many clusters, or least-r to choose. Default: 10."
        ),
    ] = None,
    known: Annotated[
        Path | None, typer.Option(help="Labels known to be right, in the columns task, label.")
    ] = None,
    workers: Annotated[
        Path | None, typer.Option(help="Also write each worker's agreement with the labels here.")
    ] = None,
    seed: Seed = 0,
    encoding: Encoding = None,
) -> None:
    """Aggregate any crowd's categorical answers into one label a task."""
    import textwrap

    from kwspot.aggregation.fano import EXPLANATIONS
    from kwspot.labeling import label_table

    method = method or ("wc" if clusters else "auto")
    if clusters and method != "wc":
        typer.echo(f"--clusters has no effect with --method {method}.", err=True)
    with show_progress() as progress:
        found = label_table(
            table,
            output,
            method=method,
            clusters=_clusters(clusters or "10"),
            known=known,
            workers_output=workers,
            seed=seed,
            encoding=encoding,
            progress=progress,
        )

    if found.lookalikes:
        names = ", ".join(map(repr, found.lookalikes[:10]))
        typer.echo(f"These count as different labels; respell any that are one: {names}", err=True)
    given = f" ({found.known:,} known)" if found.known else ""
    typer.echo(
        f"Labelled {len(found.labels):,} tasks{given} from {found.answers:,} answers by "
        f"{len(found.workers):,} workers, with method {method}: {output}"
    )
    figures = {
        "R": f"{found.fano.R:.4g}",
        "minimax_bound": f"{found.fano.minimax_bound:.4g}" + " (vacuous)" * found.fano.vacuous,
        "error_floor": f"{found.fano.error_floor:.2%}",
    }
    typer.echo("\nFano bounds")
    for name, figure in figures.items():
        typer.echo(f"  {name}: {figure}")
        typer.echo(textwrap.indent(textwrap.fill(EXPLANATIONS[name], 76), "    "))


def _clusters(text: str) -> int | Literal["least-r"]:
    if text.casefold() == "least-r":
        return "least-r"
    if not text.isdecimal() or int(text) < 1:
        raise typer.BadParameter("give a number from 1 up, or least-r.", param_hint="--clusters")
    return int(text)
