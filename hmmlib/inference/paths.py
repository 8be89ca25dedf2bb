"""Single paths through the states: their probability, the best one, all of them, a random one."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from hmmlib import recursions
from hmmlib.errors import ObservationError
from hmmlib.inference.solver import Solver, whole_number
from hmmlib.models.observations import Names, encode
from hmmlib.models.parameters import Parameters
from hmmlib.numerals import DEFAULT_FORMAT
from hmmlib.recursions.trellis import code_type
from hmmlib.tables.values import as_float, from_log

MAX_ENUMERATED_PATHS = 100_000
MAX_ENUMERATED_STEPS = 1000
MAX_SAMPLE = 100_000_000


class Sample(NamedTuple):
    """Hidden states drawn from a model, and what they emitted."""

    states: Names
    observations: Names


@dataclass(frozen=True, repr=False)
class Explanation:
    """The most likely path, and its probability jointly with the observations."""

    path: Names
    log_probability: float
    observations: Names
    solver: Solver = field(compare=False)

    @property
    def probability(self) -> float:
        """P(path, observations). Raises UnderflowError if no float is that small."""
        return as_float(self._number(), "the path's probability", "log_probability")

    def _number(self) -> Fraction | Decimal:
        if self.solver.is_lecture_sized(len(self.path)):
            return joint(self.solver, self.path, self.observations)
        return from_log(self.log_probability)

    def __repr__(self) -> str:
        return f"Explanation(path={self.path!r}, probability={DEFAULT_FORMAT(self._number())})"


def checked_path(path: Any, seen: Names, states: tuple[str, ...]) -> Names:
    names = encode(path, states, "state")
    if len(names) != len(seen):
        raise ObservationError(
            f"the path has {len(names)} states, but there are {len(seen)} observations. "
            "Give one state for each."
        )
    if names.codes.max() == len(states):
        raise ObservationError(f"the path has no state at position {names.codes.argmax() + 1}.")
    return names


def joint(solver: Solver, path: Names, seen: Names) -> Fraction | Decimal:
    """P(path, observations)."""
    if not solver.is_lecture_sized(len(seen)):
        return from_log(log_joint(solver.parameters, path, seen))
    return _exact_joint(solver, path.codes.tolist(), seen.codes.tolist())


def _exact_joint(solver: Solver, states: Any, codes: list[int]) -> Fraction:
    model = solver.exact
    factors = [
        model.initial[states[0]],
        *(model.transition[move] for move in pairwise(states)),
        *(model.evidence[sighting] for sighting in zip(codes, states, strict=True)),
    ]
    numerator = math.prod(factor.numerator for factor in factors)
    return Fraction(numerator, math.prod(factor.denominator for factor in factors))


def log_joint(parameters: Parameters, path: Names, seen: Names) -> float:
    states = path.codes
    with np.errstate(divide="ignore"):
        start = np.log(parameters.initial.floats[states[0]])
        moves = np.log(parameters.transition.floats)
        emits = np.pad(np.log(parameters.emission.floats), [(0, 0), (0, 1)])  # None costs nothing
    return float(start + moves[states[:-1], states[1:]].sum() + emits[states, seen.codes].sum())


def sum_over_every_path(solver: Solver, seen: Names) -> Fraction:
    states, steps = len(solver.parameters.states), len(seen)
    if steps > MAX_ENUMERATED_STEPS or states**steps > MAX_ENUMERATED_PATHS:
        raise ObservationError(
            f"{states} states and {steps:,} steps make {states}^{steps} paths. Enumeration stops "
            f"at {MAX_ENUMERATED_PATHS:,} paths or {MAX_ENUMERATED_STEPS:,} steps: use likelihood, "
            "which gets the same number from α."
        )
    codes, paths = seen.codes.tolist(), product(range(states), repeat=steps)
    return sum((_exact_joint(solver, path, codes) for path in paths), Fraction(0))


def sample(parameters: Parameters, length: int, seed: Any) -> Sample:
    length = whole_number(length, "the length", 1, MAX_SAMPLE)
    # Two numbers a step, so that a longer sample with the same seed starts the same way.
    uniforms = np.random.default_rng(seed).random((length, 2))
    p = parameters
    states = recursions.walk(p.initial.floats, p.transition.floats, uniforms[:, 0])
    symbols = recursions.emit(p.emission.floats, states, uniforms[:, 1])
    seen = Names(symbols.astype(code_type(len(p.symbols))), p.symbols)
    return Sample(Names(states, p.states), seen)
