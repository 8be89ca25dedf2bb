from pathlib import Path

import click

from hmmcourse.commands import printable


@click.command()
@click.argument("assignment", metavar="A")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for grades.csv and feedback.zip.",
)
@click.option(
    "--sheet",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="CSV",
    help="The LMS's sheet to fill in. Without it, grades.csv is a plain table.",
)
@click.option(
    "--column", metavar="TITLE", help="The title or id of Canvas's column, if it is not A."
)
def command(assignment: str, out: Path, sheet: Path | None, column: str | None) -> None:
    """Write the marks and the feedback zip to upload to Moodle or Canvas."""
    from hmmcourse.course import Course
    from hmmcourse.lms import summaries
    from hmmcourse.lms.export import export

    report = export(Course.open(), Path(assignment).name, out, sheet, column)
    click.echo("\n".join(map(printable, summaries.of_export(report))))
