"""Each student's own numbers: drawing them near a model, and picking them by identifier."""

import hashlib
import random
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from hmmlib.errors import ModelError
from hmmlib.exercises.problem import Problem

REACH = 0.2
A_FEW = 3
TIED = "a tie"
PATIENCE = 20_000


def normalised(identifier: str) -> str:
    """An identifier without its letter case and spaces. Changing this would change variants."""
    letters = unicodedata.normalize("NFKC", identifier).casefold()
    return "".join(c for c in letters if not c.isspace() and unicodedata.category(c) != "Cf")


def pick(key: str, count: int) -> int:
    """A number below `count` that depends on the key alone, on every machine and version."""
    return int.from_bytes(hashlib.sha256(key.encode(errors="replace")).digest()[:8]) % count


def variants(
    origin: Problem, flaws: Callable[[Problem], Iterator[str]], rng: random.Random, survey: int
) -> Iterator[Problem]:
    """Endless distinct problems near the origin, as flawless as it allows.

    Some origins force a flaw: with one observation, transitions cannot matter. So the flaws
    allowed are the fewest that came up a few times in `survey` draws, and a tie only at a pinch.
    """
    found: Counter[frozenset[str]] = Counter()
    while found.total() < survey and found[frozenset()] < A_FEW:
        found[frozenset(flaws(draw(origin, rng)))] += 1
    allowed = min(
        found,
        key=lambda f: (found[f] < A_FEW, any(x.endswith(TIED) for x in f), len(f), -found[f]),
    )
    seen = {origin.line}
    while True:
        for _ in range(PATIENCE):
            problem = draw(origin, rng)
            if problem.line not in seen and all(f in allowed for f in flaws(problem)):
                break
        else:
            raise ModelError(f"only {len(seen) - 1} good variants were found near this model.")
        seen.add(problem.line)
        yield problem


def draw(origin: Problem, rng: random.Random) -> Problem:
    """A model in round numbers near the origin, with the same zeros, and a sequence from it."""
    problem = replace(origin, rows=tuple(_nearby(row, rng) for row in origin.rows))
    n, row, sequence = len(problem.states), problem.rows[0], []
    for _ in origin.sequence:
        state = rng.choices(range(n), row)[0]
        emitted = problem.rows[1 + n + state] if problem.symbols else None
        sequence.append(
            rng.choices(problem.symbols, emitted)[0] if emitted else origin.states[state]
        )
        row = problem.rows[1 + state]
    return replace(problem, sequence=tuple(sequence))


def _nearby(row: Sequence[Fraction], rng: random.Random) -> tuple[Fraction, ...]:
    possible = [index for index, value in enumerate(row) if value]
    parts = 10 if len(possible) <= 4 else 100  # tenths are the kindest to a calculator
    wanted = [max(0.01, float(value) + rng.uniform(-REACH, REACH)) for value in row]
    shares = dict.fromkeys(possible, 1)
    for _ in range(parts - len(possible)):
        shares[max(possible, key=lambda index: wanted[index] / (shares[index] + 0.5))] += 1
    return tuple(Fraction(shares.get(index, 0), parts) for index in range(len(row)))
