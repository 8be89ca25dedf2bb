"""`slides build`: a whole lecture from a model file."""

from dataclasses import dataclass
from pathlib import Path

from hmmcourse.errors import CourseError
from hmmcourse.slides.building import deck, handouts
from hmmcourse.slides.building.figures import figures
from hmmcourse.slides.building.lecture import Lecture
from hmmcourse.slides.building.template import Template
from hmmcourse.slides.files import refuse_to_overwrite, write
from hmmcourse.slides.notation import Notation
from hmmcourse.slides.numbers import NoSuchNumber

MOST_STATES = 12


@dataclass(frozen=True)
class Built:
    files: list[Path]
    slides: int
    notes: list[str]


def build(
    notation: Notation,
    stem: str,
    folder: Path,
    template_file: Path | None = None,
    ahead: int = 2,
    short: bool = False,
) -> Built:
    """Write the deck, its Markdown and LaTeX, and its figures. A refusal writes nothing."""
    model = notation.numbers.model
    if len(model.states) > MOST_STATES:
        raise CourseError(
            f"A lecture has room for {MOST_STATES} states, and this model has {len(model.states)}. "
            "`hmmcourse slides fill` can still put its numbers into your own deck."
        )
    if template_file:
        refuse_to_overwrite(template_file, folder / f"{stem}.pptx")
    try:
        notation.numbers.table("filter")
    except NoSuchNumber as error:
        raise CourseError(f"There is no lecture on these observations: {error}.") from None
    title, drawn = model.title or stem, figures(stem, notation)
    runs = list(Lecture(notation, drawn, ahead, short).runs())
    template = Template(template_file)
    template.add_slide(title, notation.say("subtitle"))
    notes = [] if "trellis" in drawn else ["The tables are too large to draw as a trellis."]
    for run in runs:
        if not deck.add_run(template, run, notation.style.language):
            notes.append(f"“{run[0].title}” is too large for a slide, and is only in its SVG file.")
    contents = {
        f"{stem}.pptx": deck.saved(template, title),
        f"{stem}.md": handouts.as_markdown(title, runs).encode(),
        f"{stem}-numbers.tex": handouts.as_latex(stem, notation, ahead).encode(),
        **{figure.file_name: figure.drawing.svg.encode() for figure in drawn.values()},
    }
    for name, content in contents.items():
        write(folder / name, content)
    return Built([folder / name for name in contents], len(template.presentation.slides), notes)
