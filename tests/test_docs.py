"""Runs the commands and the Python that the manual shows, each page in a folder of its own."""

import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import kwspot
from kwspot.cli.main import app
from kwspot.demo.recordings import write_recordings
from tests.factories import read_csv, write

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WORKER = "5f3c0a1be2d94c7788a01b23"  # whom the manual erases


def blocks(page, kinds):
    return re.findall(rf"^```(?:{kinds})\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [
        shlex.split(line.split(" > ")[0], comments=True)[1:]
        for line in lines
        if line.startswith("kwspot ")
    ]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """All the files that the manual speaks of."""
    folder = tmp_path_factory.mktemp("desk")
    write_recordings(folder / "talks", folder / "gold")
    for file in folder.glob("*/demo_*"):
        if not file.name.startswith("demo_de"):
            file.unlink()
    (folder / "interviews").mkdir()
    shutil.copy(folder / "talks" / "demo_de.wav", folder / "interviews" / "first.wav")
    kwspot.build(folder / "study", folder / "talks")
    kwspot.write_export(folder / "study", folder / "made.csv", format="tasks")
    tasks = read_csv(folder / "made.csv")
    rows = [
        f"{task},{WORKER},{words.split('|')[0]},1,1.5\n"
        for task, words in tasks[["task", "options"]].values
    ]
    write(folder / "answers.csv", "".join(["task,worker,word,start,end\n", *rows]))
    write(
        folder / "batch.csv",
        "".join(["Input.clip,WorkerId,Answer.choice,Answer.from,Answer.to\n", *rows]),
    )
    write(
        folder / "prolific_export.csv",
        f"Participant id,Language,Fluent languages\n{WORKER},Polish,English\n",
    )
    write(folder / "labels.csv", "task,worker,label\n1,a,x\n1,b,x\n2,a,y\n")
    write(folder / "words.txt", "Garten\nBahnhof\nFenster\n")
    write(folder / "consent.txt", "I agree.")
    return folder


def serve_briefly(arguments):
    command = [sys.executable, "-u", "-m", "kwspot", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert any("?key=" in line for line in server.stdout)
        server.send_signal(signal.SIGTERM)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page)], ids=lambda page: page.name
)
def test_the_commands_on_a_page_run(page, desk, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    shown = commands(page)
    names = [arguments[0] for arguments in shown]
    if "build" in names:
        shutil.rmtree("study")
    elif "simulate" not in names:
        kwspot.ingest("study", "answers.csv")
    for arguments in shown:
        if arguments[0] == "serve":
            serve_briefly(arguments)
            kwspot.ingest("study", "answers.csv")  # in the workers' stead
        elif "--asr" in arguments or "ctc" in arguments:  # other tests load these models
            assert CliRunner().invoke(app, [*arguments, "--help"]).exit_code == 0
        else:
            done = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert done.exit_code == 0, f"{arguments}: {done.output}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_on_a_page_runs(page, desk, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    for code in blocks(page, "python"):
        exec(code, {})


def test_every_command_and_call_is_in_the_api_page():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    listed = CliRunner().invoke(app, ["--help"]).output.split("Commands:")[1]
    for name in [*re.findall(r"^  (\S+)", listed, re.M), *kwspot.__all__]:
        assert f"`{name}" in text
    assert all(getattr(kwspot, name) for name in kwspot.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
