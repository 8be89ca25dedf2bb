from pathlib import Path

import click

from hmmcourse.commands import printable
from hmmcourse.errors import CourseError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def pairs(
    _context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> list[tuple[str, str]]:
    parts = [value.partition("=") for value in values]
    if not all(left.strip() and right.strip() for left, _, right in parts):
        raise click.BadParameter("write two values with = between them.", param=option)
    return [(left.strip(), right.strip()) for left, _, right in parts]


@click.command()
@click.argument("assignment", metavar="A")
@click.argument("download", metavar="ZIP", type=FILE)
@click.option(
    "--sheet",
    type=FILE,
    metavar="CSV",
    help="Moodle's grading worksheet or Canvas's gradebook export, for names, groups and times.",
)
@click.option(
    "--match",
    "matches",
    multiple=True,
    callback=pairs,
    metavar="ID=STUDENT",
    help="The work under this id in the zip is this student's. Repeat it for each one of a group.",
)
@click.option(
    "--time",
    "times",
    multiple=True,
    callback=pairs,
    metavar="STUDENT=DATE",
    help="When a student handed in, where the LMS does not say.",
)
@click.option(
    "--time-zone",
    metavar="ZONE",
    help="The zone of the sheet's times. Default: that of course.toml, or else of this computer.",
)
def command(
    assignment: str,
    download: Path,
    sheet: Path | None,
    matches: list[tuple[str, str]],
    times: list[tuple[str, str]],
    time_zone: str | None,
) -> None:
    """Put a zip of submissions from Moodle or Canvas into submitted/."""
    from hmmcourse.course import Course
    from hmmcourse.lms import summaries
    from hmmcourse.lms.collect import collect
    from hmmcourse.term import read_zone

    try:
        zone = read_zone(time_zone) if time_zone else None
    except ValueError as error:
        raise CourseError(f"--time-zone: {error}.") from error
    course, assignment = Course.open(), Path(assignment).name
    report = collect(course, assignment, download, sheet, matches=matches, times=times, zone=zone)
    click.echo("\n".join(map(printable, summaries.of_collect(report, assignment))))
    if sheet is None:
        click.echo("Without --sheet there are no addresses or times, and a group is one student.")
