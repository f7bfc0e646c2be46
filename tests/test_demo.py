import json
import subprocess
import sys

import pytest

from kwspot import InputError, run_demo


def test_the_demo_runs_twice_and_finds_the_words_that_it_spoke(tmp_path):
    command = [sys.executable, "-m", "kwspot", "demo", "моё demo"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    page = run_demo(tmp_path / "моё demo")
    assert done.stdout.splitlines()[-1].endswith(str(page))
    assert "simulated" in page.read_text("utf-8").lower()
    languages = json.loads(page.with_name("report.json").read_text("utf-8"))["languages"]
    assert sorted(languages) == ["ar", "de", "hi", "ru"]
    for figures in languages.values():
        assert figures["tasks"] >= 19
        assert figures["accuracy"]["auto"]["overall"] > figures["accuracy"]["crowd"]["overall"]
    assert len(list(page.parents[1].glob("textgrids/*.TextGrid"))) == 4


def test_the_demo_leaves_a_study_of_the_users_alone(tmp_path):
    (tmp_path / "study").mkdir()
    with pytest.raises(InputError, match="empty folder"):
        run_demo(tmp_path)
