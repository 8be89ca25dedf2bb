"""Exercises: typed answers, each student's own numbers, marks, feedback and practice."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hmmlib.exercises.practice_widget import Practice


def practice(kind: str, language: str = "en", seed: int | None = None) -> "Practice":
    """A widget of endless, ungraded drills, with instant feedback and a hint.

    The kinds are alpha, likelihood, filter, beta, smooth, pairwise, predict, observation,
    alpha_star, path, states, wrong_entry, joint, chain, counting, compare and inference.
    """
    from hmmlib.exercises.practice_widget import Practice

    return Practice(kind, language, seed)
