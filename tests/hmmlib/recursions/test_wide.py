from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib.recursions.wide import BITS, SMALL, Wide, nearest_floats, widen

FLOATS = st.floats(0, 1e300) | st.integers(-1074, 1000).map(lambda power: 2.0**power)


def exactly(number):
    if not number.mantissa:
        return Fraction(0)
    assert SMALL < number.mantissa <= 1
    return Fraction(number.mantissa) * Fraction(2) ** (BITS * int(number.exponent))


@given(FLOATS, FLOATS, FLOATS)
def test_wide_numbers_keep_a_floats_precision_at_any_size(x, y, z):
    assert nearest_floats(widen([x, y, z])).tolist() == [x, y, z]
    a, b, c = map(Wide._make, widen([x, y, z]).tolist())
    x, y, z = map(Fraction, (x, y, z))
    results = [(a * b * c, x * y * z), (a * b + c * c, x * y + z * z)]
    for ours, true in [*results, *([(a * b / c, x * y / z)] if z else [])]:
        assert float(exactly(ours) / true) == pytest.approx(1, 1e-15) if true else not exactly(ours)
    assert (a < b, a == b) == (x < y, x == y)
