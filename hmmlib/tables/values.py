"""A table's numbers, held as fractions, floats or logarithms."""

import math
import sys
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmlib.errors import UnderflowError
from hmmlib.numerals import DEFAULT_FORMAT, Number
from hmmlib.numerals.writing import wide_context

Floats = NDArray[np.float64]
Index = tuple[int, ...]


def log_of(value: Fraction) -> float:
    """The natural logarithm, even of a fraction too small for a float."""
    if value < sys.float_info.min:
        return math.log(value.numerator) - math.log(value.denominator) if value else -math.inf
    return math.log(value)


def as_float(value: Number, what: str, remedy: str) -> float:
    """The nearest float. A value that would become 0, or lose its digits, is an error."""
    if 0 < value < sys.float_info.min:
        raise UnderflowError(
            f"{what} is {DEFAULT_FORMAT(value)}, which is too small for a float. Use {remedy}."
        )
    return float(value)


@dataclass(frozen=True)
class ExactValues:
    array: NDArray[Any]

    def number(self, index: Index) -> Number:
        return Fraction(self.array[index])

    def floats(self) -> Floats:
        return self.array.astype(np.float64)

    def logs(self) -> Floats:
        return np.vectorize(log_of, otypes=[np.float64])(self.array)


@dataclass(frozen=True)
class FloatValues:
    array: Floats

    def number(self, index: Index) -> Number:
        return Decimal(str(self.array[index]))

    def floats(self) -> Floats:
        return self.array

    def logs(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.array)


@dataclass(frozen=True)
class LogValues:
    array: Floats

    def number(self, index: Index) -> Number:
        return wide_context(17).exp(Decimal(self.array[index]))

    def floats(self) -> Floats:
        return np.exp(self.array)

    def logs(self) -> Floats:
        return self.array


Values = ExactValues | FloatValues | LogValues
