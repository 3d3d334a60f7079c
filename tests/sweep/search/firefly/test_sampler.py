import gc
import math
import pickle
import weakref
from collections import Counter

import numpy as np
import optuna
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.testing import pytest_samplers as suites
from optuna.trial import TrialState
from scipy.stats import mannwhitneyu

from sweep import FireflySampler

UNIT_SPACE = {"x": FloatDistribution(0, 1)}
MIXED_SPACE = {
    "rate": FloatDistribution(1e-5, 1, log=True),
    "beta": FloatDistribution(1, 2, step=0.1),
    "k": IntDistribution(2, 100),
    "linkage": CategoricalDistribution(["single", None, "ward"]),
}


def create_study(seed=0, directions=("minimize",), **options):
    return optuna.create_study(sampler=FireflySampler(seed=seed, **options), directions=directions)


def compute_mixed_loss(values):
    linkage_penalty = values["linkage"] != "ward"
    distances = math.log10(values["rate"]) + 3, 5 * (values["beta"] - 1.4), values["k"] / 20 - 1
    return linkage_penalty + sum(map(abs, distances))


def list_proposals(study):
    return [trial.params for trial in study.trials]


def add_trial(study, space, values, *scores, violation=None):
    study.enqueue_trial(values)
    trial = study.ask(space)
    if violation is not None:
        trial.set_constraint("limit", violation)
    study.tell(trial, scores)


class TestOptunaSamplerSuites(
    suites.BasicSamplerTestCase,
    suites.RelativeSamplerTestCase,
    suites.MultiObjectiveSamplerTestCase,
):
    # With one firefly the suites' few trials exercise moves, not only initial positions.
    @pytest.fixture(params=[{}, {"fireflies": 1}], ids=["default", "one_firefly"])
    def sampler(self, request):
        return lambda: FireflySampler(seed=0, **request.param)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x @ x,
        lambda x: np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2),
        lambda x: np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x)),
    ],
    ids=["sphere", "rosenbrock", "rastrigin"],
)
def test_sampler_outperforms_random_search(function):
    def find_best_value(seed):
        study = create_study(seed)
        study.optimize(
            lambda t: function(np.array([t.suggest_float(x, -2.5, 5) for x in "abcde"])), 200
        )
        return study.best_value

    random_points = np.random.default_rng(0).uniform(-2.5, 5, (51, 200, 5))
    random_values = [min(map(function, points)) for points in random_points]
    firefly_values = list(map(find_best_value, range(10)))
    assert mannwhitneyu(firefly_values, random_values, alternative="less").pvalue < 0.01


def test_sampler_finds_optimum_of_mixed_space_in_either_direction():
    minimizing, maximizing = create_study(), create_study(directions=["maximize"])
    for study, sign in (minimizing, 1), (maximizing, -1):
        for _ in range(300):
            trial = study.ask(MIXED_SPACE)
            study.tell(trial, sign * compute_mixed_loss(trial.params))
    assert list_proposals(minimizing) == list_proposals(maximizing)
    assert minimizing.best_value < 0.25
    assert Counter(p["linkage"] for p in list_proposals(minimizing)[-100:])["ward"] > 50


def test_firefly_moves_toward_each_dominating_one_by_attraction_formula():
    study = create_study(fireflies=4, attractiveness=0.5, absorption=2, randomness=0)
    for x, loss in (0.1, 3), (0.9, 1), (0.5, 2), (0.0, 4):
        add_trial(study, UNIT_SPACE, {"x": x}, loss)
    intermediate = 0.1 + 0.5 * math.exp(-2 * 0.4**2) * 0.4
    expected = intermediate + 0.5 * math.exp(-2 * (0.9 - intermediate) ** 2) * (0.9 - intermediate)
    assert study.ask(UNIT_SPACE).params["x"] == pytest.approx(expected)
    assert study.ask(UNIT_SPACE).params["x"] == 0.9


def test_best_firefly_takes_uniform_random_step():
    study = create_study(fireflies=1, randomness=0.2)
    add_trial(study, UNIT_SPACE, {"x": 0.5}, 0)
    steps = [study.ask(UNIT_SPACE).params["x"] - 0.5 for _ in range(100)]
    assert np.quantile(steps, [0, 0.5, 1]) == pytest.approx([-0.1, 0, 0.1], abs=0.025)
    assert max(map(abs, steps)) <= 0.1


@pytest.mark.parametrize("bound", [0.0, 1.0])
def test_random_step_is_reflected_at_bound(bound):
    study = create_study(fireflies=1, randomness=0.2)
    add_trial(study, UNIT_SPACE | {"y": UNIT_SPACE["x"]}, {"x": bound, "y": 0.5}, 0)
    distances = [abs(study.ask(UNIT_SPACE).params["x"] - bound) for _ in range(20)]
    assert 0 < min(distances) < max(distances) <= 0.1


@pytest.mark.parametrize(
    ("scores", "violations", "is_dominating"),
    [
        ((0, 2), (None, None), True),
        ((1, 2), (None, None), True),
        ((1, 1), (None, None), False),
        ((0, 0), (None, None), False),
        ((-math.inf, math.inf), (None, None), True),
        ((9, -9), (0.5, 0), True),
        ((9, -9), (0.5, 0.4), True),
        ((0, 2), (0, 0.1), False),
        ((9, -9), (-1, -2), False),
    ],
)
def test_dominance_compares_violation_before_objectives(scores, violations, is_dominating):
    options = {"fireflies": 2, "attractiveness": 0.5, "absorption": 0, "randomness": 0}
    study = create_study(directions=["minimize", "maximize"], **options)
    add_trial(study, UNIT_SPACE, {"x": 0.25}, 1, 1, violation=violations[0])
    add_trial(study, UNIT_SPACE, {"x": 0.75}, *scores, violation=violations[1])
    assert study.ask(UNIT_SPACE).params["x"] == (0.5 if is_dominating else 0.25)


