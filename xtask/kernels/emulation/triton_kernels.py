"""`python3 triton_kernels.py KERNEL PROCESSOR` prints a kernel's assembly, with the size of its launch in a comment."""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

TILE = tl.constexpr(64)
DEPTH = tl.constexpr(32)
HEAD = tl.constexpr(64)


@triton.jit
def half_product(out: tl.tensor, a: tl.tensor, b: tl.tensor, n: tl.tensor) -> None:
    row_starts = (tl.program_id(1) * TILE + tl.arange(0, TILE))[:, None] * n
    columns = (tl.program_id(0) * TILE + tl.arange(0, TILE))[None, :]
    a += row_starts + tl.arange(0, DEPTH)[None, :]
    b += tl.arange(0, DEPTH)[:, None] * n + columns
    sums = tl.zeros((TILE, TILE), tl.float32)
    for _ in range(n // DEPTH):
        sums += tl.dot(tl.load(a), tl.load(b))
        a += DEPTH
        b += DEPTH * n
    tl.store(out + row_starts + columns, sums)


@triton.jit
def attention(out: tl.tensor, queries: tl.tensor, keys: tl.tensor, values: tl.tensor, n: tl.tensor) -> None:
    tile = tl.arange(0, TILE)[:, None] * HEAD + tl.arange(0, HEAD)[None, :]
    own = tl.program_id(0) * TILE * HEAD + tile
    query = tl.load(queries + own)
    highest = tl.full((TILE, 1), float("-inf"), tl.float32)
    total = tl.zeros((TILE, 1), tl.float32)
    sums = tl.zeros((TILE, HEAD), tl.float32)
    for first in range(0, n * HEAD, TILE * HEAD):
        scores = tl.dot(query, tl.load(keys + first + tile).T) / 8
        before = highest
        highest = tl.maximum(before, tl.max(scores, 1, keep_dims=True))
        weights = tl.exp(scores - highest)
        decay = tl.exp(before - highest)
        total = total * decay + tl.sum(weights, 1, keep_dims=True)
        sums = sums * decay + tl.dot(weights.to(tl.float16), tl.load(values + first + tile))
    tl.store(out + own, sums / total)


def main(name: str, processor: str) -> None:
    kernel = {"half_product": half_product, "attention": attention}[name]
    signature = dict.fromkeys(kernel.arg_names, "*fp16") | {"out": "*fp32", "n": "i32"}
    # Triton's launcher says the same of the tensors and sizes that it is given.
    aligned = {(position,): [["tt.divisibility", 16]] for position in range(len(signature))}
    wave_size = 64 if processor.startswith("gfx9") else 32
    built = triton.compile(ASTSource(kernel, signature, {}, aligned), GPUTarget("hip", processor, wave_size))
    work_items = wave_size * built.metadata.num_warps
    print(f"; amdgcn-ls: workgroup-size={work_items} dynamic-lds={built.metadata.shared} zero-other-args")
    print(built.asm["amdgcn"])


if __name__ == "__main__":
    main(*sys.argv[1:])
