"""Every check of the source that needs no build. `./dev lint` runs it from the repository's root."""

import argparse
import subprocess
import sys
from pathlib import Path

import check_layout
import tidy


def project_files(paths: list[str]) -> list[Path]:
    listing = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard", "--", *paths], text=True)
    return [Path(name) for name in listing.split("\0") if Path(name).is_file()]


def is_script(file: Path, interpreter: bytes) -> bool:
    with file.open("rb") as stream:
        return stream.readline(64).strip() == b"#!/usr/bin/env " + interpreter


def succeeds(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *files], check=False).returncode == 0


def npm_run(script: str, files: list[Path]) -> bool:
    """Biome and tsc take all of web/ and clients/node, which they do in seconds."""
    has_web = any(file.parts[0] in {"web", "clients"} for file in files)
    return not has_web or subprocess.run(["npm", "--prefix", "web", "run", "-s", script], check=False).returncode == 0


def follows_layout(files: list[Path]) -> bool:
    violations = list(check_layout.violations(files))
    for violation in violations:
        print(violation)
    return not violations


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint")
    parser.add_argument("paths", nargs="*", help="files or folders; by default, all")
    parser.add_argument("--format", action="store_true", help="format instead of checking")
    arguments = parser.parse_args()

    files = project_files(arguments.paths)
    cpp = [file for file in files if file.suffix in {".cpp", ".hpp", ".h", ".cu", ".cuh"}]
    python = [file for file in files if file.suffix == ".py"]
    if arguments.format:
        done = [succeeds(["clang-format", "-i"], cpp), succeeds(["ruff", "format"], python), npm_run("format", files)]
        return 0 if all(done) else 1

    # Picks up files that have been added to the build.
    subprocess.run(["cmake", "--build", "build", "--target", "build.ninja"], check=True, stdout=subprocess.DEVNULL)
    checks = {
        "layout": follows_layout(cpp),
        "clang-format": succeeds(["clang-format", "--dry-run", "--Werror"], cpp),
        "ruff format": succeeds(["ruff", "format", "--quiet", "--check"], python),
        "ruff": succeeds(["ruff", "check", "--quiet"], python),
        "mypy": succeeds(["mypy"], [file for file in python if "tests" not in file.parts]),
        "biome and tsc": npm_run("lint", files),
        "shellcheck": succeeds(["shellcheck"], [file for file in files if is_script(file, b"bash")]),
        "clang-tidy": tidy.passes([file for file in cpp if file.suffix == ".cpp"]),
    }
    for name, passed in checks.items():
        print(f"{name}: {'ok' if passed else 'FAILED'}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
