"""Real processes: the command, and Redis."""

import contextlib
import functools
import socket
import subprocess
import sys
import time

import redis

from linkcheck.store import server_programs

COMMAND = [sys.executable, "-m", "linkcheck"]
PATIENCE = 90  # only ever reached by a test that is failing


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def end(process):
    process.kill()
    process.wait()


@functools.cache
def server_program():
    return next(server_programs.candidates())


class RedisServer:
    def __init__(self, folder, *settings, password="s3cret-for-redis", program=None, port=None):
        self.port, self.password = port or free_port(), password
        self.url = f"redis://:{password}@127.0.0.1:{self.port}"
        self._command = [
            program or server_program(),
            *settings,
            "--port",
            str(self.port),
            "--bind",
            "127.0.0.1",
            "--dir",
            str(folder),
        ]
        self._command += ["--appendonly", "yes", "--requirepass", password]
        self.client = redis.Redis.from_url(self.url, protocol=2, retry=None)
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        until(self._answers)

    def _answers(self):
        assert self.process.poll() is None
        with contextlib.suppress(redis.ConnectionError):
            return self.client.ping()

    def kill(self):
        end(self.process)


def is_listening(port):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) == 0


def serve(*words, port=None, **details):
    port = port or free_port()
    process = subprocess.Popen([*COMMAND, "serve", "--port", str(port), *words], **details)
    until(lambda: process.poll() is not None or is_listening(port))
    return process, f"http://127.0.0.1:{port}"
