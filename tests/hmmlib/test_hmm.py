import pickle
from fractions import Fraction

import numpy as np
import pytest

from hmmlib import HMM, ObservationError
from tests.hmmlib.inference.oracles import LECTURES, model_of, random_model

CHANNEL = model_of(LECTURES["channel"])
SPARSE = HMM(
    [0, 0.25, 0.75],
    [[0.5, 0.5, 0], [0, 0.1, 0.9], [0.7, 0, 0.3]],
    [[0.1, 0.2, 0.3, 0.4, 0], [0, 0, 1, 0, 0], [0.5, 0, 0, 0.25, 0.25]],
)


def test_a_model_never_changes():
    transition = np.array([[0.3, 0.7], [0.4, 0.6]])
    model = HMM([0.5, 0.5], transition, CHANNEL.emission)
    transition[0] = 0.5
    assert model.likelihood("0100") == 0.06467325
    with pytest.raises(AttributeError, match="never changes"):
        model.transition = transition
    with pytest.raises(ValueError, match="read-only"):
        model.transition[0, 0] = 1


def test_a_table_keeps_its_observations():
    obs = np.array([0, 1, 0, 0], np.uint8)
    table = CHANNEL.alpha(obs)
    obs[:] = 1
    assert table.at(0, 4) == 0.04427775


def test_models_and_results_can_go_to_another_process():
    for thing in CHANNEL, CHANNEL.smooth("0100"), CHANNEL.smooth("01" * 99), CHANNEL.viterbi("01"):
        assert repr(pickle.loads(pickle.dumps(thing))) == repr(thing)


def test_a_prior_is_one_transition_before_the_first_observation():
    model = HMM.from_prior([0.5, 0.5], [[0.7, 0.3], [0.2, 0.8]], CHANNEL.emission)
    assert (model.prior.tolist(), model.initial.tolist()) == ([0.5, 0.5], [0.45, 0.55])
    assert CHANNEL.prior is None


def test_tables_are_exact_for_eight_states_and_forty_steps():
    rows = [np.roll([0.01, 0.02, 0.07, 0.1, 0.13, 0.17, 0.2, 0.3], k) for k in range(8)]
    table = HMM(rows[0], rows, rows).smooth("01234567" * 5)
    assert sum(table.exact(state, 20) for state in table.rows) == Fraction(1)


def test_a_learned_models_small_table_is_exact_too():
    table = random_model(3).smooth("0413")
    exact = [[table.exact(state, t) for state in table.rows] for t in table.times]
    assert {sum(row) for row in exact} == {Fraction(1)}
    np.testing.assert_allclose(table, np.array(exact, float), rtol=1e-14)


def test_far_predictions_reach_the_stationary_distribution():
    assert np.asarray(CHANNEL.predict("0100", 5000))[-1] == pytest.approx([4 / 11, 7 / 11])


def test_samples_follow_the_model_and_never_take_a_step_of_probability_zero():
    states, seen = (names.codes for names in SPARSE.sample(400_000, seed=1))
    for table, rows, columns in (
        (SPARSE.transition, states[:-1], states[1:]),
        (SPARSE.emission, states, seen),
    ):
        counts = np.zeros(table.shape)
        np.add.at(counts, (rows, columns), 1)
        assert not counts[table == 0].any()
        np.testing.assert_allclose(counts / counts.sum(1, keepdims=True), table, atol=0.006)
    starts = [SPARSE.sample(1, seed).states[0] for seed in range(1000)]
    assert (starts.count("0"), starts.count("1")) == (0, pytest.approx(250, abs=50))


def test_a_seed_gives_the_same_sample_however_long():
    short, long = SPARSE.sample(30, seed=4), SPARSE.sample(400_000, seed=4)
    assert (short.states, short.observations) == (long.states[:30], long.observations[:30])
    assert short != SPARSE.sample(30, seed=5)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: CHANNEL.predict("01", -1), "steps must be a whole number from 0"),
        (lambda: CHANNEL.predict("01", 1.5), "not 1.5"),
        (lambda: CHANNEL.predict("01", 10**12), "to 10,000,000"),
        (lambda: CHANNEL.predict_observation("01", 0), "from 1"),
        (lambda: CHANNEL.pairwise("0"), "at least two"),
        (lambda: CHANNEL.table("gamma", "0"), "no table 'gamma'"),
        (lambda: CHANNEL.sample(0), "length must be a whole number from 1"),
        (lambda: CHANNEL.joint("01", "010"), "2 states, but there are 3 observations"),
        (lambda: CHANNEL.joint("02", "01"), "unknown state '2' at position 2"),
        (lambda: CHANNEL.joint([0, None], "01"), "no state at position 2"),
        (lambda: CHANNEL.likelihood_by_enumeration("01" * 20), r"2\^40 paths"),
    ],
)
def test_errors_teach(ask, message):
    with pytest.raises(ValueError, match=message):
        ask()


def test_the_online_filter_names_the_step_of_an_unknown_symbol():
    online = CHANNEL.online()
    online.update(0)
    with pytest.raises(ObservationError, match="'x' at step 2"):
        online.update("x")
    assert online.update(1) == pytest.approx(LECTURES["channel"]["filter"][1])
