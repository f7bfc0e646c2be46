"""Studies whose results a test chooses, whatever the aggregators would say."""

import numpy as np
import pandas as pd

from kwspot.aggregation.records import Answers, Labels
from kwspot.study.rehearsal import store_rehearsal
from kwspot.study.results import current_results
from kwspot.study.store import Study


def set_results(study, results):
    """Store a (choice, start, end, confidence) for each task."""
    rows = pd.DataFrame(results, columns=["choice", "start", "end", "confidence"])
    with Study.open(study) as opened:
        answers = current_results(opened).tasks["answers"]
        opened.insert("results", rows.assign(task=rows.index, answers=answers), replace=True)
    return study


def rehearse(study):
    """Give each of the four tasks of `make_study` one simulated answer, which is right."""
    first = np.zeros(4, np.intp)
    truth = Labels(first, np.full(4, 0.5), np.full(4, 1.0))
    answers = Answers(np.arange(4), first, first, truth.start, truth.end, first, workers=1)
    with Study.open(study) as opened:
        store_rehearsal(opened, answers, truth, truth="made-up")
    return study
