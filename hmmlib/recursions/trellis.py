"""Inference on arrays: the one way into the recursions for every kind of discrete model."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hmmlib.recursions import abreast, tasks
from hmmlib.recursions.arithmetic import as_floats, empty, float_model, solve, wide_model, zeros
from hmmlib.recursions.messages import Array, Model
from hmmlib.recursions.running import in_threads

PART_ENTRIES = 2**17  # a part of a batch has a table about this large, which stays in the cache
PART_STEPS = 1000

Work = Callable[[Model, slice, Array], tuple[Any, ...]]


class Counts(NamedTuple):
    """How often each thing is expected to have happened, given the observations."""

    starts: Array
    moves: Array
    sightings: Array
    """Code × state."""


def code_type(largest: int) -> type:
    """One byte a step where that is enough. Each further type would be compiled anew."""
    return np.uint8 if largest < 255 else np.int64


class Trellis:
    """P(first state), P(next state | state), and rows of likelihoods P(observation | state).

    Each row of `transition` sums to 1. `codes` names the row of `evidence` for each step, and is
    every row in turn if left out. The code `len(evidence)` is a missing observation. `bounds` cuts
    the codes into sequences: [0, 3, 5] is one of three steps and one of two.

    Each method first returns the log-probability of each sequence. Where that is -∞, the rest of
    the result means nothing. Floats are tried first, and `Wide` numbers if floats could be wrong.
    """

    def __init__(self, initial: ArrayLike, transition: ArrayLike, evidence: ArrayLike) -> None:
        self.tables = tuple(np.asarray(table, float) for table in (initial, transition, evidence))
        start, moves, rows = self.tables
        self.size, self.missing = len(start), len(rows)
        if (start.ndim, moves.shape, rows.shape[1:]) != (1, (self.size,) * 2, (self.size,)):
            raise ValueError(
                f"the shapes {start.shape}, {moves.shape} and {rows.shape} are not "
                "(states,), (states, states) and (codes, states)."
            )
        if not all(table.min() >= 0 and table.max() < np.inf for table in self.tables):
            raise ValueError("probabilities and likelihoods must be finite, and not negative.")

    @cached_property
    def quickest(self) -> Model:
        """Floats, unless there are densities above 1, which could overflow them."""
        return float_model(*self.tables) if self.tables[2].max() <= 1 + 1e-9 else self.wide

    @cached_property
    def wide(self) -> Model:
        return wide_model(*self.tables)

    def log_likelihoods(self, codes: Any = None, bounds: Any = None) -> Array:
        codes, bounds = self.checked(codes, bounds)
        if abreast.suits(self.quickest, bounds):
            logs = abreast.log_likelihoods(self.quickest, codes, bounds)
            if logs is not None:
                return logs

        def work(model: Model, part: slice, cuts: Array) -> tuple[Array]:
            outputs = empty(model, 0, self.size), False
            return (solve(tasks.filtering, model, codes[part], cuts, *outputs, steps=len(codes)),)

        return np.concatenate([logs for (logs,) in self._in_parts(work, bounds)])

    def filter(self, codes: Any = None, last: int | None = None) -> tuple[Array, Array]:
        """P(state | observations so far) for one sequence: at every step, or the `last` few."""
        codes, bounds = self.checked(codes, None)

        def work(model: Model, part: slice, cuts: Array) -> tuple[Array, Array]:
            table = empty(model, min(last or len(codes), len(codes)), self.size)
            return solve(tasks.filtering, model, codes, cuts, table, True), as_floats(table)

        return next(self._in_parts(work, bounds))

    def smooth(self, codes: Any = None, bounds: Any = None) -> tuple[Array, Array]:
        """P(state | its whole sequence), step × state."""
        codes, bounds = self.checked(codes, bounds)
        beliefs = np.empty((len(codes), self.size))
        if abreast.suits(self.quickest, bounds):
            logs = abreast.smooth(self.quickest, codes, bounds, beliefs)
            if logs is not None:
                return logs, beliefs

        def work(model: Model, part: slice, cuts: Array) -> tuple[Array]:
            in_place = model.initial.dtype == beliefs.dtype
            table = beliefs[part] if in_place else empty(model, cuts[-1], self.size)
            logs = solve(tasks.smoothing, model, codes[part], cuts, table, None, steps=len(codes))
            if not in_place:
                beliefs[part] = as_floats(table)
            return (logs,)

        return np.concatenate([logs for (logs,) in self._in_parts(work, bounds)]), beliefs

    def viterbi(self, codes: Any = None, bounds: Any = None) -> tuple[Array, Array]:
        """The log-probability of each best path, jointly with its observations, and the paths."""
        codes, bounds = self.checked(codes, bounds)
        path = np.zeros(len(codes), np.int64)

        def work(model: Model, part: slice, cuts: Array) -> tuple[Array]:
            outputs = empty(model, cuts[-1], self.size), path[part]
            return (solve(tasks.decoding, model, codes[part], cuts, *outputs, steps=len(codes)),)

        return np.concatenate([logs for (logs,) in self._in_parts(work, bounds)]), path

    def count(self, codes: Any = None, bounds: Any = None) -> tuple[Array, Counts]:
        """The expected counts over all the sequences: the E step of Baum-Welch."""
        codes, bounds = self.checked(codes, bounds)
        shapes = (self.size,), (self.size, self.size), (self.missing + 1, self.size)

        def work(model: Model, part: slice, cuts: Array) -> tuple[Array, ...]:
            table = empty(model, cuts[-1], self.size)
            counts = [zeros(model, *shape) for shape in shapes]
            logs = solve(tasks.counting, model, codes[part], cuts, table, *counts, steps=len(codes))
            return logs, *map(as_floats, counts)

        every_log, sums = [], [np.zeros(shape) for shape in shapes]
        for logs, *counts in self._in_parts(work, bounds):
            every_log.append(logs)
            for total, more in zip(sums, counts, strict=True):
                total += more
        return np.concatenate(every_log), Counts(sums[0], sums[1], sums[2][:-1])

    def first_impossible_step(self, codes: Any = None) -> int:
        """In a sequence of probability 0, the first step, from 1, that no path explains."""
        return int(self.filter(codes)[1].any(axis=1).argmin()) + 1

    def checked(self, codes: Any, bounds: Any) -> tuple[Array, Array]:
        """Codes and bounds that compiled code, which checks no index, can safely be given."""
        codes = np.arange(self.missing) if codes is None else np.asarray(codes)
        if codes.ndim != 1 or codes.dtype.kind not in "iu" or not len(codes):
            raise ValueError("the codes must be a list of whole numbers, with at least one.")
        if codes.max() > self.missing or (codes.dtype.kind == "i" and codes.min() < 0):
            raise ValueError(f"the codes must be from 0 to {self.missing}.")
        if bounds is None:
            bounds = np.array([0, len(codes)], np.int64)
        else:
            bounds = np.ascontiguousarray(bounds, np.int64)
            if bounds[0] != 0 or bounds[-1] != len(codes) or (bounds[1:] <= bounds[:-1]).any():
                raise ValueError(f"the bounds must rise from 0 to {len(codes)}.")
        return np.ascontiguousarray(codes, code_type(self.missing)), bounds

    def _in_parts(self, work: Work, bounds: Array) -> Iterator[Any]:
        """Shares the sequences among threads, in parts that do not depend on their number."""

        def attempt(cuts: Array) -> tuple[Any, ...]:
            part, cuts = slice(cuts[0], cuts[-1]), cuts - cuts[0]
            result = work(self.quickest, part, cuts)
            return work(self.wide, part, cuts) if np.isnan(result[0]).any() else result

        parts = round(int(bounds[-1]) / max(PART_STEPS, PART_ENTRIES // self.size))
        if parts < 2 or len(bounds) == 2:
            return map(attempt, [bounds])
        edges = np.unique(bounds.searchsorted(np.linspace(0, bounds[-1], parts + parts % 2 + 1)))
        return in_threads(attempt, [bounds[first : last + 1] for first, last in pairwise(edges)])
