from collections import Counter
from fractions import Fraction as F
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import ModelError, ObservationError, count_chain, count_hmm


@given(st.lists(st.text("abc", min_size=2, max_size=9), min_size=1, max_size=4), st.integers(0, 2))
def test_counts_are_frequencies(sequences, extra):
    learnt = count_chain(sequences, "abc", extra).parameters
    pairs = Counter(pair for sequence in sequences for pair in pairwise(sequence))
    for i, a in enumerate("abc"):
        starts = sum(sequence[0] == a for sequence in sequences)
        assert learnt.initial.exact[i] == F(starts + extra, len(sequences) + 3 * extra)
        total = sum(pairs[a, b] for b in "abc") + 3 * extra
        row = [F(pairs[a, b] + extra, total) if total else F(1, 3) for b in "abc"]
        assert list(learnt.transition.exact[i]) == row


@pytest.mark.parametrize(
    "sequences",
    ["0010", ["0010"], [0, 0, 1, 0], [[0, 0, 1, 0]], np.array([[0, 0, 1, 0]]), iter("0010")],
)
def test_one_sequence_however_it_is_written(sequences):
    assert count_chain(sequences, [0, 1]).transition.tolist() == [[0.5, 0.5], [1, 0]]


def test_a_gap_breaks_the_pairs_around_it():
    chain = count_chain([None, "wet", "wet", None, "dry", "wet"], ["wet", "dry"])
    assert chain.transition.tolist() == [[1, 0], [1, 0]]
    assert chain.initial.tolist() == [0.5, 0.5]


def test_a_labelled_hmm_smooths_emissions_over_the_symbols():
    model = count_hmm(["ggh", "hh"], ["ffs", "sy"], "ghx", "sfyz", smoothing=1).parameters
    assert list(model.transition.exact[0]) == [F(2, 5), F(2, 5), F(1, 5)]
    assert list(model.emission.exact[1]) == [F(3, 7), F(1, 7), F(2, 7), F(1, 7)]
    assert list(model.emission.exact[2]) == [F(1, 4)] * 4


def test_many_states():
    chain = count_chain(np.arange(300), range(300))
    assert (chain.transition[:-1] == np.eye(300, k=1)[:-1]).all()
    assert chain.transition[-1] == pytest.approx(1 / 300)


def test_errors_name_the_place():
    with pytest.raises(ObservationError, match="sequence 2, unknown state 'z' at position 3"):
        count_chain(["ab", "abz"], "ab")
    with pytest.raises(ObservationError, match="sequence 1 has 2 states but 3 observations"):
        count_hmm("ab", "xxx", "ab", "x")
    with pytest.raises(ObservationError, match="2 paths but 1"):
        count_hmm(["ab", "ab"], ["xx"], "ab", "x")
    with pytest.raises(ObservationError, match="no "):
        count_chain([], "ab")
    with pytest.raises(ModelError, match="smoothing"):
        count_chain("ab", "ab", smoothing=-1)
