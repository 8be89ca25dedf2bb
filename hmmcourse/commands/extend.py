from pathlib import Path

import click


@click.command()
@click.argument("assignment", metavar="A")
@click.argument("student", required=False)
@click.argument("date", nargs=-1)
@click.option("--days", type=click.IntRange(1, 365), help="So many days after the due date.")
@click.option("--remove", is_flag=True, help="Take the extension back.")
def command(
    assignment: str, student: str | None, date: tuple[str, ...], days: int | None, remove: bool
) -> None:
    """Give STUDENT until DATE, such as 2027-01-25 18:00. With A alone, list the extensions."""
    if bool(date) + bool(days) + remove != bool(student):
        raise click.UsageError("Give a student, and one of DATE, --days and --remove.")
    from hmmcourse.course import Course
    from hmmcourse.lms import extensions

    course, assignment = Course.open(), Path(assignment).name
    if student:
        click.echo(extensions.extend(course, assignment, student, days or " ".join(date) or None))
    else:
        click.echo(extensions.listing(course, assignment))
