"""Runs the command in a fork of a process that has already imported it, which spares each run most of a second.

A run is still a process of its own, with its own folder, environment, streams and exit status.
"""

import gc
import importlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

_STREAMS = {"stdin": "r", "stdout": "w", "stderr": "w"}
_IMPORTED = ("main", "parser", "runs", "jobs", "schedules")


def _interpreters_variables(env):
    """They are read when Python starts, so a fork can't change them."""
    return {name: value for name, value in env.items() if name.startswith(("PYTHON", "LC_", "LANG", "TZ"))}


class Forker:
    def __init__(self):
        self._variables = _interpreters_variables(os.environ)
        self.process = subprocess.Popen(
            [sys.executable, "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def can_run_with(self, env):
        return self.process.poll() is None and self._variables == _interpreters_variables(env)

    def run(self, words, stdin, env, timeout):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "stdin").write_text(stdin)
            order = {"words": words, "cwd": os.getcwd(), "env": env, "folder": folder, "timeout": timeout}
            try:
                print(json.dumps(order), file=self.process.stdin, flush=True)
                status = int(self.process.stdout.readline())
            except BaseException:
                self.process.kill()  # or the next run would get this one's status
                raise
            assert status != -signal.SIGALRM, f"{words} did not end"
            return subprocess.CompletedProcess(
                words, status, *(Path(folder, name).read_text() for name in ("stdout", "stderr"))
            )


def _become_the_command(order):
    os.chdir(order["cwd"])
    os.environ.clear()
    os.environ.update(order["env"])
    for number, (name, mode) in enumerate(_STREAMS.items()):
        with open(Path(order["folder"], name), mode) as file:
            os.dup2(file.fileno(), number)
        errors = getattr(sys, name).errors
        setattr(sys, name, open(number, mode, buffering=1 if name == "stderr" else -1, errors=errors, closefd=False))  # noqa: SIM115
    signal.alarm(order["timeout"])
    sys.argv[1:] = order["words"]
    importlib.import_module("linkcheck.__main__")


if __name__ == "__main__":
    for module in _IMPORTED:
        importlib.import_module(f"linkcheck.cli.{module}")
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            _become_the_command(json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
