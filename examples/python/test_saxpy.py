"""Tests a hand-written kernel against NumPy, with no GPU. Run it with `pytest`."""

from pathlib import Path

import amdgcn_ls
import numpy as np
import pytest

SAXPY = Path(__file__).parent.parent / "saxpy.s"


@pytest.mark.parametrize("count", [1, 255, 256, 1000])
def test_matches_numpy(count):
    x, y = np.random.default_rng(0).standard_normal((2, count), np.float32)
    right = 2.5 * x + y

    amdgcn_ls.run(SAXPY, workgroups=(count + 255) // 256, args=[x, y, 2.5, count])

    np.testing.assert_allclose(y, right, atol=1e-6)


def test_a_count_that_is_too_high_reads_past_the_arrays():
    x, y = np.ones((2, 100), np.float32)

    with pytest.raises(amdgcn_ls.KernelError) as raised:
        amdgcn_ls.run(SAXPY, workgroups=1, args={"x": x, "y": y, "a": 2.5, "count": 101})

    assert raised.value.findings[0].code == "out-of-bounds"
