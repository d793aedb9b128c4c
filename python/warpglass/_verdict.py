"""The findings and kernels of a report, and the report as a notebook shows it."""

import html
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Finding:
    cause: str
    #: Of the whole step, if this were mended. None for a risk or a failure.
    speedup: float | None
    summary: str
    evidence: list[str]
    advice: str
    file: str | None
    line: int | None
    function: str | None
    #: The one most to blame.
    kernel: str | None


@dataclass(frozen=True)
class Kernel:
    name: str
    count: int
    total_us: float
    min_us: float
    median_us: float
    p95_us: float
    max_us: float
    #: Only those that were measured.
    counters: dict[str, float] = field(repr=False)


def finding_of(entry: dict[str, Any]) -> Finding:
    where = entry["where"] or {}
    plain = {key: entry[key] for key in ("cause", "speedup", "summary", "evidence", "advice", "kernel")}
    return Finding(**plain, file=where.get("file"), line=where.get("line"), function=where.get("function"))


def kernel_of(entry: dict[str, Any]) -> Kernel:
    figures = {key: entry[key] for key in ("name", "count", "total_us", "min_us", "median_us", "p95_us", "max_us")}
    return Kernel(**figures, counters={name: value for name, value in entry["counters"].items() if value is not None})


def _finding_html(finding: Finding, verdict: str) -> Iterator[str]:
    yield f"<li><code>{html.escape(finding.cause)}</code>"
    if finding.summary not in verdict:
        gain = f" Mended, a step would be about {finding.speedup:.3g} times as fast." if finding.speedup else ""
        yield f": {html.escape(finding.summary)}{gain}"
    yield "<ul>"
    yield from (f"<li>{html.escape(line)}</li>" for line in finding.evidence)
    if finding.file:
        place = f"{finding.file}:{finding.line}" + (f" in {finding.function}" if finding.function else "")
        yield f"<li>At <code>{html.escape(place)}</code></li>"
    yield f"<li><b>Try:</b> {html.escape(finding.advice)}</li></ul></li>"


def verdict_html(report: dict[str, Any], text: str) -> str:
    """It has no colours or scripts of its own, so that it suits every theme and outlasts a notebook's sanitiser."""
    findings = "".join(
        part for entry in report["findings"] for part in _finding_html(finding_of(entry), report["verdict"])
    )
    losses = (problem["detail"] for problem in report["loss"]["problems"] if problem["kind"] != "notice")
    return (
        # Or MathJax would typeset what lies between two dollar signs.
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><b>{html.escape(report['verdict'])}</b></p><ol>{findings}</ol>"
        + "".join(f"<p><b>Warning:</b> {html.escape(detail)}</p>" for detail in losses)
        + f"<details{'' if findings else ' open'}><summary>The whole report</summary>"
        f'<pre style="white-space:pre;overflow-x:auto">{html.escape(text)}</pre></details></div>'
    )
