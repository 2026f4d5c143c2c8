"""Lints the Lua and the JavaScript as they run: put together from their parts, which share their names."""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from linkcheck.reports.html_page import SHARED_SCRIPTS
from linkcheck.store import scripts

ROOT = Path(__file__).resolve().parent.parent
NODE_PACKAGES = ("eslint@9.39.1", "@eslint/js@9.39.1", "globals@16.5.0")
ESLINT_SETTINGS = """
module.exports = [
  require("@eslint/js").configs.recommended,
  {
    // The server puts MEANINGS before the dashboard's script.
    languageOptions: { sourceType: "script", globals: { ...require("globals").browser, MEANINGS: "readonly" } },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
"""
LUA_GLOBALS = ("redis", "cjson", "cmsgpack", "struct", "KEYS", "ARGV")
LUA_SETTINGS = ("--std=lua51", "--read-globals", *LUA_GLOBALS, "--no-max-line-length")

Bundles = dict[str, list[Path]]


class Fault(NamedTuple):
    bundle: str
    line: int
    message: str
    is_disuse: bool  # a name that one bundle does not use may be there for another


def lua_bundles() -> Bundles:
    folder = ROOT / "linkcheck/store/lua"
    return {f"{name}.lua": [folder / f"{part}.lua" for part in scripts.parts(name)] for name in scripts.NAMES}


def javascript_bundles() -> Bundles:
    assets = ROOT / "linkcheck/reports/assets"
    shared = [assets / name for name in SHARED_SCRIPTS]
    return {
        "report.js": [*shared, *sorted({*assets.glob("*.js")} - {*shared})],
        "dashboard.js": [*shared, *sorted(ROOT.glob("linkcheck/server/static/*.js"))],
    }


def output(*words: str | Path, cwd: Path) -> str:
    """A linter fails where it has found something too, so only its silence shows that it could not run."""
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True)
    if done.returncode and not done.stdout:
        sys.exit(done.stderr)
    return done.stdout


def luacheck(folder: Path, names: list[str]) -> Iterator[Fault]:
    for line in output("luacheck", *names, "--formatter", "plain", "--codes", *LUA_SETTINGS, cwd=folder).splitlines():
        bundle, number, _, message = line.split(":", 3)
        yield Fault(bundle, int(number), re.sub(r" on line \d+", "", message.strip()), "(W211)" in message)


def eslint(folder: Path, names: list[str]) -> Iterator[Fault]:
    subprocess.run(["npm", "install", "--silent", "--no-audit", "--prefix", folder, *NODE_PACKAGES], check=True)
    (folder / "eslint.config.cjs").write_text(ESLINT_SETTINGS)
    for file in json.loads(output(folder / "node_modules/.bin/eslint", "--format", "json", *names, cwd=folder)):
        for each in file["messages"]:
            yield Fault(Path(file["filePath"]).name, each["line"], each["message"], each["ruleId"] == "no-unused-vars")


def place(parts: list[Path], line: int) -> tuple[Path, int]:
    for part in parts[:-1]:
        if line <= (length := len(part.read_text().splitlines())):
            return part, line
        line -= length
    return parts[-1], line


def main() -> int:
    found = []
    for bundles, lint in ((lua_bundles(), luacheck), (javascript_bundles(), eslint)):
        with tempfile.TemporaryDirectory() as scratch:
            for name, parts in bundles.items():
                lines = (line for part in parts for line in part.read_text().splitlines())
                Path(scratch, name).write_text("\n".join(lines) + "\n")
            faults = Counter(
                (*place(bundles[fault.bundle], fault.line), fault.message, fault.is_disuse)
                for fault in lint(Path(scratch), list(bundles))
            )
        uses = Counter(part for parts in bundles.values() for part in parts)
        found += [
            f"{part.relative_to(ROOT)}:{line}: {message}"
            for (part, line, message, is_disuse), count in sorted(faults.items())
            if not is_disuse or count >= uses[part]
        ]
    print("\n".join(found) or "The Lua and the JavaScript are clean.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
