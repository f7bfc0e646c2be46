"""Small studies and files for tests."""

import numpy as np
import pandas as pd
import soundfile

from kwspot.crowd.ingest import ingest
from kwspot.study.init import init

TASKS = """\
task,language,duration,options,native,key
t1,ru,3.0,kniga|voda|gorat|utra,книга|вода|город|утро,voda
t2,de,4.0,null|nan|hunt|katse,null|nan|Hund|Katze,None of above
007,hi,2.5,pani|kitab|ladka|suraj,पानी|किताब|लड़का|सूरज,
7,ar,3.5,kitab|madrasa|bayt|shams,كتاب|مدرسة|بيت|شمس,bayt
"""

ANSWERS = """\
task,worker,word,start,end
t1,Jürgen,voda,1.0,1.5
t1,007,voda,1.05,1.55
t1,7,None of above,,
t2,Jürgen,None of above,,
t2,007,null,0.25,0.75
007,7,pani,0.5,1.125
7,7,bayt,2.0,2.5
"""


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def read_csv(path):
    """A table of ours, read without our reader."""
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def write_noise(path, seconds, *, seed=0):
    """A 16 kHz recording in which no two stretches are alike. Returns its samples."""
    samples = np.random.default_rng(seed).integers(-3000, 3000, int(seconds * 16_000), np.int16)
    soundfile.write(path, samples, 16_000)
    return samples


def make_study(folder, tasks=TASKS, answers=None):
    """A study in `folder`/study, from the text of a tasks table and of an answers table."""
    study = folder / "study"
    init(study, write(folder / "tasks.csv", tasks))
    if answers is not None:
        ingest(study, write(folder / "answers.csv", answers))
    return study


def make_audio_study(folder, answers=None):
    """As `make_study`, with the four tasks starting at 1, 6, 11 and 16 s of talk.wav."""
    write_noise(folder / "talk.wav", 21)
    header, *rows = TASKS.splitlines()
    rows = [f"{row},talk.wav,{1 + 5 * number}" for number, row in enumerate(rows)]
    return make_study(folder, "\n".join([f"{header},audio,offset", *rows]), answers)
