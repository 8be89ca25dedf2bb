import os
import sys
from pathlib import Path

import click

from hmmcourse.errors import CourseError


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def command(options: tuple[str, ...]) -> None:
    """Open the workbook in JupyterLab. OPTIONS go to JupyterLab, as in --port 9000."""
    index = Path("course", "index.ipynb")
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / index).exists()), None)
    if root is None:
        raise CourseError(
            f"There is no {index} in {here}. Go to a course's folder, or make one with "
            "`hmmcourse init DIR`."
        )
    from jupyterlab.labapp import main

    # nbgrader's buttons read nbgrader_config.py from the server's working directory.
    os.chdir(root)
    sys.argv[1:] = []
    main(argv=[f"--LabApp.default_url=/lab/tree/{index.as_posix()}", *options])
