"""The rows that benchmarks return, and how they are shown."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    name: str
    ours: str  # the figure with its unit, or why it was skipped
    peer: str = ""  # another way to do the same, measured in the same run, and our ratio to it
    target: str = ""
    met: bool | None = None  # None when there is no target, or no figure


def show(title: str, rows: Iterable[Row]) -> None:
    verdicts = {True: "ok", False: "MISSED", None: ""}
    lines = [(title, "warpglass", "peer", "target", "")]
    lines += [("  " + row.name, row.ours, row.peer, row.target, verdicts[row.met]) for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
    print(flush=True)
