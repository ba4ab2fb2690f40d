"""Turns a kernel's arguments into flags of `amdgcn-ls run`, with a file for each array."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Argument: TypeAlias = Array | np.generic | int | float | str | None

# The names that `amdgcn-ls run` has for the types of NumPy and ml_dtypes. An array of another type is passed as bytes.
ELEMENT_TYPES = {
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    "bfloat16": "bf16",
    "float8_e4m3fn": "e4m3",
    "float8_e5m2": "e5m2",
    "float8_e4m3fnuz": "e4m3fnuz",
    "float8_e5m2fnuz": "e5m2fnuz",
}

# ml_dtypes gives each element of these types a whole byte, but a GPU reads them packed.
NARROWER_THAN_A_BYTE = ("float4_", "float6_", "int1", "int2", "int4", "uint1", "uint2", "uint4")


def name_of(key: int | str) -> str:
    return key if isinstance(key, str) else f"arg{key}"


class Arguments:
    """The arguments of one run. Their files are written to `folder`."""

    def __init__(self, given: Sequence[Argument] | Mapping[str, Argument], folder: Path) -> None:
        self.values = dict(given) if isinstance(given, Mapping) else {name_of(n): each for n, each in enumerate(given)}
        self.folder = folder
        self.saved: dict[str, tuple[Array, Path]] = {}

    def flags(self) -> list[str]:
        arrays = {name: value for name, value in self.values.items() if isinstance(value, np.ndarray)}
        for name, array in arrays.items():
            check_layout(name, array)
        flags = []
        for position, (name, value) in enumerate(self.values.items()):
            if not isinstance(value, np.ndarray):
                flags.append(f"--arg={name}={scalar(name, value)}")
            elif (owner := owner_of(name, arrays)) != name:
                flags.append(f"--arg={name}=same:{owner}+{address(value) - address(arrays[owner])}")
            else:
                before, after = self.folder / f"{position}.bin", self.folder / f"{position}.saved.bin"
                flags += [f"--arg={name}={buffer(value, before)}", f"--save={name}={after}"]
                self.saved[name] = (value, after)
        return flags

    def expectation(self, key: int | str, right: Array) -> str:
        name = name_of(key)
        check_type(name, right.dtype)
        path = self.folder / f"{name.encode().hex()}.expected.bin"
        return f"--expect={name}={buffer(np.ascontiguousarray(right), path)}"

    def copy_back(self) -> None:
        """Gives each array what the kernel left in its buffer. No file is saved if the kernel did not start."""
        for name, (array, path) in self.saved.items():
            if not path.exists():
                continue
            before, after = bytes_of(array), np.fromfile(path, np.uint8)
            if array.flags.writeable:
                before[:] = after
            elif not np.array_equal(before, after):
                raise ValueError(f"the kernel wrote to {name}, and its array is read-only")


def scalar(name: str, value: object) -> str:
    # NumPy's float64 is also a Python float, and has to keep its size, so NumPy's types come first.
    if isinstance(value, np.generic) and value.itemsize in (1, 2, 4, 8) and not isinstance(value, str):
        return f"u{8 * value.itemsize}:{int.from_bytes(np.asarray(value).tobytes(), 'little')}"
    if value is None or isinstance(value, int):
        return str(int(value or 0))
    if isinstance(value, float | str):
        return str(value)
    raise TypeError(f"{name} is a {type(value).__name__}. Pass a NumPy array, such as `tensor.numpy()`, or a number")


def buffer(array: Array, path: Path) -> str:
    bytes_of(array).tofile(path)
    element = ELEMENT_TYPES.get(array.dtype.name)
    return f"{element}[{'x'.join(map(str, array.shape or (1,)))}]:@{path}" if element else f"@{path}"


def check_type(name: str, dtype: np.dtype[Any]) -> None:
    if dtype.hasobject or not dtype.isnative:
        raise TypeError(f"{name} has the type {dtype}, which a GPU cannot read")
    if dtype.name not in ELEMENT_TYPES and dtype.name.startswith(NARROWER_THAN_A_BYTE):
        raise TypeError(f"{name} has a byte for each {dtype}, but a GPU reads them packed. Pack them into uint8")


def check_layout(name: str, array: Array) -> None:
    check_type(name, array.dtype)
    if not array.flags.c_contiguous:
        # A copy would have other strides than those that the caller may pass to the kernel.
        raise ValueError(
            f"{name} is not C-contiguous, and a kernel sees only memory. "
            "Pass `np.ascontiguousarray(array)`, or the array that it is a view of"
        )


def owner_of(name: str, arrays: Mapping[str, Array]) -> str:
    """The largest of the arrays that share memory with this one. They have to be one buffer for the kernel too."""
    array = arrays[name]
    sharing = [other for other in arrays if other == name or np.may_share_memory(array, arrays[other])]
    owner = max(sharing, key=lambda other: arrays[other].nbytes)
    offset = address(array) - address(arrays[owner])
    if not 0 <= offset <= arrays[owner].nbytes - array.nbytes:
        raise ValueError(f"{name} and {owner} overlap, and neither holds the other. Let one of them cover both")
    return owner


def address(array: Array) -> int:
    return int(array.ctypes.data)


def bytes_of(array: Array) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)
