"""Boxes, text and arrows as plain data, each of which can write itself as SVG.

A point is a complex number, x + yj in pixels with y down, so directions turn by multiplication.
"""

from dataclasses import dataclass
from html import escape

from hmmlib.display.picture import GREY, INK, PAPER


def text_width(text: str, size: float = 13) -> float:
    """A generous estimate, since the reader's browser chooses the font."""
    return 0.58 * size * len(text)


def unit(vector: complex) -> complex:
    return vector / abs(vector)


def xy(point: complex) -> str:
    return f"{round(point.real)},{round(point.imag)}"


def corners(centre: complex, width: float, height: float) -> list[complex]:
    return [centre - complex(width, height) / 2, centre + complex(width, height) / 2]


@dataclass(frozen=True)
class Box:
    centre: complex
    width: float
    height: float
    radius: float = 5
    fill: str = PAPER
    stroke: str = GREY  # or "none"
    weight: float = 1

    def holds(self, point: complex) -> bool:
        offset = point - self.centre
        across = max(abs(offset.real) - self.width / 2 + self.radius, 0)
        down = max(abs(offset.imag) - self.height / 2 + self.radius, 0)
        return abs(complex(across, down)) <= self.radius

    def rim(self, towards: complex) -> complex:
        """Where a line from the centre towards a point leaves the box."""
        point, step = self.centre, unit(towards - self.centre)
        while self.holds(point):
            point += step
        return point

    def extent(self) -> list[complex]:
        return corners(self.centre, self.width, self.height)

    def svg(self) -> str:
        corner = self.extent()[0]
        return (
            f"<rect x='{round(corner.real)}' y='{round(corner.imag)}' width='{round(self.width)}' "
            f"height='{round(self.height)}' rx='{round(self.radius)}' fill='{self.fill}' "
            f"stroke='{self.stroke}' stroke-width='{self.weight}'/>"
        )


@dataclass(frozen=True)
class Text:
    centre: complex
    text: str
    colour: str = INK
    size: int = 13
    bold: bool = False

    def extent(self) -> list[complex]:
        return corners(self.centre, text_width(self.text, self.size), self.size)

    def svg(self) -> str:
        bold = " font-weight='bold'" if self.bold else ""
        return (
            f"<text x='{round(self.centre.real)}' y='{round(self.centre.imag + 0.35 * self.size)}' "
            f"fill='{self.colour}' font-size='{self.size}'{bold}>"
            f"{escape(self.text, quote=False)}</text>"
        )


@dataclass(frozen=True)
class Arrow:
    points: tuple[complex, ...]  # two for a straight line, three or four for a Bézier curve
    colour: str = GREY
    weight: float = 1.2
    dashed: bool = False

    def at(self, share: float) -> complex:
        """The point that lies a share of the way along, by de Casteljau's rule."""
        points = list(self.points)
        while len(points) > 1:
            points = [a + share * (b - a) for a, b in zip(points, points[1:], strict=False)]
        return points[0]

    def extent(self) -> list[complex]:
        if len(self.points) == 2:
            return list(self.points)
        return [self.at(step / 8) for step in range(9)]

    def svg(self) -> str:
        first, *middle, tip = self.points
        back = unit(self.points[-2] - tip) * (6 + 1.5 * self.weight)
        line = "LQC"[len(middle)] + " ".join(map(xy, [*middle, tip + 0.8 * back]))
        head = " ".join(map(xy, [tip, tip + back * (1 + 0.45j), tip + back * (1 - 0.45j)]))
        dashed = " stroke-dasharray='4 3'" if self.dashed else ""
        return (
            f"<path d='M{xy(first)}{line}' fill='none' stroke='{self.colour}' "
            f"stroke-width='{self.weight:.2g}'{dashed}/><path d='M{head}z' fill='{self.colour}'/>"
        )


Shape = Box | Text | Arrow


def label(centre: complex, text: str, colour: str = INK) -> list[Shape]:
    """Small text on a patch of paper, which hides the lines beneath it."""
    patch = Box(centre, text_width(text, 12) + 4, 15, stroke="none")
    return [patch, Text(centre, text, colour, size=12)]
