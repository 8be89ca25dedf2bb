"""What the loops are made of: a model in one kind of number, and small steps on one message.

A message is one column of α, β or α*. Only floats need care: fractions and `Wide` numbers cannot
underflow, so for them `rescale` and `too_small` do nothing.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Number: TypeAlias = Any  # a Fraction, a float or a Wide: it adds, multiplies, divides and compares
Vector: TypeAlias = list[Number]
Array: TypeAlias = NDArray[Any]

# A product that underflows loses less than 2^-1022, which is nothing beside these limits.
LOW_POWER = -100
LOW = 2.0**LOW_POWER
FLOOR = 2.0**-600
SMALLEST_TOTAL = 2.0**-900
SMALLEST_SAFE_STEP = 2.0**-400


class Model(NamedTuple):
    """What the loops read. Rows of `transition` are the current state."""

    size: int
    initial: Array
    transition: Array
    transposed: Array
    evidence: Array
    """One row of likelihoods for each code: P(observation | state)."""
    successors: Array | None
    """If most transitions are 0: for each row, the range of columns that holds all the others."""
    predecessors: Array | None
    zero: Number
    one: Number
    tie: Number
    """A path ties with the best one if it reaches this share of its probability."""
    true_zeros: bool | None
    """For floats: whether no step can take an entry from FLOOR to 0. For other numbers, None."""


def vector(model: Model) -> Vector:
    """Room for one message."""
    return [model.zero] * model.size


def span(model: Model, spans: Array | None, state: int) -> range:
    """The states that may be one move from this one."""
    if spans is None:
        return range(model.size)
    return range(np.int64(spans[state, 0]), np.int64(spans[state, 1]))


def fill(model: Model, message: Vector, value: Number) -> None:
    for i in range(model.size):
        message[i] = value


def store(model: Model, message: Vector, table: Array, row: int) -> None:
    if row >= 0:
        for i in range(model.size):
            table[row, i] = message[i]


def larger(a: Number, b: Number) -> Number:
    return b if b > a else a


def too_small(total: Number, true_zeros: bool | None) -> bool:
    """Whether underflow may have changed a sum of products of two messages."""
    if true_zeros is None:
        return False
    return total < SMALLEST_TOTAL


def rescale(model: Model, message: Vector, true_zeros: bool | None) -> float:
    """Scales up a message of floats that has grown small. Returns the power of 2 taken out of it.

    Returns NaN if an entry is so far behind that underflow may have changed it. However unlikely
    that state is now, it may explain what comes later, so the caller starts again with `Wide`.
    """
    if true_zeros is None:
        return 0.0
    states, low = range(model.size), False
    for i in states:
        low |= message[i] < LOW * LOW
    if not low:
        return 0.0
    largest, lost = 0.0, False
    for i in states:
        largest = larger(largest, message[i])
        lost |= (message[i] < FLOOR) & ((message[i] > 0) | (not true_zeros))
    if lost:
        return math.nan
    power = 0.0
    while 0 < largest < LOW:
        for i in states:
            message[i] /= LOW
        largest /= LOW
        power += LOW_POWER
    return power
