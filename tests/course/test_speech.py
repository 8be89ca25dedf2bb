from pathlib import Path

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

import hmmlib
from course.support import sentences, sound, speech

COURSE = Path(__file__).parents[2] / "course"
TRAINING, TEST = speech.split(sound.read_folder(COURSE / "data/words"))


@pytest.fixture(scope="module")
def recogniser():
    return speech.train(TRAINING)


def test_unseen_takes_are_recognised(recogniser):
    assert not {take.name for take in TRAINING} & {take.name for take in TEST}
    assert speech.accuracy(recogniser.confusions(TEST)) >= 0.95


def test_word_models_run_left_to_right(recogniser):
    for model in recogniser.models.values():
        assert model.initial[0] == 1
        assert not np.tril(model.transition, -1).any()
        assert not np.triu(model.transition, 2).any()


def test_a_folder_as_a_student_records_it(tmp_path):
    random = np.random.default_rng(0)
    for number, take in enumerate(t for t in TRAINING if t.word in ("go", "no", "nine")):
        samples = np.pad(take.samples, random.integers(4000, 9000, 2)) * random.uniform(0.1, 0.8)
        samples = signal.resample_poly(samples, 441, 80)
        stereo = samples[:, None] + random.normal(0.01, 0.002, (len(samples), 2))
        wavfile.write(tmp_path / f"{take.word} {number}.wav", 44100, np.int16(stereo * 30_000))
    training, test = speech.split(sound.read_folder(tmp_path))
    assert speech.accuracy(speech.train(training).confusions(test)) > 0.85


def test_too_few_takes_and_too_short_a_sound(recogniser):
    with pytest.raises(ValueError, match="'five' has only 2"):
        speech.split(TEST[:2])
    assert recogniser.recognise(TEST[0].samples[1000:1400]) == "?"


def heard(recogniser, language, order):
    symbols = recogniser.symbols(sentences.utter(order, TEST))
    path = sentences.joined(recogniser, language).viterbi(symbols).path
    return " ".join(word for word, _ in sentences.words_on(path))


@pytest.mark.parametrize("order", ["go to room two", "wait for room four one", "no no go", "nine"])
def test_connected_words_are_decoded(recogniser, order):
    assert heard(recogniser, sentences.language_model(), order) == order


def test_only_the_language_model_tells_homophones_apart(recogniser):
    words = heard(recogniser, sentences.any_order(sentences.language_model()), "go to room two")
    assert words in ("go to room to", "go two room two")


def test_a_path_of_the_joined_model_is_acoustic_times_language(recogniser):
    language, path, symbols = sentences.language_model(), [], []
    expected = language.log_probability(["go", "to", "end"])
    for word, said in ("go", "go"), ("to", "two"):
        seen = recogniser.symbols(sentences.utter(said, TEST))
        best = recogniser.models[said].viterbi(seen)
        expected += best.log_probability
        path += [f"{word} {state}" for state in best.path[:-1]]
        symbols += seen[:-1]
    joined = sentences.joined(recogniser, language)
    assert joined.log_joint([*path, "end"], [*symbols, "end"]) == pytest.approx(expected)


def test_the_lectures_pronunciations():
    tomato, ceiling = (hmmlib.load(COURSE / f"models/{w}.toml") for w in ("tomato", "ceiling"))
    ways = [["t", a, "m", b, "t2", "ow2", "end"] for a in ("ow", "ah") for b in ("ey", "aa")]
    assert [tomato.probability(way) for way in ways] == [0.1, 0.1, 0.4, 0.4]
    ways = [f"s iy l {ending} end".split() for ending in ("ih ng", "ix ng", "en")]
    assert sum(map(ceiling.probability, ways)) == pytest.approx(1)
