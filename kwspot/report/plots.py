"""The review plot of one task.

It is bars, two pictures and some labels, so it is drawn straight with Pillow: that needs no lock
in a server, and spares each plot the laying out of a figure.
"""

import io
from functools import cache, lru_cache
from importlib.util import find_spec
from math import isnan
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageColor, ImageDraw, ImageFont

from kwspot.audio.clips import read_clip
from kwspot.study.cases import Case, Label, Mark
from kwspot.terms import NONE, NONE_OF_ABOVE, SAMPLE_RATE

# Okabe and Ito's colours, which the colour-blind can tell apart, then some of Paul Tol's.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#999933")
INK, GREY, RULE = "#1c2430", "#667085", "#e4e7ec"

# In pixels. The clip's time runs from LEFT to RIGHT.
WIDTH, LEFT, RIGHT = 1200, 190, 1130
_ROW, _WAVE, _SPECTRUM = 22, 80, 120
_HEAD, _SOUND, _FOOT = 36, _WAVE + _SPECTRUM + 8, 2 * _ROW + 14
_MOST_ROWS = 30  # more marks than this share the same height, and go without labels

_WINDOW, _FFT, _TOP_HZ, _RANGE_DB = 128, 256, 6000, 60


def colour_of(choice: int) -> str:
    return GREY if choice == NONE else COLOURS[choice % len(COLOURS)]


def height_of(case: Case) -> int:
    """A page that knows it does not jump as the plots load."""
    marks = sum(mark.choice != NONE for mark in case.marks)
    rows = 1 + (case.gold is not None) + min(marks, _MOST_ROWS)
    return _HEAD + (_SOUND if case.clip else 0) + rows * _ROW + 8 + _FOOT


def plot_case(case: Case) -> bytes:
    """A PNG: waveform, spectrogram, the result, gold, each worker's mark and the "none" count."""
    marks = [mark for mark in case.marks if mark.choice != NONE]
    nones = [mark for mark in case.marks if mark.choice == NONE]
    plot = _Plot(case)
    top, sound, bottom = _HEAD, _SOUND if case.clip else 0, plot.image.height - _FOOT

    plot.text(10, 18, f"{_drawable(case.name, 'Task', 60)}  ({case.language})", bold=True)
    if case.simulated:
        plot.text(WIDTH - 10, 18, "Simulated answers", colour="#b54708", align=1, bold=True)
    plot.axis(top + sound, bottom)
    if case.clip:
        plot.sound(read_clip(case.clip), top)
    y = top + sound
    plot.text(WIDTH - 10, y + _ROW // 2, case.sureness, align=1, bold=True)
    verdicts = [(case.review.title() or "Result", case.result), (case.gold_name, case.gold)]
    for dashed, (name, label) in enumerate(verdicts):
        if label:
            plot.verdict(name, label, y, sound=range(top, top + sound), dashed=bool(dashed))
            y += _ROW
    plot.draw.line((10, y + 2, WIDTH - 10, y + 2), fill=RULE)
    step = _ROW * min(1, _MOST_ROWS / max(len(marks), 1))
    for row, mark in enumerate(marks):
        plot.mark(mark, y + 6 + row * step, step)
    plot.nones(nones, bottom + _ROW + 6)

    png = io.BytesIO()
    # Encoding is most of a plot's cost; with a palette it is quicker, and a third of the size.
    plot.image.quantize(method=Image.Quantize.FASTOCTREE).save(png, "PNG", compress_level=1)
    return png.getvalue()


class _Plot:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.image = Image.new("RGB", (WIDTH, height_of(case)), "white")
        self.draw = ImageDraw.Draw(self.image, "RGBA")

    def x(self, time: float) -> int:
        return LEFT + round((RIGHT - LEFT) * time / self.case.duration)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        colour: str = INK,
        align: float = 0,
        bold: bool = False,
    ) -> None:
        """`y` is the text's middle; `align` runs from 0 (`x` is its left) to 1 (its right)."""
        mask = _lettering(text, bold)
        self.image.paste(colour, (round(x - align * mask.width), round(y - mask.height / 2)), mask)

    def word(self, choice: int) -> str:
        if choice == NONE:
            return NONE_OF_ABOVE
        return _drawable(self.case.options[choice], f"option {choice + 1}", 18)

    def axis(self, top: int, bottom: int) -> None:
        duration = self.case.duration
        steps = np.outer(10.0 ** np.arange(-2, 6), (1, 2, 5)).ravel()
        step = steps[np.searchsorted(steps, duration / 12)]
        for time in np.arange(0, duration + 1e-9, step):
            self.draw.line((self.x(time), top, self.x(time), bottom), fill=RULE)
            self.text(self.x(time), bottom + 11, f"{time:g} s", colour=GREY, align=0.5)

    def sound(self, samples: np.ndarray, top: int) -> None:
        self.image.paste("#475467", (LEFT, top), _waveform(samples))
        self.image.paste(_spectrogram(samples), (LEFT, top + _WAVE))
        for y, name in ((9, f"{_TOP_HZ // 1000} kHz"), (_SPECTRUM - 9, "0")):
            self.text(LEFT - 8, top + _WAVE + y, name, colour=GREY, align=1)

    def verdict(self, name: str, label: Label, y: int, *, sound: range, dashed: bool) -> None:
        """A row for the result or gold, with its edges drawn on the `sound` rows too."""
        colour, middle = colour_of(label.choice), y + _ROW // 2
        self.text(LEFT - 8, middle, name, align=1, bold=True)
        word = self.word(label.choice)
        if not label.located:
            said = word if label.choice == NONE else f"{word}: present, but never located"
            self.text(LEFT + 8, middle, said, colour=colour, bold=True)
            return
        left, right = self.x(label.start), self.x(label.end)
        if not dashed:
            self.draw.rectangle((left, sound.start, right, sound.stop), fill=_shade(colour, 0.14))
        for x in (left, right):
            for dash in sound[::10]:
                ends = (x, dash, x, dash + (4 if dashed else 10))
                self.draw.line(ends, fill=INK if dashed else colour, width=2)
        self.draw.rectangle((left, y + 3, right, y + _ROW - 3), colour, INK, 2 * dashed)
        if RIGHT - right > 180 or left - LEFT > 180:
            after = RIGHT - right > 180
            x = right + 8 if after else left - 8
            self.text(x, middle, word, colour=colour, align=not after, bold=True)
        else:
            self.text((left + right) / 2, middle, word, colour="white", align=0.5, bold=True)

    def mark(self, mark: Mark, y: float, height: float) -> None:
        gap = height // 6
        self._swatch(mark, self.x(mark.start), y + gap, self.x(mark.end), y + height - gap)
        if height == _ROW:
            middle = y + _ROW // 2
            self.text(
                LEFT - 8, middle, self.word(mark.choice), colour=colour_of(mark.choice), align=1
            )
            if not isnan(mark.trust):
                self.text(WIDTH - 10, middle, f"{mark.trust:.0%}", colour=GREY, align=1)

    def nones(self, nones: list[Mark], y: int) -> None:
        """A square for each worker who heard none of the words."""
        middle = y + _ROW // 2
        self.text(LEFT - 8, middle, NONE_OF_ABOVE, colour=GREY, align=1)
        step = min(_ROW, 400 / max(len(nones), 1))
        for number, mark in enumerate(nones):
            x = LEFT + number * step
            self._swatch(mark, x, y + 3, x + 0.75 * step, y + _ROW - 3)
        count = f"{len(nones)} of {len(self.case.marks)} answers"
        self.text(LEFT + len(nones) * step + 4, middle, count)
        key = "A darker mark, with a higher %, is a more trusted worker's"
        self.text(WIDTH - 10, middle, key, colour=GREY, align=1)

    def _swatch(self, mark: Mark, *box: float) -> None:
        colour = colour_of(mark.choice)
        trust = 0.5 if isnan(mark.trust) else mark.trust
        self.draw.rectangle(box, _shade(colour, 0.05 + 0.95 * trust), _shade(colour, 0.6))


