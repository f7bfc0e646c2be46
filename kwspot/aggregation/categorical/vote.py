"""Majority vote."""

from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
import pandas as pd

from kwspot.aggregation.categorical.base import Aggregator
from kwspot.aggregation.categorical.table import LabelTable
from kwspot.aggregation.records import Floats
from kwspot.errors import KwspotError


@dataclass(eq=False)
class MajorityVote(Aggregator):
    """Each task gets its most frequent label; `probas_` holds the shares of the votes.

    Given `skills`, a Series by worker, each vote has that weight. A worker who is not in it is an
    "error", is left out ("ignore"), or has `default_skill` ("value"), as `on_missing_skill` says.

    Attributes:
        skills_: the share of each worker's answers that agree with `labels_`.
    """

    default_skill: float | None = None
    on_missing_skill: Literal["error", "ignore", "value"] = "error"
    skills_: pd.Series = field(init=False, repr=False)

    # As in Crowd-Kit, the second argument of a vote is the skills.
    def fit(  # type: ignore[override]
        self,
        data: pd.DataFrame,
        skills: pd.Series | None = None,
        *,
        true_labels: pd.Series | None = None,
    ) -> Self:
        return self.fit_table(LabelTable(data, true_labels), skills)

    def fit_predict(  # type: ignore[override]
        self,
        data: pd.DataFrame,
        skills: pd.Series | None = None,
        *,
        true_labels: pd.Series | None = None,
    ) -> pd.Series:
        return self.fit(data, skills, true_labels=true_labels).labels_

    def fit_predict_proba(  # type: ignore[override]
        self,
        data: pd.DataFrame,
        skills: pd.Series | None = None,
        *,
        true_labels: pd.Series | None = None,
    ) -> pd.DataFrame:
        return self.fit(data, skills, true_labels=true_labels).probas_

    def fit_table(self, table: LabelTable, skills: pd.Series | None = None) -> Self:
        weights = None if skills is None else self._weights(skills.reindex(table.workers))
        self._decide(table, table.vote_shares(weights))
        self.skills_ = table.grades(self.labels_)["agreement"].rename("skill")
        return self

    def _weights(self, skills: pd.Series) -> Floats:
        stand_in = {"ignore": 0.0, "value": self.default_skill}.get(self.on_missing_skill)
        if stand_in is not None:
            skills = skills.fillna(stand_in)
        if len(unusable := skills.index[~skills.between(0, np.inf, inclusive="left")]):
            raise KwspotError(
                f"worker {unusable[0]} needs a skill of 0 or more; give one, or set "
                "on_missing_skill='ignore', or on_missing_skill='value' and a default_skill"
            )
        return skills.to_numpy(float)
