"""Stops the embedded server once its last user has gone. Run as a script, with nothing but the standard library."""

import contextlib
import fcntl
import os
import socket
import sys


def main(keeper_lock: int, users_lock: str, server_socket: str) -> None:
    with open(users_lock, "ab") as users:
        fcntl.flock(users, fcntl.LOCK_EX)
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.connect(server_socket)
            connection.sendall(b"SHUTDOWN\r\n")
            connection.recv(1)  # returns when the server has written its data and gone
        # Released first, so that the next user finds the keeper's place free.
        os.close(keeper_lock)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2], sys.argv[3])