def _shade(colour: str, strength: float) -> tuple[int, ...]:
    return (*ImageColor.getrgb(colour), round(255 * strength))


def _drawable(text: str, otherwise: str, longest: int) -> str:
    """The font has Latin, Greek and Cyrillic. Other scripts are left to the page."""
    if not text.isprintable() or any("\u0530" <= c < "\u1e00" or c > "\u2026" for c in text):
        return otherwise
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


@cache
def _font(bold: bool) -> ImageFont.FreeTypeFont:
    """matplotlib's own font, found without the cost of importing matplotlib."""
    spec = find_spec("matplotlib")
    fonts = Path(str(spec and spec.origin)).parent / "mpl-data/fonts/ttf"
    return ImageFont.truetype(fonts / f"DejaVuSans{'-Bold' if bold else ''}.ttf", 14)


@lru_cache(maxsize=2048)
def _lettering(text: str, bold: bool) -> Image.Image:
    """Text as a mask. Most labels recur from plot to plot, and rendering them is the slow part."""
    mask = Image.new("L", (round(_font(bold).getlength(text)) + 2, 20))
    ImageDraw.Draw(mask).text((1, 10), text, fill=255, font=_font(bold), anchor="lm")
    return mask


def _columns(samples: np.ndarray) -> np.ndarray:
    """The first sample under each column of pixels."""
    return np.arange(RIGHT - LEFT) * len(samples) // (RIGHT - LEFT)


def _waveform(samples: np.ndarray) -> Image.Image:
    scaled = samples * (_WAVE / 2 - 2) / max(np.abs(samples).max(), 1e-3)
    low, high = (edge.reduceat(scaled, _columns(samples)) for edge in (np.minimum, np.maximum))
    level = _WAVE // 2 - np.arange(_WAVE)[:, None]
    return Image.fromarray((level >= low - 0.5) & (level <= high + 0.5))


def _spectrogram(samples: np.ndarray) -> Image.Image:
    """Wide-band, pre-emphasised and dark where loud, as phoneticians know it from Praat."""
    emphasised = np.pad(samples[1:] - 0.97 * samples[:-1], _WINDOW // 2)
    frames = sliding_window_view(emphasised, _WINDOW)[_columns(samples)] * np.hanning(_WINDOW)
    power = np.abs(np.fft.rfft(frames, _FFT)[:, : _FFT * _TOP_HZ // SAMPLE_RATE])
    below = 20 * np.log10(max(power.max(), 1e-2) / (power + 1e-9))
    shades = (255 * np.clip(below / _RANGE_DB, 0, 1)).astype(np.uint8)
    return Image.fromarray(shades.T[::-1]).resize(
        (RIGHT - LEFT, _SPECTRUM), Image.Resampling.BILINEAR
    )
