"""A copy of this Python environment that other system users can run.

The one that runs the tests may lie in a private home, and holds the project as an editable link.
"""

import os
import shutil
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import hmmlib

PROJECT = Path(hmmlib.__file__).parents[1]
SOLUTION = "hmmcourse/template/source/solution.txt"


def site_packages(prefix):
    return prefix / "lib" / f"python{sysconfig.get_python_version()}" / "site-packages"


def _link(source, target):
    with suppress(OSError):
        return os.link(source, target)
    return shutil.copy2(source, target)


def _copy(source, target, *left_out):
    shutil.copytree(
        source,
        target,
        copy_function=_link,
        ignore=lambda folder, names: left_out if Path(folder) == Path(source) else (),
        ignore_dangling_symlinks=True,
    )


def install(prefix, packages, only=None):
    """Gives the new Python, with `packages` of the project laid out as a wheel lays them out.

    `only` narrows the other packages to those whose names start with one of its strings.
    """
    python = prefix / "bin" / "python"
    python.parent.mkdir(parents=True)
    shutil.copy(Path(sys.executable).resolve(), python)
    library = site_packages(prefix)
    _copy(sysconfig.get_path("stdlib"), library.parent, "site-packages", "test")
    for shared in Path(sys.base_prefix, "lib").glob("libpython*.so*"):
        _link(shared.resolve(), prefix / "lib" / shared.name)
    ours = Path(sysconfig.get_path("purelib"))
    left_out = [
        path.name
        for path in ours.iterdir()
        if path.suffix == ".pth"
        or path.name in ("hmmlib", "hmmcourse")
        or (only and not path.name.lower().startswith(only))
    ]
    _copy(ours, library, *left_out)
    for package in packages:
        shutil.copytree(PROJECT / package, library / package)
    if "hmmcourse" in packages:
        (library / SOLUTION).parent.mkdir(parents=True, exist_ok=True)
        (library / SOLUTION).write_text("the solution")
    return python


def environment(prefix):
    return {
        "PATH": f"{prefix}/bin:/usr/bin:/bin",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
        "LANG": "C.UTF-8",
    }
