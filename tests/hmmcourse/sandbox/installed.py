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
UNUSED = ("debugpy*", "jedi*", "mypy*", "pandas*", "playwright*", "sklearn", "statsmodels*")


def site_packages(prefix):
    return prefix / "lib" / f"python{sysconfig.get_python_version()}" / "site-packages"


def _link(source, target):
    with suppress(OSError):
        return os.link(source, target)
    return shutil.copy2(source, target)


def _copy(source, target, *left_out):
    def ignore(folder, names):
        patterns = ["tests", *left_out] if Path(folder) == Path(source) else ["tests"]
        return shutil.ignore_patterns(*patterns)(folder, names)

    shutil.copytree(
        source,
        target,
        copy_function=_link,
        ignore=ignore,
        ignore_dangling_symlinks=True,
    )


def install(prefix, packages, borrow_from=None):
    """Gives the new Python, with `packages` of the project laid out as a wheel lays them out.

    To save time, it can take all other packages from an earlier copy.
    """
    python = prefix / "bin" / "python"
    python.parent.mkdir(parents=True)
    shutil.copy(Path(sys.executable).resolve(), python)
    library = site_packages(prefix)
    _copy(sysconfig.get_path("stdlib"), library.parent, "site-packages", "test")
    for shared in Path(sys.base_prefix, "lib").glob("libpython*.so*"):
        _link(shared.resolve(), prefix / "lib" / shared.name)
    if borrow_from:
        library.mkdir()
        (library / "borrowed.pth").write_text(str(site_packages(borrow_from)))
    else:
        _copy(sysconfig.get_path("purelib"), library, "*.pth", "hmmlib", "hmmcourse", *UNUSED)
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
