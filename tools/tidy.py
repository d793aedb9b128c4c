"""Runs clang-tidy on all cores, on the same batches of files that the compiler gets.

All of them take over twenty minutes on two cores. So it skips each batch that has passed with the same text, headers,
flags and checks, and the list of those is committed, for a machine that has no cache.
"""

import hashlib
import json
import os
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from check_layout import INCLUDE, is_test

ROOT = Path.cwd()
PASSED = Path("tools/tidy_passed.txt")
ONLY_FOR_GCC = {"-fcx-limited-range"}


@dataclass(frozen=True)
class Batch:
    files: tuple[Path, ...]
    flags: tuple[str, ...]


def batches() -> list[Batch]:
    """Of the project's own C++, each file with the flags of the first target that has it."""
    found = []
    seen: set[Path] = set()
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        unit = Path(entry["file"])
        members = map(Path, INCLUDE.findall(unit.read_text())) if unit.parent.name == "Unity" else [unit]
        paths = [member.relative_to(ROOT) for member in members if member.suffix == ".cpp"]
        files = [path for path in paths if path.parts[0] != "build" and path not in seen]
        seen.update(files)
        words = [word for word in shlex.split(entry["command"]) if word not in ONLY_FOR_GCC]
        if files:
            found.append(Batch(tuple(files), tuple(words[1 : words.index("-o")])))
    return found


def with_headers(file: Path, seen: set[Path]) -> set[Path]:
    seen.add(file)
    for name in INCLUDE.findall(file.read_text()):
        for folder in (file.parent, *map(Path, ("src", "include", "tests", "web"))):
            if (header := folder / name).is_file() and header not in seen:
                with_headers(header, seen)
    return seen


def options_for(batch: Batch) -> list[str]:
    # The analyser spends minutes on the paths through GoogleTest's macros.
    return ["--quiet", "--checks=-clang-analyzer-*"] if any(map(is_test, batch.files)) else ["--quiet"]


def run_tidy(batch: Batch) -> subprocess.CompletedProcess[str]:
    # Under this name, the analyser treats the files that it includes as code, not as headers.
    with tempfile.NamedTemporaryFile("w", prefix="UnifiedSource", suffix=".cpp", dir="build") as unit:
        unit.writelines(f'#include "{ROOT / file}"  // NOLINT\n' for file in batch.files)
        unit.flush()
        # A file that Highway compiles several times must be the main one.
        main = unit.name if len(batch.files) > 1 else batch.files[0]
        command = ["clang-tidy", *options_for(batch), str(main), "--", *batch.flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def fingerprint(batch: Batch, version: str) -> str:
    """A line of PASSED."""
    inputs = {Path(".clang-tidy")}
    for file in batch.files:
        with_headers(file, inputs)
    flags = (flag.replace(str(ROOT), "") for flag in batch.flags)
    key = [version, *options_for(batch), *flags, *map(str, batch.files), *(path.read_text() for path in sorted(inputs))]
    digest = hashlib.sha256("\0".join(key).encode()).hexdigest()
    return f"{batch.files[0]} {digest[:16]}"


def passes(files: list[Path]) -> bool:
    version = subprocess.check_output(["clang-tidy", "--version"], text=True).splitlines()[0]
    current = {fingerprint(batch, version): batch for batch in batches()}
    passed = current.keys() & PASSED.read_text().splitlines()
    wanted = [line for line, batch in current.items() if line not in passed and not set(batch.files).isdisjoint(files)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for line, result in zip(wanted, pool.map(run_tidy, map(current.__getitem__, wanted)), strict=True):
            if result.returncode == 0:
                passed.add(line)
                PASSED.write_text("".join(f"{each}\n" for each in sorted(passed)))
            else:
                print(result.stdout or result.stderr, flush=True)
    return passed.issuperset(wanted)
