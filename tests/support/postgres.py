"""A Postgres server of the tests' own."""

import os
import shutil
import signal
import subprocess
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.support.programs import free_port, program, running, wait_until


class Postgres:
    def __init__(self, port):
        self.port = port

    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def down(self):
        """A crash, and a start with recovery."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        try:
            yield
        finally:
            self.start()

    def new_database(self, like=None):
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2] if like else 'template1'}")
        return self.url(name)

    def answers(self):
        try:
            self.execute("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def postgres_server(durable=False):
    initdb, postgres = program("initdb"), program("postgres")
    # Postgres refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with TemporaryDirectory(prefix="rxpulse-postgres-") as folder:
        if user:
            shutil.chown(folder, user)
        rules = Path(folder) / "data" / "pg_hba.conf"
        setup = [
            initdb,
            "-D",
            "data",
            "-U",
            "postgres",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        ]
        subprocess.run(setup, user=user, cwd=folder, check=True, capture_output=True)
        rules.write_text("host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n")
        server = Postgres(free_port())
        command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", str(server.port), "-k", ""]
        with ExitStack() as stack:

            def start():
                options = {"stop": signal.SIGQUIT, "user": user, "cwd": folder}
                server.process = stack.enter_context(
                    running(command if durable else [*command, "-F"], **options)
                )
                wait_until(server.answers)

            server.start = start
            start()
            yield server
