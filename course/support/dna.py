"""Human DNA, and hidden Markov models that find its CpG islands."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hmmlib import HMM, Chain

FILE = Path(__file__).parent.parent / "data" / "hla-420kb.fasta"
BASES = "ACGT"
C, G = BASES.index("C"), BASES.index("G")

# The chance, at each base, of passing from one kind of region to another. "+" is an island, "-" is
# ordinary DNA, and "~" is rich in C and G but poor in the pair CG.
TWO_REGIONS = {"+": {"-": 1e-3}, "-": {"+": 1e-5}}
THREE_REGIONS = {
    "+": {"~": 5e-4, "-": 5e-4},
    "~": {"+": 1e-5, "-": 1e-3},
    "-": {"+": 1e-5, "~": 1e-4},
}
THRESHOLD = 0.1


def sequence() -> str:
    _title, *lines = FILE.read_text(encoding="ascii").splitlines()
    return "".join(lines)


def windows(dna: str, length: int) -> list[str]:
    return [dna[start : start + length] for start in range(0, len(dna) - length + 1, length)]


def looks_like_island(dna: str) -> bool:
    """Gardiner-Garden and Frommer's test (1987): half C or G, and 60% of the CG pairs expected."""
    c, g = dna.count("C"), dna.count("G")
    return c + g >= len(dna) / 2 and dna.count("CG") >= 0.6 * c * g / len(dna)


def lookalike(plus: Chain, minus: Chain) -> np.ndarray:
    """The island's transitions, except that G follows C as seldom as it does elsewhere."""
    table = plus.transition.copy()
    table[C] *= (1 - minus.transition[C, G]) / (1 - table[C, G])
    table[C, G] = minus.transition[C, G]
    return table


def island_model(
    plus: Chain, minus: Chain, switches: Mapping[str, Mapping[str, float]] = THREE_REGIONS
) -> HMM:
    """A state is a base and its kind of region, such as C+. Only the base is seen."""
    tables = {"+": plus.transition, "-": minus.transition, "~": lookalike(plus, minus)}
    transition = np.block(
        [
            [tables[to] * leave.get(to, 1 - sum(leave.values())) for to in switches]
            for leave in switches.values()
        ]
    )
    states = [base + region for region in switches for base in BASES]
    emission = np.tile(np.eye(len(BASES)), (len(switches), 1))
    return HMM(np.full(len(states), 1 / len(states)), transition, emission, states, BASES)


def island_probability(model: HMM, dna: str) -> np.ndarray:
    """Smoothing, summed over the four island states."""
    inside = [state.endswith("+") for state in model.states]
    return np.asarray(model.smooth(dna))[:, inside].sum(axis=1)


def runs(inside: Any) -> np.ndarray:
    """The start and end of each stretch of True, counted from 0 with the end excluded."""
    return np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
