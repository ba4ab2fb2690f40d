"""Compiles a Triton kernel for an AMD GPU and tests its assembly, with no GPU. It needs `triton` and `ml_dtypes`."""

import amdgcn_ls
import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def softmax(out, scores, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * columns + column
    row = tl.load(scores + offsets, mask=column < columns, other=-float("inf")).to(tl.float32)
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + offsets, powers / tl.sum(powers, 0), mask=column < columns)


@pytest.mark.parametrize(("processor", "wave_size"), [("gfx942", 64), ("gfx1201", 32)])
def test_matches_numpy(processor, wave_size):
    signature = {"out": "*fp32", "scores": "*bf16", "columns": "i32", "BLOCK": "constexpr"}
    compiled = triton.compile(ASTSource(softmax, signature, {"BLOCK": 512}), GPUTarget("hip", processor, wave_size))

    rows, columns = 8, 300
    scores = np.random.default_rng(0).standard_normal((rows, columns)).astype(ml_dtypes.bfloat16)
    out = np.zeros((rows, columns), np.float32)

    amdgcn_ls.run(
        compiled.asm["amdgcn"],
        workgroups=rows,
        workgroup_size=compiled.metadata.num_warps * wave_size,
        dynamic_lds=compiled.metadata.shared,
        # Triton adds two pointers to scratch memory, which this kernel does not use.
        args=[out, scores, columns, None, None],
    )

    powers = np.exp(scores.astype(np.float64))
    np.testing.assert_allclose(out, powers / powers.sum(axis=1, keepdims=True), rtol=1e-5)
