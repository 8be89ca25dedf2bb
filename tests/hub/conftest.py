"""A real hub on loopback, with system accounts that exist only while the tests run."""

import json
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from hmmcourse.scaffold import new_course
from tests.browser import SETTINGS
from tests.hmmcourse.sandbox import installed

ROLES = ("teacher", "first", "second", "outsider", "passwordless")
SCRIPTS = ("jupyterhub", "jupyterhub-singleuser", "nbgrader", "alembic", "hmmcourse")


@dataclass
class Hub:
    folder: Path
    names: dict
    group: str
    password: str
    url: str = ""

    @property
    def root(self):
        return self.folder / "hmm"

    @property
    def course(self):
        return self.home("teacher") / "hmm"

    def home(self, role):
        return self.folder / "homes" / self.names[role]

    def run(self, role, *command, check=True):
        """A command as that person would type it in the hub's terminal."""
        account = pwd.getpwnam(self.names[role])
        prefix = self.root / ("staff" if role == "teacher" else "students")
        done = subprocess.run(
            command,
            user=account.pw_uid,
            group=account.pw_gid,
            extra_groups=[],
            cwd=self.course if role == "teacher" else account.pw_dir,
            env={**self.environment(prefix), "HOME": account.pw_dir},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def environment(self, prefix):
        # Both environments load Python's own library from the one that everybody can read.
        return installed.environment(prefix) | {"LD_LIBRARY_PATH": f"{self.root}/students/lib"}

    def install(self):
        script = self.folder / "checkout" / "jupyterhub" / "install.py"
        options = ["--root", self.root, "--group", self.group, "--keep-packages"]
        return subprocess.run(
            [sys.executable, script, self.names["teacher"], *options],
            env=self.environment(self.root / "staff") | {"PATH": os.environ["PATH"]},
            capture_output=True,
            text=True,
        )


@pytest.fixture(scope="module")
def hub(need, program):
    if os.geteuid() != 0:
        pytest.skip("needs root, to make system accounts")
    need(Path(sys.prefix, "bin", "jupyterhub").exists(), "needs the jupyterhub package")
    program("configurable-http-proxy")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        group = f"hmmtest{secrets.token_hex(3)}"
        names = {role: f"{group}-{role}" for role in ROLES}
        hub = Hub(folder, names, group, secrets.token_hex())
        make_accounts(hub, stack)
        make_environment(hub.root / "students", ["hmmlib"])
        make_environment(hub.root / "staff", ["hmmlib", "hmmcourse"], hub.root / "students")
        add_template(installed.site_packages(hub.root / "staff") / "hmmcourse" / "template")
        shutil.copytree(installed.PROJECT / "jupyterhub", folder / "checkout" / "jupyterhub")
        (folder / "checkout" / "source").mkdir()
        (folder / "checkout").chmod(0o700)
        done = hub.install()
        assert done.returncode == 0, done.stderr
        stack.enter_context(running(hub))
        yield hub


def make_accounts(hub, stack):
    (hub.folder / "homes").mkdir()
    subprocess.run(["groupadd", hub.group], check=True)
    stack.callback(subprocess.run, ["groupdel", hub.group], check=True)
    for role, name in hub.names.items():
        member = [] if role in ("teacher", "outsider") else ["--groups", hub.group]
        command = ["useradd", "--user-group", "--no-log-init", "-m", "-d", hub.home(role)]
        subprocess.run([*command, *member, name], check=True)
        stack.callback(subprocess.run, ["userdel", "--force", name], check=True)
        hub.home(role).chmod(0o755)  # the worst of the usual defaults
        subprocess.run(["chpasswd"], input=f"{name}:{hub.password}", text=True, check=True)
    subprocess.run(["passwd", "--quiet", "--delete", hub.names["passwordless"]], check=True)


def make_environment(prefix, packages, borrow_from=None):
    """What install.py would have pip make, but copied from this environment, with no network."""
    python = installed.install(prefix, packages, borrow_from)
    for part in ("etc/jupyter", "share/jupyter", "share/jupyterhub"):
        shutil.copytree(Path(sys.prefix, part), prefix / part)
    overrides = prefix / "share/jupyter/lab/settings/overrides.json"
    overrides.parent.mkdir(exist_ok=True)
    plugins = {f"@jupyterlab/{name.replace('/', ':')}": SETTINGS[name] for name in SETTINGS}
    overrides.write_text(json.dumps(plugins))
    for name in SCRIPTS:
        _, script = Path(sys.prefix, "bin", name).read_text().split("\n", 1)
        (prefix / "bin" / name).write_text(f"#!{python}\n{script}")
        (prefix / "bin" / name).chmod(0o755)


def add_template(folder):
    """The course that a wheel holds."""
    shutil.rmtree(folder)
    new_course(folder)
    shutil.copy(installed.PROJECT / "pyproject.toml", folder)


@contextmanager
def running(hub):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        hub.url, api, proxy = (f"http://127.0.0.1:{s.getsockname()[1]}" for s in sockets)
    (hub.root / "hub" / "local.py").write_text(
        f"c.JupyterHub.bind_url = {hub.url!r}\n"
        f"c.JupyterHub.hub_bind_url = {api!r}\n"
        f"c.ConfigurableHTTPProxy.api_url = {proxy!r}\n"
        # JupyterLab would otherwise ask the internet for news and extensions.
        "c.Spawner.args = ['--LabApp.extension_manager=readonly', '--LabApp.news_url=None',"
        " '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate']\n"
    )
    log = hub.folder / "hub.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [hub.root / "staff/bin/jupyterhub", "-f", hub.root / "hub/jupyterhub_config.py"],
            env=hub.environment(hub.root / "staff") | {"PATH": os.environ["PATH"]},
            cwd=hub.folder,
            stdout=output,
            stderr=output,
        )
    try:
        wait_until_up(hub.url, server, log)
        yield
    finally:
        stop(server)
        print(log.read_text())


def wait_until_up(url, server, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 90
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"{url}/hub/health", timeout=5):
            return
        time.sleep(0.2)
    pytest.fail(f"The hub did not start:\n{log.read_text()}")


def stop(server):
    family = []
    with suppress(psutil.NoSuchProcess):
        family = psutil.Process(server.pid).children(recursive=True)
    server.terminate()
    with suppress(subprocess.TimeoutExpired):
        server.wait(20)
    for process in (server, *family):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    server.wait()
