"""Makes an installation self-contained: `gather.py PREFIX [LIBRARY...]`.

It copies in each library that the programs load, but glibc, with the licences of those and of all that is compiled in.
The arguments name libraries that are loaded at run time. They come from the active conda environment, or from Debian.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

GLIBC = re.compile(r"lib(c|m|mvec|dl|rt|pthread|resolv|util)\.so")
# A process must have only one, and glibc loads it by this name.
UNWINDER = "libgcc_s.so.1"
NODE_MODULES = Path(__file__).resolve().parents[1] / "web/node_modules"
BUNDLED_SCRIPTS = ("preact", "@preact/signals", "@preact/signals-core", "three", "@fontsource-variable/inter")
# By their names in Debian and in conda-forge.
COMPILED_IN = (
    ("fonts-dejavu-core", "font-ttf-dejavu-sans-mono"),
    ("libboost1.81-dev", "libboost-headers"),
    ("libbrotli-dev", None),
    ("libcli11-dev", "cli11"),
    ("libeigen3-dev", "eigen"),
    ("libfreetype-dev", "freetype"),
    ("libhwy-dev", "libhwy"),
    ("libiberty-dev", "gcc_impl_linux-64"),
    ("libpng-dev", None),
    ("opencl-c-headers", "opencl-headers"),
)


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def libraries_of(binary: Path) -> Iterator[Path]:
    for name, path in re.findall(r"(\S+) => (.+?)(?: \(0x\w+\))?$", output_of("ldd", binary), re.MULTILINE):
        if path == "not found":
            sys.exit(f"error: {binary} needs {name}, which cannot be found")
        if not GLIBC.match(name):
            yield Path(path)


def point_at(binary: Path, folder: Path) -> None:
    output_of("patchelf", "--set-rpath", "$ORIGIN/" + os.path.relpath(folder, binary.parent), binary)


def use_names(binary: Path, new_names: dict[str, str]) -> None:
    needed = output_of("patchelf", "--print-needed", binary).split()
    if flags := [word for name in needed if name in new_names for word in ("--replace-needed", name, new_names[name])]:
        output_of("patchelf", *flags, binary)


def take_libraries(programs: list[Path], loaded_later: list[Path], folder: Path, *, are_private: bool) -> set[Path]:
    """A process holds one library of a name, so those that may live in someone else's get names of their own.

    Otherwise our libssl would meet the older libcrypto that Python has loaded, and fail.
    """
    folder.mkdir(parents=True, exist_ok=True)
    needs = {binary: list(libraries_of(binary)) for binary in programs + loaded_later}
    linked = {library.name: library for found in needs.values() for library in found}
    libraries = linked | {output_of("patchelf", "--print-soname", path).strip(): path for path in loaded_later}
    new_names = {name: name.replace(".so", "-warpglass.so", 1) for name in linked if are_private and name != UNWINDER}
    for name, library in libraries.items():
        copy = folder / new_names.get(name, name)
        output_of("strip", "--strip-unneeded", "-o", copy, library)
        output_of("patchelf", "--set-soname", copy.name, copy)
        use_names(copy, new_names)
        point_at(copy, folder)
    for program in filter(needs.get, programs):
        use_names(program, new_names)
        point_at(program, folder)
    return {library.resolve() for library in libraries.values()}


def debian_licences(libraries: Iterable[Path]) -> dict[str, str]:
    owners = {output_of("dpkg-query", "--search", f"*-linux-gnu/{path.name}").split(":")[0] for path in libraries}
    names = owners | {debian for debian, _ in COMPILED_IN}
    return {name: Path(f"/usr/share/doc/{name}/copyright").read_text() for name in names}


def conda_licences(libraries: set[Path], prefix: Path) -> dict[str, str]:
    licences = {}
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        files = {prefix / name for name in package["files"]}
        if libraries & files or package["name"] in (conda for _, conda in COMPILED_IN):
            texts = {path for path in files if path.is_relative_to(prefix / "share/licenses")}
            texts |= set(Path(package["extracted_package_dir"]).glob("info/licenses/**/*"))
            parts = [path.read_text(errors="replace") for path in sorted(texts) if path.is_file()]
            heading = f"{package['name']} {package['version']}: {package['license']}"
            licences[package["name"]] = "\n\n".join([heading, *parts])
    return licences


def write_licences(libraries: set[Path], folder: Path) -> None:
    conda = Path(os.environ.get("CONDA_PREFIX", "/nowhere")).resolve()
    is_conda = any(library.is_relative_to(conda) for library in libraries)
    licences = conda_licences(libraries, conda) if is_conda else debian_licences(libraries)
    licences |= {name.lstrip("@"): (NODE_MODULES / name / "LICENSE").read_text() for name in BUNDLED_SCRIPTS}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in licences.items():
        (folder / f"{name.replace('/', '-')}.txt").write_text(text)


def main(prefix: Path, loaded_later: list[Path]) -> None:
    ours = [prefix / "bin/warpglass", *prefix.glob("lib/warpglass/*.so"), *prefix.glob("share/gpu_check/*_speed")]
    libraries = take_libraries(ours, loaded_later, prefix / "lib/warpglass/third_party", are_private=True)
    # Apart, since the OpenCL loader that they need must not stand in for the machine's own in warpglass.
    if examples := list(prefix.glob("examples/*_pipeline")):
        libraries |= take_libraries(examples, [], prefix / "examples/lib", are_private=False)
    write_licences(libraries, prefix / "share/doc/warpglass/third_party")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(argument) for argument in sys.argv[2:]])
