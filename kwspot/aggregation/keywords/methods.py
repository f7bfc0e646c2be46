"""The one entry point to every keyword method."""

from kwspot.aggregation.keywords.auto.model import fit_model
from kwspot.aggregation.keywords.baselines import fit_from_posterior, fit_multiclass, fit_vote
from kwspot.aggregation.keywords.layout import Layout
from kwspot.aggregation.keywords.paper import fit_paper
from kwspot.aggregation.records import Answers, Fit, Tasks
from kwspot.aggregation.slots import fit_slots
from kwspot.errors import KwspotError
from kwspot.terms import KeywordMethod

CLUSTERS = 10


def fit_keywords(tasks: Tasks, answers: Answers, *, method: KeywordMethod = "auto") -> Fit:
    """Give every task a label and a confidence, and every worker a spam rate and a bias.

    The result does not depend on the order of the answers or on how workers are numbered. Only
    `auto` looks at keys and aligned spans; pass `tasks.blind()` to keep them from it.
    """
    layout = Layout.of(tasks, answers)
    match method:
        case "auto":
            return fit_model(layout).results()
        case "paper":
            return fit_paper(layout)
        case "unbiased":
            return fit_paper(layout, biased=False)
        case "multiclass":
            return fit_multiclass(layout)
        case "vote":
            return fit_vote(layout)
        case "ds" | "wc":
            slots = fit_slots(tasks, answers, clusters=CLUSTERS if method == "wc" else None)
            return fit_from_posterior(layout, slots.probabilities)
    raise KwspotError(f"There is no method {method!r}.")
