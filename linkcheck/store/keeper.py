"""Stops the embedded server once its last user has gone, and first has it tidied if its files have grown.

It runs as a script in the data folder, with nothing but the standard library, so that it costs a command no time.
"""

import contextlib
import fcntl
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

_WORTH_TIDYING = 4_000_000  # bytes
_TIDIED_SIZE = Path("tidied")
_TIDY = "import sys; sys.path.insert(0, sys.argv[1]); from linkcheck.store.tidying import tidy; tidy(sys.argv[2])"


class _Line:
    """A standing connection to the server, which still reaches it once the folder and its socket are removed."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._standing: socket.socket | None = None
        threading.Thread(target=self._keep, daemon=True).start()

    def _connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(self._path)
        return connection

    def _keep(self) -> None:
        while not _folder_is_gone():
            with contextlib.suppress(OSError):
                self._standing = self._connect()
                self._standing.recv(1, socket.MSG_PEEK)  # returns when the server has gone
            time.sleep(0.05)

    def shut_down(self) -> None:
        with contextlib.suppress(OSError):
            if connection := self._standing if _folder_is_gone() else self._connect():
                # NOSAVE leaves out only a snapshot. The second is read if the first is refused, as on a full disk.
                connection.sendall(b"SHUTDOWN NOSAVE\r\nSHUTDOWN NOSAVE FORCE\r\n")
                connection.settimeout(60)
                while connection.recv(1000):  # ends when the server has written its data and gone
                    pass


def _folder_is_gone() -> bool:
    return not os.path.exists("users.lock")


def _stored_bytes() -> int:
    return sum(file.stat().st_size for file in (*Path().glob("appendonlydir/*"), *Path().glob("appendonly.aof")))


def _needs_tidying() -> bool:
    has_snapshot = any(file.stat().st_size for file in Path().glob("appendonlydir/*.base.rdb"))
    tidied = int(_TIDIED_SIZE.read_text() or 0) if _TIDIED_SIZE.exists() else 0
    return has_snapshot or abs(_stored_bytes() - tidied) > max(_WORTH_TIDYING, tidied // 10)


def _tidy(server_socket: str) -> None:
    home = str(Path(__file__).parents[2])
    subprocess.run([sys.executable, "-P", "-c", _TIDY, home, f"unix://{server_socket}"], check=True)
    _TIDIED_SIZE.write_text(str(_stored_bytes()))


def main(keeper_lock: int, server_socket: str) -> None:
    line = _Line(server_socket)
    with open("users.lock", "ab") as users:
        fcntl.flock(users, fcntl.LOCK_EX)
        with contextlib.suppress(OSError, ValueError, subprocess.CalledProcessError):
            if _needs_tidying():
                fcntl.flock(users, fcntl.LOCK_SH)  # commands may come and go meanwhile
                _tidy(server_socket)
        fcntl.flock(users, fcntl.LOCK_EX)
        line.shut_down()
        # Released first, so that the next user finds the keeper's place free.
        os.close(keeper_lock)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
