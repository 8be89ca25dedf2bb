"""Cases that plain floats, or plain scaling, get wrong. Each has an answer in closed form."""

import math
import tracemalloc

import numpy as np
import pytest

from hmmlib import HMM, ImpossibleError, UnderflowError, baum_welch
from tests.hmmlib.inference.oracles import as_column, peer_of

MILLION = 1_000_000
HALF = math.log(0.5)
# The states never change. State 1 falls 90 times further behind at each "a", and alone emits "c".
STUBBORN = HMM([0.5, 0.5], np.eye(2), [[0.9, 0.1, 0], [0.01, 0.5, 0.49]], symbols="abc")
# Both states emit alike, so the observations say nothing about them.
BLIND = HMM([0.2, 0.8], [[0.6, 0.4], [0.1, 0.9]], [[0.3, 0.7], [0.3, 0.7]], symbols="ab")


def test_a_million_steps():
    obs = "ab" * (MILLION // 2)
    expected = MILLION / 2 * math.log(0.21)
    assert BLIND.log_likelihood(obs) == pytest.approx(expected, rel=1e-13)
    assert np.abs(np.asarray(BLIND.smooth(obs)) - [0.2, 0.8]).max() < 1e-12
    best = BLIND.viterbi(obs)
    assert best.path.codes.all()
    moves = math.log(0.8) + (MILLION - 1) * math.log(0.9)
    assert best.log_probability == pytest.approx(expected + moves, rel=1e-13)
    assert BLIND.log_joint(best.path, obs) == pytest.approx(expected + moves, rel=1e-13)


@pytest.mark.parametrize("steps", [100, 170, 2000, MILLION])
def test_a_state_that_sank_turns_out_to_be_the_only_explanation(steps):
    obs = "a" * steps + "c"
    expected = pytest.approx(HALF + steps * math.log(0.01) + math.log(0.49), rel=1e-13)
    assert STUBBORN.log_likelihood(obs) == expected
    assert STUBBORN.log_likelihood_each(["ab", obs])[1] == expected
    assert STUBBORN.viterbi(obs).log_probability == expected
    assert STUBBORN.viterbi(obs).path.codes.all()
    assert (np.asarray(STUBBORN.smooth(obs)) == [0, 1]).all()
    filtered = STUBBORN.filter(obs)
    assert filtered.at(1, steps + 1) == 1
    assert filtered.log[steps - 1, 1] == pytest.approx(-steps * math.log(90), rel=1e-12)


def test_a_state_that_sank_turns_out_to_be_the_best_explanation():
    obs = "a" * 500 + "b" * 1399
    first, second = 500 * math.log(0.9) + 1399 * math.log(0.1), 500 * math.log(0.01) + 1399 * HALF
    share = 1 / (1 + math.exp(first - second))
    assert 0.5 < share < 0.99
    assert STUBBORN.log_likelihood(obs) == pytest.approx(HALF + np.logaddexp(first, second), 1e-13)
    assert set(STUBBORN.viterbi(obs).path) == {"1"}
    assert np.asarray(STUBBORN.smooth(obs))[:, 1] == pytest.approx(share, rel=1e-10)
    assert np.asarray(STUBBORN.pairwise(obs))[:, 1, 1] == pytest.approx(share, rel=1e-10)
    assert STUBBORN.predict(obs, 3).at(1, 3) == pytest.approx(share, rel=1e-10)
    assert baum_welch(STUBBORN, [obs], 1).model.initial[1] == pytest.approx(share, rel=1e-10)
    online = STUBBORN.online()
    assert [online.update(symbol) for symbol in obs][-1][1] == pytest.approx(share, rel=1e-10)


def test_alpha_and_beta_each_fit_a_float_but_their_product_does_not():
    # Only state 1 emits both letters. It trails state 0 in α, and state 2 in β.
    model = HMM([0.5, 0.5, 0], np.eye(3), [[1, 0, 0], [0.01, 0.01, 0.98], [0, 1, 0]], symbols="abc")
    assert np.asarray(model.smooth("a" * 86 + "b" * 86)).tolist() == [[0, 1, 0]] * 172


def test_probabilities_of_1e_300_at_every_step():
    rare = [[1, 1e-300], [1e-300, 1]]
    model = HMM([1, 0], rare, [[1, 1e-300, 0], [1e-300, 0, 1]], symbols="abc")
    obs = "bc" * 500  # each b is a rare sighting in state 0, and each move is rare too
    expected = pytest.approx(1499 * math.log(1e-300), rel=1e-13)
    assert model.log_likelihood(obs) == expected
    assert model.viterbi(obs).log_probability == expected
    assert model.viterbi(obs).path == [0, 1] * 500
    assert np.asarray(model.smooth(obs)) == pytest.approx(np.tile(np.eye(2), (500, 1)))


def test_a_left_to_right_model_agrees_with_hmmlearn_in_logarithms():
    transition = [[0.9, 0.1, 0], [0, 0.95, 0.05], [0, 0, 1]]
    model = HMM([1, 0, 0], transition, [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]])
    # It looks like the last state for so long that the first sinks, and then like the first.
    obs = np.repeat([2, 0, 1, 2], [600, 2000, 300, 300])
    peer, column = peer_of(model, implementation="log"), as_column([obs])
    assert model.log_likelihood(obs) == pytest.approx(peer.score(*column), rel=1e-12)
    np.testing.assert_allclose(model.smooth(obs), peer.predict_proba(*column), atol=1e-9)
    assert model.viterbi(obs).path == peer.predict(*column).tolist()
    assert model.viterbi(obs).path[1000] == "0"


