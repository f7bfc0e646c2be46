"""Rerun the keyword paper's study by simulation: its three tables and its Figure 3.

The paper's answers are not public. Its design is 4 languages with 50 tasks each, half of them
without a keyword, and 10 answers a task from 100 workers. That is 20 answers a worker on average,
where the paper asked each for 25. The simulated crowd is set to give the paper's Table 1, and
treats all languages alike; the other figures follow from it.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from kwspot.aggregation.keywords.baselines import spam_and_bias
from kwspot.aggregation.keywords.layout import Layout
from kwspot.aggregation.keywords.methods import fit_keywords
from kwspot.aggregation.records import Answers, Fit, Floats, Ints, Labels
from kwspot.aggregation.subsets import take
from kwspot.crowd.simulator import CROWDS, Crowd, made_up_tasks, made_up_truth, simulate_batch
from kwspot.report.figures import SPAMMER
from kwspot.report.metrics import score
from kwspot.terms import NONE, KeywordMethod

LANGUAGES = ("Arabic", "German", "Hindi", "Russian")
TASKS, WORKERS, PER_TASK = 200, 100, 10
METHODS: tuple[KeywordMethod, ...] = ("vote", "multiclass", "unbiased", "paper", "auto")
PARTS = {"keyword": "With a keyword", "none": "Without", "overall": "Overall"}
SCORINGS = {"option and span": True, "option alone": False}

# What the paper reports, in %. It scores vote and multiclass on the option alone. Our copy of
# Table 1 has no header: its columns are taken to be in the order that the text names them.
CROWD_ACCURACY = {
    "keyword": (24.82, 29.45, 27.45, 24.81),
    "none": (71.01, 72.51, 74.16, 73.91),
    "overall": (57.88, 48.15, 35.81, 47.40),
}
GAINS = {"vote": 30.0, "multiclass": 35.46, "unbiased": 20.91}
OPTION_ALONE = ("vote", "multiclass")
SPAMMERS_FOUND, SPAMMERS = 36, 46


@dataclass(frozen=True)
class Run:
    """One simulated study."""

    language: Ints
    truth: Labels
    answers: Answers
    fits: dict[str, Fit]
    gold_spam: Floats
    gold_bias: Floats

    def accuracy(self, name: str, part: str, *, spans: bool, language: int | None = None) -> float:
        """In %, of a method's results or of the "crowd"'s single answers."""
        if name == "crowd":
            task, given = self.answers.task, self.answers
            labels = Labels(given.choice, given.start, given.end)
        else:
            task, labels = np.arange(TASKS), self.fits[name].labels
        rows = np.flatnonzero((self.language[task] == language) | (language is None))
        return 100 * score(take(labels, rows), take(self.truth, task[rows]), spans=spans)[part]


def simulate(crowd: Crowd, rng: np.random.Generator) -> Run:
    tasks, _ = made_up_tasks(TASKS, rng)
    tasks = replace(tasks, language=np.arange(TASKS) * len(LANGUAGES) // TASKS)
    choice = np.where(np.arange(TASKS) % 2, rng.integers(tasks.options), NONE)
    truth = made_up_truth(choice, tasks.duration, rng)
    answers, _ = simulate_batch(
        tasks, truth, crowd, rng, per_task=PER_TASK, per_worker=TASKS * PER_TASK // WORKERS
    )
    fits = {str(method): fit_keywords(tasks, answers, method=method) for method in METHODS}
    return Run(
        tasks.language, truth, answers, fits, *spam_and_bias(Layout.of(tasks, answers), truth)
    )


def spread(values: list[float] | Floats) -> str:
    return f"{np.mean(values):.1f} ± {np.std(values):.1f}"


def table(title: str, header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join([f"## {title}\n", *(f"| {' | '.join(cells)} |" for cells in lines)])


def tables(runs: list[Run]) -> list[str]:
    def accuracy(name: str, part: str, spans: bool, language: int | None = None) -> Floats:
        return np.array([run.accuracy(name, part, spans=spans, language=language) for run in runs])

    def by_language(name: str, part: str, spans: bool) -> list[str]:
        return [spread(accuracy(name, part, spans, number)) for number in range(len(LANGUAGES))]

    crowd = []
    for part, name in PARTS.items():
        crowd.append([name, "simulated", *by_language("crowd", part, True)])
        crowd.append([name, "the paper", *(f"{value:.1f}" for value in CROWD_ACCURACY[part])])
    scorings = [(m, label, spans) for label, spans in SCORINGS.items() for m in METHODS]
    methods = [
        [m, label, *(spread(accuracy(m, part, spans)) for part in PARTS)]
        for m, label, spans in scorings
    ]
    languages = [[m, label, *by_language(m, "overall", spans)] for m, label, spans in scorings]
    ours, gains = accuracy("paper", "overall", True), []
    for method, reported in GAINS.items():
        for spans in (False, True) if method in OPTION_ALONE else (True,):
            theirs = accuracy(method, "overall", spans)
            as_in_paper = spans != (method in OPTION_ALONE)
            scoring = next(label for label in SCORINGS if SCORINGS[label] == spans)
            figures = [spread(ours - theirs), spread(100 * (ours / theirs - 1))]
            gains.append([method, scoring, *figures, f"{reported:g}" if as_in_paper else ""])
    return [
        table("Table 1: single answers right, %", ["Tasks", "Source", *LANGUAGES], crowd),
        table(
            "Table 2: results right, % (simulated)", ["Method", "Scoring", *PARTS.values()], methods
        ),
        table(
            "The bias-aware EM's overall gain (the paper does not say if its % is relative)",
            ["Over", "Its scoring", "Simulated, points", "Simulated, relative %", "The paper, %"],
            gains,
        ),
        table(
            "Table 3: overall, by language, % (simulated)",
            ["Method", "Scoring", *LANGUAGES],
            languages,
        ),
    ]


def spammers(runs: list[Run]) -> str:
    flags = [(run.gold_spam > SPAMMER, run.fits["paper"].spam > SPAMMER) for run in runs]
    rows = [
        ["Spammers by gold", spread([true.sum() for true, _ in flags]), str(SPAMMERS)],
        [
            "Of those, found by the EM",
            spread([(a & b).sum() for a, b in flags]),
            str(SPAMMERS_FOUND),
        ],
        ["Others taken for spammers", spread([(~a & b).sum() for a, b in flags]), ""],
    ]
    return table(
        f"Figure 3: workers whose spam is above {SPAMMER}", ["", "Simulated", "The paper"], rows
    )


def draw_figure(run: Run, path: Path) -> None:
    """Workers' spam and bias from gold and from the EM, coloured by the EM's verdict."""
    fit = run.fits["paper"]
    flagged, true = fit.spam > SPAMMER, run.gold_spam > SPAMMER
    figure = Figure(figsize=(9, 4.8), layout="constrained")
    panels = {
        "From gold": (run.gold_spam, run.gold_bias),
        "Estimated by the EM": (fit.spam, fit.bias),
    }
    for axes, (title, (spam, bias)) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for kind, colour, name in (
            (~flagged, "#0072b2", "honest"),
            (flagged, "#d55e00", "a spammer"),
        ):
            axes.scatter(spam[kind], bias[kind], s=22, c=colour, label=f"The EM says {name}")
        axes.axvline(SPAMMER, color="grey", linestyle=":")
        axes.set(title=title, xlabel="Spam ε", ylabel="Bias β", xlim=(0, 1), ylim=(0, 1))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.suptitle(
        f"Simulated workers: the EM finds {(flagged & true).sum()} of {true.sum()} spammers "
        f"(the paper: {SPAMMERS_FOUND} of {SPAMMERS})"
    )
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crowd", choices=CROWDS, default="paper")
    parser.add_argument("--runs", type=int, default=30, help="how many studies to simulate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--output", type=Path, default=Path("keyword-paper"))
    options = parser.parse_args()

    rng = np.random.default_rng(options.seed)
    runs = [simulate(CROWDS[options.crowd], rng) for _ in range(options.runs)]
    heading = (
        f"# The keyword study, simulated\n\nMean ± standard deviation over {len(runs)} studies "
        f"with the `{options.crowd}` crowd. Of the paper's Tables 2 and 3 we have the gains alone."
    )
    text = "\n\n".join([heading, *tables(runs), spammers(runs)])
    options.output.mkdir(parents=True, exist_ok=True)
    (options.output / "tables.md").write_text(f"{text}\n", "utf-8")
    draw_figure(runs[0], options.output / "figure3.png")
    print(f"{text}\n\nWrote tables.md and figure3.png (the first study) to {options.output}")


if __name__ == "__main__":
    main()
