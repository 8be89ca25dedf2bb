import numpy as np
import pytest

from hmmlib import HMM, ImpossibleError, ObservationError
from tests.hmmlib.inference.oracles import as_column, peer_of, random_model

MODEL = random_model(2)


def ragged(count, longest):
    rng = np.random.default_rng(1)
    return [rng.integers(5, size=length) for length in rng.integers(1, longest, count)]


def test_a_batch_shared_among_threads_agrees_with_hmmlearn():
    sequences = ragged(600, 900)
    peer, column = peer_of(MODEL, implementation="scaling"), as_column(sequences)
    logs, smoothed = MODEL.log_likelihood_each(sequences), MODEL.smooth_each(sequences)
    assert logs.sum() == pytest.approx(peer.score(*column), rel=1e-12)
    np.testing.assert_allclose(smoothed.joined, peer.predict_proba(*column), atol=1e-12)
    paths = MODEL.viterbi_each(sequences)
    assert paths.log_probabilities.sum() == pytest.approx(peer.decode(*column)[0], rel=1e-12)
    for s in 0, 299, -1:
        assert logs[s] == pytest.approx(MODEL.log_likelihood(sequences[s]))
        np.testing.assert_allclose(smoothed[s], MODEL.smooth(sequences[s]))
        assert paths[s].path == MODEL.viterbi(sequences[s]).path


def test_short_sequences_of_a_large_model_agree_with_hmmlearn():
    model, sequences = random_model(128), ragged(300, 12)
    peer = peer_of(model, implementation="scaling")
    expected = [peer.score(sequence[:, None]) for sequence in sequences]
    assert model.log_likelihood_each(sequences) == pytest.approx(expected, rel=1e-12)
    smoothed = model.smooth_each(sequences)
    assert smoothed.log_probabilities == pytest.approx(expected, rel=1e-12)
    expected = peer.predict_proba(*as_column(sequences))
    np.testing.assert_allclose(smoothed.joined, expected, atol=1e-14)


def test_short_sequences_of_a_large_model_may_underflow():
    large = random_model(128)
    model = HMM(large.initial, large.transition, [[1, 1e-100]] * 128)
    logs = model.log_likelihood_each(["0"] * 20 + ["1111"])
    assert logs == pytest.approx([0] * 20 + [4 * np.log(1e-100)])
    # The observations say nothing of the state, so the belief is the chain's own distribution.
    expected = large.initial @ np.linalg.matrix_power(large.transition, 3)
    assert model.smooth_each(["0"] * 20 + ["1111"])[-1][3] == pytest.approx(expected)


def test_rows_of_an_array_give_an_array():
    data = np.random.default_rng(0).integers(5, size=(4, 3))
    assert np.array_equal(np.asarray(MODEL.smooth_each(data))[2], MODEL.smooth_each([data[2]])[0])
    paths = MODEL.viterbi_each(data)
    assert np.asarray(paths).tolist() == [best.path.codes.tolist() for best in paths]
    assert [best.path for best in paths[1:3]] == [paths[1].path, paths[2].path]
    with pytest.raises(ValueError, match="differ in length"):
        np.asarray(MODEL.smooth_each(["01", "0", "011"]))


def test_sequences_may_be_of_mixed_kinds():
    mixed = ["012", [0, "1", 2], np.array([0, 1, 2]), iter("012"), ("0", "1", "2")]
    assert MODEL.log_likelihood_each(mixed) == pytest.approx([MODEL.log_likelihood("012")] * 5)


@pytest.mark.parametrize(
    ("sequences", "message"),
    [
        ([], "no sequences"),
        ("0101", "list of sequences"),
        ([0, 1], "in sequence 1, give the symbols as a list"),
        (["01", ""], "in sequence 2, there are no observations"),
        (["01", "019"], "in sequence 2, unknown symbol '9' at position 3"),
        (np.array([[0, 1], [7, 0]]), "in sequence 2, unknown symbol '7' at position 1"),
    ],
)
def test_errors_name_the_sequence(sequences, message):
    with pytest.raises(ObservationError, match=message):
        MODEL.log_likelihood_each(sequences)


def test_an_impossible_sequence_is_named():
    model, sequences = HMM([1, 0], np.eye(2), np.eye(2)), ["00", "001", "0"]
    assert model.log_likelihood_each(sequences).tolist() == [0, -np.inf, 0]
    for ask in model.smooth_each, model.viterbi_each:
        with pytest.raises(ImpossibleError, match="in sequence 2, .* at step 3"):
            ask(sequences)
