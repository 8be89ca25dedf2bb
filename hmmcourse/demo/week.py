"""Sets up the simulated course, and lists the commands of its week."""

from pathlib import Path

from hmmcourse.course import Course
from hmmcourse.demo import download
from hmmcourse.scaffold import new_course

ZIP, SHEET = "moodle/submissions.zip", "moodle/worksheet.csv"
SETTINGS = """\
# A simulated class, made by `hmmcourse demo`.
language = "{language}"
time_zone = "America/Montreal"

[due]
{assignment} = "{due:%Y-%m-%d %H:%M}"

[late]
share_per_day = 0.1
grace_minutes = 15
"""
README = """\
# A simulated class

`hmmcourse demo` made this course. Its {size} students, their work and the files in `moodle/` are
all simulated. Besides slips and misconceptions, it planted these:

"""


def set_up(root: Path, assignment: str, size: int, language: str) -> None:
    new_course(root)
    settings = SETTINGS.format(assignment=assignment, due=download.DUE, language=language)
    (root / "course.toml").write_text(settings, encoding="utf-8")
    planted = (f"- {download.address(n)} {mess}\n" for n, mess in download.messes(size).items())
    (root / "README.md").write_text(README.format(size=size) + "".join(planted), encoding="utf-8")


def hand_in(root: Path, assignment: str, size: int) -> None:
    (root / ZIP).parent.mkdir()
    download.write_download(Course.open(root), assignment, size, root / ZIP, root / SHEET)


def commands(assignment: str) -> list[list[str]]:
    return [
        ["collect", assignment, ZIP, "--sheet", SHEET],
        ["grade", assignment],
        ["export", assignment, "--out", "upload", "--sheet", SHEET],
    ]
