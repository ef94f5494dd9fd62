"""Real PostgreSQL and Redis servers, on free loopback ports, for as long as a `with` block."""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Service:
    """Can be stopped, killed, paused and started again, on the same port with the same files."""

    user = None
    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="playhall-"))
        self.port = free_port()
        self.process = None
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=output, stderr=output
            )
        deadline = time.monotonic() + 60
        while not self.answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()}")
            time.sleep(0.02)

    def stop(self):
        if self.process is not None and self.process.poll() is None:
            self.resume()
            self.process.send_signal(self.stop_signal)
            self.process.wait(60)

    def restart(self):
        self.stop()
        self.start()

    def pause(self):
        """Silence: connections stay open, and nothing answers."""
        self._signal_all(signal.SIGSTOP)

    def resume(self):
        self._signal_all(signal.SIGCONT)

    def _signal_all(self, number):
        parent = psutil.Process(self.process.pid)
        parent.send_signal(number)
        for child in parent.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.send_signal(number)


class Postgres(Service):
    """`stop` is a crash: the next start recovers from the write-ahead log."""

    stop_signal = signal.SIGQUIT

    def __init__(self, fsync=False):
        self.fsync = fsync
        self._numbers = itertools.count()

    def prepare(self):
        self._psycopg = pytest.importorskip("psycopg", reason="pip install '.[cluster]'")
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = shutil.which("initdb") or (debian and debian[-1])
        if not initdb:
            pytest.skip("PostgreSQL is not installed: apt-get install postgresql")
        self._bin = Path(initdb).resolve().parent
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.user = pwd.getpwnam("nobody").pw_uid
            shutil.chown(self.folder, self.user)
        options = "-D data -U playhall -A trust -E UTF8 --no-locale --no-sync"
        subprocess.run(
            [initdb, *options.split()],
            cwd=self.folder,
            user=self.user,
            check=True,
            capture_output=True,
        )

    def command(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -c fsync={self.fsync}"
        return [self._bin / "postgres", *options.split(), "-k", ""]

    def answers(self):
        try:
            self._psycopg.connect(self.url("postgres")).close()
        except self._psycopg.OperationalError:
            return False
        return True

    def url(self, database):
        return f"postgresql://playhall@127.0.0.1:{self.port}/{database}"

    def database(self):
        """The URL of a new, empty database."""
        name = f"hall{next(self._numbers)}"
        with self._psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Service):
    """Keeps nothing across a restart."""

    def prepare(self):
        self._program = shutil.which("redis-server") or shutil.which("valkey-server")
        if not self._program:
            pytest.skip("Redis is not installed: apt-get install redis-server")

    def command(self):
        return [self._program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 5) as link:
            link.sendall(b"PING\r\n")
            return link.recv(16).startswith(b"+PONG")
        return False

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"
