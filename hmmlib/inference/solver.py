"""Works out a model's tables, each in the kind of number that suits its size."""

import math
from fractions import Fraction
from functools import cached_property, partial
from numbers import Integral
from typing import Any

import numpy as np

from hmmlib.errors import ImpossibleError
from hmmlib.models.observations import Names
from hmmlib.models.parameters import Parameters
from hmmlib.recursions import Trellis, unscaled
from hmmlib.recursions.arithmetic import exact_model
from hmmlib.recursions.messages import Array, Model
from hmmlib.recursions.wide import logarithms
from hmmlib.tables.formulas import KINDS
from hmmlib.tables.table import UNSCALED, Table
from hmmlib.tables.values import ExactValues, FloatValues, LogValues, Values, WideValues

# What "lecture-sized" means: past any of these, fractions take too long.
EXACT_STEPS = 128
EXACT_PRODUCTS = 4096
EXACT_BITS = 20_000

ROUND_STEPS = 16
LARGEST_WRITTEN_DENOMINATOR = 10**9

MAX_STEPS_AHEAD = 10_000_000
MAX_PREDICTED_ENTRIES = 200_000_000


class Solver:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters

    @cached_property
    def trellis(self) -> Trellis:
        p = self.parameters
        return Trellis(p.initial.floats, p.transition.floats, p.emission.floats.T)

    @cached_property
    def exact(self) -> Model:
        p = self.parameters
        return exact_model(p.initial.exact, p.transition.exact, p.emission.exact.T)

    @cached_property
    def _denominators(self) -> list[set[int]]:
        tables = self.exact.transition, self.exact.evidence
        return [{entry.denominator for entry in table.flat} for table in tables]

    @cached_property
    def _bits_a_step(self) -> int:
        return sum(math.lcm(*denominators).bit_length() for denominators in self._denominators)

    @cached_property
    def is_handwritten(self) -> bool:
        """Whether its probabilities are short, unlike those of a learned or random model."""
        return max(map(max, self._denominators)) <= LARGEST_WRITTEN_DENOMINATOR

    def is_lecture_sized(self, steps: int) -> bool:
        states, symbols = self.parameters.emission.floats.shape
        return (
            steps <= EXACT_STEPS
            and states * max(states * steps, symbols) <= EXACT_PRODUCTS
            and steps * self._bits_a_step <= EXACT_BITS
        )

    def table(self, kind: str, seen: Names, steps: int = 0) -> Table:
        if kind not in KINDS:
            raise ValueError(f"there is no table {kind!r}. The tables are {', '.join(KINDS)}.")
        ahead = 0
        if kind in ("predict", "observation"):
            fitting = MAX_PREDICTED_ENTRIES // max(self.parameters.emission.floats.shape)
            least = int(kind == "observation")
            ahead = whole_number(steps, "steps", least, min(MAX_STEPS_AHEAD, fitting))
        if kind == "pairwise" and len(seen) < 2:
            raise ValueError("a table of pairs needs at least two observations.")
        path = None
        if kind == "alpha_star":
            logs, states = self.trellis.viterbi(seen.codes)
            path = Names(states, self.parameters.states) if logs[0] > -math.inf else None
        related = partial(self.table, seen=seen, steps=steps)
        return Table(kind, self.parameters, seen, self._values(kind, seen, ahead), related, path)

    def _values(self, kind: str, seen: Names, ahead: int) -> Values:
        codes = np.ascontiguousarray(seen.codes)
        if ahead:  # to predict is to filter on, with nothing observed
            codes = np.concatenate([codes, np.full(ahead, self.trellis.missing, codes.dtype)])
        exact = partial(self._exact, kind, codes, ahead)
        if kind in UNSCALED:
            if self.is_lecture_sized(len(codes)):
                return ExactValues(len(codes), exact)
            return self._careful(kind, codes, ahead)
        floats = self._floats(kind, seen, codes, ahead)
        if not self.is_lecture_sized(len(codes)):
            return FloatValues(floats, partial(self._careful, kind, codes, ahead))
        # Where no one expects round numbers, the floats need not wait for the fractions.
        may_be_round = len(codes) <= ROUND_STEPS and self.is_handwritten
        return ExactValues(len(floats), exact, None if may_be_round else floats)

    def _exact(self, kind: str, codes: Array, ahead: int) -> Array:
        model = self.exact
        if kind == "pairwise":
            alpha, beta = (unscaled.table(name, model, codes) for name in ("alpha", "beta"))
            onward = (model.evidence[codes] * beta)[1:, None, :] / alpha[-1].sum()
            return alpha[:-1, :, None] * model.transition * onward
        if kind in ("predict", "observation"):
            states = unscaled.table("filter", model, codes, last=ahead + 1)
            return states if kind == "predict" else states[1:] @ self.parameters.emission.exact
        return unscaled.table(kind, model, codes)

    def _floats(self, kind: str, seen: Names, codes: Array, ahead: int) -> Array:
        if kind in ("smooth", "pairwise"):
            logs, floats = self.trellis.smooth(codes)
        else:
            logs, floats = self.trellis.filter(codes, None if kind == "filter" else ahead + 1)
        self.require_possible(logs[0], seen)
        if kind == "pairwise":
            return self._pairs(codes, floats)
        return floats[1:] @ self.parameters.emission.floats if kind == "observation" else floats

    def _pairs(self, codes: Array, smoothed: Array) -> Array:
        """P(i at t, j at t+1 | all) = P(i at t | j at t+1, observations to t) P(j at t+1 | all)."""
        transition, filtered = self.parameters.transition.floats, self.trellis.filter(codes)[1]
        predicted = filtered[:-1] @ transition
        if ((predicted < 1e-100) & (smoothed[1:] > 0)).any():
            return self._careful("pairwise", codes, 0).floats()
        gain = np.divide(smoothed[1:], predicted, out=predicted, where=predicted > 0)
        return np.einsum("ti,ij,tj->tij", filtered[:-1], transition, gain)

    def _careful(self, kind: str, codes: Array, ahead: int) -> WideValues | LogValues:
        model = self.trellis.wide
        if kind == "pairwise":
            alpha, beta = (self._careful(name, codes, 0).logs() for name in ("alpha", "beta"))
            onward = (logarithms(model.evidence)[codes] + beta)[1:, None, :]
            logs = alpha[:-1, :, None] + logarithms(model.transition) + onward
            return LogValues(logs - np.logaddexp.reduce(logs, axis=(1, 2), keepdims=True))
        if kind == "observation":
            states = self._careful("predict", codes, ahead).logs()[1:, None, :]
            return LogValues(np.logaddexp.reduce(states + logarithms(model.evidence[:-1]), axis=2))
        if kind == "predict":
            return WideValues(unscaled.table("filter", model, codes, last=ahead + 1))
        return WideValues(unscaled.table(kind, model, codes))

    def exact_likelihood(self, seen: Names) -> Fraction:
        return unscaled.table("alpha", self.exact, seen.codes, last=1).sum()

    def require_possible(self, log_probability: float, seen: Names, place: str = "") -> None:
        if log_probability == -math.inf:
            t = self.trellis.first_impossible_step(seen.codes)
            raise impossible_at(t, seen[t - 1], place)

    def require_each_possible(self, logs: Array, seen: Names, bounds: Array) -> None:
        s = int(logs.argmin())
        self.require_possible(logs[s], seen[bounds[s] : bounds[s + 1]], f"in sequence {s + 1}, ")


def impossible_at(t: int, symbol: str | None, place: str = "") -> ImpossibleError:
    return ImpossibleError(
        f"{place}the observations became impossible at step {t}: no state that the model can be in "
        f"by then emits {symbol!r}. Their likelihood is 0, so nothing can be inferred from them."
    )


def whole_number(value: Any, name: str, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)
