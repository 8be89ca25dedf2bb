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
from hmmlib.numerals import DEFAULT_FORMAT, Number, NumberFormat
from hmmlib.tables.expressions import Entry, Leaf, Parameter, leaves

Verdict = Literal["exact", "rounded", "truncated", "carried", "wrong"]
VERDICTS: tuple[Verdict, ...] = ("exact", "rounded", "truncated", "carried", "wrong")
AHEAD = 5  # how far to look for the prediction that a number belongs to


def shortening(printed: Printed, value: Fraction) -> Verdict:
    """Exact, rounded, truncated or wrong, at the number of places printed."""
    gap, unit = value - printed.value, printed.unit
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

    def flaw(self, working: Fraction, operands: list[Printed], quantity: Quantity) -> str:
        """What is wrong with some arithmetic, if more than the shortening of its operands."""
        sources = [quantity.leaf]
        if isinstance(quantity.leaf, Entry):
            sources = list(leaves(quantity.numbers.explain(quantity.leaf).expression))
        pairs, unused = self._paired(operands, [Quantity(quantity.numbers, x) for x in sources])
        strays = [operand for operand, source in pairs if not source and operand.places > 0]
        # Sums, products and quotients are off by no more than all their operands together.
        leeway = math.prod(_factor(one.value, source.value) for one, source in pairs if source)
        for stray in strays:
            if stray.figures > 1 and stray.places > 2:  # a partial result, itself shortened
                leeway *= _factor(stray.value, stray.value + 2 * stray.unit)
        if not quantity.value / leeway <= working <= quantity.value * leeway:
            return f"this comes to {DEFAULT_FORMAT(working)}"
        # The usual formula with one number amiss, even if that leaves the result as it is.
        if len(strays) == 1 and len(operands) == len(sources) > 1:
            return f"{strays[0].text} stands where {DEFAULT_FORMAT(unused[0].value)} belongs"
        return ""

    def _paired(
        self, operands: list[Printed], sources: list[Quantity]
    ) -> tuple[list[tuple[Printed, Quantity | None]], list[Quantity]]:
        """Each operand with the number that it stands for, and the numbers that are left over."""
        in_order = list(zip(operands, sources, strict=False))
        if len(operands) == len(sources) and all(self._fits(*pair) for pair in in_order):
            return list(in_order), []
        pairs, unused = [], list(sources)
        for operand in sorted(operands, key=lambda operand: -operand.figures):
            fitting = (source for source in unused if self._fits(operand, source))
            source = min(fitting, key=lambda q: abs(q.value - operand.value), default=None)
            pairs.append((operand, source))
            if source:
                unused.remove(source)
        return pairs, unused

    def _fits(self, printed: Printed, quantity: Quantity) -> bool:
        return self._classify(printed, quantity) != "wrong"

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


def _factor(one: Fraction, other: Fraction) -> Fraction:
    """The larger over the smaller. A number that was shortened to 0 counts as halved."""
    if one == other:
        return Fraction(1)
    return max(one, other) / min(one, other) if one and other else Fraction(2)


def _quantities(numbers: Numbers) -> Iterator[Quantity]:
    yield Quantity(numbers, numbers.likelihood)
    yield from (Quantity(numbers, leaf) for leaf in numbers.parameters())
    for kind in TABLES:
        with suppress(NoSuchNumber):
            yield from (Quantity(numbers, entry) for entry in numbers.entries(kind, AHEAD))
