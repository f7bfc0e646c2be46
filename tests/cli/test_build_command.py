import inspect

import pytest
from typer.testing import CliRunner

from kwspot.cli import build as command
from kwspot.cli.main import app
from kwspot.errors import KwspotError
from kwspot.study.build import build
from tests.factories import write
from tests.talks import SENTENCES, tasks_of, write_talk


def run(*arguments):
    return CliRunner().invoke(app, ["build", *map(str, arguments)], catch_exceptions=False)


def test_it_says_what_it_added_and_skipped(tmp_path):
    write_talk(tmp_path / "talk.wav", SENTENCES["ru"][:4], "ru")
    write(tmp_path / "other.ogg", "")
    result = run(tmp_path / "study", tmp_path, "--options", 3, "--closeness", "hard")
    assert "Russian: 2 with a keyword, 2 without" in result.stdout
    assert "other.ogg: has no text, and its language is unknown" in result.stderr
    assert set(tasks_of(tmp_path / "study")["options"].str.count(r"\|")) == {2}
    again = run(tmp_path / "study", tmp_path, "--options", 5).stdout
    assert "1 recording already in the study" in again
    assert "never remade" in again


def test_a_search_share_needs_keywords(tmp_path):
    with pytest.raises(KwspotError, match="is for --keywords"):
        run(tmp_path / "study", tmp_path, "--search-share=0.5")


@pytest.mark.parametrize("option", ["--options=500", "--none-share=50", "--closeness=nan"])
def test_settings_out_of_range_are_refused_at_once(tmp_path, option):
    with pytest.raises(KwspotError, match=f"{option.split('=')[0]} must be from"):
        run(tmp_path / "study", tmp_path, option)


def test_the_command_and_the_call_have_the_same_defaults():
    ours, calls = (inspect.signature(each).parameters for each in (command.build, build))
    assert {name: calls[name].default for name in ours} == {n: p.default for n, p in ours.items()}
