"""Forward, backward and Viterbi."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def forward(initial: Array, transition: Array, evidence: Array) -> Array:
    rows = [initial * evidence[0]]
    for likelihoods in evidence[1:]:
        rows.append(likelihoods * (rows[-1] @ transition))
    return np.array(rows)


def backward(transition: Array, evidence: Array) -> Array:
    rows = [transition.sum(axis=1)]
    for likelihoods in evidence[:0:-1]:
        rows.append(transition @ (likelihoods * rows[-1]))
    return np.array(rows[::-1])


def viterbi(initial: Array, transition: Array, evidence: Array) -> tuple[Array, Array]:
    rows = [initial * evidence[0]]
    for likelihoods in evidence[1:]:
        rows.append(likelihoods * (rows[-1][:, None] * transition).max(axis=0))
    path = [rows[-1].argmax()]
    for row in rows[-2::-1]:
        path.append((row * transition[:, path[-1]]).argmax())
    return np.array(rows), np.array(path[::-1])
