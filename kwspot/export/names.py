"""The formats' names, apart from their writers so that `--help` can list them at no cost."""

from typing import Literal

TableFormat = Literal["tasks", "answers", "results", "workers"]
KeywordFormat = Literal["textgrid", "elan", "audacity", "ctm", "lhotse", "nist", "clips"]
Format = Literal[TableFormat, KeywordFormat, "label-studio"]
