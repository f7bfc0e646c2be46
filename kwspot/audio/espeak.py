"""eSpeak NG through ctypes: phonemes and speech, from the library that espeakng-loader ships.

The library keeps its state in C globals, so one lock guards every call. Its synthesiser also
carries pitch phase and flutter from one text into the next and has no call to reset them, so
`speak` loads the library afresh each time (a few milliseconds).
"""

import _ctypes
import ctypes
import os
import sys
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import espeakng_loader
import numpy as np
from numpy.typing import NDArray

from kwspot.errors import KwspotError
from kwspot.terms import SAMPLE_RATE

# Languages whose usual voice is not the file named after their code.
_VOICES = {"en": "en-US", "no": "nb", "sh": "hr", "zh": "cmn-Latn-pinyin"}

# From speak_lib.h.
_SYNCHRONOUS, _DONT_EXIT, _UTF8, _IPA, _RATE, _BY_CHARACTER = 2, 0x8000, 1, 2, 1, 1
_LAST_EVENT, _WORD_EVENT = 0, 1


@dataclass(frozen=True)
class WordEvent:
    """eSpeak began the word at `position` (an index into the text) at `time` seconds."""

    position: int
    time: float


@dataclass(frozen=True)
class Speech:
    """Mono samples in [-1, 1] at 16 kHz. A number may give several events, a short word none."""

    samples: NDArray[np.float32]
    words: tuple[WordEvent, ...]


def has_voice(language: str) -> bool:
    """Whether eSpeak speaks the language with this code."""
    return _VOICES.get(language, language) in _voice_files()


def phonemes(text: str, language: str) -> str:
    """The IPA of `text`, with stress marks and a space between words.

    Where eSpeak falls back on another language, it says so in brackets: `(en)wˈɜːd(ru)`.
    """
    buffer = ctypes.create_string_buffer(_encode(text))
    rest = ctypes.c_void_p(ctypes.addressof(buffer))
    clauses = []
    with _engine.lock:
        library = _engine.select(language)
        while rest.value:
            clauses.append(library.espeak_TextToPhonemes(ctypes.byref(rest), _UTF8, _IPA) or b"")
    return " ".join(b" ".join(clauses).decode(errors="replace").split())


def speak(text: str, language: str, *, words_per_minute: int = 175) -> Speech:
    """Synthesise `text`. The same arguments always give the same samples."""
    import soxr

    chunks: list[bytes] = []
    words: list[WordEvent] = []

    @_Callback
    def collect(wave: int | None, count: int, events: "ctypes._Pointer[_Event]") -> int:
        if wave:
            chunks.append(ctypes.string_at(wave, 2 * count))
        index = 0
        while (event := events[index]).type != _LAST_EVENT:
            if event.type == _WORD_EVENT:
                words.append(WordEvent(event.text_position - 1, event.audio_position / 1000))
            index += 1
        return 0

    data = _encode(text)
    with _engine.lock:
        _engine.unload()
        library = _engine.select(language)
        library.espeak_ng_SetRandSeed(ctypes.c_long(1))
        library.espeak_SetParameter(_RATE, words_per_minute, 0)
        library.espeak_SetSynthCallback(collect)
        size = ctypes.c_size_t(len(data) + 1)
        library.espeak_Synth(data, size, 0, _BY_CHARACTER, 0, _UTF8, None, None)
        rate = library.espeak_ng_GetSampleRate()
    samples = np.frombuffer(b"".join(chunks), np.int16).astype(np.float32) / 32768
    return Speech(soxr.resample(samples, rate, SAMPLE_RATE).clip(-1, 1), tuple(words))


class _Event(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("unique_identifier", ctypes.c_uint),
        ("text_position", ctypes.c_int),
        ("length", ctypes.c_int),
        ("audio_position", ctypes.c_int),
        ("sample", ctypes.c_int),
        ("user_data", ctypes.c_void_p),
        ("id", ctypes.c_char * 8),
    )


_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.POINTER(_Event))


class _Engine:
    """The loaded library and its current voice. Hold `lock` while using either."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._library: ctypes.CDLL | None = None
        self._language: str | None = None

    def select(self, language: str) -> ctypes.CDLL:
        if not has_voice(language):
            raise KwspotError(f"eSpeak NG has no voice for the language '{language}'.")
        if self._library is None:
            self._library = _load()
        if language != self._language:
            voice = _voice_files()[_VOICES.get(language, language)]
            if self._library.espeak_SetVoiceByName(os.fsencode(voice)):
                raise KwspotError(f"eSpeak NG could not load its voice for '{language}'.")
            self._language = language
        return self._library

    def unload(self) -> None:
        if self._library is None:
            return
        self._library.espeak_Terminate()
        if sys.platform == "win32":
            _ctypes.FreeLibrary(self._library._handle)
        else:
            _ctypes.dlclose(self._library._handle)
        self._library = self._language = None


def _load() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    data = espeakng_loader.get_data_path()
    if library.espeak_Initialize(_SYNCHRONOUS, 0, os.fsencode(data), _DONT_EXIT) <= 0:
        raise KwspotError(f"eSpeak NG could not read its data in {data}. Reinstall kwspot.")
    return library


@cache
def _voice_files() -> dict[str, Path]:
    folder = Path(espeakng_loader.get_data_path()) / "lang"
    return {file.name: file.relative_to(folder) for file in folder.rglob("*") if file.is_file()}


def _encode(text: str) -> bytes:
    """Blank NUL, which would end the text, and U+0001, which would start an embedded command."""
    return text.replace("\0", " ").replace("\1", " ").encode(errors="replace")


_engine = _Engine()
if sys.platform != "win32":  # A child forked in the middle of a call would inherit a held lock.
    os.register_at_fork(
        before=_engine.lock.acquire,
        after_in_parent=_engine.lock.release,
        after_in_child=_engine.lock.release,
    )
