"""The lectures' models, enumerated exactly, and worked examples that others have printed."""

import numpy as np
import pytest

from tests.hmmlib.inference.oracles import LECTURES, PUBLISHED, assert_as_printed, model_of

TABLES = ("alpha", "beta", "filter", "smooth", "alpha_star")


@pytest.mark.parametrize("case", LECTURES.values(), ids=LECTURES)
def test_the_lectures_values_come_out_to_the_last_bit(case):
    model, obs = model_of(case), case["observations"]
    for kind in TABLES:
        assert np.asarray(getattr(model, kind)(obs)).tolist() == case[kind]
    assert np.asarray(model.predict(obs, len(case["predict"]) - 1)).tolist() == case["predict"]
    assert model.likelihood(obs) == case["likelihood"]
    assert model.viterbi(obs).path == case["path"]
    assert model.viterbi(obs).probability == case["path_probability"]


@pytest.mark.parametrize("case", PUBLISHED.values(), ids=PUBLISHED)
def test_published_examples(case):
    model, obs = model_of(case), case["observations"]
    best, printed = model.viterbi(obs), dict(case["printed"])
    if "path" in printed:
        assert best.path == printed.pop("path")
    ours = {"path_probability": best.probability, "log_path_probability": best.log_probability}
    for name, numbers in printed.items():
        assert_as_printed(ours[name] if name in ours else getattr(model, name)(obs), numbers)
