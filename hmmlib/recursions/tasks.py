"""Whole jobs, each of which runs the loops over a batch of sequences. These are what is compiled.

Sequence s is the steps from `bounds[s]` to `bounds[s + 1]`. Its probability is `totals[s]` ×
2^`powers[s]`, and the power is NaN if floats were not enough for it.
"""

import math
from typing import NamedTuple

from hmmlib.recursions.loops import backtrack, backward, forward, viterbi
from hmmlib.recursions.messages import Array, Model


class Batch(NamedTuple):
    codes: Array
    bounds: Array
    totals: Array
    powers: Array


def filtering(model: Model, batch: Batch, table: Array, normalise: bool) -> None:
    """Fills `table` with the last rows of α; or of P(state | observations so far), normalised."""
    codes, bounds, totals, powers = batch
    for s in range(len(totals)):
        totals[s], powers[s] = forward(model, codes, bounds[s], bounds[s + 1], table)
        if math.isnan(powers[s]):
            return
    for t in range(len(table) if normalise else 0):
        total = model.zero
        for i in range(model.size):
            total += table[t, i]
        if total > model.zero:
            for i in range(model.size):
                table[t, i] = table[t, i] / total


def looking_back(model: Model, batch: Batch, table: Array) -> None:
    """Fills `table` with β. It is for numbers that are never rescaled."""
    codes, bounds, totals, _ = batch
    for s in range(len(totals)):
        backward(model, codes, bounds[s], bounds[s + 1], table, None, None)


def smoothing(model: Model, batch: Batch, table: Array, moves: Array | None) -> None:
    """Fills `table` with P(state | all observations)."""
    codes, bounds, totals, powers = batch
    no_table = table[:0]
    for s in range(len(totals)):
        start, stop = bounds[s], bounds[s + 1]
        totals[s], powers[s] = forward(model, codes, start, stop, table)
        if totals[s] > model.zero and not backward(
            model, codes, start, stop, no_table, table, moves
        ):
            powers[s] = math.nan


def counting(
    model: Model, batch: Batch, table: Array, starts: Array, moves: Array, sightings: Array
) -> None:
    """Counts the expected starts, moves, and sightings of each code in each state, from zeros."""
    smoothing(model, batch, table, moves)
    states = range(model.size)
    for t in batch.bounds[:-1]:
        for i in states:
            starts[i] += table[t, i]
    for i in states:
        for j in states:
            moves[i, j] *= model.transition[i, j]
    for t in range(len(table)):
        code = batch.codes[t]
        for i in states:
            sightings[code, i] += table[t, i]


def decoding(model: Model, batch: Batch, table: Array, path: Array) -> None:
    """Fills `table` with α*, and `path` with the most likely states."""
    codes, bounds, totals, powers = batch
    for s in range(len(totals)):
        totals[s], powers[s] = viterbi(model, codes, bounds[s], bounds[s + 1], table)
        if totals[s] > model.zero:
            backtrack(model, bounds[s], bounds[s + 1], table, path)


def drawing(cumulative: Array, rows: Array, uniforms: Array, outcomes: Array) -> None:
    """Draws each outcome from its row of `cumulative`, by bisection.

    `outcomes` may be `rows` moved on by one step: each draw then picks the next row, as in a chain.
    """
    for t in range(len(uniforms)):
        row, outcome, candidates = rows[t], 0, cumulative.shape[1]
        while candidates > 1:
            half = candidates // 2
            outcome += half * (cumulative[row, outcome + half - 1] <= uniforms[t])
            candidates -= half
        outcomes[t] = outcome
