"""A PostgreSQL server of the tests' own, on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

_FOUND = [
    *filter(None, [shutil.which("initdb")]),
    *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
]
PROGRAMS = Path(_FOUND[0]).resolve().parent if _FOUND else None
PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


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

    def new_database(self, encoding="UTF8"):
        import psycopg

        name = f"test{next(self.numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
        return self.url(name)

    @contextmanager
    def pooled(self, url):
        """The database's URL through PgBouncer. Each transaction gets another connection."""
        port, settings = free_port(), self.folder / "pgbouncer.ini"
        (users := self.folder / "users").write_text('"aes" ""')
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = {users}\npool_mode = transaction\n"
            "server_lifetime = 0\nlog_connections = 0\nlog_disconnections = 0\n"
        )
        process = subprocess.Popen([PGBOUNCER, settings], user=self.user, stderr=subprocess.PIPE)
        try:
            assert any(b"process up" in line for line in process.stderr)
            yield url.replace(f":{self.port}/", f":{port}/")
        finally:
            process.kill()
            process.communicate()
