from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from kwspot.aggregation.keywords.auto.crowd import HEARING, PRIOR, PULL, lognormal
from kwspot.aggregation.keywords.auto.model import fit_model
from kwspot.aggregation.keywords.auto.tasks import judge_tasks
from kwspot.aggregation.keywords.auto.workers import Hands, Trust
from kwspot.aggregation.keywords.layout import Layout
from kwspot.aggregation.keywords.methods import fit_keywords
from kwspot.aggregation.records import Answers, Tasks
from kwspot.aggregation.scoring import calibration_error, iou, is_right
from kwspot.aggregation.subsets import take
from kwspot.crowd.simulator import HUMAN, PAPER, made_up_tasks, simulate_batch, with_keys
from kwspot.terms import NONE, UNKNOWN

pytestmark = pytest.mark.filterwarnings("error")
CAREFUL = replace(HUMAN, spammers=0.2, lapse=0.15, scale=0.025)
SLOPPY = replace(HUMAN, spammers=0.6, lapse=0.45, scale=0.08)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def study(crowd, rng, size=600, keywords=0.5, **options):
    tasks, truth = made_up_tasks(size, rng, keywords=keywords)
    answers, simulation = simulate_batch(tasks, truth, crowd, rng, **options)
    return tasks, answers, truth, simulation.habits


def all_none(answers):
    nan = np.full(len(answers), np.nan)
    return replace(answers, choice=np.full(len(answers), NONE), start=nan, end=nan)


def aligned(tasks, truth, rng, *, wrong):
    """Keyed tasks whose aligner is 25 ms off at each edge, or `wrong` and on the mirror image."""
    span = np.array([truth.start, truth.end]) + rng.normal(0, 0.025, (2, len(tasks)))
    start, end = np.where(rng.random(len(tasks)) < wrong, tasks.duration - span[::-1], span)
    confidence = np.full(len(tasks), 0.99)
    return replace(
        tasks, key=truth.choice, aligned_start=start, aligned_end=end, aligned_confidence=confidence
    )


def accuracy(tasks, answers, truth, method="auto"):
    return is_right(fit_keywords(tasks, answers, method=method).labels, truth).mean()


def test_the_task_posterior_is_the_models_by_brute_force():
    word = np.array([0, 0, 0, 1, 1, NONE, NONE, NONE])
    start = np.array([1.0, 1.12, 2.1, 2.0, 2.06, np.nan, np.nan, np.nan])
    end = np.array([1.5, 1.45, 2.9, 2.4, 2.5, np.nan, np.nan, np.nan])
    answers = Answers(np.zeros(8, np.intp), np.arange(8), word, start, end, word, 8)
    layout = Layout.of(Tasks.plain(np.array([3.0]), options=3), answers)
    odds, span, scale = np.array([0.2, 0.1, 1, 0.3, 0.2, 9, 2, 5])[layout.rows], 0.4, [0.04, 0.07]
    hands = Hands(np.zeros((2, 5)), np.zeros((2, 5)), np.outer(scale, np.ones(5)))
    trust = Trust(odds, np.ones(5), np.full(5, span), hands)

    centre, length = np.meshgrid(np.arange(0.2, 2.8, 0.01), np.arange(0.01, 1.6, 0.01))
    prior = lognormal(length, *PRIOR.word_length) / (3 - length) * 0.01**2
    distance = sum(
        ((marked[:, None, None] - true) / unit) ** 2
        for marked, true, unit in zip(layout.point, (centre, length), scale, strict=True)
    )
    student = (1 + distance / 4) ** -3 / (2 * np.pi * np.prod(scale))
    ratio = 3 * odds[:5, None, None] * ((1 - PRIOR.astray) * student / span + PRIOR.astray)

    def group(slot, rate):
        mine = word[layout.rows[:5]] == slot
        product = np.prod(1 + rate * ratio[mine], axis=0)
        strays = np.prod(1 + rate * 3 * odds[:5][mine] * PRIOR.astray)
        placed = strays + (prior * (product - strays)).sum()
        unplaced = np.prod(1 + rate * 3 * odds[:5][mine])
        return (1 - PRIOR.unplaced) * placed + PRIOR.unplaced * unplaced

    expected = np.zeros(4)
    hearings = zip(HEARING, np.r_[1, PRIOR.hearing], strict=True)
    pulls = zip(PULL, PRIOR.pull, strict=True)
    for (hear, p), (pull, q), (keyword, lure) in product(
        hearings, pulls, permutations(range(3), 2)
    ):
        silence = np.prod(1 + odds[5:] * (1 - hear) * (1 - pull))
        marks = group(keyword, hear) * group(lure, (1 - hear) * pull)
        expected[keyword if hear else NONE] += p * q * silence * marks

    found = judge_tasks(layout, trust, PRIOR, points=256).truths.choice[0]
    assert np.sort(found)[-3] > 0.05  # three choices are in play
    np.testing.assert_allclose(found, expected / expected.sum(), atol=0.01)


