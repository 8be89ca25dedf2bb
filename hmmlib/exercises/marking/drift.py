"""How far honest rounding can move a result: by hand, or with digits that are not written."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hmmlib.exercises.marking.precision import MARGIN, rounded, truncated, unit
from hmmlib.exercises.marking.regroupings import regroupings
from hmmlib.exercises.problem import Problem
from hmmlib.tables.expressions import OPERATIONS, Entry, Expression, Leaf, Operation
from hmmlib.tables.formulas import Formulas


class Span(NamedTuple):
    low: float
    high: float

    def shortened(self, digits: int) -> "Span":
        """Widened to hold its values rounded, truncated or left whole."""
        return Span(truncated(self.low, digits), max(self.high, rounded(self.high, digits)))

    def holds(self, value: float, digits: int) -> bool:
        low, high = self.shortened(digits)
        return low / MARGIN <= value <= high * MARGIN


def span(expression: Expression, of_leaf: Callable[[Leaf], Span], digits: int) -> Span:
    """The least and greatest results, when any operation may be shortened to some digits."""
    if not isinstance(expression, Operation):
        return of_leaf(expression)
    terms = [span(term, of_leaf, digits) for term in expression.terms]
    lows, highs = [term.low for term in terms], [term.high for term in terms]
    if expression.sign == "/":
        lows[1], highs[1] = highs[1], lows[1]
    operate = OPERATIONS[expression.sign]
    return Span(operate(lows), operate(highs)).shortened(digits)


def by_hand(expression: Expression, hands: Sequence[Callable[[Leaf], float]], digits: int) -> Span:
    """What any order of operations gives. Each of `hands` is one way to come by the operands."""

    def worked(form: Expression, hand: Callable[[Leaf], float]) -> Span:
        return span(form, lambda leaf: Span(hand(leaf), hand(leaf)), digits)

    spans = [worked(form, hand) for form in regroupings(expression) for hand in hands]
    return Span(min(each.low for each in spans), max(each.high for each in spans))


class SpareDigits:
    """What some formulas give to a student who works with more digits than they write."""

    def __init__(
        self,
        problem: Problem,
        formulas: Formulas,
        own: Mapping[Entry, float],
        asked: Mapping[Entry, int],
        digits: int,
    ) -> None:
        """`asked` has the digits required of each own entry, and `digits` those of the result."""
        self.problem, self.formulas = problem, formulas
        self.own, self.asked, self.digits = own, asked, digits
        self._spans: dict[Leaf, Span] = {}

    def __call__(self, expression: Expression) -> Span:
        return span(expression, self._of_leaf, self.digits + 1)  # one spare digit drifts the most

    def _of_leaf(self, leaf: Leaf) -> Span:
        if not isinstance(leaf, Entry):
            probability = float(self.problem.probability(leaf))
            return Span(probability, probability)
        if leaf not in self._spans:
            self._spans[leaf] = self._of_entry(leaf)
        return self._spans[leaf]

    def _of_entry(self, entry: Entry) -> Span:
        worked = self(self.formulas.of(entry))
        if entry not in self.own:
            return worked
        written = self.own[entry]
        last = unit(written, self.asked[entry])
        low, high = written - last / 2, written + last
        if worked.low <= high and low <= worked.high:  # no slip here, so the digits are known
            low, high = max(low, worked.low), min(high, worked.high)
        return Span(min(low, written), max(high, written))
