"""The orders in which one formula may be worked out. They differ once each step is rounded."""

from collections.abc import Iterator
from functools import lru_cache, reduce

from hmmlib.tables.expressions import ONE, Expression, Operation
from hmmlib.tables.formulas import over, times

FIRST_FACTORS = 4
"""The longest product in a table has this many factors, and any of them may be taken first."""


def regroupings(expression: Expression) -> Iterator[Expression]:
    """As written; multiplied out; two factors at a time; and with a normalising constant."""
    expanded = _multiplied_out(expression)
    by_twos = (_by_twos(expanded, first) for first in range(FIRST_FACTORS))
    for form in dict.fromkeys((expression, expanded, *by_twos)):
        yield form
        match form:
            case Operation("/", (numerator, denominator)):
                yield times(numerator, over(ONE, denominator))


@lru_cache(4096)  # the entries of a column share one long denominator
def _multiplied_out(expression: Expression) -> Expression:
    match expression:
        case Operation("×", (factor, Operation("+" | "max" as sign, terms))):
            return Operation(sign, tuple(times(factor, *_factors(term)) for term in terms))
        case Operation(sign, terms):
            return Operation(sign, tuple(map(_multiplied_out, terms)))
    return expression


def _factors(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Operation("×", factors):
            return factors
    return (expression,)


@lru_cache(4096)
def _by_twos(expression: Expression, first: int) -> Expression:
    if not isinstance(expression, Operation) or expression == ONE:
        return expression
    terms = [_by_twos(term, first) for term in expression.terms]
    if expression.sign == "×":
        return reduce(times, terms[first:] + terms[:first])
    return Operation(expression.sign, tuple(terms))
