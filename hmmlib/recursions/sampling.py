"""Draws paths and observations, from uniform numbers."""

import numpy as np

from hmmlib.recursions import running, tasks
from hmmlib.recursions.messages import Array


def walk(initial: Array, transition: Array, uniforms: Array) -> Array:
    """A Markov chain's states, one for each uniform number in [0, 1)."""
    states = np.empty(len(uniforms) + 1, np.int64)
    states[0] = len(initial)  # the start is one more row
    _draw(np.vstack([transition, initial]), states, uniforms, states[1:])
    return states[1:]


def emit(emission: Array, states: Array, uniforms: Array) -> Array:
    """A symbol from each state of a `walk`."""
    if len(states) != len(uniforms) or states.min() < 0 or states.max() >= len(emission):
        raise ValueError("each uniform number needs a state, which is a row of the emissions.")
    symbols = np.empty(len(states), np.int64)
    _draw(emission, np.ascontiguousarray(states, np.int64), uniforms, symbols)
    return symbols


def _draw(table: Array, rows: Array, uniforms: Array, outcomes: Array) -> None:
    # Each row ends on exactly 1, so an outcome of probability 0 is never drawn.
    cumulative = np.cumsum(table, axis=1, dtype=float)
    cumulative = np.ascontiguousarray(cumulative / cumulative[:, -1:])
    seconds = len(uniforms) * 0.3e-6 * (1 + table.shape[1].bit_length())
    arguments = cumulative, rows, np.ascontiguousarray(uniforms, float), outcomes
    running.run(tasks.drawing, arguments, seconds)
