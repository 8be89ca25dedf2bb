"""Sequences of names, held as integer codes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmlib.errors import ObservationError
from hmmlib.models.parameters import name_of
from hmmlib.models.probabilities import listed


class Names(Sequence[Any]):
    """Observations or a path. It reads as a list of names; the code len(alphabet) is None."""

    def __init__(self, codes: NDArray[Any], alphabet: tuple[str, ...]) -> None:
        self.codes, self.alphabet = codes, alphabet

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Names(self.codes[index], self.alphabet)
        code = self.codes[index]
        return self.alphabet[code] if code < len(self.alphabet) else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == [
            None if name is None else name_of(name) for name in other
        ]

    def __repr__(self) -> str:
        return repr(list(self))


def encode(sequence: Any, alphabet: tuple[str, ...], kind: str = "symbol") -> Names:
    """Checks a list, an array or a string of one-letter names."""
    codes: dict[str | None, int] = {name: code for code, name in enumerate(alphabet)}
    codes[None] = len(alphabet)
    names = [None if name is None else name_of(name) for name in sequence]
    if not names:
        raise ObservationError("there are no observations: give at least one.")
    for t, name in enumerate(names, 1):
        if name not in codes:
            raise ObservationError(
                f"unknown {kind} {name!r} at position {t}. The {kind}s are {listed(alphabet)}."
            )
    return Names(np.array([codes[name] for name in names]), alphabet)
