"""What a check found, and how it is told."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from hmmcourse.slides.checking.verdicts import VERDICTS, Verdict


class Place(NamedTuple):
    slide: int | None
    line: int | None = None
    notes: bool = False

    def __str__(self) -> str:
        parts = [self.slide and f"slide {self.slide}", self.line and f"line {self.line}"]
        return ", ".join(map(str, filter(None, [*parts, self.notes and "notes"])))


@dataclass(frozen=True)
class Finding:
    place: Place
    verdict: Verdict
    label: str
    printed: str
    remark: str = ""  # the right value, and the entry that the printed one belongs to

    def __str__(self) -> str:
        return f"{self.label} = {self.printed}" + (f"; {self.remark}" if self.remark else "")


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    unplaced: list[Place] = field(default_factory=list)  # once for each such number
    notes: list[str] = field(default_factory=list)

    @property
    def wrong(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == "wrong"]

    @property
    def passed(self) -> bool:
        return bool(self.findings) and not self.wrong

    def text(self, only_wrong: bool = False) -> str:
        """A line for each different finding, with the wrong ones last, and then the totals."""
        places = defaultdict(list)
        for finding in sorted(self.findings, key=lambda finding: VERDICTS.index(finding.verdict)):
            if finding.verdict == "wrong" or not only_wrong:
                places[finding.verdict, str(finding)].append(finding.place)
        lines = [f"{verdict:9}  {_listed(at)}: {what}" for (verdict, what), at in places.items()]
        lines += [""] * bool(lines) + self.notes
        if self.unplaced:
            lines.append(
                f"Could not place {_numbers(len(self.unplaced))}, which went unchecked: "
                f"{_listed(self.unplaced)}."
            )
        counts = Counter(finding.verdict for finding in self.findings)
        totals = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS)
        nothing = (
            "Checked 0 numbers, which is not a pass. The check reads statements such as "
            "α(0,2) = 0.0175, and tables labelled with their name, states and times."
        )
        checked = f"Checked {_numbers(len(self.findings))}: {totals}."
        return "\n".join([*lines, checked if self.findings else nothing])


def _numbers(count: int) -> str:
    return f"{count} number{'s' * (count != 1)}"


def _listed(places: list[Place]) -> str:
    if len(set(places)) == 1:
        return str(places[0])
    slides = {place.slide for place in places if place.slide}
    lines = {place.line for place in places if place.line and not place.slide}
    groups = [("slide", slides), ("line", lines)]
    return "; ".join(f"{word}{'s' * (len(at) > 1)} {_ranges(at)}" for word, at in groups if at)


def _ranges(numbers: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ", ".join(f"{span[0]}–{span[-1]}" if span[1:] else str(span[0]) for span in spans)
