"""The same source gives the same answers on fractions, as plain floats, and compiled."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from hmmlib.recursions import Trellis, running, tasks, unscaled
from hmmlib.recursions.arithmetic import empty, exact_model, solve
from hmmlib.tables.values import log_of
from tests.hmmlib.inference.oracles import as_column, peer_of, random_model, small_cases


@pytest.fixture(scope="module", params=["plain", "compiled"])
def way_of_running(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running, "compiled", {})
        patch.setattr(running, "_patience", {})
        for limit in "IMPORT_SECONDS", "COMPILE_SECONDS", "NOTICEABLE_SECONDS":
            patch.setattr(running, limit, math.inf if request.param == "plain" else 0)
        yield
        assert bool(running.compiled) == (request.param == "compiled")


def assert_same_as_fractions(initial, transition, emission, obs):
    tables = np.array(initial), np.array(transition), np.array(emission).T
    codes = np.array([len(emission[0]) if s is None else s for s in obs], np.uint8)
    exact, trellis = exact_model(*tables), Trellis(*tables)
    likelihood = unscaled.table("alpha", exact, codes)[-1].sum()
    assert trellis.log_likelihoods(codes)[0] == pytest.approx(log_of(likelihood), abs=1e-10)
    if likelihood:
        path, bounds = np.empty(len(codes), int), np.array([0, len(codes)])
        table = empty(exact, len(codes), exact.size)
        (best,) = solve(tasks.decoding, exact, codes, bounds, table, path)
        logs, found = trellis.viterbi(codes)
        assert logs[0] == pytest.approx(log_of(best), abs=1e-10)
        smoothed = unscaled.table("smooth", exact, codes).astype(float)
        np.testing.assert_allclose(trellis.smooth(codes)[1], smoothed, 0, 1e-12)
        assert trellis.smooth(codes)[1].max() <= 1
        return found.tolist(), path.tolist()
    return None, None


@given(small_cases(states=(2, 4), weights=(0, 1, 1, 1, 2, 3), longest=30))
def test_with_ties(way_of_running, case):
    found, exact = assert_same_as_fractions(*case)
    assert found == exact


@given(small_cases(states=(2,), weights=(0, 1, 3, 10**40, 10**120, 10**300), longest=12))
def test_on_the_edge_of_underflow(way_of_running, case):
    assert_same_as_fractions(*case)


def test_a_tie_whose_factors_come_in_another_order(way_of_running):
    # Over a, b, c the two states collect the same three factors, which floats round differently.
    row = [Fraction(1, 10), Fraction(2, 10), Fraction(7, 10)]
    stay = [[Fraction(1), Fraction(0)], [Fraction(0), Fraction(1)]]
    for emission in [row, row[::-1]], [row[::-1], row]:
        found, exact = assert_same_as_fractions([Fraction(1, 2)] * 2, stay, emission, [0, 1, 2] * 9)
        assert found == exact == [0] * 27


def test_densities_above_one(way_of_running):
    trellis = Trellis([0.5, 0.5], np.eye(2), np.tile([1e200, 3e200], (10, 1)))
    expected = 10 * math.log(1e200) + math.log((1 + 3**10) / 2)
    assert trellis.log_likelihoods()[0] == pytest.approx(expected)
    assert trellis.smooth()[1][:, 0] == pytest.approx(1 / (1 + 3**10))


@pytest.mark.parametrize(("states", "band"), [(37, 37), (130, 3)])
def test_larger_models_agree_with_hmmlearn(states, band):
    dense = random_model(states)
    transition = np.triu(np.tril(dense.transition, band), -band)
    peer, codes = peer_of(dense, implementation="scaling"), np.arange(4000) ** 2 % 7 % 5
    peer.transmat_ = transition / transition.sum(axis=1, keepdims=True)
    trellis = Trellis(dense.initial, peer.transmat_, dense.emission.T)
    bounds, column = np.arange(0, 4001, 100), as_column(np.split(codes, 40))
    logs, smoothed = trellis.smooth(codes, bounds)
    assert logs.sum() == pytest.approx(peer.score(*column), rel=1e-12)
    np.testing.assert_allclose(smoothed, peer.predict_proba(*column), atol=1e-12)
    assert trellis.viterbi(codes, bounds)[0].sum() == pytest.approx(peer.decode(*column)[0], 1e-12)


@pytest.mark.parametrize(
    ("codes", "bounds"),
    [([3], None), ([-1], None), ([0.5], None), ([], None), ([0, 1], [0, 3]), ([0, 1], [0, 0, 2])],
)
def test_indices_are_checked_before_compiled_code_sees_them(codes, bounds):
    with pytest.raises(ValueError, match="codes|bounds"):
        Trellis([1], [[1]], [[0.5], [0.5]]).smooth(codes, bounds)


@pytest.mark.parametrize("evidence", [[[0.5, 0.5]], [[-1]], [[math.nan]]])
def test_tables_are_checked_too(evidence):
    with pytest.raises(ValueError, match="shapes|finite"):
        Trellis([1], [[1]], evidence)
