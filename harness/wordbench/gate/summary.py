"""The gate's findings, for people and for CI servers."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from wordbench.gate.verdict import Finding
from wordbench.report import escape
from wordbench.report.plain import format_table

_HEADER = ["embedder", "task", "baseline", "candidate", "change", "95% interval", "verdict"]


def rows(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    return [dataclasses.asdict(finding) | {"passed": finding.passed} for finding in findings]


def headline(findings: Sequence[Finding]) -> str:
    if findings[0].verdict == "accepted":
        return "Accepted as the new baseline."
    failed = sum(not finding.passed for finding in findings)
    return f"Regressed: {failed} of {len(findings)} results." if failed else "Passed: no result regressed."


def render(findings: Sequence[Finding], format: str, width: int | None = None) -> str:
    """JSON and CSV have every field. The other formats have a short table, then the reasons and the items."""
    if format in ("json", "csv"):
        every = rows(findings)
        return format_table(list(every[0]), (list(row.values()) for row in every), format)
    table = [
        [
            each.embedder,
            each.task,
            each.baseline,
            each.candidate,
            each.change,
            interval(each.low, each.high),
            each.verdict,
        ]
        for each in findings
    ]
    failures = [finding for finding in findings if not finding.passed]
    if format == "table":
        details = "".join(f"\n{_lines(failure)}" for failure in failures)
        return f"{format_table(_HEADER, table, format, width=width)}{details}\n{headline(findings)}\n"
    if format == "markdown":
        details = "".join(map(_markdown_details, failures))
        return f"## wordbench check\n\n**{headline(findings)}**\n\n{format_table(_HEADER, table, format)}{details}"
    notes = [f"{_statement(each)}. Items that lost most: {'; '.join(each.items) or 'none'}." for each in failures]
    return format_table(_HEADER, table, format, notes=[*notes, headline(findings)])


def interval(low: float | None, high: float | None) -> str | None:
    return None if low is None or high is None else f"{low:+.3f} to {high:+.3f}"


def junit(findings: Sequence[Finding]) -> str:
    cases = []
    for finding in findings:
        if finding.passed:
            result = "<skipped/>" if finding.verdict == "new" and finding.minimum is None else ""
        else:
            text = "\n".join(map(escape.xml, _lines(finding).splitlines()))
            result = f'<failure message="{escape.xml("; ".join(finding.reasons))}">{text}</failure>'
        cases.append((finding.embedder, finding.task, result))
    return _suite(cases)


def junit_of_error(message: str) -> str:
    return _suite([("wordbench", "check", f'<error message="{escape.xml(message)}"/>')])


def markdown_of_error(message: str) -> str:
    return f"## wordbench check\n\n**Not checked.** {escape.markdown(message)}\n"


def _statement(finding: Finding) -> str:
    return f"{finding.embedder} on {finding.task}: {'; '.join(finding.reasons)}"


def _lines(finding: Finding) -> str:
    lines = [f"{finding.embedder} on {finding.task}:", *(f"  {reason}" for reason in finding.reasons)]
    if finding.items:
        lines += ["  items that lost most:", *(f"    {item}" for item in finding.items)]
    return "".join(escape.terminal(line) + "\n" for line in lines)


def _markdown_details(finding: Finding) -> str:
    title = escape.markdown(f"{finding.embedder} on {finding.task}")
    reasons = "".join(f"- {escape.markdown(reason)}\n" for reason in finding.reasons)
    items = format_table(["items that lost most"], ([item] for item in finding.items), "markdown")
    return f"\n### {title}\n\n{reasons}" + (f"\n{items}" if finding.items else "")


def _suite(cases: Sequence[tuple[str, str, str]]) -> str:
    counts = " ".join(
        f'{name}="{sum(result.startswith(tag) for *_, result in cases)}"'
        for name, tag in (("tests", ""), ("failures", "<failure"), ("errors", "<error"), ("skipped", "<skipped"))
    )
    body = "".join(
        f'  <testcase classname="{escape.xml(group)}" name="{escape.xml(name)}">{result}</testcase>\n'
        for group, name, result in cases
    )
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<testsuites {counts}>\n'
        f' <testsuite name="wordbench check" {counts}>\n{body} </testsuite>\n</testsuites>\n'
    )
