"""Find the observations and the most likely paths that a page spells out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hmmcourse.slides.checking.references import References
from hmmcourse.slides.numbers import UNSEEN

OBSERVED = r"(?i:observ)[^\n=(|]{0,40}?"
LIKELIEST = r"(?i:most (?:likely|probable)|plus (?:probable|plausible|vraisemblable)|viterbi)|α\*"
PATH = r"(?i:path|chemin|s[eé]quence|explanation|explication)"


class Spelled(NamedTuple):
    names: tuple[str | None, ...]
    position: int


def observations(text: str, references: References) -> Iterator[Spelled]:
    """Those announced as in "observed: S1=0, S2=1"."""
    for start in re.finditer(rf"{OBSERVED}(?=\b[SEO]_?1 ?=)", text):
        yield _assignments(text, start.end(), "SEO", {UNSEEN: None, **references.symbols})


def best_paths(text: str, references: References) -> Iterator[Spelled]:
    """Whole paths, as H1=0, H2=1 or as a list, on a page that is about the most likely one."""
    if not re.search(LIKELIEST, text):
        return
    states, length = references.states, references.numbers.length
    starts = re.finditer(r"(?<![(|,])(?<![(|,] )\b[HX]_?1 ?=", text)
    found = [_assignments(text, start.start(), "HX", dict(states)) for start in starts]
    state = _any_of(states)
    announced = rf"(?:(?:{LIKELIEST}) {PATH}|{PATH} l[ae] (?:{LIKELIEST}))(?: is| est| ?[:=]) ?"
    for listed in re.finditer(rf"{announced}((?:{state}(?:,? ?| ?→ ?))+)", text):
        found.append(
            Spelled(tuple(states[s] for s in re.findall(state, listed[1])), listed.start())
        )
    # With one or two steps, H1=0 is as likely to be a table's heading.
    yield from (path for path in found if len(path.names) == length > 2)


def _any_of(names: dict) -> str:
    return "(?:{})(?!\\w)".format("|".join(map(re.escape, sorted(names, key=len, reverse=True))))


def _assignments(text: str, start: int, letters: str, names: dict[str, str | None]) -> Spelled:
    pattern = re.compile(rf"[\s,;]*[{letters}]_?(\d+) ?= ?({_any_of(names)})")
    found: list[str | None] = []
    position = start
    while (match := pattern.match(text, position)) and match[1] == str(len(found) + 1):
        found.append(names[match[2]])
        position = match.end()
    return Spelled(tuple(found), start)
