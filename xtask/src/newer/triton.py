"""Calls the LLVM in Triton's AMD back end: triton.py LIBRARY assemble|compile PROCESSOR FEATURES < input > output"""

import ctypes
import re
import sys

path, action, processor, features = sys.argv[1:]
library = ctypes.CDLL(path)
source = sys.stdin.buffer.read()
result, size, error = ctypes.c_void_p(), ctypes.c_size_t(), ctypes.c_char_p()
outputs = map(ctypes.byref, (result, size, error))

# The triple repeats the processor: 9.42 for gfx942, 12.5 for gfx12-5-generic, 12.50s for gfx1250-strict.
version = processor.removeprefix("gfx").replace("-strict", "s")
if version.endswith("-generic"):
    version = version.removesuffix("-generic").replace("-", ".")
else:
    version = re.sub(r"(..s?)$", r".\1", version)
target = [text.encode() for text in (f"amdgpu{version}-amd-amdhsa", processor, features)]


class Options(ctypes.Structure):
    _fields_ = [("abi_version", ctypes.c_uint32), ("strings", ctypes.c_char_p * 6), ("switches", ctypes.c_uint8 * 5)]


if action == "assemble":
    status = library.triton_amdgpu_assemble(source, ctypes.c_size_t(len(source)), *target, *outputs)
else:
    options = Options(1, (*target, b"", b"", b""))
    status = library.triton_amdgpu_compile(source, ctypes.c_size_t(len(source)), ctypes.byref(options), *outputs)
if status:
    sys.exit(error.value.decode())
sys.stdout.buffer.write(ctypes.string_at(result, size.value))
