"""The forward recursion on many short sequences abreast, for a model with many states.

One sequence at a time, such a model's transitions are read from memory again at every step. Here
`forward` runs as it stands on a model of one "state", whose number is a whole array of sequence ×
state. Each step is then one product of matrices.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmlib.recursions.loops import forward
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
    """Nothing is rescaled, so it gives None if any likelihood comes near to underflow."""
    transition: Any = np.array([[Block(model.transition)]])
    blocks = model._replace(
        size=1,
        initial=model.initial[None],
        transition=transition,
        evidence=model.evidence[:, None],
        true_zeros=None,
    )
    lengths, missing = np.diff(bounds), len(model.evidence) - 1
    likelihoods = np.empty(len(lengths))
    for group in np.array_split(lengths.argsort(), -(-len(lengths) // ABREAST)):
        # Missing observations at its end leave a shorter sequence's likelihood as it is.
        t = np.arange(lengths[group].max())[:, None]
        columns = np.where(t < lengths[group], codes.take(bounds[group] + t, mode="clip"), missing)
        last_alphas, _ = forward(blocks, columns, 0, len(columns), np.empty(0))
        likelihoods[group] = last_alphas.sum(axis=1)
    return np.log(likelihoods) if likelihoods.min() >= SMALLEST_TOTAL else None
