"""Makes practice questions of each kind, on fresh numbers."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hmmlib.exercises.exercise import Exercise
from hmmlib.exercises.paper import flaws
from hmmlib.exercises.problem import Problem
from hmmlib.exercises.variants import draw, variants
from hmmlib.words import say, topic

Drill = tuple[Exercise, dict[str, Problem]]

HIDDEN = "0.5 0.5; 0.7 0.3; 0.4 0.6; 0.5 0.3 0.2; 0.2 0.3 0.5: 0 0 0"
CHAIN = "0.4 0.3 0.3; 0.5 0.3 0.2; 0.2 0.5 0.3; 0.3 0.2 0.5:"
INFERENCES = ("filtering", "prediction", "smoothing", "explanation", "likelihood")

SETTINGS: dict[str, dict[str, Any]] = {
    "alpha": {},
    "likelihood": {},
    "filter": {"given": ["alpha"]},
    "beta": {},
    "smooth": {"given": ["alpha", "beta"]},
    "pairwise": {"given": ["alpha", "beta"], "times": [1]},
    "predict": {"given": ["alpha"]},
    "observation": {"given": ["predict"]},
    "alpha_star": {},
    "path": {"given": ["alpha_star"]},
    "states": {"given": ["alpha", "beta"]},
    "wrong_entry": {},
    "joint": {"path": ["A", "B", "B"]},
    "chain": {},
    "counting": {},
    "compare": {"rival": "rival"},
}
CHAIN_LENGTHS = {"chain": 5, "compare": 4, "counting": 12}


def drills(kind: str, language: str, rng: random.Random) -> Iterator[Drill]:
    if kind == "inference":
        return _questions_in_words(language, rng)
    if kind not in SETTINGS:
        raise ValueError(f"no drill {kind!r}. The kinds are {', '.join(SETTINGS)}, inference.")
    return _calculations(kind, language, rng)


def _calculations(kind: str, language: str, rng: random.Random) -> Iterator[Drill]:
    exercise, title = (
        Exercise(kind, kind, model="drill", **SETTINGS[kind]),
        say("drills.model", language),
    )
    if kind in CHAIN_LENGTHS:
        origin = Problem.from_line(title, "abc", (), CHAIN + " 0" * CHAIN_LENGTHS[kind])
    else:
        origin = Problem.from_line(title, "AB", "xyz", HIDDEN)
    for problem in variants(origin, lambda p: flaws([exercise], p), rng, survey=60):
        rival = replace(draw(origin, rng), title=say("drills.rival", language))
        path = rng.choices(origin.states, k=len(exercise.path))
        yield replace(exercise, path=path), {"drill": problem, "rival": rival}


def _questions_in_words(language: str, rng: random.Random) -> Iterator[Drill]:
    options = [[say(f"drills.{kind}", language)] for kind in INFERENCES]
    bank = [
        (texts[language], INFERENCES.index(key.split("_")[1]))
        for key, texts in topic("drills").items()
        if key.startswith("asks_")
    ]
    while True:
        questions, answers = zip(*rng.sample(bank, 4), strict=True)
        yield Exercise("words", "choice", options=options, questions=questions, answers=answers), {}
