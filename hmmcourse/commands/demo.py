from contextlib import chdir
from pathlib import Path

import click

from hmmcourse.cli import main


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--students", type=click.IntRange(1, 10_000), default=40, show_default=True)
@click.option("--assignment", default="a1", show_default=True, metavar="A")
@click.option("--language", type=click.Choice(["en", "fr"]), default="en", show_default=True)
def command(folder: Path, students: int, assignment: str, language: str) -> None:
    """Take a simulated class, a tenth of it messy, from release to export, in a new folder."""
    from hmmcourse.course import Course
    from hmmcourse.demo import week
    from hmmcourse.scaffold import template_root

    def run(*arguments: str) -> None:
        click.secho(f"\n$ hmmcourse {' '.join(arguments)}", bold=True)
        main(arguments, standalone_mode=False)

    Course.open(template_root()).notebooks(assignment)  # refuses an unknown name before any work
    week.set_up(folder, assignment, students, language)
    with chdir(folder):
        run("release", assignment)
        click.echo(f"\nSimulating {students} students, and their download from Moodle…")
        week.hand_in(Path.cwd(), assignment, students)
        for arguments in week.commands(assignment):
            run(*arguments)
    click.secho("\nEvery student here is simulated. Have a look at:", bold=True)
    for path, what in [
        (f"reports/{assignment}/class.html", "the class, for the TA"),
        ("feedback", "each student's page"),
        ("upload", "what goes back to Moodle"),
        ("README.md", "the messes that were planted"),
    ]:
        click.echo(f"  {folder / path}: {what}")
