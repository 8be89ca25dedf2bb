"""Forward and backward on many short sequences abreast, for a model with many states.

One sequence at a time, such a model's transitions are read from memory again at every step. Here
the loops run as they stand on a model of one "state", whose number is a whole array of sequence ×
state. Each step is then one product of matrices. Nothing is rescaled, so a job gives None if any
likelihood comes near to underflow.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmlib.recursions.loops import backward, forward
from hmmlib.recursions.messages import SMALLEST_TOTAL, Array, Model

FEWEST_STATES = 128
FEWEST_SEQUENCES = 16
LONGEST = 128
ABREAST = 256


@dataclass
class Block:
    """A transition matrix, as one factor: `beliefs * block` is `beliefs @ matrix`."""

    matrix: Array
    __array_ufunc__ = None

    def __rmul__(self, beliefs: Array) -> Array:
        return beliefs @ self.matrix


def suits(model: Model, bounds: Array) -> bool:
    dense_floats = model.true_zeros is not None and model.successors is None
    many = model.size >= FEWEST_STATES and len(bounds) > FEWEST_SEQUENCES
    return dense_floats and many and np.diff(bounds).max() <= LONGEST


def log_likelihoods(model: Model, codes: Array, bounds: Array) -> Array | None:
    blocks, likelihoods = _in_blocks(model), np.empty(len(bounds) - 1)
    for group, _, columns in _groups(model, codes, bounds):
        last_alphas, _ = forward(blocks, columns, 0, len(columns), np.empty(0))
        likelihoods[group] = last_alphas.sum(axis=1)
    return np.log(likelihoods) if likelihoods.min() >= SMALLEST_TOTAL else None


def smooth(model: Model, codes: Array, bounds: Array, beliefs: Array) -> Array | None:
    """Fills `beliefs` with P(state | its whole sequence), and returns the log-likelihoods."""
    blocks, likelihoods = _in_blocks(model), np.empty(len(bounds) - 1)
    for group, places, columns in _groups(model, codes, bounds):
        alphas, betas = np.empty((2, len(columns), 1), object)
        last_alphas, _ = forward(blocks, columns, 0, len(columns), alphas)
        likelihoods[group] = totals = last_alphas.sum(axis=1)
        if totals.min() < SMALLEST_TOTAL:
            return None
        backward(blocks, columns, 0, len(columns), betas, None, None)
        for rows, (alpha,), (beta,) in zip(places, alphas, betas, strict=True):
            alpha *= beta
            alpha /= alpha.sum(axis=1, keepdims=True)
            beliefs[rows[rows >= 0]] = alpha[rows >= 0]
    return np.log(likelihoods)


def _in_blocks(model: Model) -> Model:
    transition: Any = np.array([[Block(model.transition)]])
    transposed: Any = np.array([[Block(model.transposed)]])
    return model._replace(
        size=1,
        initial=model.initial[None],
        transition=transition,
        transposed=transposed,
        evidence=model.evidence[:, None],
        true_zeros=None,
    )


def _groups(model: Model, codes: Array, bounds: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Sequences of like length: their numbers; then, as step × sequence, their places and codes."""
    lengths, missing = np.diff(bounds), len(model.evidence) - 1
    for group in np.array_split(lengths.argsort(), -(-len(lengths) // ABREAST)):
        t = np.arange(lengths[group].max())[:, None]
        places = np.where(t < lengths[group], bounds[group] + t, -1)
        # Missing observations at its end leave a shorter sequence's results as they are.
        yield group, places, np.where(places >= 0, codes[places], missing)
