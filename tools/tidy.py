"""Runs clang-tidy on all cores, skipping each file that has passed with the same text, headers, flags and checks."""

import hashlib
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from check_layout import INCLUDE, is_test

PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "warpglass-dev" / "tidy"


def with_headers(file: Path, seen: set[Path]) -> set[Path]:
    seen.add(file)
    for name in INCLUDE.findall(file.read_text()):
        for folder in (file.parent, Path("src"), Path("tests")):
            if (header := folder / name).is_file() and header not in seen:
                with_headers(header, seen)
    return seen


def check(file: Path, compile_command: str, version: str) -> bool:
    command = ["clang-tidy", "--quiet", "-p", "build", str(file)]
    if is_test(file):
        # The analyser spends minutes on the paths through GoogleTest's macros.
        command.append("--checks=-clang-analyzer-*")
    inputs = [Path(".clang-tidy"), *sorted(with_headers(file, set()))]
    key = [version, *command, compile_command.replace(str(Path.cwd()), ""), *(path.read_text() for path in inputs)]
    mark = PASSED / hashlib.sha256("\0".join(key).encode()).hexdigest()
    if mark.exists():
        return True
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    mark.touch()
    return True


def passes(files: list[Path]) -> bool:
    PASSED.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output(["clang-tidy", "--version"], text=True).splitlines()[0]
    database = json.loads(Path("build/compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in database}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda file: check(file, commands.get(file.resolve(), ""), version), files)
        return all(list(results))
