"""The tiers that Praat and ELAN show for a recording."""

from kwspot.export.findings import Recording
from kwspot.files.textgrids import Interval


def tiers_of(recording: Recording, notice: str) -> dict[str, list[Interval]]:
    """Four tiers and the notice always; the others where they have something to show."""
    found = recording.keywords
    occasional = {
        "review": [(k.start, k.end, f"{k.review} by the owner") for k in found if k.review],
        "not located": [
            (k.start, k.end, f"somewhere here: {k.word} ({k.spelling})")
            for k in recording.unlocated
        ],
        **dict(sorted(recording.marks.items())),
    }
    return {
        "keyword": [(k.start, k.end, k.word) for k in found],
        "spelling": [(k.start, k.end, k.spelling) for k in found],
        "confidence": [(k.start, k.end, f"{k.confidence:.3f}") for k in found],
        "utterance": recording.utterances,
        **{name: spans for name, spans in occasional.items() if spans},
        "note": [(0, recording.duration, notice)],
    }
