"""The right ways to reach an entry: the lectures' formula first, then those that are as good."""

from collections.abc import Iterator
from typing import Any

from hmmlib.tables.expressions import Entry, Expression
from hmmlib.tables.formulas import Formulas, combine, over, times


def routes(f: Formulas, entry: Entry) -> Iterator[Expression]:
    yield f.of(entry)
    row: Any = entry.row
    t, likelihood = entry.time, Entry("likelihood", "", f.length)

    def share(weights: dict[Any, Expression]) -> Expression:
        return over(weights[row], combine("+", weights.values()))

    def both(state: str, t: int, forward: str = "alpha") -> Expression:
        return times(Entry(forward, state, t), Entry("beta", state, t))

    match entry.table:
        case "likelihood":
            starts = (times(f.start(j), f.emission(j, 1), Entry("beta", j, 1)) for j in f.states)
            yield combine("+", starts)
            yield from (combine("+", (both(j, k) for j in f.states)) for k in range(1, t))
        case "filter":
            if t == f.length:
                yield over(Entry("alpha", row, t), likelihood)
            yield share(
                {j: times(f.emission(j, t), f.arrivals("filter", "+", j, t)) for j in f.states}
            )
        case "smooth":
            yield over(both(row, t), likelihood)
            yield over(both(row, t), f.likelihood("", f.length))
            yield share({j: both(j, t, "filter") for j in f.states})
        case "pairwise":
            yield share({pair: f.pair_weight(pair, t) for pair in f.rows("pairwise")})
            yield over(f.pair_weight(row, t), likelihood)
            yield over(f.pair_weight(row, t), combine("+", (both(j, t) for j in f.states)))
        case "predict" if t == 0:
            yield Entry("filter", row, f.length)
            yield Entry("smooth", row, f.length)
            yield over(Entry("alpha", row, f.length), likelihood)
