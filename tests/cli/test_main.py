import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.factories import ANSWERS, make_study, write

SLOW_TO_IMPORT = {"numba", "matplotlib", "scipy.stats", "scipy.signal", "torch", "fastapi", "rich"}


def run(*arguments, cwd, flags=()):
    command = [sys.executable, *flags, "-m", "kwspot", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def imports(*arguments, cwd):
    done = run(*arguments, cwd=cwd, flags=["-X", "importtime"])
    assert done.returncode == 0
    return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_it_gives_its_version(tmp_path):
    assert run("--version", cwd=tmp_path).stdout == f"kwspot {version('kwspot')}\n"


def test_help_imports_nothing_heavy(tmp_path):
    assert not imports("--help", cwd=tmp_path) & {"numpy", "pydantic", *SLOW_TO_IMPORT}


@pytest.mark.parametrize(
    "line",
    [
        "status study",
        "ingest study answers.csv",
        "aggregate study",
        "export study --format textgrid -o out",
    ],
)
def test_everyday_commands_import_little_but_pandas(tmp_path, line):
    make_study(tmp_path, answers=ANSWERS)
    found = imports(*line.split(), cwd=tmp_path)
    assert "pandas" in found
    assert not found & SLOW_TO_IMPORT


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ingest study bad.csv", "kwspot: bad.csv, row 9: the span from '2' to '1' is reversed."),
        ("ingest study absent.csv", "kwspot: absent.csv: cannot be read"),
        ("ingest bad.csv study", "kwspot: bad.csv: this is a file. The first argument"),
        ("status elsewhere", "kwspot: elsewhere: no study is here."),
        ("export study --format tasks -o bad.csv/a.csv", "kwspot: "),
    ],
)
def test_bad_input_gives_one_line_and_a_failure(tmp_path, line, message):
    make_study(tmp_path)
    write(tmp_path / "bad.csv", ANSWERS + "t1,w,voda,2,1")
    done = run(*line.split(), cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert done.stderr.startswith(message)
