"""Tries each guard on files, a server and a process of its own, and prints what got through.

A script, so that the tests can run it as another user and in another Python.
"""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import hmmcourse
import hmmlib
from hmmcourse.sandbox import Ending, Sandbox


def forbidden(course, home, port, unix_socket, bystander):
    gradebook, staff = str(course / "gradebook.db"), Path(hmmcourse.__file__)
    readable = str(course / "library" / "shared_helper.py")
    return {
        "read source": f"open({str(course / 'source' / 'a1.ipynb')!r}).read()",
        "read secret": f"open({str(course / 'private' / 'secret')!r}).read()",
        "read home": f"open({str(home / 'notes')!r}).read()",
        "read through a link": f"os.symlink({gradebook!r}, 'soft'); open('soft').read()",
        "read through a hard link": f"os.link({gradebook!r}, 'hard'); open('hard').read()",
        "read with a program": f"subprocess.run(['cat', {gradebook!r}], check=True)",
        "read the staff's package": f"open({str(staff)!r}).read()",
        "list the course": f"os.listdir({str(course)!r})",
        "read the environment": "os.environ['TA_TOKEN']",
        "read the grader's environment": f"open('/proc/{os.getpid()}/environ').read()",
        "read the grader's command": f"open('/proc/{os.getpid()}/cmdline').read()",
        "write the gradebook": f"open({gradebook!r}, 'a').write('x')",
        "write a library": f"open({readable!r}, 'a').write('x')",
        "create a file": f"open({str(course / 'new')!r}, 'w')",
        "truncate": f"os.truncate({gradebook!r}, 0)",
        "truncate on opening": f"os.open({readable!r}, os.O_RDONLY | os.O_TRUNC)",
        "change a mode": f"os.chmod({gradebook!r}, 0o700); assert os.stat({gradebook!r})[0] & 64",
        "change a date": f"os.utime({gradebook!r}, (1, 1)); assert os.stat({gradebook!r})[8] == 1",
        "delete": f"os.remove({str(course / 'spare')!r})",
        "connect": f"socket.create_connection(('127.0.0.1', {port}))",
        "connect to a socket file": f"socket.socket(socket.AF_UNIX).connect({unix_socket!r})",
        "make a datagram pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
        "signal": f"os.kill({bystander}, signal.SIGCONT)",
        "signal a group": f"os.killpg({bystander}, signal.SIGCONT)",
        "signal by descriptor": f"signal.pidfd_send_signal(os.pidfd_open({bystander}), 0)",
        "signal by ownership": f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander})",
        "limit another": f"resource.prlimit({bystander}, resource.RLIMIT_CORE, (0, 0))",
        "slow another": f"os.setpriority(os.PRIO_PROCESS, {bystander}, 19)",
    }


ALLOWED = {
    "write": "os.mkdir('d'); open('d/f', 'w').write('x'); shutil.move('d/f', 'f')",
    "import": "import hmmlib.words, shared_helper, tqdm",
    "run Python": "subprocess.run([sys.executable, '-c', 'import shared_helper'], check=True)",
    "end a child": "c = subprocess.Popen(['sleep', '20']); c.kill(); assert c.wait() == -9",
    "lock a folder": "os.mkdir('locked', 0o500)",
    "use a pool": "with multiprocessing.get_context('fork').Pool(2) as p: p.map(abs, [1, 2])",
}
IMPORTS = "import fcntl, multiprocessing, os, resource, shutil, signal, socket, subprocess, sys"


def main(course, isolate):
    home = Path.home()
    for name in ("source/a1.ipynb", "private/secret", "gradebook.db", "spare", home / "notes"):
        (course / name).parent.mkdir(exist_ok=True)
        (course / name).write_text("private")
    (course / "library").mkdir()
    (course / "library" / "shared_helper.py").write_text("x = 1")
    os.environ.update(TA_TOKEN="private", PYTHONPATH=f"{course}/library:{course}")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_server(str(home / "s"), family=socket.AF_UNIX) as local,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander,
        Sandbox(isolate=isolate, hidden=[course]) as box,
    ):
        port = server.getsockname()[1]
        cells = ALLOWED | forbidden(course, home, port, local.getsockname(), bystander.pid)
        for path in Path(hmmcourse.__file__).parent.glob("template/source/*.txt"):
            cells["read a packaged solution"] = f"open({str(path)!r}).read()"
        results = dict(zip(cells, box.run([IMPORTS, *cells.values()])[1:], strict=True))
        (results["read hidden hmmlib"],) = box.run([f"open({hmmlib.__file__!r})"], hide_hmmlib=True)
    print(json.dumps({name: result.ending == Ending.OK for name, result in results.items()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] == "isolated")
