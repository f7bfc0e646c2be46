"""Lay a recording's subtitles or transcript over its audio, a cue or a few seconds at a time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np

from kwspot.audio import pauses
from kwspot.audio.alignment import LONGEST, SPOKEN, Alignment, align_clip
from kwspot.audio.clips import Audio
from kwspot.audio.rendering import render
from kwspot.audio.tracking import track
from kwspot.errors import InputError
from kwspot.tasks.skips import OnSkip, Skip
from kwspot.tasks.sources import Source
from kwspot.tasks.spelling.romanize import pronounceable, voice_for
from kwspot.tasks.subtitles import read_cues
from kwspot.tasks.timing import MAX_OFFSET, Correction, Probe, find_correction
from kwspot.tasks.words import split_words
from kwspot.terms import Progress, no_progress

NOT_SAID = "the text is not what is said"
PAST_THE_END = "lies past the end of the audio"

_BRIEF, _SINGLE = 1.5, 15.0  # seconds
_PROBES = 40
_PADS = (0.5, 2.0)  # seconds around a cue to look in, at first and if that fails
_USUAL = 0.25  # the share of its neighbours' match that a passage needs
_FASTEST = 60  # letters a second; nobody says more, so such a text is not even rendered
_LONGEST_WORD = 100  # letters
_SILENT = 10 ** (-66 / 20)  # of full scale

# Another aligner: from a clip and its words to `align_clip`'s guide.
Guide = Callable[[np.ndarray, Sequence[str], str], np.ndarray]


class NotSaidError(InputError):
    """So little of a text is said that it must belong to another recording."""


@dataclass(frozen=True)
class Passage:
    """Words that the text puts between two times. Once aligned, the times are those of `heard`."""

    start: float
    end: float
    words: tuple[str, ...]
    written: tuple[str, ...]  # each word with the punctuation and space after it
    row: int | None = None
    heard: Alignment | None = None  # in the recording's time


def read_passages(source: Source, audio: Audio, on_skip: OnSkip) -> list[Passage]:
    """The source's text as it is timed: a passage a cue, or one for a whole transcript."""
    if source.subtitles:
        cues = read_cues(source.subtitles, encoding=source.encoding, on_skip=on_skip)
        texts: list[tuple[float, float, str, int | None]]
        texts = [(cue.start, cue.end, cue.text, cue.row) for cue in cues]
    elif len(source.text or "") > _FASTEST * max(2 * audio.duration, LONGEST):
        cause = f"is far too long to be said in {audio.duration:.0f} s. Give only the spoken words."
        raise InputError(source.told_in, cause, source.row)
    else:
        texts = [(0, audio.duration, source.text or "", source.row)]
    passages = []
    for start, end, text, row in texts:
        if words := split_words(text, source.language):
            passages.append(Passage(start, end, tuple(words), _written(text, words), row))
        else:
            on_skip(skip(source, "holds no speech", row))
    if not passages:
        raise InputError(source.told_in, "holds no words", source.row)
    return passages


def check_audible(audio: Audio) -> None:
    """Refuse a recording in which nothing can be heard."""
    if audio.peak < _SILENT:
        raise InputError(audio.path, "is silent. Check that the right track was exported.")


def is_single(source: Source, audio: Audio) -> bool:
    """Whether the recording is one utterance as it stands: short, and without subtitles."""
    return not source.subtitles and audio.duration <= _SINGLE


def past_the_end(source: Source, audio: Audio) -> InputError:
    """The error for subtitles that all come after the audio."""
    cause = (
        f"every cue {PAST_THE_END} ({audio.duration:.1f} s). Check that the two belong together."
    )
    return InputError(source.told_in, cause)


def skip(source: Source, cause: str, row: int | None, time: float | None = None) -> Skip:
    """Name a piece of the source's text by its row or, if it has none, by its time."""
    return Skip(source.told_in, cause, row, time if row is None else None)


