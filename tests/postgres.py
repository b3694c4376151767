"""A throwaway PostgreSQL server, made from whatever binaries are installed."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from tests.servers import eventually, is_gone

# PostgreSQL refuses to run as root.
_USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


def find_binaries():
    """The folder that holds both `initdb` and `pg_ctl`, or None."""
    folders = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    if shutil.which("pg_config"):
        answer = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.append(Path(answer.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    for folder in folders:
        if all(shutil.which(name, path=folder) for name in ("initdb", "pg_ctl")):
            return folder
    return None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cluster:
    def __init__(self, binaries, folder):
        self.binaries, self._folder = binaries, folder
        self.port = free_port()
        self.password = secrets.token_hex(8)
        (folder / "password").write_text(self.password)
        self._run("initdb", "-U", "foldwise", "--pwfile=password", "-A", "password", "-N", "-EUTF8")
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n"
                "unix_socket_directories = ''\nfsync = off\n"
                "min_wal_size = 32MB\nmax_wal_size = 64MB\n"
            )

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self):
        if self.processes():
            self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def revive(self):
        """It exits if its disk is full for its log, and for its recovery too."""

        def is_up():
            with suppress(psycopg.OperationalError), psycopg.connect(self._url("postgres")):
                return True
            if not self.processes():
                with suppress(subprocess.CalledProcessError):
                    self.start()
            return False

        eventually(is_up, "PostgreSQL to recover")

    def processes(self):
        """The server, then its children."""
        with suppress(FileNotFoundError, psutil.NoSuchProcess):
            pid = (self._folder / "data" / "postmaster.pid").read_text().split()[0]
            server = psutil.Process(int(pid))
            return [] if is_gone(server) else [server, *server.children()]
        return []

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://foldwise:{self.password}@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments):
        subprocess.run(
            [self.binaries / program, "--pgdata=data", *arguments],
            cwd=self._folder,
            env={**os.environ, "LC_ALL": "C"},
            user=_USER,
            stdout=subprocess.DEVNULL,
            check=True,
        )


@contextmanager
def running_cluster(binaries, parent=None):
    # Another user cannot enter pytest's own temporary folders.
    with tempfile.TemporaryDirectory(prefix="postgres-", dir=parent) as folder:
        if _USER:
            shutil.chown(folder, _USER)
        cluster = Cluster(binaries, Path(folder))
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()
