"""Runs AMD GPU kernels on the CPU, with NumPy arrays as their buffers.

This module only passes arrays to and from the command `amdgcn-ls run`, which does the work.
"""

from ._report import Finding, KernelError, LaunchError, Note, Report
from ._run import run

__all__ = ["Finding", "KernelError", "LaunchError", "Note", "Report", "run"]