@pytest.mark.parametrize("state", [TrialState.FAIL, TrialState.PRUNED])
def test_incomplete_trial_does_not_move_its_firefly(state):
    study = create_study(fireflies=1, randomness=0)
    add_trial(study, UNIT_SPACE, {"x": 0.25}, 1)
    study.enqueue_trial({"x": 0.75})
    study.tell(study.ask(UNIT_SPACE), state=state)
    assert study.ask(UNIT_SPACE).params["x"] == 0.25


@pytest.mark.parametrize("batch_size", [1, 8, 50])
def test_sampler_avoids_visited_points_and_continues_in_exhausted_space(batch_size):
    space = {
        "beta": MIXED_SPACE["beta"],
        "k": IntDistribution(1, 3),
        "linkage": MIXED_SPACE["linkage"],
    }
    study = create_study()
    while len(study.trials) < 150:
        for trial in [study.ask(space) for _ in range(batch_size)]:
            study.tell(trial, trial.params["beta"])
    points = [tuple(values.values()) for values in list_proposals(study)]
    assert len(set(points[:75])) == 75
    assert len(set(points)) == 99


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.randoms(use_true_random=True))
def test_new_sampler_continues_identically_for_any_completion_order(rng):
    study, running = create_study(fireflies=4), []
    for _ in range(rng.randrange(1, 40)):
        running.append(study.ask(MIXED_SPACE))
        while running and rng.random() < 0.45:
            trial = running.pop(rng.randrange(len(running)))
            state = rng.choice([TrialState.FAIL, TrialState.PRUNED, None, None, None])
            study.tell(trial, None if state else compute_mixed_loss(trial.params), state)
    resumed = create_study(fireflies=4)
    resumed.add_trials(study.trials)
    for _ in range(5):
        assert resumed.ask(MIXED_SPACE).params == study.ask(MIXED_SPACE).params


def compute_conditional_loss(trial):
    if trial.suggest_categorical("method", ["admsc", "shc"]) == "admsc":
        return 1 + abs(trial.suggest_int("k", 2, 100) - 30)
    return abs(math.log10(trial.suggest_float("epsilon", 1e-6, 1, log=True)) + 2)


def test_sampler_resumes_from_database_and_from_pickle(tmp_path):
    uninterrupted, pickled = create_study(fireflies=3), create_study(fireflies=3)
    uninterrupted.optimize(compute_conditional_loss, 16)
    for _ in range(2):
        stored = optuna.create_study(
            storage=f"sqlite:///{tmp_path}/study.db",
            study_name="one",
            sampler=FireflySampler(seed=0, fireflies=3),
            load_if_exists=True,
        )
        stored.optimize(compute_conditional_loss, 8)
        pickled = pickle.loads(pickle.dumps(pickled))
        pickled.optimize(compute_conditional_loss, 8)
    assert list_proposals(stored) == list_proposals(pickled) == list_proposals(uninterrupted)


def test_sampler_optimizes_conditional_parameters():
    study = create_study()
    study.optimize(compute_conditional_loss, 200)
    assert np.median([trial.value for trial in study.trials[-50:]]) < 0.5


def test_sampler_adapts_to_changed_range():
    study = create_study()
    study.optimize(lambda trial: trial.suggest_float("x", 0, 1), 30)
    study.optimize(lambda trial: abs(trial.suggest_float("x", 10, 20) - 18), 120)
    assert np.median([trial.value for trial in study.trials[-30:]]) < 1


def test_sampler_runs_in_threads_with_pruner_that_filters_trials():
    def report_loss(trial):
        loss = compute_conditional_loss(trial)
        trial.report(loss, 1)
        if trial.should_prune():
            raise optuna.TrialPruned
        return loss

    pruner = optuna.pruners.HyperbandPruner(max_resource=9)
    for options in {"pruner": pruner}, {}:
        study = optuna.create_study(sampler=FireflySampler(seed=0), **options)
        study.optimize(report_loss, 60, n_jobs=4)
        assert {trial.state for trial in study.trials} == {TrialState.COMPLETE, TrialState.PRUNED}
        assert len(study.trials) == 60


def test_initial_values_differ_between_seeds_and_parameters():
    space = UNIT_SPACE | {"y": UNIT_SPACE["x"]}
    initial_values = [create_study(seed).ask(space).params for seed in (0, 1, None, None)]
    assert len({value for values in initial_values for value in values.values()}) == 8


def test_sampler_serves_two_studies_without_holding_strong_references():
    sampler = FireflySampler(seed=0)
    first, second = (optuna.create_study(sampler=sampler) for _ in range(2))
    first.optimize(compute_conditional_loss, 30)
    second.optimize(compute_conditional_loss, 30)
    assert list_proposals(first) == list_proposals(second)
    reference = weakref.ref(first)
    del first
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("seed", [-1, 0.5, "1"]),
        ("fireflies", [0, 2.5, True, None]),
        ("attractiveness", [-0.1, 1.1, math.nan]),
        ("absorption", [-1, math.inf, "1"]),
        ("randomness", [-0.1, 1.1, math.nan]),
    ],
)
def test_sampler_rejects_invalid_option_by_name(name, values):
    for value in values:
        with pytest.raises(ValueError, match=f"^{name} must be"):
            FireflySampler(**{name: value})