@pytest.mark.parametrize(
    ("crowd", "options"),
    [
        (PAPER, {}),
        (HUMAN, {}),
        (HUMAN, {"zipf": True}),
        (HUMAN, {"per_task": 4}),
        (SLOPPY, {}),
        (CAREFUL, {"keywords": 0.1}),
    ],
    ids=["paper", "human", "zipf", "four answers", "sloppy", "careful and rare"],
)
def test_it_beats_the_paper_and_knows_when_it_is_right(crowd, options, rng):
    tasks, answers, truth, _ = study(crowd, rng, size=1200, **options)
    fit = fit_keywords(tasks, answers)
    right = is_right(fit.labels, truth)
    assert right.mean() > accuracy(tasks, answers, truth, "paper") + 0.01
    assert calibration_error(fit.confidence, right) < 0.05


def test_each_workers_lag_padding_and_scatter_are_learned(rng):
    tasks, answers, _, habits = study(CAREFUL, rng, per_worker=100)
    traits, listens = fit_keywords(tasks, answers).traits, habits.spam < 0.5
    for name, true in ("lag", habits.lag), ("padding", habits.padding), ("scatter", habits.scale):
        assert np.corrcoef(traits[name][listens], true[listens])[0, 1] > 0.8


def test_workers_who_always_mark_one_region_make_no_keyword(rng):
    tasks, answers, truth, _ = study(PAPER, rng, size=200)
    task, worker = np.repeat(np.arange(200), 3), np.tile(np.arange(3), 200) + answers.workers
    first, region = np.zeros(600, np.intp), np.outer([0.4, 0.5], tasks.duration[task])
    extra = task, worker, first, *region + rng.normal(0, 0.02, region.shape), first
    columns = (np.r_[old, new] for old, new in zip(vars(answers).values(), extra, strict=False))
    assert accuracy(tasks, Answers(*columns, answers.workers + 3), truth) > 0.88


def test_a_good_crowd_overrules_wrong_keys(rng):
    tasks, answers, truth, _ = study(replace(PAPER, spammers=0.2, lapse=0.2), rng)
    keyed = with_keys(tasks, truth, rng, wrong=0.1)
    model = fit_model(Layout.of(keyed, answers))
    assert is_right(model.results().labels, truth)[keyed.key != truth.choice].mean() > 0.9
    assert model.crowd.truths[2, 2] == pytest.approx(
        (keyed.key == truth.choice)[keyed.key != NONE].mean(), abs=0.03
    )


def test_keyed_tasks_grade_workers_for_the_rest(rng):
    tasks, answers, truth, _ = study(HUMAN, rng, size=2000, per_task=3)
    hidden = np.arange(2000) % 2 == 0
    mixed = replace(tasks, key=np.where(hidden, UNKNOWN, truth.choice))
    with_others, alone = (
        is_right(fit_keywords(*given).labels, truth)[hidden].mean()
        for given in ((mixed, answers), (tasks, take(answers, hidden[answers.task])))
    )
    assert with_others > alone + 0.01


