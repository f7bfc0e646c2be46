import pandas as pd
import pytest
from typer.testing import CliRunner

from kwspot.cli.main import app
from tests.aggregation.categorical.crowds import crowd


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    crowd(tasks=50, workers=8)[0].to_csv("in.csv", index=False)
    return lambda *options: CliRunner().invoke(app, ["labels", "in.csv", "-o", "out.csv", *options])


def test_prints_what_it_did_and_the_bounds(run):
    printed = run().output
    assert "50 tasks from 250 answers by 8 workers, with method auto" in printed
    assert all(word in printed for word in ("R: ", "(vacuous)", "error_floor: "))
    assert len(pd.read_csv("out.csv")) == 50


@pytest.mark.parametrize(("clusters", "most"), [("2", 2), ("least-R", 8)])
def test_clusters_imply_worker_clustering(run, clusters, most):
    assert "method wc" in run("--clusters", clusters, "--workers", "w.csv").output
    assert 1 < pd.read_csv("w.csv")["cluster"].nunique() <= most


def test_refuses_clusters_that_are_no_number(run):
    result = run("--clusters", "0")
    assert result.exit_code != 0
    assert "least-r" in result.output
