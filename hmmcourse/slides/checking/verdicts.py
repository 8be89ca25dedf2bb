"""Say how a printed number stands to the exact one."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Literal

from hmmcourse.slides.checking.references import Quantity
from hmmcourse.slides.checking.statements import Printed
from hmmcourse.slides.numbers import TABLES, NoSuchNumber, Numbers
from hmmlib.numerals import Number, NumberFormat
from hmmlib.tables.expressions import Entry, Leaf, Parameter

Verdict = Literal["exact", "rounded", "truncated", "carried", "wrong"]
VERDICTS: tuple[Verdict, ...] = ("exact", "rounded", "truncated", "carried", "wrong")
AHEAD = 5  # how far to look for the prediction that a number belongs to


def shortening(printed: Printed, value: Fraction) -> Verdict:
    """Exact, rounded, truncated or wrong, at the number of places printed."""
    gap, unit = value - printed.value, Fraction(10) ** -printed.places
    if not gap:
        return "exact"
    if printed.places <= 0:
        return "wrong"
    return "rounded" if abs(gap) <= unit / 2 else "truncated" if 0 < gap < unit else "wrong"


class Judge:
    """It remembers the numbers that it has accepted, since later ones may be carried from them."""

    def __init__(self) -> None:
        self.accepted: dict[Quantity, Fraction] = {}
        self._by_hand = cache(self._compute_by_hand)
        self._everything = cache(lambda numbers: list(_quantities(numbers)))

    def verdict(
        self, printed: Printed, quantity: Quantity, working: Fraction | None = None
    ) -> Verdict:
        """`working` is the value of the arithmetic printed before it, if that was sound."""
        verdict = self._classify(printed, quantity)
        if verdict == "wrong" and working is not None and shortening(printed, working) != "wrong":
            verdict = "carried" if isinstance(quantity.leaf, Entry) else verdict
        if verdict != "wrong":
            self.accepted[quantity] = printed.value
        return verdict

    def _classify(self, printed: Printed, quantity: Quantity) -> Verdict:
        verdict = shortening(printed, quantity.value)
        if isinstance(quantity.leaf, Parameter):
            # Nobody shortens a given 0.85 to 0.9: that is the old value, left behind.
            is_short = NumberFormat(2).is_exact(quantity.value)
            return "wrong" if is_short and verdict != "exact" else verdict
        is_near = abs(printed.value - quantity.value) < quantity.value / 5
        if verdict == "wrong" and is_near:
            results = self._from_shortened(printed, quantity)
            if any(shortening(printed, result) != "wrong" for result in results):
                return "carried"
        return verdict

    def _from_shortened(self, printed: Printed, quantity: Quantity) -> Iterator[Fraction]:
        """The results of using the deck's own numbers, or ones at least as long as this one."""
        numbers, step = quantity.numbers, quantity.numbers.explain(quantity.leaf)
        as_printed = {
            leaf: self.accepted.get(Quantity(numbers, leaf), value)
            for leaf, value in step.values.items()
        }
        with suppress(ZeroDivisionError):
            yield Fraction(step.evaluate(as_printed))
        lengths = [(printed.places + more, False) for more in (0, 1, 2)]
        lengths.append((printed.figures, True))
        for (digits, significant), rounding in product(lengths, ("nearest", "truncate")):
            if digits >= 2:
                style = NumberFormat(digits, rounding, significant=significant)  # type: ignore[arg-type]
                short: dict[Leaf, Number] = {
                    e: Fraction(style.round(step.values[e])) for e in step.operands
                }
                yield Fraction(step.evaluate(short))
                yield self._by_hand(quantity, style)

    def _compute_by_hand(self, quantity: Quantity, style: NumberFormat) -> Fraction:
        """An entry, when every entry before it was shortened as it was written down."""
        step = quantity.numbers.explain(quantity.leaf)
        earlier = {e: self._by_hand(Quantity(quantity.numbers, e), style) for e in step.operands}
        return Fraction(step.evaluate({e: Fraction(style.round(x)) for e, x in earlier.items()}))

    def is_sound(self, working: Fraction, operands: list[Printed], quantity: Quantity) -> bool:
        """Whether arithmetic gives the right value, but for the shortening of its operands."""
        leeway = math.prod(self._leeway(operand, quantity) for operand in operands)
        return quantity.value / leeway <= working <= quantity.value * leeway

    def _leeway(self, operand: Printed, quantity: Quantity) -> Fraction:
        """By what factor an operand may be off. Sums, products and quotients add no more to it."""
        leaves = {quantity.leaf}
        if isinstance(quantity.leaf, Entry):
            leaves = set(quantity.numbers.explain(quantity.leaf).values)
        sources = [Quantity(quantity.numbers, leaf) for leaf in leaves]
        values = [q.value for q in sources if self._classify(operand, q) != "wrong"]
        if not operand.value:
            return Fraction(2 if any(values) else 1)
        if not values and operand.figures >= 2 and operand.places >= 3:
            values = [operand.value + 2 * Fraction(10) ** -operand.places]  # a partial result
        ratios = [value / operand.value for value in values if value]
        return max([Fraction(1), *ratios, *(1 / ratio for ratio in ratios)])

    def owners(self, printed: Printed, quantity: Quantity) -> list[Quantity]:
        """The other numbers of the model that a wrong one is, from the same table if possible."""
        allowed = VERDICTS[:3] if printed.figures > 2 else VERDICTS[:1]
        found = defaultdict(list)
        for other in self._everything(quantity.numbers):
            if printed.places > 0 and shortening(printed, other.value) in allowed:
                found[other.leaf.table].append(other)
        if printed.figures < 2:
            return found[quantity.leaf.table]
        return found[quantity.leaf.table] or sum(found.values(), [])


def _quantities(numbers: Numbers) -> Iterator[Quantity]:
    yield Quantity(numbers, numbers.likelihood)
    yield from (Quantity(numbers, leaf) for leaf in numbers.parameters())
    for kind in TABLES:
        with suppress(NoSuchNumber):
            yield from (Quantity(numbers, entry) for entry in numbers.entries(kind, AHEAD))