def test_a_keyword_that_nobody_located_has_no_span(rng):
    tasks, answers, truth, _ = study(HUMAN, rng, size=200)
    task = np.flatnonzero(truth.choice != NONE)[0]
    fit = fit_keywords(replace(tasks, key=truth.choice), take(answers, answers.task != task))
    assert fit.labels.choice[task] == truth.choice[task]
    assert np.isnan(fit.labels.start[task])
    assert fit.presence[task] > 0.9
    assert fit.confidence[task] == 0


def test_listeners_who_agree_on_the_word_and_not_its_place_give_no_span(rng):
    tasks, answers, truth, _ = study(replace(PAPER, spammers=0, lapse=0.05), rng, size=200)
    lost = (truth.choice != NONE) & (np.arange(200) < 30)
    anywhere = np.sort(rng.random((2, len(answers))), axis=0) * tasks.duration[answers.task]
    moved = lost[answers.task] & (answers.choice != NONE)
    start, end = np.where(moved, anywhere, [answers.start, answers.end])
    labels = fit_keywords(tasks, replace(answers, start=start, end=end)).labels
    assert (labels.choice == truth.choice)[lost].all()
    assert np.isnan(labels.start[lost]).mean() > 0.8
    assert is_right(labels, truth)[~lost].all()


def test_a_crowd_that_only_says_none_is_not_believed(rng):
    tasks, answers, truth, _ = study(HUMAN, rng, size=200)
    blind = fit_keywords(tasks, all_none(answers))
    assert (blind.labels.choice == NONE).all()
    assert blind.confidence.max() < 0.8
    keyed = fit_keywords(replace(tasks, key=truth.choice), all_none(answers))
    assert (keyed.labels.choice == truth.choice).all()
    assert np.isnan(keyed.labels.start).all()
    assert keyed.spam.min() > 0.8


def test_a_good_aligner_locates_what_few_answers_miss(rng):
    tasks, answers, truth, _ = study(HUMAN, rng, per_task=2)
    fit = fit_keywords(aligned(tasks, truth, rng, wrong=0.1), answers)
    right = is_right(fit.labels, truth)
    assert right.mean() > 0.95 > accuracy(replace(tasks, key=truth.choice), answers, truth) + 0.15
    assert calibration_error(fit.confidence, right) < 0.04


def test_a_bad_aligner_is_found_out_and_overruled(rng):
    tasks, answers, truth, _ = study(HUMAN, rng)
    misled = aligned(tasks, truth, rng, wrong=0.7)
    model = fit_model(Layout.of(misled, answers))
    on_word = iou(misled.aligned_start, misled.aligned_end, truth.start, truth.end) > 0.5
    assert model.crowd.aligner_right[-1] == pytest.approx(2 * on_word.mean(), abs=0.08)
    right = is_right(model.results().labels, truth)
    assert right.mean() >= accuracy(replace(tasks, key=truth.choice), answers, truth)


def test_a_fitted_crowd_restarts_in_a_few_sweeps(rng):
    tasks, answers, *_ = study(SLOPPY, rng)
    layout = Layout.of(tasks, answers)
    full = fit_model(layout)
    again = fit_model(layout, crowd=full.crowd, sweeps=6)
    assert (again.results().labels.choice == full.results().labels.choice).mean() > 0.98


@pytest.mark.parametrize(("size", "workers"), [(3, 3), (10, 5), (40, 8)])
@pytest.mark.parametrize("slots", [1, 4])
def test_a_unanimous_crowd_is_believed_though_the_word_is_always_in_one_place(size, workers, slots):
    truth = np.where(np.arange(size) % 3 == 2, NONE, np.arange(size) % slots)
    task, worker = np.divmod(np.arange(size * workers), workers)
    start = np.where(truth[task] == NONE, np.nan, 1.0)
    answers = Answers(task, worker, truth[task], start, start + 0.5, truth[task], workers)
    labels = fit_keywords(Tasks.plain(np.full(size, 3.0)), answers).labels
    assert (labels.choice == truth).all()
    np.testing.assert_allclose(labels.start[truth != NONE], 1, atol=0.03)
