#!/usr/bin/python3
"""Runs clang-tidy on one unit, unless it has passed with the same options and the very same files.

The key leaves out the checkout's path, so checkouts share what has passed.
"""
import hashlib
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

ANALYSER = ["-fno-caret-diagnostics", "-Xclang", "-analyzer-config", "-Xclang", "mode=shallow"]
TIDY = ["clang-tidy-19", "-p", "build", "--quiet", "--config-file=.clang-tidy",
        *(f"--extra-arg={word}" for word in ANALYSER)]
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "glovebox-lint"


def key_of(unit: str) -> str:
    entry = next(one for one in json.loads(Path("build/compile_commands.json").read_text()) if one["file"] == unit)
    words = shlex.split(entry["command"])
    listing = [*words[:words.index("-o")], "-D__clang_analyzer__", "-M", "-MT", "unit", unit]
    rule = subprocess.check_output(listing, text=True)
    files = [".clang-tidy", *shlex.split(rule.replace("\\\n", " "))[1:]]
    parts = [subprocess.check_output([TIDY[0], "--version"]), repr([TIDY, words, files]).encode(),
             *(Path(file).read_bytes() for file in files)]
    return hashlib.sha256(b"\0".join(parts).replace(os.getcwdb(), b"")).hexdigest()


def main(unit: str) -> int:
    stamp = PASSED / key_of(unit)
    if stamp.exists():
        return 0
    status = subprocess.call([*TIDY, unit])
    # A file may have been saved meanwhile.
    if status == 0 and stamp.name == key_of(unit):
        PASSED.mkdir(parents=True, exist_ok=True)
        stamp.touch()
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
