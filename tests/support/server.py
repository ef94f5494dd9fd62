"""A real `playhall serve` process on a free loopback port, for as long as a `with` block."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


class Server:
    """`with Server("game.py", "--grace", "1") as server:`, then `server.url`.

    Without --store, its store is a file in `folder`. It restarts on the same ports and store.
    """

    def __init__(self, *arguments, env=None, command=("-m", "playhall", "serve"), python=None):
        self.arguments = [str(argument) for argument in arguments]
        self.command = [python or sys.executable, *command]
        self.env = env or {}
        self.port = 0
        self.dialects = {}
        """The URL of each dialect, which may be given as `--dialect NAME=0`."""
        self.process = None

    def __enter__(self):
        self._scratch = tempfile.TemporaryDirectory(prefix="playhall-")
        self.folder = Path(self._scratch.name)
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, kind=None, *_):
        self.kill()
        if kind:
            print(f"The server's output:\n{self.log}")
        self._scratch.cleanup()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        """All that it has printed, over all restarts."""
        return (self.folder / "log").read_text(encoding="utf-8", errors="replace")

    def start(self):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PLAYHALL_")}
        known = {f"{name}=0": f"{name}={url.split(':')[2]}" for name, url in self.dialects.items()}
        with (self.folder / "log").open("ab") as output:
            before = len(self.log)
            self.process = subprocess.Popen(
                [*self.command, *(known.get(each, each) for each in self.arguments)],
                cwd=self.folder,
                env={**inherited, "PLAYHALL_PORT": str(self.port), **self.env},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.port = int(self.wait_for(r"Playhall is at http://\S+:(\d+)\n", before)[1])
        self.dialects = dict(re.findall(r"The (\w+) dialect is at (\S+)", self.log[before:]))

    def wait_for(self, pattern, after=0, seconds=90):
        """Waits until the output, from character `after` on, matches."""
        deadline = time.monotonic() + seconds
        while not (found := re.search(pattern, self.log[after:])):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server never printed {pattern!r}:\n{self.log[after:]}")
            time.sleep(0.02)
        return found

    @contextmanager
    def capped(self, mebibytes=32):
        """Fails if the server's peak memory rises by that much. Linux alone tells."""
        status = Path(f"/proc/{self.process.pid}/status")

        def peak():
            return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1])

        before = peak() if status.exists() else None
        yield
        assert before is None or peak() - before < mebibytes * 1024

    def stop(self):
        """SIGTERM. Returns the exit status."""
        self.process.terminate()
        return self.process.wait(90)

    def kill(self):
        """kill -9, with any workers."""
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def restart(self):
        """kill -9 unless it has stopped, and start again."""
        self.kill()
        self.start()