def test_a_number_that_no_float_can_hold_is_never_a_silent_zero():
    obs = "ab" * 1000
    best = BLIND.viterbi(obs)
    for ask in (
        lambda: BLIND.likelihood(obs),
        lambda: BLIND.likelihood_from_beta(obs),
        lambda: BLIND.joint(best.path, obs),
        lambda: best.probability,
        lambda: BLIND.alpha(obs).at(0, 2000),
        *(lambda kind=kind: np.asarray(BLIND.table(kind, obs)) for kind in ("alpha", "beta")),
        lambda: np.asarray(BLIND.alpha_star(obs)),
    ):
        with pytest.raises(UnderflowError, match=r"e-\d{3}, which is too small .* Use .*log"):
            ask()
    alpha = BLIND.alpha(obs)
    assert alpha.at(0, 2) == pytest.approx(0.2 * 0.21)
    assert float(alpha.exact(1, 2000).ln()) == pytest.approx(math.log(0.8) + 1000 * math.log(0.21))
    assert BLIND.beta(obs).log[1] == pytest.approx(999 * math.log(0.21))
    assert "e-" in repr(best)


def test_an_exact_likelihood_that_no_float_can_hold():
    model = HMM([1], [[1]], [[1, 1e-300]])
    with pytest.raises(UnderflowError, match="e-600"):
        model.likelihood("11")


def test_a_long_impossible_sequence_says_where():
    model = HMM([0.5, 0.5], np.eye(2), [[0.9, 0.1, 0], [0.01, 0, 0.99]], symbols="abc")
    obs = "a" * 100_000 + "cb" + "a" * 100_000
    assert (model.log_likelihood(obs), model.likelihood(obs)) == (-math.inf, 0)
    for ask in model.filter, model.smooth, model.viterbi:
        with pytest.raises(ImpossibleError, match="at step 100002: .* 'b'"):
            ask(obs)


@pytest.mark.parametrize("obs", ["ab" * 2_500_000, np.arange(5_000_000) % 2], ids=["text", "array"])
def test_log_likelihood_needs_no_memory_beyond_its_input(obs):
    names = "ab" if isinstance(obs, str) else None
    model = HMM(BLIND.initial, BLIND.transition, BLIND.emission, symbols=names)
    model.log_likelihood(obs)
    tracemalloc.start()
    answer = model.log_likelihood(obs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert answer == pytest.approx(2_500_000 * math.log(0.21))
    assert peak < 1_000_000
