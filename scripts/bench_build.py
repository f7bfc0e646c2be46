"""Time a default build of subtitled MP3, as many files and as one, beside bare decoding.

The audio is the shared talks, joined over and over. Memory is the peak of all the build's
processes together. Use `--hours 10` for the full benchmark.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import av
import psutil
import pysubs2

from kwspot.study.store import Study
from kwspot.study.tasks import count_tasks

LANGUAGES = ("ar", "de", "hi", "ru")


def write_repeated(talks, language, times, path):
    """One MP3 and its SRT, with the talk's frames copied `times` over. Returns its seconds."""
    talk = talks / f"talk_{language}.mp3"
    cues, joined = pysubs2.load(talks / f"talk_{language}.{language}.srt"), pysubs2.SSAFile()
    with av.open(talk) as source:
        track = source.streams.audio[0]
        packets = [packet for packet in source.demux(track) if packet.size]
        seconds = float(sum(packet.duration for packet in packets) * track.time_base)
        frames = b"".join(map(bytes, packets))
    with path.open("wb") as file:
        for _ in range(times):
            file.write(frames)
            joined.extend(cue.copy() for cue in cues)
            cues.shift(s=seconds)
    joined.save(path.with_suffix(f".{language}.srt"))
    return seconds * times


def decode(folder):
    """Seconds that one core takes to decode every file, and do nothing with it."""
    began = time.perf_counter()
    for path in folder.glob("*.mp3"):
        with av.open(path) as container:
            for _ in container.decode(audio=0):
                pass
    return time.perf_counter() - began


def run_build(study, folder):
    """Seconds and peak bytes of the command."""
    began, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "kwspot", "build", study, folder]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.1)
    if process.returncode:
        sys.exit("The build failed.")
    return time.perf_counter() - began, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--hours", type=float, default=1.0)
    arguments = parser.parse_args()
    talks, wanted = arguments.shared / "speech" / "subtitled", arguments.hours * 3600
    print("| Input | Hours | Tasks | Build, s | Times real time | Peak, MB | Bare decoding, s |")
    print("|---|---|---|---|---|---|---|")
    for one_file in (False, True):
        with tempfile.TemporaryDirectory() as name:
            folder, seconds, files = Path(name), 0, 0
            if one_file:
                once = write_repeated(talks, "ru", 1, folder / "talk.mp3")
                seconds = write_repeated(talks, "ru", math.ceil(wanted / once), folder / "talk.mp3")
            while seconds < wanted:
                seconds += write_repeated(
                    talks, LANGUAGES[files % 4], 2, folder / f"talk{files}.mp3"
                )
                files += 1
            bare = decode(folder)
            took, peak = run_build(folder / "study", folder)
            with Study.open(folder / "study") as study:
                tasks = count_tasks(study)
        title = "One file" if one_file else f"{files} files"
        speed = f"{took:.1f} | {seconds / took:.0f} | {peak / 1e6:.0f} | {bare:.1f}"
        print(f"| {title} | {seconds / 3600:.1f} | {tasks:,} | {speed} |", flush=True)


if __name__ == "__main__":
    main()
