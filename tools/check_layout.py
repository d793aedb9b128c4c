"""Holds each folder of src/ to the folders that it may include. docs/architecture.md gives the reasons."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
NAMESPACE = re.compile(r"^namespace ([\w:]+) \{", re.MULTILINE)
TYPE = re.compile(r"^(?:struct|class|enum class) (\w+)[^;<\n]*\{", re.MULTILINE)

BELOW_ENGINE = {
    "model",
    "wire",
    "sensors",
    "capture",
    "store",
    "formats",
    "analysis",
    "report",
    "probe",
    "net",
    "rules",
    "gpu",
    "chart",
    "signal",
    "market",
}

# Beside base, the public headers and the embedded page.
EVERYWHERE = {"base", "warpglass", "web_files.hpp"}

# Each may also include itself.
MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "model": set(),
    "wire": set(),
    "net": set(),
    "gpu": set(),
    "chart": {"gpu"},
    "signal": {"gpu"},
    "rules": {"model"},
    "market": {"net", "formats"},
    "tracer": {"wire"},
    "sensors": {"model"},
    "capture": {"model", "wire"},
    "store": {"model"},
    "formats": {"model"},
    "probe": {"model", "gpu"},
    "analysis": {"model", "store", "signal"},
    "report": {"model", "analysis", "chart"},
    "engine": BELOW_ENGINE,
    "server": BELOW_ENGINE | {"engine"},
    "api": BELOW_ENGINE | {"engine", "server"},
    "cli": BELOW_ENGINE | {"engine", "server"},
}


def is_test(file: Path) -> bool:
    return file.stem.endswith("_test") or file.stem.startswith("test")


def violations(files: Iterable[Path]) -> Iterator[str]:
    """Takes paths from the repository's root. Tests may include anything."""
    homes: dict[tuple[str, str], Path] = {}
    for file in files:
        if file.parts[0] != "src" or is_test(file):
            continue
        # Two types of one name would link without complaint, and share their inline functions.
        if file.suffix == ".hpp" and (namespace := NAMESPACE.search(file.read_text())):
            for name in TYPE.findall(file.read_text()):
                if (home := homes.setdefault((namespace[1], name), file)) != file:
                    yield f"{file}: {name} is also defined in {home}"
        folder = file.parts[1]
        if folder not in MAY_INCLUDE:
            yield f"{file}: src/{folder} is not in the table of tools/check_layout.py"
            continue
        for included in INCLUDE.findall(file.read_text()):
            if included.split("/")[0] not in MAY_INCLUDE[folder] | EVERYWHERE | {folder} or ".." in included:
                yield f"{file}: src/{folder} may not include {included}"
