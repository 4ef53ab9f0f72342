"""A PostgreSQL server of the tests' own, on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

_FOUND = [
    *filter(None, [shutil.which("initdb")]),
    *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
]
PROGRAMS = Path(_FOUND[0]).resolve().parent if _FOUND else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cluster:
    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="aes-postgres-")), free_port()
        # It refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self.numbers = itertools.count()
        self.run("initdb", "-U", "aes", "-A", "trust", "-E", "UTF8", "--no-sync", "--no-locale")
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def run(self, program, *arguments):
        command = [PROGRAMS / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, capture_output=True)

    def start(self):
        settings = f"-h 127.0.0.1 -p {self.port} -k ''"
        self.run("pg_ctl", "start", "--wait", "-o", settings, "-l", self.folder / "log")

    def crash(self):
        """Without a checkpoint, as in a power cut."""
        self.run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def url(self, name):
        return f"postgresql://aes:secret-word@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        import psycopg

        name = f"test{next(self.numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)
