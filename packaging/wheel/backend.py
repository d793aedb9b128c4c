"""Builds the wheel for pip, with nothing but CMake: the Python package, and a whole installation within it.

`backend.py BUILD FOLDER` makes it from a finished build.
"""

import base64
import hashlib
import platform
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.findall(r"project\(warpglass VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
NAME = f"warpglass-{VERSION}"
METADATA = f"""\
Metadata-Version: 2.1
Name: warpglass
Version: {VERSION}
Summary: See what a GPU is really doing, and why a program is slow
License: Apache-2.0
Requires-Python: >=3.10
Provides-Extra: data
Requires-Dist: numpy; extra == "data"
Requires-Dist: pandas; extra == "data"
Provides-Extra: dash
Requires-Dist: dash; extra == "dash"
Requires-Dist: numpy; extra == "dash"
Description-Content-Type: text/markdown

{(ROOT / "README.md").read_text(encoding="utf-8")}"""


def run(*command: str | Path) -> None:
    try:
        subprocess.run(command, cwd=ROOT, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}\n  fix: install what docs/install.md lists, or use a wheel from `./dev package`")


def tag_of(prefix: Path) -> str:
    """Only an installation that has its own libraries may claim to run on other systems."""
    if not (prefix / "lib/warpglass/third_party").is_dir():
        return f"py3-none-linux_{platform.machine()}"
    binaries = [prefix / "bin/warpglass", *prefix.glob("lib/**/*.so*")]
    minors = [int(minor) for path in binaries for minor in re.findall(rb"\0GLIBC_2\.(\d+)", path.read_bytes())]
    return f"py3-none-manylinux_2_{max(minors)}_{platform.machine()}"


def files_under(folder: Path, inside: str) -> dict[str, Path]:
    return {f"{inside}/{path.relative_to(folder)}": path for path in sorted(folder.rglob("*")) if path.is_file()}


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def pack(build: Path, folder: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch)
        run("cmake", "--install", build, "--prefix", prefix, "--strip")
        tag = tag_of(prefix)
        files = files_under(prefix / "lib/warpglass/python/warpglass", "warpglass")
        files |= files_under(prefix, "warpglass/_installation")
        texts = {
            f"{NAME}.dist-info/METADATA": METADATA,
            f"{NAME}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
            f"{NAME}.dist-info/entry_points.txt": "[console_scripts]\nwarpglass = warpglass.__main__:main\n",
        }
        with zipfile.ZipFile(folder / f"{NAME}-{tag}.whl", "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as wheel:
            for name, path in files.items():
                wheel.write(path, name)
            for name, text in texts.items():
                wheel.writestr(name, text)
            record = "".join(record_line(name, wheel.read(name)) for name in wheel.namelist())
            wheel.writestr(f"{NAME}.dist-info/RECORD", f"{record}{NAME}.dist-info/RECORD,,\n")
    return f"{NAME}-{tag}.whl"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    build = ROOT / "build-wheel"
    run("cmake", "--preset", "wheel")
    run("cmake", "--build", build)
    return pack(build, Path(wheel_directory))


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    folder = Path(metadata_directory) / f"{NAME}.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text(METADATA, encoding="utf-8")
    return folder.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    archive = Path(sdist_directory).resolve() / f"{NAME}.tar.gz"
    description = f"--add-virtual-file={NAME}/PKG-INFO:{METADATA}"
    run("git", "archive", f"--prefix={NAME}/", description, "-o", archive, "HEAD")
    return archive.name


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
