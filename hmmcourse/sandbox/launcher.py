"""Starts the warm server in a clean environment, and asks it for processes."""

import json
import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hmmcourse.errors import CourseError
from hmmcourse.sandbox import scratch
from hmmcourse.sandbox.channel import send
from hmmcourse.sandbox.readable import CHECKOUT

_START_SECONDS = 300
_MAIN = "from hmmcourse.sandbox.server import main; main()"
_THREAD_POOLS = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS"


class Launcher:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.base = Path(tempfile.mkdtemp(prefix="hmmcourse-")).resolve()
        home = self.base / scratch.HOME
        home.mkdir()
        for cache in (".cache/matplotlib", ".matplotlib"):
            for fonts in Path(os.path.expanduser("~"), cache).glob("fontlist-*.json"):
                shutil.copy(fonts, home)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._connection, theirs = socket.socketpair()
        self._connection.settimeout(_START_SECONDS)
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-c", _MAIN, json.dumps(settings)],
                stdin=theirs.fileno(),
                stdout=self._log,
                stderr=self._log,
                cwd=self.base,
                env=_environment(home),
                start_new_session=True,  # it must outlive a killed grader, to clear up
            )

    def fork(self, folder: Path, seed: int, descriptors: Sequence[int]) -> int:
        """Gives the id of a new process, which is also that of its process group."""
        return self._ask(json.dumps({"folder": str(folder), "seed": seed}), descriptors)

    def end(self) -> int:
        """Ends that process group, and gives its leader's exit code."""
        return self._ask(".", [])

    def _ask(self, request: str, descriptors: Sequence[int]) -> int:
        try:
            send(self._connection, request.encode(), descriptors)
            return int(self._connection.recv(32))
        except (OSError, ValueError) as error:
            self._log.seek(0)
            said = self._log.read().decode(errors="replace")[-2000:]
            raise CourseError(
                f"The process that starts students' code has stopped. Grade again.\n{said}"
            ) from error

    def close(self) -> None:
        with self._connection, suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)  # a forked worker may hold a copy
        try:
            self._server.wait(10)
        except subprocess.TimeoutExpired:
            self._server.kill()
            self._server.wait()
        self._log.close()
        if self.base.exists():
            scratch.remove(self.base)


def _environment(home: Path) -> dict[str, str]:
    """Nothing of the grader's own environment but the places where Python finds its libraries."""
    import_path = [
        os.path.abspath(entry)
        for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)
        if entry
    ]
    if CHECKOUT:
        import_path.append(str(CHECKOUT))
    return {
        **{name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
        **dict.fromkeys(_THREAD_POOLS.split(), "1"),  # each core has a submission of its own
        **dict.fromkeys(("HOME", "TMPDIR", "MPLCONFIGDIR"), str(home)),
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "PYTHONPATH": os.pathsep.join(import_path),
        "PYTHONUSERBASE": site.getuserbase(),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "NBGRADER_EXECUTION": "autograde",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "JOBLIB_MULTIPROCESSING": "0",
        "PIP_NO_INDEX": "1",  # `!pip install numpy` answers at once
        "MALLOC_ARENA_MAX": "2",  # each arena takes 64 MB of the memory limit
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # macOS would abort a forked process
    }
