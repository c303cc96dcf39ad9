import os
import subprocess
import sys

import numpy as np
import pytest

from wordbench.kernels import kernel, lanes


@kernel
def apply_all(values, out):
    x = lanes.load(values, 0)
    lanes.store(out, 0, lanes.exp(x))
    lanes.store(out, 16, lanes.inverse_sqrt(x * x))
    lanes.store(out, 32, lanes.fold(x, x + x))
    return lanes.total(x), lanes.smallest(x), lanes.largest(x)


def test_lanes_equal_numpy():
    for values in np.random.default_rng(0).uniform(-40, 40, (50, 16)).astype(np.float32):
        out = lanes.zeros(3, 16)
        assert apply_all(values, out) == pytest.approx((values.sum(), values.min(), values.max()), abs=1e-3)
        np.testing.assert_allclose(out[0], np.exp(values), rtol=2e-5)
        np.testing.assert_allclose(out[1], 1 / np.abs(values), rtol=1e-3)
        np.testing.assert_allclose(out[2], np.append(values, 2 * values).reshape(16, 2).sum(1))


@kernel
def exceeds(values, limit):
    return lanes.any_above(lanes.load(values, 0), lanes.splat(limit))


def test_any_one_lane_can_be_above():
    for values in np.eye(16, dtype=np.float32):
        assert (exceeds(values, 0.5), exceeds(values, 1.0)) == (True, False)


def test_cached_kernel_follows_edits_to_a_helper_survives_damage_and_checks_bounds(tmp_path):
    (tmp_path / "main.py").write_text(
        "import numpy as np\nfrom helper import value\nfrom wordbench.kernels import kernel, lanes\n"
        "@kernel\ndef outer(a):\n    return value() + 0 * lanes.total(lanes.load(a[:16], value() - 1))\n"
        "print(outer(np.zeros(32, np.float32)))"
    )

    def run(value, **variables):
        helper = f"from wordbench.kernels import inline\n@inline\ndef value():\n    return {value}\n"
        (tmp_path / "helper.py").write_text(helper)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels"), "NUMBA_BOUNDSCHECK": "0"} | variables
        return subprocess.run(
            [sys.executable, "-B", tmp_path / "main.py"], env=environment, capture_output=True, text=True
        )

    assert [run(1).stdout, run(2).stdout] == ["1.0\n", "2.0\n"]
    stored = list((tmp_path / "kernels").rglob("*.nb?"))
    assert stored
    for file in stored:
        file.write_bytes(b"damaged")
    assert run(2).stdout == "2.0\n"
    assert "IndexError" in run(2, NUMBA_BOUNDSCHECK="1").stderr
