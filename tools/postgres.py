"""A PostgreSQL server of one's own, which listens only on a socket in a private folder."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory


def server_programs():
    """The folder that holds `initdb`, or None. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).parent


class Server:
    def __init__(self, folder, fsync):
        self.folder = folder
        self._options = f"-c listen_addresses= -c unix_socket_directories={folder} -c fsync={'on' if fsync else 'off'}"
        self._schemas = count()
        # The server refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

    def start(self):
        self._run("pg_ctl", "start", "--log", self.folder / "log", "--options", self._options)

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "--mode", mode)

    def empty_schema(self):
        """A connection string whose tables go to a new schema."""
        import psycopg

        name, server = f"schema_{next(self._schemas)}", f"host={self.folder} port=5432 user=test dbname=postgres"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{server} options=-csearch_path={name}"

    def _run(self, program, *arguments):
        command = [server_programs() / program, "--pgdata", self.folder / "data", *arguments]
        environment = {"PATH": os.defpath}
        subprocess.run(command, user=self._user, cwd="/", env=environment, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def running_server(fsync=False):
    """Without `fsync`, what was committed still survives a crash of the server, though not one of the machine."""
    with TemporaryDirectory(prefix="pg-") as folder:
        server = Server(Path(folder), fsync)
        server.start()
        try:
            yield server
        finally:
            server.stop()
