"""Compares the product with what has been released; tests/compatibility/README.md says how that is kept."""

import json
import os
import re
import socket

from harness import ROOT

RELEASED = ROOT / "tests/compatibility"
IS_FREEZING = bool(os.environ.get("WARPGLASS_FREEZE"))
JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "text", list: "list", dict: "object"}


def assert_keeps_lines(case, name, lines):
    file = RELEASED / name
    released = set(file.read_text().splitlines()) if file.exists() else set()
    case.assertEqual(sorted(released - lines), [], f"these lines of {name} are released, and must stay")
    if IS_FREEZING:
        file.write_text("".join(f"{line}\n" for line in sorted(lines)))
    else:
        case.assertTrue(released, f"{name} is missing")


def shape_of(value, path="$"):
    """Each path, and each path with its type. Null, which means not measured, has none."""
    shape = {path} if value is None else {path, f"{path}: {JSON_TYPES[type(value)]}"}
    if isinstance(value, dict):
        shape.update(*(shape_of(member, f"{path}.{key}") for key, member in value.items()))
    if isinstance(value, list):
        shape.update(*(shape_of(item, f"{path}[]") for item in value))
    return shape


def abridged(value):
    """Keeps the items of a list that add to its shape."""
    if isinstance(value, dict):
        return {key: abridged(member) for key, member in value.items()}
    if not isinstance(value, list):
        return value
    kept, seen = [], set()
    for item in value:
        if not (shape := shape_of(item)) <= seen:
            kept.append(abridged(item))
            seen |= shape
    return kept


def assert_keeps_json(case, name, document):
    file = RELEASED / f"json/{name}.json"
    if IS_FREEZING and not file.exists():
        sample = json.dumps(abridged(document), indent=1) + "\n"
        for folder in (ROOT, case.folder, case.root):
            sample = sample.replace(f"{folder}/", "")
        file.write_text(sample.replace(f'"{socket.gethostname()}"', '"host"'))
    shape = shape_of(document)
    nulls = shape - {line.split(": ")[0] for line in shape if ": " in line}
    gone = shape_of(json.loads(file.read_text())) - shape
    gone -= {line for line in gone for path in nulls if re.match(rf"{re.escape(path)}[:.\[]", line)}
    case.assertEqual(sorted(gone), [], f"these keys of {name} are released, and must stay")
