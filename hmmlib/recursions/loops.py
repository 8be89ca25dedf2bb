"""Forward, backward and Viterbi, each written once.

These loops run as they stand on fractions, floats and `Wide` numbers, and numba compiles this very
source for long input. The observation at step t has the likelihoods `evidence[codes[t]]`, and one
sequence is the steps from `start` to `stop`. A table has a row for each step; if it is shorter
than `codes`, it keeps the last rows.
"""

import math

from hmmlib.recursions.messages import (
    Array,
    Model,
    Number,
    Vector,
    fill,
    larger,
    rescale,
    span,
    store,
    too_small,
    vector,
)

FEW_STATES = 3


def forward(
    model: Model, codes: Array, start: int, stop: int, table: Array
) -> tuple[Number, float]:
    """α(j, t) = P(e_t | j) Σ_i α(i, t-1) P(j | i).

    Returns the likelihood in two parts: it is the number × 2^power.
    """
    states, power = range(model.size), 0.0
    alpha, predicted = vector(model), vector(model)
    for j in states:
        predicted[j] = model.initial[j]
    for t in range(start, stop):
        if t > start:
            multiply(model, alpha, model.transition, model.successors, predicted)
            power += rescale(model, predicted, model.true_zeros)
            if math.isnan(power):
                return model.zero, power
        code = codes[t]
        for j in states:
            alpha[j] = predicted[j] * model.evidence[code, j]
        store(model, alpha, table, t + len(table) - len(codes))
    likelihood = model.zero
    for j in states:
        likelihood += alpha[j]
    return likelihood, power


def backward(
    model: Model,
    codes: Array,
    start: int,
    stop: int,
    table: Array,
    beliefs: Array | None,
    moves: Array | None,
) -> bool:
    """β(i, t) = Σ_j P(j | i) P(e_t+1 | j) β(j, t+1). Returns whether the numbers held.

    Given the table of α as `beliefs`, it smooths that on the way, so no table of β is needed.
    """
    beta, ahead = vector(model), vector(model)
    fill(model, beta, model.one)
    fill(model, ahead, model.zero)
    for t in range(stop - 1, start - 1, -1):
        if t < stop - 1:
            code = codes[t + 1]
            for j in range(model.size):
                ahead[j] = beta[j] * model.evidence[code, j]
            multiply(model, ahead, model.transposed, model.predecessors, beta)
        store(model, beta, table, t + len(table) - len(codes))
        if not smooth(model, beliefs, t, beta, ahead, moves):
            return False
        if math.isnan(rescale(model, beta, model.true_zeros)):
            return False
    return True


def multiply(
    model: Model, message: Vector, matrix: Array, spans: Array | None, product: Vector
) -> None:
    """product = message × matrix. The inner loop runs along a row, so that it vectorises."""
    fill(model, product, model.zero)
    for i in range(model.size):
        for j in span(model, spans, i):
            product[j] += message[i] * matrix[i, j]


def smooth(
    model: Model, beliefs: Array | None, t: int, beta: Vector, ahead: Vector, moves: Array | None
) -> bool:
    """Turns row t of `beliefs` from α into P(state at t | all observations) = α β / Σ α β.

    `moves[i, j]` gains P(i at t, j at t+1 | all observations), but for its factor P(j | i).
    """
    if beliefs is None:
        return True
    states, total = range(model.size), model.zero
    for i in states:
        total += beliefs[t, i] * beta[i]
    if too_small(total, model.true_zeros):
        return False
    if moves is not None:
        for i in states:
            weight = beliefs[t, i] / total
            for j in span(model, model.successors, i):
                moves[i, j] += weight * ahead[j]
    for i in states:
        beliefs[t, i] = beliefs[t, i] * beta[i] / total
    return True


def viterbi(
    model: Model, codes: Array, start: int, stop: int, table: Array
) -> tuple[Number, float]:
    """α*(j, t) = P(e_t | j) max_i α*(i, t-1) P(j | i).

    Returns the best path's probability, in the two parts that `forward` uses.
    """
    states, power = range(model.size), 0.0
    alpha_star, best = vector(model), vector(model)
    for j in states:
        best[j] = model.initial[j]
    for t in range(start, stop):
        if t > start:
            fill(model, best, model.zero)
            for i in states:
                for j in span(model, model.successors, i):
                    best[j] = larger(best[j], alpha_star[i] * model.transition[i, j])
            power += rescale(model, best, model.true_zeros)
            if math.isnan(power):
                return model.zero, power
        code = codes[t]
        for j in states:
            alpha_star[j] = best[j] * model.evidence[code, j]
        store(model, alpha_star, table, t)
    probability = model.zero
    for j in states:
        probability = larger(probability, alpha_star[j])
    return probability, power


def backtrack(model: Model, start: int, stop: int, table: Array, path: Array) -> None:
    """Reads the best path off α*, from its end. Of states that tie, it takes the first.

    Only the back-pointers on the path are needed, so they are worked out here and never stored.
    """
    ways = vector(model)
    for i in range(model.size):
        ways[i] = table[stop - 1, i]
    path[stop - 1] = state = first_best(model, ways)
    for t in range(stop - 2, start - 1, -1):
        # With very few states, it is quicker to find every pointer than to wait for the state.
        previous = 0
        for j in range(model.size) if model.size <= FEW_STATES else range(state, state + 1):
            for i in range(model.size):
                ways[i] = table[t, i] * model.transposed[j, i]
            previous += first_best(model, ways) * (j == state)
        path[t] = state = previous


def first_best(model: Model, ways: Vector) -> int:
    """The first state whose way ties for the best."""
    best, first = ways[0], model.size - 1
    for i in range(1, model.size):
        best = larger(best, ways[i])
    for i in range(model.size - 1):  # a branch here would be guessed wrong half of the time
        first = min(first, i + model.size * (ways[i] < best * model.tie))
    return first
