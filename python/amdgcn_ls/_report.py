"""What a run says, read from the JSON lines of `amdgcn-ls run`."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Note:
    """Another place that a finding involves, such as the other access of a race."""

    file: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: note: {self.message}"


@dataclass(frozen=True)
class Finding:
    """A diagnostic of the source or of the run. `amdgcn-ls explain CODE` describes its code."""

    file: str
    line: int
    column: int
    severity: str
    code: str
    message: str
    related: tuple[Note, ...]

    def __str__(self) -> str:
        headline = f"{self.file}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}"
        return "\n  ".join([headline, *map(str, self.related)])


@dataclass(frozen=True)
class Report:
    """A run that finished with no warning."""

    kernel: str
    instructions: int
    """How many instructions all waves ran together."""
    approximations: tuple[str, ...]
    """The instructions that ran whose results may differ from a GPU's in their last bits."""
    findings: tuple[Finding, ...]
    """Hints, which do not fail a run."""


class KernelError(Exception):
    """The source does not assemble, or the run found a fault or did not finish."""

    def __init__(self, message: str, findings: tuple[Finding, ...] = ()) -> None:
        super().__init__(message)
        self.findings = findings


class LaunchError(ValueError):
    """The call does not fit the kernel, so nothing ran. An argument may be missing, or the file unreadable."""


def read_finding(record: dict[str, Any]) -> Finding:
    related = tuple(Note(note["file"], note["line"], note["column"], note["message"]) for note in record["related"])
    place = record["file"], record["line"], record["column"]
    return Finding(*place, record["severity"], record["code"], record["message"], related)


def read_report(status: int, stdout: bytes, stderr: bytes) -> Report:
    """Raises the exception that the exit status stands for."""
    complaint = stderr.decode(errors="replace").strip().removeprefix("error: ")
    if status == 2:
        raise LaunchError(complaint)
    if status not in (0, 1):
        raise RuntimeError(f"amdgcn-ls ended with status {status}. {complaint}")
    records = [json.loads(line) for line in stdout.splitlines()]
    findings = tuple(read_finding(record) for record in records if "severity" in record)
    if status == 1:
        raise KernelError("\n".join([*map(str, findings), complaint]).strip(), findings)
    summary = records[-1]
    return Report(summary["kernel"], summary["instructions"], tuple(summary["approximations"]), findings)
