"""Runs the command in a fork of a process that has already imported it, which spares each run most of a second.

A run is still a process of its own, with its caller's folder, environment and streams, and its own exit status. This
file is the server, `forking.py SOCKET`, and the stand-in for the command, `forking.py SOCKET -- WORDS`.
"""

import gc
import importlib
import json
import os
import signal
import socket
import sys

_STREAMS = {"stdin": "r", "stdout": "w", "stderr": "w"}
_IMPORTED = ("main", "parser", "runs", "jobs", "schedules")
_LONGEST_RUN = 240


def _read_at_start(env):
    """Python reads these when it starts, so a fork can't change them."""
    return {name: value for name, value in env.items() if name.startswith(("PYTHON", "LC_", "LANG", "TZ"))}


def stand_in(path, words):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(path)
        socket.send_fds(server, [b" "], [0, 1, 2])
        server.sendall(json.dumps({"words": words, "cwd": os.getcwd(), "env": dict(os.environ)}).encode() + b"\n")
        status = server.recv(10)
    if not status:
        os.execv(sys.executable, [sys.executable, "-m", "linkcheck", *words])
    sys.exit(int(status))


def serve(path):
    listener = socket.create_server(path, family=socket.AF_UNIX)
    print(flush=True)  # it may be called now
    for module in _IMPORTED:
        importlib.import_module(f"linkcheck.cli.{module}")
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        with listener.accept()[0] as caller:
            if not os.fork():
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _answer(caller)
                os._exit(0)


def _answer(caller):
    """With the command's exit status, or with nothing where it needs an interpreter of its own."""
    streams, order = socket.recv_fds(caller, 1, 3)[1], json.loads(caller.makefile().readline())
    if _read_at_start(order["env"]) != _read_at_start(os.environ):
        return
    if child := os.fork():
        caller.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        return
    os.chdir(order["cwd"])
    os.environ.clear()
    os.environ.update(order["env"])
    for number, (name, mode) in enumerate(_STREAMS.items()):
        os.dup2(streams[number], number)
        os.close(streams[number])
        details = {"buffering": 1 if name == "stderr" else -1, "errors": getattr(sys, name).errors, "closefd": False}
        setattr(sys, name, open(number, mode, **details))  # noqa: SIM115
    signal.alarm(_LONGEST_RUN)
    sys.argv[1:] = order["words"]
    importlib.import_module("linkcheck.__main__")  # which exits


if __name__ == "__main__":
    if len(sys.argv) > 2:
        stand_in(sys.argv[1], sys.argv[3:])
    serve(sys.argv[1])
