import pickle
import re
from pathlib import Path

import amdgcn_ls
import ml_dtypes
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
SAXPY = ROOT / "examples/saxpy.s"
# Without its launch comments, so that the call alone gives the arguments.
SOURCE = re.sub(r"(?m)^; amdgcn-ls:.*", "", SAXPY.read_text())
# It copies `count` dwords from x to y, so it moves elements of any type.
COPY = SOURCE.replace("v_fmac_f32 v2, s8, v1", "v_mov_b32 v2, v1")


def floats(count=8):
    return np.arange(count, dtype=np.float32)


@pytest.mark.parametrize("source", [SAXPY, str(SAXPY), SOURCE, "\ufeff" + SOURCE.replace("\n", "\r\n")], ids=range(4))
def test_takes_a_path_or_text(source):
    y = floats()
    report = amdgcn_ls.run(source, 1, [floats(), y, 2.0, 8])
    assert y.tolist() == (3 * floats()).tolist()
    assert report.kernel == "saxpy"
    assert report.instructions > 0


def test_takes_the_bytes_of_a_code_object():
    with pytest.raises(amdgcn_ls.LaunchError, match="argument"):
        amdgcn_ls.run((ROOT / "tests/objects/faulty.co").read_bytes(), args={"no_such": 1})


@pytest.mark.parametrize("a", [-0.5, 1e-7, 1e20, float("inf"), np.float32(0.1)])
def test_passes_a_float(a):
    y = np.zeros(1, np.float32)
    amdgcn_ls.run(SOURCE, (1, 1, 1), [np.ones(1, np.float32), y, a, np.int32(1)])
    assert y[0] == np.float32(a)


def test_refuses_a_numpy_scalar_of_another_size():
    with pytest.raises(amdgcn_ls.LaunchError):
        amdgcn_ls.run(SOURCE, 1, [floats(), floats(), np.float64(2), 8])


@pytest.mark.parametrize(
    "dtype",
    [
        np.float16,
        np.int64,
        np.bool_,
        np.complex64,
        ml_dtypes.bfloat16,
        ml_dtypes.float8_e4m3fnuz,
        ml_dtypes.float8_e5m2,
    ],
)
def test_moves_arrays_of_any_type(dtype):
    x, y = np.arange(16).reshape(4, 4).astype(dtype), np.zeros((4, 4), dtype)
    amdgcn_ls.run(COPY, 1, [x, y, 0.0, x.nbytes // 4])
    assert y.tobytes() == x.tobytes()


def test_arrays_that_share_memory_are_one_buffer():
    x = floats()
    amdgcn_ls.run(SOURCE, 1, [x, x, 2.0, 8])
    assert x.tolist() == (3 * floats()).tolist()

    x = floats()
    amdgcn_ls.run(SOURCE, 1, [x, x[4:], 10.0, 4])
    assert x.tolist() == [0, 1, 2, 3, 4, 15, 26, 37]


@pytest.mark.parametrize(
    ("x", "error", "words"),
    [
        (floats(16)[::2], ValueError, "not C-contiguous"),
        (floats().reshape(2, 4).T, ValueError, "not C-contiguous"),
        (floats().astype(">f4"), TypeError, "cannot read"),
        (np.zeros(8, ml_dtypes.float4_e2m1fn), TypeError, "packed"),
        ([1.0, 2.0], TypeError, "arg0 is a list"),
    ],
)
def test_refuses_an_array_that_a_kernel_would_misread(x, error, words):
    with pytest.raises(error, match=words):
        amdgcn_ls.run(SOURCE, 1, [x, floats(), 2.0, 1])


def test_refuses_arrays_that_overlap_in_part():
    x = floats()
    with pytest.raises(ValueError, match="overlap"):
        amdgcn_ls.run(SOURCE, 1, [x[:6], x[2:], 2.0, 1])


def test_a_read_only_array_is_an_input_only():
    fixed = np.frombuffer(floats().tobytes(), np.float32)
    amdgcn_ls.run(SOURCE, 1, [fixed, floats(), 2.0, 8])
    with pytest.raises(ValueError, match="wrote to arg1"):
        amdgcn_ls.run(SOURCE, 1, [floats(), fixed, 2.0, 8])


def test_a_wrong_result_names_its_store_and_fills_the_arrays():
    y = floats()
    with pytest.raises(amdgcn_ls.KernelError, match="wrong-result") as raised:
        amdgcn_ls.run(SOURCE, 1, [floats(), y, 2.0, 8], expect={1: 3.01 * floats()})
    [finding] = pickle.loads(pickle.dumps(raised.value)).findings
    assert "global_store_dword" in SOURCE.splitlines()[finding.line - 1]
    assert y[1] == 3

    amdgcn_ls.run(SOURCE, 1, [floats(), floats(), 2.0, 8], expect={"y": 3.01 * floats()}, rtol=0.01)


def test_a_missing_wait_names_its_load():
    with pytest.raises(amdgcn_ls.KernelError, match="note:") as raised:
        amdgcn_ls.run(SOURCE.replace("s_waitcnt vmcnt(0)", ""), 1, [floats(), floats(), 2.0, 8])
    finding = raised.value.findings[0]
    assert finding.code == "missing-wait"
    assert "global_load_dword" in SOURCE.splitlines()[finding.related[0].line - 1]


def test_an_expectation_in_the_file_is_not_held_against_other_inputs():
    matrix, sums = np.ones((4, 64), np.float32), np.zeros(4, np.float32)
    amdgcn_ls.run((ROOT / "examples/wrong_sums.s").read_text().replace("v1, 31", "v1, 63"), args=[matrix, sums])
    assert sums.tolist() == [64] * 4


def test_an_error_in_the_source_is_a_finding():
    with pytest.raises(amdgcn_ls.KernelError) as raised:
        amdgcn_ls.run(SOURCE.replace("v_fmac_f32", "v_fmac_f31"), 1, [floats(), floats(), 2.0, 8])
    assert [finding.code for finding in raised.value.findings] == ["unknown-instruction"]


def test_a_missing_argument_is_named():
    with pytest.raises(amdgcn_ls.LaunchError, match="count"):
        amdgcn_ls.run(SOURCE, 1, [floats(), floats(), 2.0])


def test_passes_the_build(tmp_path):
    (tmp_path / "scale.inc").write_text("v_mul_f32 v2, FACTOR, v1\n")
    source = re.sub(r"\.amdgcn_target.*", "", SOURCE).replace("v_fmac_f32 v2, s8, v1", '.include "scale.inc"')
    y = floats()
    four = 0x40800000
    amdgcn_ls.run(source, 1, [floats(), y, 0.0, 8], target="gfx942", defines={"FACTOR": four}, include_dirs=[tmp_path])
    assert y.tolist() == (4 * floats()).tolist()


def test_the_manual_s_example(monkeypatch):
    monkeypatch.chdir(ROOT)
    scope = {}
    for block in re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text()):
        exec(block, scope)
    assert scope["y"][:3].tolist() == [1, 3, 5]
