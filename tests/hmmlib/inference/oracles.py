"""Answers worked out with no recursion, by listing every path; and models to try them on."""

import json
import math
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from hypothesis import strategies as st

from hmmlib import HMM

LECTURES, PUBLISHED = (
    json.loads(Path(__file__).with_name(f"{name}.json").read_text(encoding="utf-8"))
    for name in ("lectures", "published")
)


def model_of(case):
    return HMM(*(case[key] for key in ("initial", "transition", "emission", "states", "symbols")))


def assert_as_printed(values, printed):
    """Within one unit of the last printed digit."""
    for value, text in zip(np.ravel(values), np.ravel(np.array(printed, object)), strict=True):
        if text is not None:
            assert abs(value - float(text)) <= 10.0 ** Decimal(text).as_tuple().exponent


class Enumeration:
    def __init__(self, initial, transition, emission, obs):
        self.initial, self.transition, self.emission, self.obs = initial, transition, emission, obs
        self.states = range(len(initial))
        self.joints = self.paths(obs)
        self.likelihood = sum(self.joints.values())

    def paths(self, obs, start=None):
        return {
            path: (start or self.initial)[path[0]]
            * math.prod(self.transition[i][j] for i, j in pairwise(path))
            * math.prod(
                self.emission[i][s] for i, s in zip(path, obs, strict=True) if s is not None
            )
            for path in product(self.states, repeat=len(obs))
        }

    def ending(self, obs, combine=sum):
        paths = self.paths(obs)
        return [combine(p for path, p in paths.items() if path[-1] == i) for i in self.states]

    def given_all(self, t, *states):
        chosen = (p for path, p in self.joints.items() if path[t : t + len(states)] == states)
        return sum(chosen) / self.likelihood

    def table(self, kind, steps=2):
        obs, times, states = self.obs, range(len(self.obs)), self.states
        if kind in ("alpha", "alpha_star"):
            return [self.ending(obs[: t + 1], sum if kind == "alpha" else max) for t in times]
        if kind == "beta":
            certain = [[Fraction(i == j) for j in states] for i in states]
            later = [[None, *obs[t + 1 :]] for t in times]
            return [[sum(self.paths(rest, at).values()) for at in certain] for rest in later]
        if kind == "filter":
            return [[p / sum(row) for p in row] for row in self.table("alpha")]
        if kind == "smooth":
            return [[self.given_all(t, i) for i in states] for t in times]
        if kind == "pairwise":
            return [[self.given_all(t, i, j) for i in states for j in states] for t in times[:-1]]
        gaps = [obs + [None] * k for k in range(steps + 1)]
        if kind == "predict":
            return [[p / self.likelihood for p in self.ending(gap)] for gap in gaps]
        symbols = range(len(self.emission[0]))
        return [
            [sum(self.ending([*gap, s])) / self.likelihood for s in symbols] for gap in gaps[:-1]
        ]

    def best_path(self):
        """Of those that tie, the one that ends in the first states."""
        return min(self.joints, key=lambda path: (-self.joints[path], path[::-1]))


@st.composite
def small_cases(draw, states=(1, 2, 3), weights=(0, 1, 1, 2, 3, 7), longest=4):
    """Asymmetric tables of fractions, full of zeros and ties, and observations with gaps."""
    size, symbols = draw(st.sampled_from(states)), draw(st.integers(1, 4))

    def row(length):
        shares = draw(st.lists(st.sampled_from(weights), min_size=length, max_size=length))
        shares = shares if any(shares) else [1] * length
        return [Fraction(share) / sum(shares) for share in shares]

    symbol = st.sampled_from([*range(symbols), *range(symbols), None])
    return (
        row(size),
        [row(size) for _ in range(size)],
        [row(symbols) for _ in range(size)],
        draw(st.lists(symbol, min_size=1, max_size=longest)),
    )


def random_model(states, symbols=5, seed=0):
    rng = np.random.default_rng(seed)
    return HMM(
        rng.dirichlet(np.ones(states)),
        rng.dirichlet(np.ones(states), states),
        rng.dirichlet(np.ones(symbols), states),
    )


def peer_of(model, **options):
    peer = CategoricalHMM(
        len(model.states), n_features=len(model.symbols), init_params="", **options
    )
    peer.startprob_, peer.transmat_ = model.initial.copy(), model.transition.copy()
    peer.emissionprob_ = model.emission.copy()
    return peer


def as_column(sequences):
    """hmmlearn's form of several sequences."""
    return np.concatenate(sequences).astype(int)[:, None], [len(one) for one in sequences]
