"""A sequence as someone types it into a text field."""

import re
from collections.abc import Sequence

from hmmlib.models.parameters import name_of


def read_sequence(text: str, names: Sequence[str]) -> list[str | None]:
    """Names with spaces or commas between them, or letters with nothing. `?` is a missing one.

    Letter case is forgiven. An unknown name is passed on, for the model to refuse.
    """
    longest_first = sorted(names, key=len, reverse=True)
    known = "|".join(map(re.escape, longest_first))
    one_letter = len(longest_first[0]) == 1
    pattern = rf"{known}|[^\s,;]" if one_letter else rf"(?:{known})(?![^\s,;])|[^\s,;]+"
    spelling: dict[str, str | None] = {"?": None}
    spelling |= {name.lower(): name for name in names} | {name: name for name in names}
    words = re.findall(pattern, name_of(text), re.IGNORECASE)
    return [spelling.get(word, spelling.get(word.lower(), word)) for word in words]


def write_sequence(sequence: Sequence[object]) -> str:
    return " ".join("?" if name is None else name_of(name) for name in sequence)
