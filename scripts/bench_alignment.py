"""Measure the aligner and the checking of text on recorded speech."""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pysubs2
from scipy.stats import mannwhitneyu

from kwspot.audio.clips import open_audio, write_clip
from kwspot.audio.decode import duration
from kwspot.errors import InputError
from kwspot.files.textgrids import read_words
from kwspot.tasks.sources import find_sources
from kwspot.tasks.timing import Correction
from kwspot.tasks.utterances import cut_utterances
from kwspot.tasks.word_times import align
from kwspot.terms import SAMPLE_RATE

# Faults put into subtitles: a time t becomes rate * t + offset.
FAULTS = {"4 s late": (4, 1), "2.5 s early": (-2.5, 1), "25 to 23.976 fps": (0, 25025 / 24000)}


def table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()


def samples_of(path):
    with open_audio(path) as audio:
        return audio.read(0, audio.duration)


def variants(folder, language, work):
    """(name, folder of recordings, true spans) for clean, noisy and joined copies of a set."""
    sources = find_sources([folder / "audio"], language=language)
    clips = [samples_of(source.path) for source in sources]
    truths = [
        np.array([word[:2] for word in read_words(folder / "gold" / f"{source.name}.TextGrid")])
        for source in sources
    ]
    yield "clean", folder / "audio", np.concatenate(truths)

    rng = np.random.default_rng(0)
    for source, clip in zip(sources, clips, strict=True):
        noisy = clip + rng.normal(0, clip.std() / 10**0.5, len(clip))
        write_clip(work / "noisy" / f"{source.name}.wav", noisy / 2)
        (work / "noisy" / f"{source.name}.txt").write_text(source.text, "utf-8")
    yield "white noise, 10 dB SNR", work / "noisy", np.concatenate(truths)

    write_clip(work / "joined/all.wav", np.concatenate(clips))
    (work / "joined/all.txt").write_text(" ".join(source.text for source in sources), "utf-8")
    starts = np.cumsum([0, *map(len, clips[:-1])]) / SAMPLE_RATE
    shifted = [truth + start for truth, start in zip(truths, starts, strict=True)]
    yield "joined into one file", work / "joined", np.concatenate(shifted)


def word_times(speech, work, aligners):
    for language in ("ru", "en"):
        for name, folder, truth in variants(
            speech / "word_times" / language, language, work / language
        ):
            seconds = sum(duration(each.path) for each in find_sources([folder], language=language))
            for aligner in aligners:
                began = time.process_time()
                aligned = align(folder, work / "grids", language=language, aligner=aligner)
                speed = seconds / (time.process_time() - began)
                words = [word for grid in aligned.textgrids.values() for word in grid]
                assert len(words) == len(truth), aligned.skipped
                spans = np.array([(word.start, word.end) for word in words])
                low, high = np.minimum(spans, truth), np.maximum(spans, truth)
                right = (low[:, 1] - high[:, 0]) / (high[:, 1] - low[:, 0]) >= 0.5
                sure = np.array([word.confidence for word in words])
                pairs = right.sum() * (~right).sum()
                auc = f"{mannwhitneyu(sure[right], sure[~right])[0] / pairs:.2f}" if pairs else "-"
                error = f"{1000 * np.median(high - low):.0f} ms"
                yield (
                    f"{language}, {name}",
                    aligner,
                    f"{right.mean():.1%}",
                    error,
                    auc,
                    f"{speed:.0f}x",
                )


def cut(source, work):
    try:
        return cut_utterances(source, work / "clips")
    except InputError:
        return None


def sentences(speech, work):
    """Each Common Voice clip with its own sentence, then with the next clip's."""
    for folder in sorted((speech / "common_voice").iterdir()):
        sources = find_sources([folder])
        others = [*sources[1:], sources[0]]
        wrong = [replace(a, text=b.text) for a, b in zip(sources, others, strict=True)]
        kept = (sum(bool(cut(source, work)) for source in each) for each in (sources, wrong))
        yield folder.name, len(sources), *kept


def talks(speech, work):
    """The subtitled talks, and unseen ones made alike from the Common Voice clips."""
    yield from (("seen in training", source) for source in find_sources([speech / "subtitled"]))
    for language in ("ar", "de", "hi", "ru"):
        sources = find_sources([speech / "common_voice" / language])
        clips = [np.pad(samples_of(source.path), (0, 4_800)) for source in sources]
        edges = np.cumsum([0, *map(len, clips)]) * 1000 // SAMPLE_RATE
        cues = pysubs2.SSAFile()
        for source, start, end in zip(sources, edges, edges[1:], strict=False):
            cues.append(pysubs2.SSAEvent(int(start), int(end) - 300, text=source.text))
        write_clip(work / f"talk.{language}.wav", np.concatenate(clips))
        cues.save(work / f"talk.{language}.srt")
        yield "unseen", find_sources([work / f"talk.{language}.wav"])[0]


def subtitles(speech, work):
    for kind, source in talks(speech, work):
        began = time.process_time()
        clean = cut(source, work)
        speed = clean.duration / (time.process_time() - began)
        cues = pysubs2.load(source.subtitles)
        errors, edited = [], replace(source, subtitles=work / "edited.srt")
        for offset, rate in FAULTS.values():
            faulty = pysubs2.load(source.subtitles)
            for cue in faulty:
                cue.start, cue.end = (int(rate * t + 1000 * offset) for t in (cue.start, cue.end))
            faulty.save(edited.subtitles)
            correction = cut(edited, work).correction or Correction()
            ends = np.array([0, clean.duration])
            errors.append(f"{abs(correction.apply(rate * ends + offset) - ends).max():.2f} s")
        for cue, text in zip(cues, np.roll([cue.text for cue in cues], 1), strict=True):
            cue.text = str(text)
        cues.save(edited.subtitles)
        kept = f"{len(cues) - len(clean.skipped)} of {len(cues)}"
        verdict = "accepted" if cut(edited, work) else "refused"
        yield (
            f"{source.language}, {kind}",
            kept,
            "yes" if clean.correction else "no",
            *errors,
            verdict,
            f"{speed:.0f}x",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--ctc", action="store_true", help="also run the CTC aligner")
    options = parser.parse_args()
    speech, aligners = options.shared / "speech", ["dtw", "ctc"][: 1 + options.ctc]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        header = ["Speech", "Aligner", "IoU ≥ 0.5", "Boundary error", "Confidence AUC", "Speed"]
        table(header, word_times(speech, work, aligners))
        table(["Language", "Clips", "Kept, own text", "Kept, wrong text"], sentences(speech, work))
        header = ["Talk", "Cues kept", "Retimed", *FAULTS, "Text one cue off", "Speed"]
        table(header, subtitles(speech, work))


if __name__ == "__main__":
    main()
