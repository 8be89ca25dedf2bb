import math
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib import Chain

ABC = Chain([0.2, 0.3, 0.5], [[0.7, 0.2, 0.1], [0.3, 0.7, 0], [0, 0.5, 0.5]], "abc")


def by_hand(chain, sequence):
    i = [chain.states.index(state) for state in sequence]
    return chain.initial[i[0]] * math.prod(chain.transition[a, b] for a, b in pairwise(i))


def test_rabiner_1989_section_2():
    rows = [[0.4, 0.3, 0.3], [0.2, 0.6, 0.2], [0.1, 0.1, 0.8]]
    assert Chain([0, 0, 1], rows, "rcs").probability("sssrrscs") == 1.536e-4


@given(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1, max_size=6))
def test_a_gap_is_summed_over(sequence):
    fillings = product(*(state or "abc" for state in sequence))
    expected = sum(by_hand(ABC, filling) for filling in fillings)
    assert ABC.probability(sequence) == pytest.approx(expected, rel=1e-12, abs=0)
    assert math.exp(ABC.log_probability(sequence)) == pytest.approx(expected, rel=1e-12, abs=0)


def test_a_long_sequence_has_a_log_but_no_silent_zero():
    expected = math.log(0.2) + 9_999 * math.log(0.7)
    assert ABC.log_probability("a" * 10_000) == pytest.approx(expected, rel=1e-12)
    with pytest.raises(hmmlib.UnderflowError, match="log_probability"):
        ABC.probability("a" * 10_000)


def test_log_odds_are_in_bits():
    fair, heads = (Chain(row, [row, row], "ht") for row in ([0.5, 0.5], [1, 0]))
    assert heads.log_odds("hhh", fair) == pytest.approx(3)
    assert heads.log_odds("ht", fair) == -math.inf
    with pytest.raises(hmmlib.ImpossibleError, match="neither"):
        heads.log_odds("t", heads)


def test_samples_follow_the_rows_and_the_seed():
    sample = list(ABC.sample(20_000, seed=1))
    assert ABC.sample(30, seed=2) == ABC.sample(30, seed=2) != ABC.sample(30, seed=3)
    pairs = Counter(pairwise(sample))
    counts = np.array([[pairs[a, b] for b in "abc"] for a in "abc"])
    assert counts / counts.sum(axis=1, keepdims=True) == pytest.approx(ABC.transition, abs=0.035)
    assert pairs["b", "c"] == pairs["c", "a"] == 0


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (ABC.transition, [5 / 11, 5 / 11, 1 / 11]),
        ([[0, 1], [1, 0]], [0.5, 0.5]),
        ([[0.5, 0.5, 0], [0, 0.9, 0.1], [0, 0.3, 0.7]], [0, 0.75, 0.25]),
        ([[1, 1e-20], [3e-20, 1]], [0.75, 0.25]),
        ([[1]], [1]),
    ],
)
def test_stationary(rows, expected):
    assert Chain(np.eye(len(rows))[0], rows).stationary() == pytest.approx(expected, abs=1e-14)


def test_two_traps_have_no_single_long_run():
    with pytest.raises(hmmlib.ModelError, match=r"\{a\}, \{c\}"):
        Chain([0, 1, 0], [[1, 0, 0], [0.5, 0, 0.5], [0, 0, 1]], "abc").stationary()


def test_prediction_starts_from_the_last_state():
    assert np.asarray(ABC.predict("ac", 2)).tolist() == [
        [0, 0, 1],
        [0, 0.5, 0.5],
        [0.15, 0.6, 0.25],
    ]


def test_a_file_with_no_emission_is_a_chain(tmp_path):
    file = tmp_path / "chaîne.toml"
    file.write_text(
        'title = "<b>"\nobservations = "xy"\n[prior]\nx = 1\n'
        '[transition]\nx = { x = "1/4", y = "3/4" }\ny = { y = 1 }\n'
    )
    chain = hmmlib.load(file)
    assert chain.probability(chain.observations) == 3 / 16
    assert "&lt;b&gt;" in chain._repr_html_()
    assert "Emissions" not in repr(chain)


def test_errors_name_the_place():
    with pytest.raises(hmmlib.ObservationError, match="state 'z' at position 2"):
        ABC.probability("az")
    with pytest.raises(hmmlib.ModelError, match="transposed"):
        Chain([0.5, 0.5], [[0.3, 0.4], [0.7, 0.6]])
    with pytest.raises(AttributeError):
        ABC.transition = None
