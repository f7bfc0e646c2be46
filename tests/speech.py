"""Small recordings with known word times, spoken by eSpeak a word at a time."""

from dataclasses import dataclass

import numpy as np
import pysubs2

from kwspot.audio.clips import write_clip
from kwspot.audio.espeak import speak
from kwspot.tasks.sources import Source
from kwspot.terms import SAMPLE_RATE

SENTENCES = [
    "Der Bäcker öffnet seinen Laden sehr früh",
    "Morgen fahren wir mit dem Zug ans Meer",
    "Niemand hat den roten Schlüssel gefunden",
    "Im Garten wachsen Tomaten",
    "Unsere Nachbarin spielt abends gerne Klavier und singt dazu",
    "Das Konzert beginnt pünktlich",
    "Viele Vögel ziehen im Herbst nach Süden",
    "Bitte schließen Sie leise das Fenster neben der Treppe",
    "Kinder bauen einen großen Schneemann",
    "Diese Brücke wurde vor hundert Jahren gebaut",
]
OTHER_SENTENCES = [
    "Gestern regnete es den ganzen Nachmittag",
    "Mein Onkel sammelt alte Briefmarken aus Portugal",
    "Die Suppe braucht noch etwas Pfeffer",
    "Zwischen den Felsen liegt ein kleines Dorf",
    "Welche Farbe hat dein neues Fahrrad",
] * 2


@dataclass(frozen=True)
class Talk:
    samples: np.ndarray
    words: list  # (start, end, word)
    cues: list  # (start, end, sentence)

    def source(self, folder, *, cues=None, text=None):
        """Save the talk, with these subtitles, this transcript, or no text."""
        path, subtitles = folder / "talk.wav", folder / "talk.de.srt"
        write_clip(path, self.samples)
        if cues is None:
            return Source(path, "talk", "de", text=text)
        file = pysubs2.SSAFile()
        for start, end, line in cues:
            file.append(pysubs2.SSAEvent(round(1000 * start), round(1000 * end), text=line))
        file.save(subtitles)
        return Source(path, "talk", "de", subtitles=subtitles, text_file=subtitles)


def talk(sentences=SENTENCES, *, lead=0.5, pause=0.8):
    """German sentences, slower than the aligner renders them and over faint noise."""
    sounds, words, cues, time = [np.zeros(round(lead * SAMPLE_RATE))], [], [], lead
    for sentence in sentences:
        start = time
        for word in sentence.split():
            sound = speak(word, "de", words_per_minute=150).samples
            heard = np.flatnonzero(abs(sound) > 0.01)
            sounds.append(sound[heard[0] : heard[-1]] / 2)
            words.append((time, time := time + len(sounds[-1]) / SAMPLE_RATE, word))
        cues.append((start - 0.2, time + 0.2, sentence))
        sounds.append(np.zeros(round(pause * SAMPLE_RATE)))
        time += pause
    samples = np.concatenate(sounds)
    samples += np.random.default_rng(0).normal(0, 3e-4, len(samples))
    return Talk(samples.astype(np.float32), words, cues)
