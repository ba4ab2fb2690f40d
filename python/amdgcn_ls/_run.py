"""The call of `amdgcn-ls run`."""

import functools
import importlib.metadata
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._arguments import Argument, Arguments, Array
from ._report import Report, read_report


def run(
    path_or_source: str | bytes | os.PathLike[str],
    workgroups: int | Sequence[int] | None = None,
    args: Sequence[Argument] | Mapping[str, Argument] = (),
    *,
    kernel: str | None = None,
    workgroup_size: int | Sequence[int] | None = None,
    dynamic_lds: int | None = None,
    target: str | None = None,
    defines: Mapping[str, int | str] | None = None,
    include_dirs: Sequence[str | os.PathLike[str]] = (),
    expect: Mapping[Any, Array] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    flags: Sequence[str] = (),
) -> Report:
    """Runs a kernel on the CPU, and leaves what it wrote in the arrays of `args`.

    What is left out here comes from the file's launch comments and from `.amdgcn-ls.toml`.

    Args:
        path_or_source: The path of a source file or a code object, source text (a string with a line break in it),
            or the bytes of a code object.
        workgroups: How many workgroups to launch, as a number or as `(x, y, z)`.
        args: The kernel's arguments, in order or by their names in the metadata. An array is a buffer. An `int` gives
            the argument's bits, a `float` is rounded to the argument's size, and a NumPy scalar keeps its type.
            `None` is a null pointer, and a string is a value as `--arg` takes it, such as `"f32[64]:random"`.
        kernel: Its name, if the file has several.
        workgroup_size: The work-items of a workgroup, as a number or as `(x, y, z)`.
        dynamic_lds: Bytes of LDS, besides those that the descriptor declares.
        target: A processor such as `"gfx942"`.
        defines: Symbols that the build defines.
        include_dirs: Folders in which to look for included files.
        expect: The right contents of buffers, by position or by name. A difference is a `wrong-result` finding, which
            names the store that wrote the first wrong element.
        rtol: The relative tolerance of `expect`. Its default depends on the buffer's type.
        atol: The absolute tolerance of `expect`.
        flags: More flags of `amdgcn-ls run`, such as `["--no-checks"]`.

    Raises:
        KernelError: The source has errors, or the run found a fault. The arrays hold what was written until then.
        LaunchError: The call does not fit the kernel.
    """
    options = {
        "kernel": kernel,
        "workgroups": dimensions(workgroups),
        "workgroup-size": dimensions(workgroup_size),
        "dynamic-lds": dynamic_lds,
        "target": target,
        "rtol": rtol,
        "atol": atol,
    }
    command = [find_program(), "run", "--format=json", *flags]
    command += [f"--{name}={value}" for name, value in options.items() if value is not None]
    command += [f"--define={name}={value}" for name, value in (defines or {}).items()]
    command += [f"-I{os.path.abspath(folder)}" for folder in include_dirs]

    with tempfile.TemporaryDirectory(prefix="amdgcn-ls-") as folder:
        arguments = Arguments(args, Path(folder))
        command += arguments.flags()
        command += [arguments.expectation(key, right) for key, right in (expect or {}).items()]
        source = b""
        if isinstance(path_or_source, bytes):
            path = os.path.join(folder, "kernel.co")
            Path(path).write_bytes(path_or_source)
        elif isinstance(path_or_source, str) and "\n" in path_or_source:
            path, source = "-", path_or_source.encode()
        else:
            path = os.fspath(path_or_source)
        ended = subprocess.run([*command, "--", path], input=source, capture_output=True, check=False)
        arguments.copy_back()
    return read_report(ended.returncode, ended.stdout, ended.stderr)


def dimensions(size: int | Sequence[int] | None) -> str | None:
    if size is None:
        return None
    return "x".join(map(str, size)) if isinstance(size, Sequence) else str(size)


@functools.cache
def find_program() -> str:
    """The binary that was installed with this module. It is not on PATH unless the environment is activated."""
    for file in importlib.metadata.files("amdgcn-ls") or ():
        if file.name in ("amdgcn-ls", "amdgcn-ls.exe"):
            return str(file.locate())
    raise FileNotFoundError("the package amdgcn-ls has lost its program. Install it again")