class Listener:
    """Aligns one recording's passages. `correction` is known once `align` has run."""

    def __init__(self, source: Source, audio: Audio, *, guide: Guide | None = None) -> None:
        self.source, self.audio, self.guide = source, audio, guide
        self.voice = voice_for(source.language)
        self.correction: Correction | None = None
        self._matches: deque[float] = deque(maxlen=15)  # of the latest passages found

    @property
    def spoken(self) -> float:
        """The match from which words are taken to be said here."""
        if self.voice != self.source.language:
            return SPOKEN - 0.9  # a stand-in is further from the speech, even if the text is right
        # In clear speech, a match that would do in noise is only luck.
        return max(SPOKEN, _USUAL * median(self._matches)) if len(self._matches) > 2 else SPOKEN

    def align(
        self, passages: Sequence[Passage], on_skip: OnSkip, progress: Progress = no_progress
    ) -> list[list[Passage]]:
        """The passages that are said, aligned, in runs between those that are not.

        Raises NotSaidError, and reports no single passage, if hardly any are.
        """
        if self.source.subtitles:
            passages = self._corrected(_joined(passages))
        runs: list[list[Passage]] = [[]]
        skipped = []
        free, missed = 0.0, 0  # where the last word ended; words that are not said
        for passage in (piece for whole in passages for piece in self._pieces(whole)):
            progress("Seconds aligned", int(free), int(self.audio.duration))
            if passage.start >= self.audio.duration:
                skipped.append(skip(self.source, PAST_THE_END, passage.row))
            elif found := self._find(passage, free):
                runs[-1].append(found)
                free = found.end
            else:
                skipped.append(skip(self.source, NOT_SAID, passage.row, passage.start))
                missed += len(passage.words)
                runs.append([])
        if missed > 3 * sum(len(passage.words) for run in runs for passage in run):
            raise self._refusal()
        if not any(runs):
            raise past_the_end(self.source, self.audio)
        for each in skipped:
            on_skip(each)
        return [run for run in runs if run]

    def hear(self, words: Sequence[str], start: float, end: float) -> Alignment | None:
        """Align words with one stretch of the recording, however badly they fit it."""
        if sum(map(len, words)) > _FASTEST * (end - start):
            return None
        start = round(max(start, 0), 2)
        samples = self.audio.read(start, end)
        guide = self.guide(samples, words, self.source.language) if self.guide else None
        heard = align_clip(samples, self._render(words), guide=guide)
        return heard and replace(heard, spans=heard.spans + start)

    def _find(self, passage: Passage, free: float) -> Passage | None:
        best = None
        for pad in _PADS:
            start, end = max(passage.start - pad, free), min(passage.end + pad, self.audio.duration)
            heard = self.hear(passage.words, start, end)
            if heard and heard.match >= self.spoken:
                first, last = heard.spans[0, 0], heard.spans[-1, 1]
                best = replace(passage, start=first, end=last, heard=heard)
                if passage.start - pad + 0.05 < first and last < passage.end + pad - 0.05:
                    break
            if start <= free and end >= self.audio.duration:
                break
        if best and best.heard:
            self._matches.append(best.heard.match)
        return best

    def _corrected(self, passages: Sequence[Passage]) -> Sequence[Passage]:
        # Short cues fit too many places, and long ones cost too much.
        brief = [each for each in passages if each.end - each.start < 15 and len(each.words) < 60]
        telling = [each for each in brief if sum(map(len, each.words)) >= 15]
        pool = telling if len(telling) > len(brief) / 4 else brief
        sample = np.linspace(0, len(pool) - 1, min(len(pool), _PROBES)).round().astype(int)
        probes = [
            Probe(pool[at].start, pool[at].end, self._render(pool[at].words)) for at in sample
        ]
        self.correction = fix = find_correction(self.audio, probes) if probes else None
        if not fix:
            return passages
        return [
            replace(each, start=fix.apply(each.start), end=fix.apply(each.end)) for each in passages
        ]

    def _pieces(self, passage: Passage) -> Iterator[Passage]:
        """Break a passage that is too long to align at once into phrases of a few seconds."""
        start, end = max(passage.start, 0), min(passage.end, self.audio.duration)
        if end - start <= LONGEST / 2:
            yield passage
            return
        spans = track(self.audio, start, end, self._spoken(passage.words), self.voice)
        lost = np.isnan(spans[:, 0])
        for first, stop in pairwise([0, *np.flatnonzero(np.diff(lost)) + 1, len(spans)]):
            if lost[first]:
                # Tracking is wary, so these get one more chance, after the words before them.
                after = spans[first - 1, 1] if first else start
                before = spans[stop, 0] if stop < len(spans) else end
                yield _part(passage, first, stop, after, min(before, after + LONGEST))
            else:
                run = spans[first:stop]
                for part in pauses.group(run, pauses.gaps(run) > 0.3):
                    times = run[part.start, 0], run[part.stop - 1, 1]
                    yield _part(passage, first + part.start, first + part.stop, *times)

    def _spoken(self, words: Sequence[str]) -> list[str]:
        return [pronounceable(word[:_LONGEST_WORD], self.source.language) for word in words]

    def _render(self, words: Sequence[str]) -> list[np.ndarray]:
        return render(self._spoken(words), self.voice)

    def _refusal(self) -> NotSaidError:
        source = self.source
        if source.row is not None:  # one of many in a table
            return NotSaidError(source.told_in, f"{NOT_SAID}.", source.row)
        timing = f", or over {MAX_OFFSET} s out of step" if source.subtitles else ""
        return NotSaidError(
            source.told_in,
            f"{NOT_SAID} in {source.path.name}: it does not match the speech. It may be a "
            f"translation, another recording's text or in the wrong language{timing}. "
            "Give the spoken words.",
        )


def _joined(passages: Sequence[Passage]) -> list[Passage]:
    """Add to each brief cue the one that follows it closely: a word or two prove too little."""
    joined = list(passages[:1])
    for new in passages[1:]:
        old = joined[-1]
        if old.end - old.start < _BRIEF and new.start - old.end < _PADS[0]:
            words, written = old.words + new.words, old.written + new.written
            joined[-1] = Passage(old.start, max(old.end, new.end), words, written, old.row)
        else:
            joined.append(new)
    return joined


def _part(passage: Passage, first: int, stop: int, start: float, end: float) -> Passage:
    return Passage(start, end, passage.words[first:stop], passage.written[first:stop], passage.row)


def _written(text: str, words: Sequence[str]) -> tuple[str, ...]:
    """Cut `text` before each word, or give the bare words if splitting has respelled any."""
    text, starts, end = f"{text} ", [], 0
    for word in words:
        if (start := text.find(word, end, end + 200)) < 0:
            return tuple(f"{word} " for word in words)
        starts.append(start)
        end = start + len(word)
    return tuple(text[a:b] for a, b in pairwise([0, *starts[1:], None]))
