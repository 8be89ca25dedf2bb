"""A table's numbers: fractions at the lectures' sizes, and floats or `Wide` numbers beyond."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmlib.errors import UnderflowError
from hmmlib.numerals import DEFAULT_FORMAT, Number
from hmmlib.numerals.writing import wide_context
from hmmlib.recursions.wide import BITS, logarithms, nearest_floats

Floats = NDArray[np.float64]
Index = tuple[int, ...]

SMALLEST_TRUSTED = 1e-30


def log_of(value: Fraction) -> float:
    """The natural logarithm, even of a fraction too small for a float."""
    if value < sys.float_info.min:
        return math.log(value.numerator) - math.log(value.denominator) if value else -math.inf
    return math.log(value)


def from_log(log: float) -> Decimal:
    """The number with this natural logarithm, however small."""
    return wide_context(17).exp(Decimal(log))


def as_float(value: Number, what: str, remedy: str) -> float:
    """The nearest float. A value that would become 0, or lose its digits, is an error."""
    if 0 < value < sys.float_info.min:
        raise UnderflowError(
            f"{what} is {DEFAULT_FORMAT(value)}, which is too small for a float. Use {remedy}."
        )
    return float(value)


@dataclass(frozen=True)
class ExactValues:
    """Fractions, worked out when first read. `quick` is the table in floats, if that will do."""

    length: int
    compute: Callable[[], NDArray[Any]]
    quick: Floats | None = None

    @cached_property
    def array(self) -> NDArray[Any]:
        return self.compute()

    def __len__(self) -> int:
        return self.length

    def number(self, index: Index) -> Number:
        return self.array[index]

    def floats(self) -> Floats:
        return self.array.astype(np.float64) if self.quick is None else self.quick.copy()

    def logs(self) -> Floats:
        return np.vectorize(log_of, otypes=[np.float64])(self.array)


@dataclass(frozen=True)
class WideValues:
    array: NDArray[Any]

    def __len__(self) -> int:
        return len(self.array)

    def number(self, index: Index) -> Number:
        exponent, mantissa = self.array[index].item()
        if not mantissa:
            return Decimal(0)
        scale = wide_context().power(2, BITS * int(exponent))
        return wide_context(15).multiply(Decimal(mantissa), scale)

    def floats(self) -> Floats:
        return nearest_floats(self.array)

    def logs(self) -> Floats:
        return logarithms(self.array)


@dataclass(frozen=True)
class LogValues:
    array: Floats

    def __len__(self) -> int:
        return len(self.array)

    def number(self, index: Index) -> Number:
        return from_log(self.array[index])

    def floats(self) -> Floats:
        return np.exp(self.array)

    def logs(self) -> Floats:
        return self.array


@dataclass(frozen=True)
class FloatValues:
    """Distributions. Entries near 0 are worked out again, with care, if their digits are read."""

    array: Floats
    compute_carefully: Callable[[], WideValues | LogValues]

    @cached_property
    def careful(self) -> WideValues | LogValues:
        return self.compute_carefully()

    def __len__(self) -> int:
        return len(self.array)

    def number(self, index: Index) -> Number:
        value = self.array[index]
        return Decimal(str(value)) if value >= SMALLEST_TRUSTED else self.careful.number(index)

    def floats(self) -> Floats:
        return self.array

    def logs(self) -> Floats:
        return np.log(self.array) if self.array.min() >= SMALLEST_TRUSTED else self.careful.logs()


Values = ExactValues | FloatValues | LogValues | WideValues
