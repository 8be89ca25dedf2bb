from pathlib import Path

COURSE = Path(__file__).parents[2] / "course"
NOTEBOOKS = sorted(COURSE.glob("*.ipynb"))
CHAPTERS = [notebook for notebook in NOTEBOOKS if notebook.stem != "index"]


def name(notebook):
    return notebook.stem
