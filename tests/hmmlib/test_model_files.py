from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import hmmlib
from hmmlib import HMM, ModelError

FILE = """title = "Météo"
observations = ["wet", "dry", "wet"]
[initial]
rain = 0.25
sun = 0.75
[transition]
rain = { rain = 0.3, sun = 0.7 }
sun = { sun = 0.6, rain = 0.4 }
[emission]
rain = { wet = "2/3", damp = "1/3" }
sun = { dry = "0,9", wet = "10 %" }
"""
START, MOVES, EMITS = [0.5, 0.5], [[0.3, 0.7], [0.4, 0.6]], [[0.9, 0.1], [0.2, 0.8]]


def load(folder, text, encoding="utf-8"):
    (folder / "m.toml").write_bytes(text.encode(encoding))
    return hmmlib.load(folder / "m.toml")


@pytest.mark.parametrize(
    "text", [FILE, "\ufeff" + FILE.replace("\n", "\r\n\r\n"), FILE.replace("[init", "[Init")]
)
def test_keys_place_the_entries_and_a_missing_key_is_zero(tmp_path, text):
    model = load(tmp_path, text)
    assert (model.title, model.symbols) == ("Météo", ("wet", "damp", "dry"))
    assert model.transition.tolist() == MOVES
    assert model.parameters.emission.exact.tolist() == [
        [Fraction(2, 3), Fraction(1, 3), 0],
        [Fraction(1, 10), 0, Fraction(9, 10)],
    ]


def test_a_prior_is_one_transition_earlier(tmp_path):
    model = load(tmp_path, FILE.replace("[initial]", "[prior]"))
    assert model.initial.tolist() == [0.375, 0.625]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rain = 0.25", "rain = 0,25", r"line 4.*`rain = 0,25`. Write 0.5 with a point"),
        ("rain = 0.25", "rain\u00a0= 0.25", "line 4.*no-break space"),
        ("rain = 0.25", "rain = 1/4", "line 4.*in quotes"),
        ("rain = 0.25", "été = 0.25", "line 4.*accents in quotes"),
        ("rain = 0.25", "rian = 0.25", r"\[initial\] has 'rian', which is not one of rain, sun"),
        ("rain = 0.25", "rain = nan", "the entry rain is nan"),
        ("rain = 0.25", "rain = 2027-01-01", "the entry rain is datetime"),
        ("rain = 0.25", 'rain = "a lot"', "the entry rain is 'a lot'"),
        ("rain = 0.3,", "rain = 0.2,", "the transitions from state rain sum to 0.9, not 1"),
        ("[emission]", "[emissions]", "unknown key 'emissions'"),
        ("{ rain = 0.3, sun = 0.7 }", "[0.3, 0.7]", "row rain of .transition. must give each"),
        ('sun = { dry = "0,9", wet = "10 %" }', "", "row sun of .emission. is missing"),
        ('"wet", "dry"', '"wet", "hail"', "'hail'"),
        ("[initial]", "[prior]\nsun = 1\n[initial]", "either"),
        ("title", "a = " + "[" * 5000 + "\ntitle", "nested"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(ModelError, match=f"^m.toml: .*{message}"):
        load(tmp_path, FILE.replace(old, new))


def test_another_encoding_and_a_missing_file_are_named(tmp_path):
    with pytest.raises(ModelError, match="as UTF-8"):
        load(tmp_path, FILE, "cp1252")
    with pytest.raises(ModelError, match="cannot open"):
        hmmlib.load(tmp_path / "none.toml")


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(FILE)), st.integers(0, 12), st.text('[]{}=,"\n01.-e%/ asun', max_size=6))
def test_a_damaged_file_is_a_valid_model_or_a_model_error(tmp_path, start, length, patch):
    try:
        model = load(tmp_path, FILE[:start] + patch + FILE[start + length :])
    except ModelError as error:
        assert str(error).startswith("m.toml: ")
    else:
        assert np.allclose(model.transition.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ((START, np.transpose(MOVES), EMITS), "state 0 sum to 0.7, not 1. Each column sums to 1"),
        ((START, [[1.2, -0.2], MOVES[1]], EMITS), "from state 0, the entry 0 is 1.2"),
        ((START, MOVES, [EMITS[0], [-0.1, 1]]), "emissions of state 1, the entry 0 is -0.1"),
        (([np.nan, 1], MOVES, EMITS), "initial probabilities, the entry 0 is nan"),
        (([0.5, None], MOVES, EMITS), "the entry 1 is None"),
        ((START, [[0.3, 0.7], [1]], EMITS), "different lengths: 2, 1"),
        ((START, MOVES, [[0.5, 0.1], [0.3, 0.1], [0.2, 0.8]]), "need 2 rows.*shape is 3 × 2"),
        (([], MOVES, EMITS), "at least one number"),
        ((START, MOVES, EMITS, [0, "0"]), "'0' is used 2 times"),
        ((START, MOVES, EMITS, "abc"), "list of 3 numbers"),
    ],
)
def test_bad_tables_teach(tables, message):
    with pytest.raises(ModelError, match=message):
        HMM(*tables)


@pytest.mark.parametrize(
    "row", [[0.33] * 3, [0.171, 0.368, 0.274, 0.188], [0.333] * 3, [0.17] * 6, [0.167] * 6]
)
def test_a_rounded_row_is_divided_by_its_sum_and_says_so(row):
    model = HMM([1], [[1]], [row])
    assert model.emission[0] == pytest.approx(np.array(row) / sum(row), rel=1e-15)
    assert model.parameters.emission.exact.sum() == 1
    assert "divided by that sum" in repr(model)


@pytest.mark.parametrize("row", [[0.3] * 3, [0.5, 0.49], [0.333, 0.333, 0.331], [0.9]])
def test_a_gap_that_rounding_cannot_explain_is_an_error(row):
    with pytest.raises(ModelError, match="not 1"):
        HMM([1], [[1]], [row])


def test_floats_stand_for_the_fractions_that_were_meant():
    exact = HMM([1], [[1]], [[1 / 3, 1 / 6, 0.3, 0.2]]).parameters.emission.exact
    assert exact.tolist() == [[Fraction(1, 3), Fraction(1, 6), Fraction(3, 10), Fraction(1, 5)]]
