"""Label Studio's JSON export, for tasks that `export --format label-studio` wrote."""

import json
import unicodedata
from pathlib import Path
from typing import Any

import pandas as pd

from kwspot.errors import InputError
from kwspot.files.text import read_text
from kwspot.study.intake import Batch


def read_label_studio(path: Path, *, encoding: str | None) -> Batch:
    """One answer for each annotation that was not skipped."""
    try:
        items = json.loads(read_text(path, encoding=encoding))
    except json.JSONDecodeError as error:
        cause = f"this is not whole JSON ({error.msg}). Export it again."
        raise InputError(path, cause, error.lineno) from error
    except RecursionError as error:
        raise InputError(path, "this is nested too deeply to be Label Studio's export.") from error
    rows, places, cancelled = [], [], 0
    try:
        for number, item in enumerate(items, start=1):
            for order, annotation in enumerate(item["annotations"], start=1):
                if annotation.get("was_cancelled"):
                    cancelled += 1
                    continue
                rows.append(_answer(item["data"], annotation))
                places.append(f"item {number}, annotation {order}")
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            path,
            "this is not Label Studio's export of a study's tasks: each item needs data.task_id "
            "and annotations. Export as JSON, not JSON-MIN.",
        ) from error
    columns = ["task", "worker", "word", "start", "end", "position", "fault"]
    table = pd.DataFrame(rows, places, columns, dtype=object)
    return Batch(path, table, discarded=cancelled)


def _answer(data: dict[str, Any], annotation: dict[str, Any]) -> list[str]:
    values = [(part["type"], part.get("value", {})) for part in annotation["result"]]
    words = [word for kind, value in values if kind == "choices" for word in value["choices"]]
    spans = [(value["start"], value["end"]) for kind, value in values if kind == "labels"]
    word, span = words[0] if words else "", spans[0] if spans else ("", "")
    fault = ""
    if len(words) > 1 or len(spans) > 1:
        fault = f"an answer has one word and one span, not {len(words)} and {len(spans)}"
    # A number in most exports, an object with the number and an address in some.
    who = annotation["completed_by"]
    who = who["id"] if isinstance(who, dict) else who
    shown = [option["value"] for option in data.get("options", [])]
    position = shown.index(word) if word in shown else ""
    worker = "" if who is None else f"label-studio-{who}"
    cells = [data["task_id"], worker, word, *span, position, fault]
    return [unicodedata.normalize("NFC", str(cell)).strip() for cell in cells]
