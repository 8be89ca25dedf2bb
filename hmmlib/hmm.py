"""The hidden Markov model, and every question that it answers."""

from collections.abc import Iterable
from fractions import Fraction
from html import escape
from typing import Any, NamedTuple

import numpy as np

from hmmlib import recursions
from hmmlib.errors import ImpossibleError
from hmmlib.models.observations import Names, encode
from hmmlib.models.parameters import Parameters
from hmmlib.tables.grid import side_by_side
from hmmlib.tables.layout import model_grids
from hmmlib.tables.table import Table
from hmmlib.tables.values import ExactValues, as_float, log_of


class Explanation(NamedTuple):
    path: Names
    probability: float
    log_probability: float


class HMM:
    """A hidden Markov model. Rows are the current state."""

    def __init__(
        self,
        initial: Any,
        transition: Any,
        emission: Any,
        states: Iterable[object] | None = None,
        symbols: Iterable[object] | None = None,
    ) -> None:
        self._adopt(Parameters.check(initial, transition, emission, states, symbols))

    @classmethod
    def of(cls, parameters: Parameters, title: str = "", observations: Any = None) -> "HMM":
        """A model from checked parameters, with its file's title and example observations."""
        model = cls.__new__(cls)
        model._adopt(parameters, title, observations)
        return model

    def _adopt(self, parameters: Parameters, title: str = "", observations: Any = None) -> None:
        self.parameters, self.title = parameters, title
        self.states, self.symbols = parameters.states, parameters.symbols
        self.initial = parameters.initial.floats
        self.transition = parameters.transition.floats
        self.emission = parameters.emission.floats
        self.observations = None if observations is None else encode(observations, self.symbols)

    def table(self, kind: str, obs: Any, steps: int = 0) -> Table:
        """Any table by its name in `hmmlib.tables.formulas.KINDS`."""
        seen, p = encode(obs, self.symbols), self.parameters
        initial, transition = p.initial.exact, p.transition.exact
        ones = np.full((1, len(self.states)), Fraction(1))
        evidence = np.vstack([p.emission.exact.T, ones])[seen.codes]
        alpha, path = recursions.forward(initial, transition, evidence), None
        totals = alpha.sum(axis=1, keepdims=True)
        if kind not in ("alpha", "beta", "alpha_star") and not totals[-1, 0]:
            t = int(np.argmin(totals[:, 0] > 0)) + 1
            raise ImpossibleError(f"the observations became impossible at step {t}.")
        if kind == "alpha":
            values = alpha
        elif kind == "beta":
            values = recursions.backward(transition, evidence)
        elif kind == "alpha_star":
            values, codes = recursions.viterbi(initial, transition, evidence)
            path = Names(codes, self.states) if totals[-1, 0] else None
        elif kind == "filter":
            values = alpha / totals
        elif kind == "smooth":
            values = alpha * recursions.backward(transition, evidence) / totals[-1]
        elif kind == "pairwise":
            later = (evidence * recursions.backward(transition, evidence))[1:, None, :]
            values = alpha[:-1, :, None] * transition * later / totals[-1]
        else:
            values = recursions.forward(
                alpha[-1] / totals[-1], transition, ones.repeat(steps + 1, 0)
            )
            values = values if kind == "predict" else values[1:] @ p.emission.exact
        return Table(kind, p, seen, ExactValues(values), lambda k: self.table(k, seen, steps), path)

    def alpha(self, obs: Any) -> Table:
        return self.table("alpha", obs)

    def beta(self, obs: Any) -> Table:
        return self.table("beta", obs)

    def alpha_star(self, obs: Any) -> Table:
        return self.table("alpha_star", obs)

    def filter(self, obs: Any) -> Table:
        return self.table("filter", obs)

    def smooth(self, obs: Any) -> Table:
        return self.table("smooth", obs)

    def pairwise(self, obs: Any) -> Table:
        return self.table("pairwise", obs)

    def predict(self, obs: Any, steps: int) -> Table:
        return self.table("predict", obs, steps)

    def predict_observation(self, obs: Any, steps: int) -> Table:
        return self.table("observation", obs, steps)

    def likelihood(self, obs: Any) -> float:
        return as_float(self.alpha(obs).values.array[-1].sum(), "the likelihood", "log_likelihood")

    def log_likelihood(self, obs: Any) -> float:
        return log_of(self.alpha(obs).values.array[-1].sum())

    def viterbi(self, obs: Any) -> Explanation:
        table: Any = self.alpha_star(obs)
        best = table.values.array[-1].max()
        return Explanation(table.path, float(best), log_of(best))

    def __repr__(self) -> str:
        grids = [grid.text() for grid in model_grids(self.parameters)]
        return "\n\n".join(filter(None, [self.title, *grids]))

    def _repr_html_(self) -> str:
        title = f'<p class="mathjax_ignore"><b>{escape(self.title)}</b></p>' if self.title else ""
        return title + side_by_side(model_grids(self.parameters))
