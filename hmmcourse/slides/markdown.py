"""Text and tables as Markdown."""

import re
from itertools import groupby

from hmmcourse.slides.content import Grid, Span, Text

EMPHASIS = {"new": "**", "used": "*", "given": "*", "": ""}


def slide_starts(text: str) -> list[int]:
    """Slides are separated by --- or, where there is none, start at headings."""
    front_matter = re.match(r"(?s)---\s*\n(?=[\w-]+:).*?\n---", text)
    start = front_matter.end() if front_matter else 0
    rules = [rule.end() for rule in re.finditer(r"\n\s*\n---+(?=[ \r]*\n)", text[start:])]
    cuts = rules or [heading.start() for heading in re.finditer(r"(?m)^#{1,2} ", text[start:])]
    return [0, *(start + cut for cut in cuts if text[start : start + cut].strip())]


def escape(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]<>|#&$~]", r"\\\g<0>", " ".join(text.splitlines()))


def from_text(text: Text) -> str:
    return "".join(map(_span, text))


def _span(span: Span) -> str:
    text = (
        escape(span.text).replace(r"\{", "{").replace(r"\}", "}")
        if span.math
        else escape(span.text)
    )
    return f"<{span.script}>{text}</{span.script}>" if span.script else text


def from_grid(grid: Grid) -> str:
    head, *body = ("| " + " | ".join(map(_cell, row)) + " |" for row in grid.rows)
    return "\n".join([head, "|" + " --- |" * len(grid.rows[0]), *body])


def _cell(text: Text) -> str:
    stretches = groupby(text, key=lambda span: EMPHASIS[span.mark])
    return "".join(f"{stars}{from_text(tuple(spans))}{stars}" for stars, spans in stretches)
