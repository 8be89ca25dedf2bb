"""Common misconceptions, each as the formulas that a student who holds it would use."""

from collections.abc import Sequence
from typing import ClassVar

from hmmlib.tables.expressions import ONE, Entry, Expression, Parameter
from hmmlib.tables.formulas import Formulas, combine, over, times

FORWARD = ("alpha", "alpha_star")


class Misconception(Formulas):
    name: ClassVar[str]
    """Its key in the catalogue's topic "misconceptions". Several forms may share one."""
    tables: ClassVar[tuple[str, ...]]
    is_capped: ClassVar[bool] = True
    """False where it skips the exercise's whole work, so that every entry is paid for."""


class TransposedTransitions(Misconception):
    name, tables = "transposed_transitions", (*FORWARD, "beta", "predict", "pairwise", "joint")

    def transition(self, state: str, following: str, t: int) -> Expression:
        return super().transition(following, state, t)


class TransposedEmissions(Misconception):
    name, tables = "transposed_emissions", (*FORWARD, "beta", "pairwise", "observation", "joint")

    def emits(self, state: str, symbol: str, t: int) -> Expression:
        if len(self.states) != len(self.symbols):  # only a square table can be read both ways
            return super().emits(state, symbol, t)
        row, column = self.symbols.index(symbol), self.states.index(state)
        return Parameter("emission", self.states[row], self.symbols[column], t)


class NoEmission(Misconception):
    name, tables = "no_emission", (*FORWARD, "beta", "pairwise", "joint")

    def emission(self, state: str, t: int) -> Expression:
        return ONE


class EarlierEmission(Misconception):
    name, tables = "emission_wrong_step", (*FORWARD, "beta", "pairwise")

    def emission(self, state: str, t: int) -> Expression:
        return super().emission(state, max(1, t - 1))


class OwnEmissionInBeta(Misconception):
    name, tables = "emission_wrong_step", ("beta",)
    ahead = 0

    def beta(self, i: str, t: int) -> Expression:
        if t == self.length:
            return ONE
        ways = (times(self.transition(i, j, t + 1), Entry("beta", j, t + 1)) for j in self.states)
        return times(self.emission(i, t + self.ahead), combine("+", ways))


class EmissionOutsideTheSum(OwnEmissionInBeta):
    ahead = 1


class NoInitial(Misconception):
    name, tables = "no_initial", (*FORWARD, "joint")

    def start(self, state: str) -> Expression:
        return ONE


class ExtraTransition(Misconception):
    name, tables = "extra_transition", FORWARD

    def start(self, state: str) -> Expression:
        ways = (times(self.transition(j, state, 1), Formulas.start(self, j)) for j in self.states)
        return combine("+", ways)


class NormalisedAlpha(Misconception):
    name, tables = "normalised_alpha", ("alpha",)

    def alpha(self, i: str, t: int) -> Expression:
        column = {j: Formulas.alpha(self, j, t) for j in self.states}
        return over(column[i], combine("+", column.values()))


class MaxForSum(Misconception):
    name, tables = "max_for_sum", ("alpha",)

    def arrivals(self, table: str, sign: str, i: str, t: int) -> Expression:
        return super().arrivals(table, "max", i, t)


class SumForMax(Misconception):
    name, tables = "sum_for_max", ("alpha_star",)

    def arrivals(self, table: str, sign: str, i: str, t: int) -> Expression:
        return super().arrivals(table, "+", i, t)


class BetaFromEmission(Misconception):
    name, tables = "beta_start", ("beta",)

    def beta(self, i: str, t: int) -> Expression:
        return self.last(i) if t == self.length else super().beta(i, t)

    def last(self, i: str) -> Expression:
        return self.emission(i, self.length)


class BetaFromInitial(BetaFromEmission):
    def last(self, i: str) -> Expression:
        return self.start(i)


class BetaFromUniform(BetaFromEmission):
    def last(self, i: str) -> Expression:
        return over(ONE, combine("+", [ONE for _ in self.states]))


class PredictionAhead(Misconception):
    name, tables = "predict_off_by_one", ("predict",)

    def predict(self, i: str, k: int) -> Expression:
        if k:
            return super().predict(i, k)
        t = self.length
        return combine(
            "+", (times(self.transition(j, i, t + 1), self.filter(j, t)) for j in self.states)
        )


class PredictionBehind(Misconception):
    name, tables = "predict_off_by_one", ("predict",)

    def predict(self, i: str, k: int) -> Expression:
        return super().predict(i, k if k > 1 else 0)


class NotNormalised(Misconception):
    name = "not_normalised"
    tables: ClassVar[tuple[str, ...]] = ("smooth", "pairwise", "predict")

    def filter(self, i: str, t: int) -> Expression:
        return Entry("alpha", i, t)

    def smooth(self, i: str, t: int) -> Expression:
        return times(Entry("alpha", i, t), Entry("beta", i, t))

    def pairwise(self, pair: Sequence[str], t: int) -> Expression:
        return self.pair_weight(pair, t)


class AlphaForFiltering(NotNormalised):
    tables, is_capped = ("filter",), False


class FilteringAndSmoothingSwapped(Misconception):
    name, tables, is_capped = "filter_smooth_swapped", ("filter", "smooth"), False

    def filter(self, i: str, t: int) -> Expression:
        return super().smooth(i, t)

    def smooth(self, i: str, t: int) -> Expression:
        return super().filter(i, t)


MISCONCEPTIONS: tuple[type[Misconception], ...] = (
    TransposedTransitions,
    TransposedEmissions,
    NoEmission,
    EarlierEmission,
    OwnEmissionInBeta,
    EmissionOutsideTheSum,
    NoInitial,
    ExtraTransition,
    NormalisedAlpha,
    MaxForSum,
    SumForMax,
    BetaFromEmission,
    BetaFromInitial,
    BetaFromUniform,
    PredictionAhead,
    PredictionBehind,
    NotNormalised,
    AlphaForFiltering,
    FilteringAndSmoothingSwapped,
)


def misconceptions(table: str, right: Formulas) -> list[Misconception]:
    """The misconceptions that can spoil a table."""
    forms = (form for form in MISCONCEPTIONS if table in form.tables)
    return [form(right.states, right.symbols, right.observations) for form in forms]
