"""A model in each of the three kinds of number, and one run of a task in that kind."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from hmmlib.recursions import running
from hmmlib.recursions.messages import FLOOR, SMALLEST_SAFE_STEP, Array, Model
from hmmlib.recursions.tasks import Batch
from hmmlib.recursions.wide import WIDE, Wide, logarithms, nearest_floats, widen

TIE = 1 - 1e-12  # the same factors in another order round differently, but by far less than this
CACHE_LINE = 64
LOG_2 = math.log(2)


def exact_model(initial: Array, transition: Array, evidence: Array) -> Model:
    """From arrays of fractions."""
    one = Fraction(1)
    tables = initial, transition, transition.T, _with_missing(evidence, one)
    return Model(len(initial), *tables, *_spans(transition, 1), Fraction(0), one, one, None)


def float_model(initial: Array, transition: Array, evidence: Array) -> Model:
    tables: Any = map(_aligned, (initial, transition, transition.T, _with_missing(evidence, 1.0)))
    least_start, least_move, least_evidence = (
        float(table.min(where=table > 0, initial=1)) for table in (initial, transition, evidence)
    )
    true_zeros = least_start >= FLOOR and least_move * least_evidence >= SMALLEST_SAFE_STEP
    # Whole rows vectorise so well that skipping zeros only pays in a large, very sparse table.
    spans = _spans(transition, 0.25 - 24 / len(initial))
    return Model(len(initial), *tables, *spans, 0.0, 1.0, TIE, true_zeros)  # type: ignore[call-arg]


def wide_model(initial: Array, transition: Array, evidence: Array) -> Model:
    tables: Any = map(widen, (initial, transition, transition.T, _with_missing(evidence, 1.0)))
    constants: Any = map(Wide._make, widen([0, 1, TIE]).tolist())
    return Model(len(initial), *tables, *_spans(transition, 0.7), *constants, None)  # type: ignore[call-arg]


def _with_missing(evidence: Array, one: Any) -> Array:
    """One more code, for a step with no observation: it is as likely in every state."""
    return np.vstack([evidence, np.full(evidence.shape[1], one)])


def _spans(transition: Array, densest: float) -> tuple[Array | None, Array | None]:
    """Where the rows, and the columns, are not 0; unless that is over this share of the table."""
    if densest <= 0 or (possible := transition != 0).all():
        return None, None
    successors, predecessors = (
        np.stack([rows.argmax(axis=1), len(rows) - rows[:, ::-1].argmax(axis=1)], axis=1)
        for rows in (possible, possible.T)
    )
    if np.diff(successors).sum() > densest * transition.size:
        return None, None
    # Unsigned, so that compiled code need not allow for negative indices.
    return successors.astype(np.uint32), predecessors.astype(np.uint32)


def _aligned(table: Array) -> Array:
    copy = _allocate(table.shape, np.float64)
    copy[...] = table
    return copy


def _allocate(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An empty array that starts on a cache line, where vector instructions read it fastest."""
    memory = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % CACHE_LINE)


def empty(model: Model, *shape: int) -> Array:
    return np.empty(shape, model.initial.dtype)


def zeros(model: Model, *shape: int) -> Array:
    exact = model.initial.dtype == object
    array = empty(model, *shape) if exact else _allocate(shape, model.initial.dtype)
    array[...] = model.zero
    return array


def as_floats(array: Array) -> Array:
    return nearest_floats(array) if array.dtype == WIDE else array


def solve(
    task: running.Task,
    model: Model,
    codes: Array,
    bounds: Array,
    *outputs: Any,
    steps: int | None = None,
) -> Array:
    """Runs a task. Returns each sequence's log-probability, or NaN where floats were not enough.

    For fractions, it returns the probabilities themselves. `steps` is the length of the whole job,
    if this is a part of one.
    """
    count = len(bounds) - 1
    batch = Batch(codes, bounds, np.zeros(count, model.initial.dtype), np.zeros(count))
    arguments = (model, batch, *outputs)
    if batch.totals.dtype == object:
        task(*arguments)
        return batch.totals
    running.run(task, arguments, _python_seconds(task, model, steps or len(codes)))
    totals = batch.totals
    if totals.dtype == WIDE:
        return logarithms(totals)
    if totals.min() >= FLOOR:
        return np.log(totals) + batch.powers * LOG_2
    logs = np.log(totals, out=np.full(count, np.nan), where=totals >= FLOOR)
    logs[(totals == 0) & bool(model.true_zeros)] = -np.inf
    return logs + batch.powers * LOG_2


def _python_seconds(task: running.Task, model: Model, steps: int) -> float:
    passes = {"smoothing": 2.5, "counting": 3.5, "decoding": 2}.get(task.__name__, 1)
    moves = model.size**2 if model.successors is None else int(np.diff(model.successors).sum())
    operation = 0.9e-6 if model.true_zeros is None else 0.07e-6
    return passes * steps * (1.2e-6 + (moves + 3 * model.size) * operation)
