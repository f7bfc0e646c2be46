"""Some rows of a record."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from kwspot.aggregation.records import Answers, Flags, Ints, Labels, Tasks

Record = TypeVar("Record", Tasks, Labels, Answers)


def take(record: Record, rows: Ints | Flags | slice) -> Record:
    """Those rows of each of the record's arrays."""
    return replace(record, **{k: v[rows] for k, v in vars(record).items() if np.ndim(v)})
