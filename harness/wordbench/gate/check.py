"""The gate from folders to findings, and accepting a candidate as the new baseline."""

import contextlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from wordbench.core.errors import InputError
from wordbench.gate import summary
from wordbench.gate.limits import Limits, read_limits
from wordbench.gate.verdict import Finding, judge
from wordbench.records.folder import read_records, record_files, replace_records
from wordbench.records.record import Record
from wordbench.report.output import emit

log = logging.getLogger("wordbench")


@dataclass(frozen=True)
class Check:
    baseline: Path
    candidate: Path
    config: Path | None = None
    tolerance: float | None = None
    minimums: Mapping[str, float] = field(default_factory=dict)
    junit: Path | None = None
    markdown: Path | None = None
    accept: bool = False

    def run(self) -> list[Finding]:
        """The findings. The reports are written even when nothing could be checked, so that none is left stale."""
        try:
            findings = self._findings()
        except InputError as error:
            self._report(summary.junit_of_error(str(error)), summary.markdown_of_error(str(error)))
            raise
        self._report(summary.junit(findings), summary.render(findings, "markdown"))
        return findings

    def _findings(self) -> list[Finding]:
        limits = read_limits(self.config, self.tolerance, self.minimums)
        candidate = read_records(self.candidate)
        self._refuse_nesting()
        if self.accept:
            return self._accept(candidate, limits)
        return self._judge(candidate, limits)

    def _judge(self, candidate: list[Record], limits: Limits) -> list[Finding]:
        if not (self.baseline.is_file() or record_files(self.baseline)):
            raise InputError(f"There is no baseline in {self.baseline}. Add --accept to make the candidate one.")
        return judge(read_records(self.baseline), candidate, limits, [self.candidate, self.baseline])

    def _accept(self, candidate: list[Record], limits: Limits) -> list[Finding]:
        # Against itself a candidate can only miss a minimum, and a baseline that fails its own gate is of no use.
        findings = judge(candidate, candidate, limits)
        if not all(finding.passed for finding in findings):
            log.warning("The candidate is not accepted, because it misses a minimum.")
            return findings
        with contextlib.suppress(InputError):  # show what is being accepted, if the old baseline can tell
            findings = self._judge(candidate, limits)
        removed = replace_records(self.baseline, self.candidate)
        dropped = f" Earlier records that had no successor, now removed: {removed}." if removed else ""
        log.info(f"The candidate's records are now the baseline, in {self.baseline}.{dropped}")
        return [replace(finding, verdict="accepted", reasons=[], items=[]) for finding in findings]

    def _refuse_nesting(self) -> None:
        one, other = self.baseline.resolve(), self.candidate.resolve()
        if one in other.parents or other in one.parents:
            raise InputError(f"Of {self.baseline} and {self.candidate}, one is inside the other. Keep them apart.")

    def _report(self, junit: str, markdown: str) -> None:
        for text, path in ((junit, self.junit), (markdown, self.markdown)):
            if path is not None:
                emit(text, path)
