"""The embedded Redis server: started by the first command that needs it, and stopped by `keeper` after the last.

Every process that uses the server holds a shared lock on `users.lock`, and the keeper waits for the exclusive lock.
The kernel releases a lock however its holder ends, so the server is stopped even after `kill -9`.
"""

import fcntl
import hashlib
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO

import platformdirs

from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.store import data_files, server_programs
from linkcheck.store.secret_key import private_folder

_SETTINGS = {
    "port": "0",
    "unixsocketperm": "600",
    "appendonly": "yes",
    "appendfsync": "everysec",
    "save": "",
    "maxmemory-policy": "noeviction",
    "aof-use-rdb-preamble": "no",  # write plain commands, which every server can read, unlike snapshots
    "hash-max-ziplist-value": "512",  # keeps a host's state compact
    "hash-max-ziplist-entries": "32",  # a compact hash is searched from its start, which is slow for a worker's leases
    "loglevel": "warning",
}
_LONGEST_LOAD = 600.0
_LOADING = b"-LOAD"
_LEAST_FREE_BYTES = 100_000


class EmbeddedServer:
    def __init__(self, data_dir: str | None) -> None:
        self.folder = Path(data_dir or platformdirs.user_data_dir("linkcheck")).expanduser().resolve()
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._users = self._lock_file("users")
            self._socket = self._socket_path()
        except OSError as error:
            raise UsageError(f"can't use the data folder {self.folder}: {error.strerror}") from None
        fcntl.flock(self._users, fcntl.LOCK_SH)

    @property
    def url(self) -> str:
        return f"unix://{self._socket}"

    def ensure_running(self) -> None:
        if not os.fstat(self._users.fileno()).st_nlink:
            raise RunError(f"the data folder {self.folder} has been removed, and its jobs with it")
        try:
            with self._lock_file("start") as start:
                fcntl.flock(start, fcntl.LOCK_EX)
                self._ensure_keeper()
                if not self._wait_until_up():
                    self._start()
        except OSError as error:
            raise RunError(f"can't use the data folder {self.folder}: {error.strerror}") from None

    def _wait_until_up(self, server: subprocess.Popen[bytes] | None = None) -> bool:
        """Waits out start-up and loading, and returns whether the server answers. One that refuses writes counts."""
        deadline = time.monotonic() + _LONGEST_LOAD
        while (answer := self._ping()) == _LOADING or (not answer and server and server.returncode is None):
            if time.monotonic() > deadline:
                raise RunError(f"the embedded server in {self.folder} has not loaded its data in ten minutes")
            time.sleep(0.005)
        return bool(answer)

    def _start(self) -> None:
        """Starts the first server program that can read the data folder."""
        log = self.folder / "server.log"
        # Use a relative socket path if possible. Otherwise, if the folder is removed and recreated, the old server
        # would delete the new server's socket on exit.
        place = self._socket.name if self._socket.parent == self.folder else str(self._socket)
        settings = _SETTINGS | {"unixsocket": place}
        arguments = [word for name, value in settings.items() for word in (f"--{name}", value)]
        # The server holds this lock while it runs, so that two servers can never write the same files.
        with self._lock_file("server") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            data_files.prepare(self.folder)
            for program in server_programs.candidates(data_files.oldest_server(self.folder)):
                log.write_bytes(b"")
                if self._wait_until_up(self._detach([program, *arguments], lock.fileno())):
                    return
        raise RunError(f"the embedded server in {self.folder} did not start: {self._startup_problem(log)}")

    def _startup_problem(self, log: Path) -> str:
        if shutil.disk_usage(self.folder).free < _LEAST_FREE_BYTES:
            return "its disk is full"
        lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
        is_foreign = any(re.search("RDB format version|Wrong signature|Bad file format.*base", line) for line in lines)
        if is_foreign and (writer := data_files.snapshot_writer(self.folder)):
            return (
                f"its data was written by {writer}, and no server here can read it. Run any command once with that "
                "server on PATH; after that, every server can"
            )
        return lines[-1] if lines else "neither redis-server on PATH nor the bundled server can be run"

    def release(self) -> None:
        self._users.close()

    def _lock_file(self, name: str) -> IO[bytes]:
        return (self.folder / f"{name}.lock").open("ab")

    def _socket_path(self) -> Path:
        path = self.folder / "redis.sock"
        if re.fullmatch(r"[\w./-]{1,100}", str(path), re.ASCII):
            return path
        # A socket's path is limited to about 100 bytes, and must fit in a URL.
        return private_folder() / f"{hashlib.sha256(bytes(path)).hexdigest()[:20]}.sock"

    def _ping(self) -> bytes | None:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(30)
            try:
                connection.connect(str(self._socket))
                connection.sendall(b"PING\r\n")
                return connection.recv(5)
            except OSError:
                return None

    def _ensure_keeper(self) -> None:
        with self._lock_file("keeper") as keeper:
            try:
                fcntl.flock(keeper, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            script = str(Path(__file__).with_name("keeper.py"))
            arguments = [str(keeper.fileno()), str(self._socket)]
            self._detach([sys.executable, "-I", "-S", script, *arguments], keeper.fileno())

    def _detach(self, command: list[str], lock: int) -> subprocess.Popen[bytes]:
        with (self.folder / "server.log").open("ab") as log:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                start_new_session=True,
                pass_fds=[lock],
                umask=0o077,
            )
        threading.Thread(target=process.wait, daemon=True).start()
        return process
