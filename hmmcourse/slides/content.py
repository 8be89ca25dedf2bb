"""What a slide says, in no particular file format."""

from dataclasses import dataclass, field, replace
from typing import Literal

from hmmlib.display.drawing import Drawing

# The entry being worked out, an earlier entry that it uses, or a probability of the model.
Mark = Literal["", "new", "used", "given"]


@dataclass(frozen=True)
class Span:
    """A piece of text. Names and words are never `math`, so that every format escapes them."""

    text: str
    math: bool = False
    script: Literal["", "sub", "sup"] = ""
    mark: Mark = ""


Text = tuple[Span, ...]


def words(text: str) -> Text:
    return (Span(text),)


def marked(text: Text, mark: Mark) -> Text:
    return tuple(replace(span, mark=mark) for span in text) if mark else text


def plain(text: Text) -> str:
    return "".join(f"^{span.text}" if span.script == "sup" else span.text for span in text)


@dataclass(frozen=True)
class Equation:
    """`subject` = one member after another. Each member starts with its own = or ≈."""

    subject: Text
    members: tuple[Text, ...]

    def in_one_line(self) -> Text:
        return sum(((Span(" ", math=True),) + member for member in self.members), self.subject)


@dataclass(frozen=True)
class Grid:
    """A table whose first column and first `head_rows` rows are labels."""

    rows: tuple[tuple[Text, ...], ...]
    caption: str = ""
    head_rows: int = 1
    focus: int | None = None  # the column to keep in sight when not all of them fit

    @property
    def columns(self) -> int:
        return len(self.rows[0]) - 1

    def part(self, first: int, count: int) -> "Grid":
        rows = tuple((row[0], *row[1 + first : 1 + first + count]) for row in self.rows)
        return replace(self, rows=rows)

    def parts(self, most: int) -> list["Grid"]:
        """The whole table, in even pieces of at most so many columns."""
        pieces = -(-self.columns // most)
        count = -(-self.columns // pieces)
        return [self.part(first, count) for first in range(0, self.columns, count)]

    def around_focus(self, count: int) -> "Grid":
        first = min((self.focus or 0) - count // 2, self.columns - count)
        return self.part(max(first, 0), count)


@dataclass(frozen=True)
class Figure:
    """A drawing, and what may stand in for it where it would be too small: pieces, a slide each."""

    file_name: str
    drawing: Drawing
    stand_ins: list[list[Drawing]]


@dataclass(frozen=True)
class Slide:
    title: str
    lines: list[Text | Equation] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    reminders: list[Grid] = field(default_factory=list)  # shown beneath when there is room
    figure: Figure | None = None


# Slides that share one layout, so that nothing jumps from one to the next.
Run = list[Slide]
